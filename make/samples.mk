# The samples that use pretrained models. Their run.sh scripts make sample-classify and
# sample-generate.
.PHONY: sample-classify sample-generate
sample-classify:
	@$(INSTALL_PACKAGES) build python pictures
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/samples/classify $(PRETRAINED)/resnet50/model.om2

sample-generate:
	@$(INSTALL_PACKAGES) build python
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/samples/generate $(PRETRAINED)/distilgpt2/model.om2

$(BUILD)/samples/classify $(BUILD)/samples/generate: $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(shell pkg-config --libs $(SAMPLE_PACKAGES)) -lm \
		-L$(BUILD)/lib -lom2 -Wl,-rpath,'$$ORIGIN/../lib' -o $@

$(BUILD)/samples/classify: $(call objects,samples/classify/classify.c)
$(BUILD)/samples/classify: private SAMPLE_PACKAGES := gdk-pixbuf-2.0
$(BUILD)/obj/samples/classify/classify.o $(BUILD)/lint/samples/classify/classify.c.ok: \
	private PROJECT_FLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags gdk-pixbuf-2.0))

$(BUILD)/samples/generate: $(call objects,$(wildcard samples/generate/*.c))
$(BUILD)/samples/generate: private SAMPLE_PACKAGES := glib-2.0 jansson
