# libascendcl, and the folders and script through which existing ACL programs' build files find it.
# libom2 does not export its streams or its reader, so those objects are linked in again.
ACL_OBJECTS := $(call objects,$(wildcard runtime/acl/*.c))
EMPTY_LIBRARIES := $(BUILD)/lib/libacl_cblas.so $(BUILD)/lib/libacl_dvpp.so

all: $(BUILD)/lib/libascendcl.so $(BUILD)/set_env.sh

# The soname has no number, because that is the name which existing ACL programs ask for.
$(BUILD)/lib/libascendcl.so: $(ACL_OBJECTS) $(BUILD)/lib/libom2.so $(BUILD)/lib/runtime.a
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -Wl,-rpath,'$$ORIGIN' -Wl,--as-needed $^ \
		$(RUNTIME_LIBS) -o $@

# Programs link these out of habit, without calling them.
$(EMPTY_LIBRARIES):
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F) -x c /dev/null -o $@

$(BUILD)/set_env.sh: make/toolkit.sh $(EMPTY_LIBRARIES) | $(BUILD)/lib/libom2.so
	ln -sfnr include $(BUILD)/include
	make/toolkit.sh $(BUILD)

ACL_LINK = -L$(BUILD)/lib -lascendcl -Wl,-rpath,'$$ORIGIN/../lib'
ACL_TESTS := $(addprefix $(BUILD)/test/,acl_model_test acl_stream_test)
$(ACL_TESTS) $(BUILD)/test/scarcity_test: $(BUILD)/lib/libascendcl.so
$(ACL_TESTS) $(BUILD)/test/scarcity_test: private COMPILER_LIBS += $(ACL_LINK)
thread-tests: $(ACL_TESTS)

$(BUILD)/bench/acl-overhead: $(call objects,bench/acl_overhead.c) $(BUILD)/lib/libascendcl.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< $(ACL_LINK) -lom2 -o $@

# The last step of `make bench`.
.PHONY: bench-acl
bench-acl: $(BUILD)/bench/acl-overhead $(BUILD)/bin/atc
	@$(BUILD)/bin/atc --model=samples/digits/digits.onnx --output=$(BUILD)/bench/digits.om2 >/dev/null
	@$< $(BUILD)/bench/digits.om2
