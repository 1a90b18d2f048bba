# make pretrained [MODELS="minilm piper"]
# docs/pretrained.md describes the models. They are downloaded, so `make test` uses none of this.
PRETRAINED := $(BUILD)/pretrained
PRETRAINED_CASES = $(addprefix $(PRETRAINED)/,$(or $(MODELS),minilm resnet50 detr distilgpt2 whisper piper))
EXPORT_VENV := $(BUILD)/venv-export
EXPORT_PYTHON := ORT_DISABLE_TELEMETRY=1 $(EXPORT_VENV)/bin/python
SENTENCE ?= This voice was compiled to C, and needs nothing else to speak.

.PHONY: pretrained
pretrained:
	@$(INSTALL_PACKAGES) build python bench
	@$(MAKE) $(PARALLEL) --silent all
	@$(MAKE) --no-print-directory --silent $(PRETRAINED_CASES:%=%/exported)
	@$(EXPORT_PYTHON) bench/check_pretrained.py --build=$(BUILD) $(PRETRAINED_CASES)
	@$(if $(filter %/piper,$(PRETRAINED_CASES)),$(EXPORT_PYTHON) bench/speak.py --build=$(BUILD) -- \
		$(addprefix $(PRETRAINED)/piper/,model.om2 voice.json speech.wav) '$(subst ','\'',$(value SENTENCE))')

$(EXPORT_VENV)/installed: make/requirements-export.txt
	$(install_requirements)

# The exporters warn about much that does not concern us, so only a failure shows what they said.
$(PRETRAINED)/%/exported: bench/export_pretrained.py bench/reference.py $(EXPORT_VENV)/installed
	@echo "Downloading and exporting $(@D)"
	@rm -rf $(@D) && mkdir -p $(PRETRAINED)
	@$(EXPORT_PYTHON) $< $(@D) >$(@D).log 2>&1 || { tail -n 20 $(@D).log >&2; exit 1; }
	@touch $@

$(PRETRAINED)/%/model.om2: $(PRETRAINED)/%/exported $(BUILD)/bin/atc
	@echo "Compiling $(@D)/model.onnx"
	@$(BUILD)/bin/atc --model=$(@D)/model.onnx --output=$@
