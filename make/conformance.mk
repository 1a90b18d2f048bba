# ONNX's backend test data, through the two commands. PATTERN=REGEX picks some, and
# `make -s conformance-list` prints what test/conformance/failures.txt should hold.
CONFORMANCE = $(VENV)/bin/python test/conformance/run.py '$(PATTERN)'

.PHONY: conformance conformance-list
conformance: all $(VENV)/installed
	@ATC_BUILD=$(BUILD) $(CONFORMANCE)

conformance-list: all $(VENV)/installed
	@ATC_BUILD=$(BUILD) $(CONFORMANCE) --list

PLAIN_ONLY_TESTS += conformance values

.PHONY: run-conformance_test run-values_test
run-conformance_test: all $(VENV)/installed
	@$(call run_test,$(CONFORMANCE))

run-values_test: all $(VENV)/installed
	@$(call run_test,$(VENV)/bin/python test/conformance/values.py)
