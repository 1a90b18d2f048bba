# Each test/NAME_test.c is one Check program; test/support/ is shared among them.
TEST_PROGRAMS := $(patsubst test/%.c,$(BUILD)/test/%,$(wildcard test/*_test.c))
TEST_SUPPORT := $(call objects,$(wildcard test/support/*.c))

$(BUILD)/lib/test_support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/test/%: $(BUILD)/obj/test/%.o $(BUILD)/lib/test_support.a $(BUILD)/lib/compiler.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMPILER_LIBS) $(shell pkg-config --libs check) -o $@
