PYTHON ?= python3
BIN := .venv/bin
# Further options for the papers' runs, such as OPTIONS="--repeats 2 --jobs 8".
OPTIONS ?=

.PHONY: demo install test lint bench kim turki borisov

demo: .venv/installed
	$(BIN)/drugbench init demo/screen
	$(BIN)/drugbench run demo/screen/experiment.yaml --out results/demo-screen
	$(BIN)/drugbench init demo/cohort --template cohort
	$(BIN)/drugbench run demo/cohort/experiment.yaml --out results/demo-cohort

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -q --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed
	$(BIN)/python -m scripts.bench $(SUITES)

# Each paper's experiments, on public data that is downloaded as needed. One that fails does not stop the others.
kim turki borisov: .venv/installed
	@status=0; for config in configs/$@/*.yaml; do \
		$(BIN)/drugbench run $$config --out results/$@/$$(basename $$config .yaml) $(OPTIONS) || status=1; \
	done; exit $$status

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
