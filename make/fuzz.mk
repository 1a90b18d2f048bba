# make fuzz [TARGETS="onnx npy"] [SECONDS=600]
# docs/extending.md describes it. `make test` replays test/fuzz/inputs without libFuzzer.
FUZZ := $(BUILD)/fuzz
FUZZ_OBJECTS := $(call objects,test/fuzz/targets.c test/fuzz/package.c \
	$(addprefix atc/om2/,command.c description.c inspect.c page.c)) $(BUILD)/gen/page_files.o
FUZZ_RUNS := $(addprefix fuzz-,$(or $(TARGETS),$(notdir $(wildcard test/fuzz/inputs/*))))

.PHONY: fuzz $(FUZZ_RUNS)
fuzz:
	@$(INSTALL_PACKAGES) build test python fuzz
	@$(MAKE) $(PARALLEL) --silent $(FUZZ)/seeds
	@$(MAKE) $(PARALLEL) --silent BUILD=$(FUZZ) CC=clang-14 \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZ)/fuzzer
	@$(MAKE) $(PARALLEL) --keep-going --output-sync $(FUZZ_RUNS)

$(FUZZ_RUNS): fuzz-%:
	@test/fuzz/run.sh $(FUZZ) $* $(or $(SECONDS),600)

$(FUZZ)/seeds: test/fuzz/seed.py $(BUILD)/bin/atc $(BUILD)/test/operators_test $(VENV)/installed
	rm -rf $@ $@.new && $(VENV)/bin/python $< $(BUILD) $@.new && mv $@.new $@

$(BUILD)/fuzzer $(BUILD)/test/fuzz_test: $(FUZZ_OBJECTS)
$(BUILD)/fuzzer $(BUILD)/test/fuzz_test: private LDFLAGS += -Wl,--wrap=g_mapped_file_get_bytes

$(BUILD)/fuzzer: $(call objects,test/fuzz/fuzzer.c) $(BUILD)/lib/compiler.a $(BUILD)/lib/runtime.a
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $(filter %.o,$^) $(filter %.a,$^) $(COMPILER_LIBS) -o $@
