PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --use-pep517 -c constraints.txt

.PHONY: demo install test test-extras test-cluster soak lint bench constraints

# Serve a sample of invented articles. Another port: make demo ARGS="--port 8001"
demo: $(VENV)/.installed
	$(BIN)/tingchao demo $(ARGS)

install: $(VENV)/.installed

# Needs only Python. Tests that need more have a target of their own.
test: $(VENV)/.extra-dev
	$(BIN)/pytest -m "not browser and not spark and not cluster and not soak" $(ARGS)

# Needs Chromium, a Chinese font and Java.
test-extras: $(VENV)/.extra-dev $(VENV)/.extra-spark
	$(BIN)/pytest -m "browser or spark" $(ARGS)

# Starts three nodes and kills one.
test-cluster: $(VENV)/.extra-dev
	$(BIN)/pytest -m cluster $(ARGS)

# Kills and pauses processes under load. Another run: make soak ARGS="--seed 2 --faults 100"
soak: $(VENV)/.extra-dev
	$(BIN)/pytest tests/soak --capture=no $(ARGS)

lint: $(VENV)/.extra-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.extra-bench
	$(if $(DATA),,$(error Name the data folder: make bench DATA=folder))
	$(BIN)/python -m benchmarks "$(DATA)" $(ARGS)

# Pin every dependency at its newest version, in an environment of its own.
constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/python -m pip install --quiet -e ".[dev,spark,bench]"
	{ echo "# Written by 'make constraints'."; \
	  build/constraints/bin/python -m pip freeze --exclude-editable; } > build/constraints.txt
	mv build/constraints.txt constraints.txt
	rm -r build/constraints

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tingchao needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Tingchao in $(VENV)..."
	@$(INSTALL) -e .
	@touch $@

$(VENV)/.extra-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Tingchao and its $* extra in $(VENV)..."
	@$(INSTALL) -e ".[$*]"
	@touch $@ $(VENV)/.installed
