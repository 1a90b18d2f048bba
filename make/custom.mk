# The samples, thread tests and benchmark of custom operators.
CUSTOM_SAMPLES := args_refresh attached_streams constant_folding cpp_operator host_scheduling \
	late_plugin

# TESTS=custom_samples. Their programs get this build's flags, and so its sanitisers.
.PHONY: run-custom_samples_test
run-custom_samples_test: all
	@$(call run_test,SAMPLE_CFLAGS='$(CFLAGS)' sh -ec 'for s in $(CUSTOM_SAMPLES); do samples/$$s/run.sh; done')

thread-tests: $(addprefix $(BUILD)/test/,custom_device_test custom_streams_test custom_plugins_test)

$(BUILD)/bench/custom-refresh: $(call objects,bench/custom_refresh.c) $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -lom2 -Wl,-rpath,'$$ORIGIN/../lib' -o $@

# One library has the operator for both engines, so that they run the same loop.
$(BUILD)/bench/custom_ops.so: $(call objects,bench/custom_ops.c bench/custom_ops_onnxruntime.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@

# A step of `make bench`.
.PHONY: bench-custom
bench-custom: all $(VENV)/installed \
	$(addprefix $(BUILD)/bench/,time-atc time-onnxruntime custom-refresh custom_ops.so)
	@$(VENV)/bin/python bench/custom.py --build=$(BUILD) $(if $(SECONDS),--seconds=$(SECONDS))
