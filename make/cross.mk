# `make runtime-aarch64` cross-compiles libom2 and libascendcl into $(BUILD)/aarch64/lib.
ARM_BUILD := $(BUILD)/aarch64
ARM_CC ?= aarch64-linux-gnu-gcc
# Where the target's xxHash is. By default, Debian's is unpacked there.
ARM_ROOT ?= $(ARM_BUILD)/root
ARM_LIBS = -L$(ARM_ROOT)/usr/lib/aarch64-linux-gnu -L$(ARM_ROOT)/usr/lib -lxxhash -lm -ldl -pthread

.PHONY: runtime-aarch64
runtime-aarch64: $(ARM_ROOT)/usr/include/xxhash.h
	$(MAKE) $(PARALLEL) BUILD=$(ARM_BUILD) CC='$(ARM_CC)' RUNTIME_LIBS='$(ARM_LIBS)' \
		package_cflags='-idirafter $(ARM_ROOT)/usr/include' \
		$(addprefix $(ARM_BUILD)/lib/,libom2.so libascendcl.so)

$(ARM_BUILD)/root/usr/include/xxhash.h:
	make/unpack_debs.sh arm64 $(ARM_BUILD)/root libxxhash0 libxxhash-dev
