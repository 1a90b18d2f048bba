# The Python package. `make python` lays it out in $(BUILD)/python, for PYTHONPATH. The wheel's build
# makes python-binaries, with its own interpreter as NUMPY_PYTHON.
NUMPY_PYTHON ?= $(VENV)/bin/python
PYTHON_PACKAGE := $(BUILD)/python/om2
EXTENSION := $(PYTHON_PACKAGE)/_native.abi3.so
EXTENSION_SOURCES := $(wildcard python/native/*.c)
EXTENSION_USERS := $(call objects,$(EXTENSION_SOURCES)) $(EXTENSION_SOURCES:%=$(BUILD)/lint/%.ok)
IN_PYTHON = PYTHONPATH=$(abspath $(BUILD))/python ORT_DISABLE_TELEMETRY=1 $(VENV)/bin/python

$(EXTENSION_USERS): | $(if $(filter file,$(origin NUMPY_PYTHON)),$(VENV)/installed)
$(EXTENSION_USERS): private PROJECT_FLAGS += $(shell '$(NUMPY_PYTHON)' -c 'import numpy, shlex, sysconfig; \
	print(shlex.join(["-isystem", sysconfig.get_path("include"), "-isystem", numpy.get_include()]))')

# python/om2/plugin.h finds it by its soname.
$(EXTENSION): $(call objects,$(EXTENSION_SOURCES)) $(BUILD)/lib/libom2.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libom2-python.so $^ -Wl,-rpath,'$$ORIGIN/lib' -o $@
	ln -sfn ../../lib $(@D)/lib

.PHONY: python python-binaries wheel
python-binaries: $(EXTENSION) $(BUILD)/lib/libatc.so $(BUILD)/bin/atc $(BUILD)/bin/om2

python: python-binaries $(VENV)/installed
	@ln -sfr $(filter-out %/__pycache__,$(wildcard python/om2/*)) $(PYTHON_PACKAGE)

wheel:
	@$(INSTALL_PACKAGES) build python
	@$(MAKE) $(PARALLEL) --silent python
	@ATC_BUILD=$(BUILD) $(VENV)/bin/hatchling build --target=wheel --directory=$(BUILD)/dist

PLAIN_ONLY_TESTS += python
run-docs_test: python

.PHONY: run-python_test test-pip bench-python
run-python_test: python
	@$(call run_test,$(IN_PYTHON) -m pytest -q test/python)

# What `make test` has no time for: pip builds the last commit from nothing, and needs the network.
test-pip:
	@$(INSTALL_PACKAGES) build python
	@test/python/install_from_git.sh

# make bench-python [CASES=DIR] [MODELS="small-*"] [SECONDS=5]
bench-python:
	@$(INSTALL_PACKAGES) build python bench
	@$(MAKE) $(PARALLEL) --silent python $(if $(filter $(ZOO),$(CASES)),$(ZOO)/made)
	@$(IN_PYTHON) bench/python_calls.py '$(CASES)' --build=$(BUILD) \
		$(if $(MODELS),--models $(foreach pattern,$(MODELS),'$(pattern)')) \
		$(if $(SECONDS),--seconds=$(SECONDS))
