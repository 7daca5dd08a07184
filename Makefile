BIN := .venv/bin
INSTALLED := .venv/.installed
# uv finds or downloads the interpreter that .python-version names. PYTHON=3.15 selects another.
PYTHON ?= $(shell cat .python-version)
UV := $(or $(shell command -v uv),.uv/bin/uv)
PYTEST := $(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder
# The interpreter of a GPU host, which has its own torch and Triton.
GPU_PYTHON ?= python3

.PHONY: run test test-all test-fast lint bench gpu-pack gpu-check

run: $(INSTALLED)
	@$(BIN)/python -m tokenmill run

test: $(INSTALLED)
	$(PYTEST) -m "not extended"

test-all: $(INSTALLED)
	$(PYTEST)

test-fast: $(INSTALLED)
	$(PYTEST) -m "not slow"

lint: $(INSTALLED)
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

# make bench [DATA=DIR] [SMALL=1] [ONLY="books train"]
bench: $(INSTALLED)
	@$(BIN)/python benchmarks/bench.py $(if $(DATA),--data "$(DATA)") $(if $(SMALL),--small) $(ONLY)

# make gpu-pack [PROJECT=DIR]; the default is the sample.
gpu-pack: $(if $(PROJECT),$(INSTALLED),run)
	@$(BIN)/python scripts/gpu_pack.py "$(or $(PROJECT),.)"

gpu-check:
	@PYTHONPATH=src $(GPU_PYTHON) scripts/gpu_check.py

$(INSTALLED): pyproject.toml constraints.txt .python-version | $(UV)
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null \
		|| $(UV) venv --quiet --clear --python $(PYTHON) .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode \
		--constraint constraints.txt --editable '.[dev]'
	touch $@

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/python -m pip install --quiet --constraint constraints.txt uv
