# Plain `make` only builds. BUILD=DIR keeps several configurations side by side.
BUILD ?= build
CFLAGS ?= -O2 -g
VERSION := 0.1.0
# The number in the libraries' sonames. It rises with each release that breaks existing programs.
SOVERSION := 0

COMPILER_PACKAGES := glib-2.0 gio-2.0 libzip yaml-0.1 libprotobuf-c jansson libxxhash
RUNTIME_PACKAGES := libxxhash

# Expanded on use, so that `make test` can install the packages first.
package_cflags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(COMPILER_PACKAGES)))
COMPILER_LIBS = $(shell pkg-config --libs $(COMPILER_PACKAGES)) -lm -pthread
RUNTIME_LIBS = $(shell pkg-config --libs $(RUNTIME_PACKAGES)) -lm -ldl -pthread

# Contraction is off so that the evaluator rounds exactly as generated code does.
PROJECT_FLAGS = -std=c11 -D_GNU_SOURCE -DATC_VERSION='"$(VERSION)"' -I. -Iinclude \
	-isystem $(BUILD)/gen $(package_cflags) -Wall -Wextra -ffp-contract=off
COMPILE = $(CC) $(PROJECT_FLAGS) $(if $(WERROR),-Werror) -fPIC -fvisibility=hidden -MMD -MP $(CFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

PROTO_SOURCES := $(patsubst frontend/%.proto,$(BUILD)/gen/%.pb-c.c,$(wildcard frontend/*.proto))
COMPILER_SOURCES := $(wildcard $(addsuffix /*.c,graph ops ops/* frontend passes backend emit package registry)) \
	$(filter-out %/main.c,$(wildcard atc/*.c atc/api/*.c atc/runner/*.c))
COMPILER_OBJECTS := $(call objects,$(COMPILER_SOURCES)) $(PROTO_SOURCES:.c=.o)

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:
all:

clean:
	rm -rf $(BUILD)

$(BUILD)/obj/%.o: %.c | $(PROTO_SOURCES)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# Generated headers count as the system's, which -MMD does not track.
$(call objects,$(wildcard frontend/*.c)): $(PROTO_SOURCES)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c
	$(COMPILE) -c $< -o $@

$(BUILD)/gen/%.pb-c.c: frontend/%.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=frontend --c_out=$(@D) $<

# Programs link with libNAME.so, which points to the soname, which points to the file.
SONAME = $(@F:.$(VERSION)=.$(SOVERSION))
$(BUILD)/lib/libom2.so $(BUILD)/lib/libatc.so: %: %.$(VERSION)
	ln -sf $(<F) $@.$(SOVERSION) && ln -sf $(@F).$(SOVERSION) $@

include $(wildcard make/*.mk)

# The compiler's internals, for the commands and the tests.
$(BUILD)/lib/compiler.a: $(COMPILER_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

-include $(shell find $(addprefix $(BUILD)/,obj gen lint) -name '*.d' 2>/dev/null)
