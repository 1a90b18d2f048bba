# libom2 and the om2 command. The library takes only the reading half of package/, without GLib.
RUNTIME_OBJECTS := $(call objects,$(wildcard runtime/*.c))
READER_OBJECTS := $(call objects,$(addprefix package/,failure.c reader.c target.c zip_directory.c))
OM2_OBJECTS := $(call objects,$(wildcard atc/om2/*.c))

all: $(BUILD)/lib/libom2.so

$(BUILD)/lib/libom2.so: $(RUNTIME_OBJECTS) $(READER_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -Wl,--as-needed $^ $(RUNTIME_LIBS) -o $@

# Tests link the objects, to reach the internals too.
$(patsubst test/%.c,$(BUILD)/test/%,$(wildcard test/*_test.c)): $(RUNTIME_OBJECTS)
