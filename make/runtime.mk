# libom2 and the om2 command. The library takes only the reading half of package/, without GLib.
READER_SOURCES := $(addprefix package/,failure.c meta_reader.c parts.c reader.c shape_text.c target.c \
	zip_directory.c)
RUNTIME_OBJECTS := $(call objects,$(wildcard runtime/*.c registry/*.c) $(READER_SOURCES))
OM2_OBJECTS := $(call objects,$(wildcard atc/om2/*.c))

all: $(BUILD)/lib/libom2.so $(BUILD)/bin/om2

$(BUILD)/lib/libom2.so.$(VERSION): $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--as-needed $^ $(RUNTIME_LIBS) -o $@

# --as-needed, because loading libzip and GIO would take longer than a small model's whole run.
$(BUILD)/bin/om2: $(OM2_OBJECTS) $(BUILD)/lib/compiler.a $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../lib' -Wl,--as-needed $^ $(COMPILER_LIBS) -o $@

$(BUILD)/test/om2_command_test: | $(BUILD)/bin/om2

# Tests link the runtime statically, to reach its internals too.
$(BUILD)/lib/runtime.a: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(patsubst test/%.c,$(BUILD)/test/%,$(wildcard test/*_test.c)): $(BUILD)/lib/runtime.a

# This test counts the runtime's allocations.
$(BUILD)/test/runtime_dynamic_test: private LDFLAGS += \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=mmap

# `make test-threads` runs the tests of the threaded parts under ThreadSanitizer. Their models come
# from the ordinary atc.
.PHONY: test-threads
test-threads: all
	@ATC_BUILD=$(abspath $(BUILD)) \
		$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' thread-tests

.PHONY: thread-tests
thread-tests: $(addprefix $(BUILD)/test/,pool_test stream_test runtime_test runtime_dynamic_test)
	for test in $^; do env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u CFLAGS -u BUILD G_SLICE=always-malloc \
		TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1 $$test || exit; done
