# libatc and the atc command.
all: $(BUILD)/lib/libatc.so $(BUILD)/bin/atc

# Generated code includes these, so atc carries them and needs no installation.
EMBEDDED_CUSTOM_FILES := kernels/custom.h $(addprefix include/om2_,abi_custom.h op.h types.h)
EMBEDDED_FILES := $(filter-out $(EMBEDDED_CUSTOM_FILES),$(sort $(wildcard kernels/*.h))) include/om2_abi.h
COMPILER_OBJECTS += $(BUILD)/gen/embedded_files.o

# $(call embed,ARRAY,FILES)
embed = echo 'const EmbeddedFile $(1)[] = {'; for file in $(2); do \
	echo "{ \"$${file\#include/}\","; sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; \
	done; echo '{ 0 } };'

$(BUILD)/gen/embedded_files.c: $(EMBEDDED_FILES) $(EMBEDDED_CUSTOM_FILES) make/compiler.mk
	@mkdir -p $(@D)
	@{ echo '#include "emit/source.h"'; $(call embed,embedded_files,$(EMBEDDED_FILES)); \
	$(call embed,embedded_custom_files,$(EMBEDDED_CUSTOM_FILES)); } > $@

$(BUILD)/lib/libatc.so.$(VERSION): $(BUILD)/lib/compiler.a $(BUILD)/lib/libom2.so
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--whole-archive $< \
		-Wl,--no-whole-archive $(filter %.so,$^) -Wl,-rpath,'$$ORIGIN' $(COMPILER_LIBS) -o $@

$(BUILD)/bin/atc: $(BUILD)/obj/atc/main.o $(BUILD)/lib/libatc.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,-rpath,'$$ORIGIN/../lib' $(shell pkg-config --libs glib-2.0) -pthread -o $@

# Rewrites the part of the manual that comes from atc/flag_table.c.
.PHONY: flag-docs
flag-docs: $(BUILD)/bin/atc
	{ sed '/^<!-- make flag-docs/q' docs/compiler.md; $< --help=markdown; } > $(BUILD)/compiler.md
	cp $(BUILD)/compiler.md docs/compiler.md

# The same for the tables of ops/.
.PHONY: operator-docs
operator-docs: $(BUILD)/bin/atc
	{ sed '/^<!-- make operator-docs/q' docs/operators.md; $< --help=operators-markdown; } > $(BUILD)/operators.md
	cp $(BUILD)/operators.md docs/operators.md
