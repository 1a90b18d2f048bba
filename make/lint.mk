# `make lint` checks again only what changed. `make build/lint/graph/dim.c.ok` checks one file.
# Versions are fixed, since each release formats and warns a little differently.
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14

source_files = $(patsubst ./%,%,$(shell find . \( -name '.?*' -o -path ./build -o -path ./$(BUILD) \) \
	-prune -o -name '$(1)' -print | sort))
PYTHON_SOURCES = $(call source_files,*.py) $(call source_files,*.pyi)
LINT := $(BUILD)/lint
LINT_GROUPS := build test lint python pictures
LINT_FLAGS = $(PROJECT_FLAGS)

.PHONY: lint lint-c lint-format lint-includes lint-python
lint:
	@$(INSTALL_PACKAGES) $(LINT_GROUPS)
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-python lint-c

# Starting clang-format takes longer than checking a file, so here it gets them all at once.
FORMAT_CHECK = $(CLANG_FORMAT) --dry-run --Werror
lint-c: FORMAT_ONE = :
lint-c: lint-format lint-includes \
	$(patsubst %,$(LINT)/%.ok,$(filter %.c kernels/%,$(call source_files,*.[ch])))

lint-format:
	@$(FORMAT_CHECK) $(call source_files,*.[ch])

lint-includes:
	@awk -f make/check_includes.awk docs/architecture.md $(call source_files,*.[ch])

lint-python: $(VENV)/installed
	$(VENV)/bin/ruff check --quiet --cache-dir=$(LINT)/ruff $(PYTHON_SOURCES)
	$(VENV)/bin/ruff format --quiet --cache-dir=$(LINT)/ruff --diff $(PYTHON_SOURCES)
	$(VENV)/bin/mypy --cache-dir=$(LINT)/mypy $(filter-out test/%,$(PYTHON_SOURCES))

# Headers are checked through the files that include them. Generated code alone includes those in
# kernels/, so they are checked by themselves too, each for the instructions that it is written for.
$(LINT)/kernels/%.h.ok: LINT_FLAGS += -Wno-unused-function -Wno-unused-const-variable
$(LINT)/kernels/vector_avx2.h.ok: LINT_FLAGS += --target=x86_64-linux-gnu -march=x86-64-v3
$(LINT)/kernels/vector_avx512.h.ok: LINT_FLAGS += --target=x86_64-linux-gnu -march=x86-64-v4
$(LINT)/kernels/vector_neon.h.ok: LINT_FLAGS += --target=aarch64-linux-gnu -ffreestanding \
	-march=armv8.2-a+dotprod

# clang-tidy drops -MD and its kin, but not what -Wp passes on. It names the file by its whole
# path, which must not be missed if the checkout moves.
tidy = @$(CLANG_TIDY) --quiet $< -- -x c -fno-caret-diagnostics $(LINT_FLAGS) \
	-Wp,-dependency-file,$@.d,-MT,$@,-MP && echo '$(abspath $<):' >>$@.d

$(LINT)/%.ok: % .clang-format .clang-tidy | $(PROTO_SOURCES)
	@echo "lint $<"
	@mkdir -p $(@D)
	@$(or $(FORMAT_ONE),$(FORMAT_CHECK)) $<
	$(if $(filter %.c kernels/%,$<),$(tidy))
	@touch $@
