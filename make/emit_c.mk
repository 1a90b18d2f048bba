# atc carries the parts of the runtime that `--emit=c` copies, and the names that they define.
PLAIN_RUNTIME := runtime/built_in/plain.c
OPTIONAL_RUNTIME := $(addprefix runtime/,built_in/cpu.c built_in/threads.c cpus.c pace.c pool.c threads.c) \
	package/target.c
# A built-in model has no use for the loader or for custom operators, and gets all the rest.
LOADER_ONLY := $(addprefix runtime/,model.c argument_pools.c custom.c device.c operators.c recording.c \
	replay.c stream.c)
CONTEXT_RUNTIME := $(addprefix package/,failure.c parts.c shape_text.c target.c) runtime/built_in/model.c \
	$(filter-out $(LOADER_ONLY),$(sort $(wildcard runtime/*.c)))
COPIED_SOURCES := $(sort $(PLAIN_RUNTIME) $(OPTIONAL_RUNTIME) $(CONTEXT_RUNTIME))
COPIED_FILES := $(COPIED_SOURCES) $(sort $(wildcard runtime/*.h runtime/built_in/*.h package/*.h)) \
	include/om2.h include/om2_types.h
COMPILER_OBJECTS += $(BUILD)/gen/embedded_runtime.o
NM ?= nm

# $(call strings,ARRAY,WORDS)
strings = echo 'const char *const $(1)[] = {'; printf '"%s",\n' $(2); echo '0 };'
# $(call names,ARRAY,SOURCES) leaves out those of the sanitisers.
names = symbols=$$($(NM) -gP --defined-only $(call objects,$(2))); \
	$(call strings,$(1),$$(echo "$$symbols" | sed -n 's/^\([a-z][a-z0-9_]*\) .*/\1/p' | LC_ALL=C sort -u))

$(BUILD)/gen/embedded_runtime.c: $(COPIED_FILES) $(call objects,$(COPIED_SOURCES)) make/emit_c.mk
	@mkdir -p $(@D)
	@set -e; { echo '#include "emit/folder.h"'; $(call embed,embedded_runtime,$(COPIED_FILES)); \
	$(call strings,plain_runtime,$(PLAIN_RUNTIME)); $(call strings,optional_runtime,$(OPTIONAL_RUNTIME)); \
	$(call strings,context_runtime,$(CONTEXT_RUNTIME)); $(call names,context_names,$(CONTEXT_RUNTIME)); \
	$(call names,plain_names,$(PLAIN_RUNTIME) $(OPTIONAL_RUNTIME)); } > $@
