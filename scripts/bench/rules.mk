BENCHMARKS := $(basename $(notdir $(wildcard scripts/bench/*.py)))
BENCH_PYTHON := PYTHONDONTWRITEBYTECODE=1 BUILD=$(abspath $(O)) python3

# One at a time, even under -j: they would disturb each other.
.PHONY: bench
bench: all
	@scripts/install-packages scripts/packages/bench/*.txt
	@failed=0; for name in $(BENCHMARKS); do \
	    $(BENCH_PYTHON) scripts/bench/$$name.py || failed=1; done; exit $$failed

bench-%: all
	@scripts/install-packages scripts/packages/bench/*.txt
	@$(BENCH_PYTHON) scripts/bench/$*.py
