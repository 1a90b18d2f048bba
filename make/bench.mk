# make bench [CASES=DIR] [MODELS="resnet small-*"] [THREADS="1 2"] [SECONDS=5] [PEERS=...] [CHART=FILE]
# docs/performance.md gives the method.
ZOO := $(BUILD)/zoo
CASES ?= $(ZOO)
TIMERS := $(addprefix $(BUILD)/bench/time-,atc onnxruntime openvino)

.PHONY: bench
bench:
	@$(INSTALL_PACKAGES) build python bench
	@$(MAKE) $(PARALLEL) --silent all $(TIMERS) $(if $(filter $(ZOO),$(CASES)),$(ZOO)/made)
	@$(VENV)/bin/python bench/compare.py '$(CASES)' --build=$(BUILD) \
		$(if $(MODELS),--models $(foreach pattern,$(MODELS),'$(pattern)')) \
		$(if $(THREADS),--threads $(THREADS)) $(if $(SECONDS),--seconds=$(SECONDS)) \
		$(if $(PEERS),--peers $(PEERS)) $(if $(CHART),--chart=$(CHART))
	@$(MAKE) --no-print-directory --silent bench-custom bench-acl

.PHONY: bench-startup
bench-startup:
	@$(INSTALL_PACKAGES) build python bench
	@$(MAKE) $(PARALLEL) --silent all $(ZOO)/made
	@ORT_DISABLE_TELEMETRY=1 $(VENV)/bin/python bench/startup.py '$(CASES)' $(BUILD)

.PHONY: bench-operators
bench-operators:
	@$(INSTALL_PACKAGES) python
	@$(MAKE) --no-print-directory --silent $(BUILD)/operators/made
	@$(MAKE) --no-print-directory bench CASES=$(BUILD)/operators PEERS=onnxruntime SECONDS=$(or $(SECONDS),1)

$(BUILD)/operators/made: bench/make_operators.py bench/operator_calls.py bench/reference.py $(VENV)/installed
	rm -rf $(@D)
	ORT_DISABLE_TELEMETRY=1 $(VENV)/bin/python $< $(@D)
	@touch $@

$(ZOO)/made: bench/make_zoo.py bench/reference.py $(wildcard bench/zoo/*.graph) $(VENV)/installed
	@echo "Writing the zoo's models in $(ZOO)"
	rm -rf $(ZOO)
	ORT_DISABLE_TELEMETRY=1 $(VENV)/bin/python $< $(ZOO)
	@touch $@

$(BUILD)/bench/time-%: $(BUILD)/obj/bench/timer.o $(BUILD)/obj/bench/engine_%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(ENGINE_LIBS) -o $@

$(BUILD)/bench/time-atc: $(BUILD)/lib/libom2.so
$(BUILD)/bench/time-atc: private ENGINE_LIBS = -L$(BUILD)/lib -lom2 -Wl,-rpath,'$$ORIGIN/../lib'

# The wheel has no file under the name that the library gives itself.
$(BUILD)/bench/libonnxruntime.so.1: $(VENV)/installed
	@mkdir -p $(@D)
	ln -sf $(SITE_PACKAGES)/onnxruntime/capi/libonnxruntime.so.1.* $@ && touch $@
$(BUILD)/bench/time-onnxruntime: $(BUILD)/bench/libonnxruntime.so.1
$(BUILD)/bench/time-onnxruntime: private ENGINE_LIBS = $(@D)/libonnxruntime.so.1 -Wl,-rpath,'$$ORIGIN'

OPENVINO_USERS := $(BUILD)/obj/bench/engine_openvino.o $(BUILD)/lint/bench/engine_openvino.c.ok
$(OPENVINO_USERS): $(VENV)/installed
$(OPENVINO_USERS): private PROJECT_FLAGS += -isystem $(SITE_PACKAGES)/openvino/include
$(BUILD)/bench/time-openvino: private ENGINE_LIBS = $(SITE_PACKAGES)/openvino/libs/libopenvino_c.so.* \
	-Wl,-rpath,$(SITE_PACKAGES)/openvino/libs
