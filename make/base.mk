# What the self-installing targets (demo, test, lint, bench) share. Each installs its packages and
# then starts a second make, because the first has already looked for the libraries.
# Make reads these files in alphabetical order, and the others use this one.
INSTALL_PACKAGES := make/packages.sh install
# One job more than there are cores, for the time that a job spends waiting.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(($$(nproc) + 1)))

# `make` and `make install` fetch no packages, but say what is missing before a compiler trips over it.
ifeq ($(filter-out all install,$(MAKECMDGOALS)),)
ifneq ($(shell make/packages.sh check build || echo missing),)
$(error cannot build)
endif
endif

PYTHON ?= python3
VENV := $(BUILD)/venv
SITE_PACKAGES = $(shell $(VENV)/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')

define install_requirements
@echo "Installing $< in $(@D)"
@$(PYTHON) -m venv $(@D)
@$(@D)/bin/pip install --quiet --no-compile --disable-pip-version-check --requirement $<
@touch $@
endef

$(VENV)/installed: make/requirements.txt
	$(install_requirements)
