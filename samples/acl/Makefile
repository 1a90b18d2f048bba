# Finds ACL as programs for Ascend do, through the variables of set_env.sh.
CPPFLAGS += -I"$(DDK_PATH)/runtime/include"
LDLIBS += -L"$(NPU_HOST_LIB)" -lascendcl

classify: classify.c
