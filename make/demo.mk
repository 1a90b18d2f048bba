.PHONY: demo
demo:
	@$(INSTALL_PACKAGES) build
	@echo "Building in $(BUILD)"
	@$(MAKE) $(PARALLEL) --silent all $(BUILD)/samples/digits
	@ATC_BUILD=$(BUILD) samples/digits/run.sh

$(BUILD)/samples/digits: $(call objects,samples/digits/digits.c) $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -lom2 -Wl,-rpath,'$$ORIGIN/../lib' -o $@
