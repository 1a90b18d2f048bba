# Each test/NAME_test.c is one Check program; test/support/ is shared among them.
# `make test` runs them all twice, as built and under the sanitisers. `make test-plain` and
# `make test-sanitized` do one half, and TESTS="dim yaml" picks programs. It also runs those that
# other files add to PLAIN_ONLY_TESTS, as built.
PROGRAM_TESTS := $(patsubst test/%_test.c,%,$(wildcard test/*_test.c))
# These start first, so that no core is left waiting for one at the end.
SLOW_TESTS := property products compiled_cases air vector_math
TESTS ?= $(SLOW_TESTS) $(filter-out $(SLOW_TESTS),$(PROGRAM_TESTS)) demo custom_samples
TEST_SUPPORT := $(call objects,$(wildcard test/support/*.c))
# -g1 has the lines that a report needs, and builds faster.
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Tests that start make or cc must not inherit this build's settings. A sanitiser aborts, so that a
# test cannot take its report for the refusal that it expected.
TEST_ENVIRONMENT = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u CFLAGS -u BUILD \
	ATC_BUILD=$(abspath $(BUILD)) G_DEBUG=fatal-criticals G_SLICE=always-malloc \
	ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1 \
	UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1

# $(call run_test,COMMAND) prints one line, after the command's output if it failed.
run_test = log=$(BUILD)/test/$@.log; mkdir -p $(BUILD)/test; start=$$(date +%s); \
	if $(TEST_ENVIRONMENT) $(1) >$$log 2>&1; then verdict=ok; else verdict=FAILED; cat $$log; fi; \
	printf '%-6s %-40s %3d s %s\n' $$verdict $(BUILD)/test/$(@:run-%=%) $$(($$(date +%s) - start)) \
		"$$(sed -n 's/^[0-9]*%: Checks: \([0-9]*\),.*/ \1 tests/p' $$log)"; \
	test $$verdict = ok

TEST_GROUPS := build test deb python
ALL_TESTS = $(PLAIN_ONLY_TESTS:%=run-%_test) test-sanitized test-plain

.PHONY: test check test-plain test-sanitized run-demo_test
test:
	@$(INSTALL_PACKAGES) $(TEST_GROUPS)
	@echo "Building and testing in $(BUILD) and, with ASan and UBSan, in $(BUILD)/sanitize"
	@$(MAKE) $(PARALLEL) --silent --keep-going --output-sync $(ALL_TESTS)
	@echo "All tests passed."

# What CI runs. One make has all of it, so that each part fills the cores that the others leave idle.
check:
	@$(INSTALL_PACKAGES) $(TEST_GROUPS) $(LINT_GROUPS)
	@$(MAKE) $(PARALLEL) --silent --keep-going --output-sync test-threads $(ALL_TESTS) lint-python lint-c
	@echo "All checks passed."

test-plain: $(TESTS:%=run-%_test)

test-sanitized:
	@$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test-plain

run-%_test: $(BUILD)/test/%_test all
	@$(call run_test,$<)

run-demo_test: $(BUILD)/samples/digits all
	@$(call run_test,samples/digits/run.sh)

$(BUILD)/lib/test_support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/test/%: $(BUILD)/obj/test/%.o $(BUILD)/lib/test_support.a $(BUILD)/lib/compiler.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(COMPILER_LIBS) \
		$(shell pkg-config --libs check) -o $@

$(BUILD)/test/operators_test: $(call objects,$(wildcard test/operators/*.c))
