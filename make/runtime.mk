# libom2 and the om2 command. The library takes only the reading half of package/, without GLib.
READER_SOURCES := $(addprefix package/,failure.c json.c meta_reader.c parts.c reader.c \
	shape_text.c target.c zip_directory.c)
RUNTIME_OBJECTS := $(call objects,$(wildcard runtime/*.c registry/*.c) $(READER_SOURCES))
OM2_OBJECTS := $(call objects,$(wildcard atc/om2/*.c)) $(BUILD)/gen/page_files.o

all: $(BUILD)/lib/libom2.so $(BUILD)/bin/om2

# The library has a size to keep to, and these only load models or word errors.
$(call objects,$(filter-out package/parts.c registry/call.c,$(READER_SOURCES) $(wildcard registry/*.c)) \
	runtime/cpus.c runtime/model.c runtime/operators.c): private CFLAGS += -Os

$(BUILD)/lib/libom2.so.$(VERSION): $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--as-needed $^ $(RUNTIME_LIBS) -o $@

# --as-needed, because loading libzip and GIO would take longer than a small model's whole run.
$(BUILD)/bin/om2: $(OM2_OBJECTS) $(BUILD)/lib/compiler.a $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../lib' -Wl,--as-needed $^ $(COMPILER_LIBS) -o $@

PAGE_FILES := $(addprefix atc/om2/page/,body.html style.css \
	formula.js widgets.js model.js timeline.js task_panel.js main.js)

$(BUILD)/gen/page_files.c: $(PAGE_FILES) make/runtime.mk
	@mkdir -p $(@D)
	@{ echo '#include "emit/source.h"'; $(call embed,page_files,$(PAGE_FILES)); } > $@

$(BUILD)/test/om2_command_test: | $(BUILD)/bin/om2

# Tests link the runtime statically, to reach its internals too.
$(BUILD)/lib/runtime.a: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(patsubst test/%.c,$(BUILD)/test/%,$(wildcard test/*_test.c)): $(BUILD)/lib/runtime.a

# These tests count the runtime's allocations.
$(addprefix $(BUILD)/test/runtime_,cache_test cancel_test dynamic_test): private LDFLAGS += \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=mmap

# And this one makes each of these calls fail.
$(BUILD)/test/scarcity_test: private LDFLAGS += $(foreach name,open fstat memfd_create \
	ftruncate madvise write readlink fopen pthread_create mmap munmap,-Xlinker --wrap=$(name))

# `make test-threads` runs the tests of the threaded parts under ThreadSanitizer. Their models come
# from the ordinary atc.
.PHONY: test-threads
test-threads: all
	@ATC_BUILD=$(abspath $(BUILD)) \
		$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' thread-tests

.PHONY: thread-tests
thread-tests: $(addprefix $(BUILD)/test/,pool_test stream_test runtime_test runtime_dynamic_test \
	runtime_cache_test runtime_cancel_test sharing_test)
	for test in $^; do env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u CFLAGS -u BUILD G_SLICE=always-malloc \
		TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1 $$test || exit; done

$(BUILD)/bench/contention: $(call objects,bench/contention.c) $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -lom2 -pthread -Wl,-rpath,'$$ORIGIN/../lib' -o $@

# make bench-contention [CASES=DIR] [MODELS="small-keyword cnn-unet"] [SECONDS=1]
.PHONY: bench-contention
bench-contention: CONTENDERS = $(or $(MODELS),small-keyword mobile-mobilenet_v2 cnn-resnet18)
bench-contention: all $(BUILD)/bench/contention $(if $(filter $(ZOO),$(CASES)),$(ZOO)/made)
	@for model in $(CONTENDERS); do \
		$(BUILD)/bin/atc --model='$(CASES)'/$$model/model.onnx --output=$(BUILD)/bench/$$model.om2 \
			>/dev/null || exit; done
	@$(BUILD)/bench/contention $(or $(SECONDS),1) $(CONTENDERS:%=$(BUILD)/bench/%.om2)
