PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint agree bench docs

run: .venv/installed
	$(BIN)/gracelab

# Tests with real processes keep time, so they get the machine to themselves.
test: .venv/dev-installed
	$(BIN)/pytest -q -n auto -m "not real"
	$(BIN)/pytest -q -m real

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The model against real processes: every built-in scenario and lab, and random ones.
agree: .venv/dev-installed
	$(BIN)/python -m tests.real.agreement
	$(BIN)/python tests/real/lab_agreement.py

bench: .venv/dev-installed
	for script in tests/benchmarks/*_speed.py; do echo "== $$script"; $(BIN)/python $$script || exit; done

docs: .venv/dev-installed
	$(BIN)/python docs/make_pages.py
	$(BIN)/python docs/make_pictures.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
