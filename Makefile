PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --use-pep517 -c constraints.txt
WORKERS ?= 2
# A file stays with one worker, so that its fixtures are made once. Tests start many interpreters,
# which should not each compile the source anew.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile
QUICK := -m "not (slow or browser or spark or nginx or cluster or servers or soak)"

.PHONY: demo install test test-slow test-extras test-cluster test-servers soak lint bench screenshots constraints

# Serve a sample of invented articles. Another port: make demo ARGS="--port 8001"
demo: $(VENV)/.installed
	$(BIN)/tingchao demo $(ARGS)

install: $(VENV)/.installed

# Needs only Python. Tests that need more have a target of their own.
test: $(VENV)/.extra-dev
	$(PYTEST) $(QUICK) $(ARGS)

# Needs the repository's history, from which it runs the old releases.
test-slow: $(VENV)/.extra-dev
	@test ! -f .git/shallow || git fetch --unshallow
	$(PYTEST) -m "slow and not nginx" $(ARGS)

# Needs Chromium, a Chinese font, Java and nginx.
test-extras: $(VENV)/.extra-dev $(VENV)/.extra-spark
	$(PYTEST) -m "browser or spark or nginx" $(ARGS)

# The three targets above on Elasticsearch; then its security, Kafka and the Docker files. Needs Maven.
test-servers: $(VENV)/.extra-dev $(VENV)/.extra-spark
	$(BIN)/python -m tests.servers.elastic env $(PYTEST) -m "not (cluster or servers or soak)" $(ARGS)
	$(BIN)/pytest tests/servers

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

# Retakes the pictures in docs/guide from the demo. Needs Chromium and a Chinese font.
screenshots: $(VENV)/.extra-dev
	$(BIN)/python -m docs.screenshots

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
