LINTED = $(shell find .ci docs scripts shim tests tools -type f -not -path 'tests/data/*' \
    -not -path '*/__pycache__/*')
LINTED_C = $(filter %.c %.h,$(LINTED))
LINTED_PYTHON = $(filter %.py,$(LINTED))
LINTED_SHELL = $(sort $(filter %.bats %.bash %.sh,$(LINTED)) \
    $(shell grep -lIE -m1 '^\#!.*(/sh|bash)$$' $(filter-out %.md %.c %.py,$(LINTED))))

.PHONY: lint lint-format lint-tidy lint-shell lint-python lint-layers
lint: lint-format lint-tidy lint-shell lint-python lint-layers

lint-layers:
	scripts/lint/layers
	scripts/lint/cycles shim
	scripts/lint/cycles tools

lint-format:
	clang-format --dry-run --Werror $(LINTED_C)

lint-tidy: $(patsubst %,$(O)/tidy/%.checked,$(filter %.c,$(LINTED_C)))

$(O)/tidy/%.checked: % .clang-tidy tests/.clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(TOOL_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	clang-tidy --quiet $< -- $(BASE_FLAGS) $(TOOL_FLAGS) -fno-caret-diagnostics
	@touch $@

lint-shell:
	shellcheck --external-sources --source-path=SCRIPTDIR $(LINTED_SHELL)

lint-python:
	flake8 --max-line-length 100 $(LINTED_PYTHON)
	mypy --strict --cache-dir $(O)/mypy --no-error-summary $(filter-out tests/%,$(LINTED_PYTHON))
