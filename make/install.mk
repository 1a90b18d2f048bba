# make install, make uninstall and make deb. docs/install.md describes what they make.
PREFIX ?= /usr/local
PACKAGING_ENVIRONMENT = BUILD=$(BUILD) VERSION=$(VERSION) SOVERSION=$(SOVERSION)

# Through the environment, these need no quoting.
.PHONY: install uninstall
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install: all
install uninstall:
	@$(PACKAGING_ENVIRONMENT) packaging/install.sh $@

.PHONY: deb
deb:
	@$(INSTALL_PACKAGES) build deb
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/deb/made
	@ls $(BUILD)/deb/*.deb

$(BUILD)/deb/made: $(addprefix $(BUILD)/,bin/atc bin/om2 lib/libascendcl.so set_env.sh) \
	$(wildcard packaging/* docs/*)
	@$(PACKAGING_ENVIRONMENT) packaging/deb.sh $(@D)
	@touch $@

PLAIN_ONLY_TESTS += install

.PHONY: run-install_test
run-install_test: all $(BUILD)/deb/made
	@$(call run_test,test/install/run.sh)

run-docs_test: $(BUILD)/deb/made
