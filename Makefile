PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint reference results benchmarks

demo: .venv/has-core
	$(BIN)/stylecontent compare experiment=fonts

test: .venv/has-test
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

reference: .venv/has-core
	$(BIN)/python tools/reference.py

results: .venv/has-core
	$(BIN)/python tools/results.py

benchmarks: .venv/has-bench
	$(BIN)/python benchmarks/everything.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ .venv/has-core
