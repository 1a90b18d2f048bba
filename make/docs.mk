# TESTS=docs runs the manual's commands and code samples. PAGES="docs/acl.md" picks pages.
PLAIN_ONLY_TESTS += docs

.PHONY: run-docs_test
run-docs_test: all $(VENV)/installed $(BUILD)/lib/test_support.a
	@$(call run_test,$(VENV)/bin/python test/docs/run.py $(PAGES))
