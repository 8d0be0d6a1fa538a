PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint agree bench docs mutants record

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

# Plants small faults in the model, the protocol and the checks, and lists those that no test notices.
# mutmut also signals the ids of workers that have ended, so it gets a PID namespace where no stranger can have them.
mutants: .venv/dev-installed
	$(BIN)/pip install --quiet "mutmut>=3.10,<4"
	rm -rf mutants
	unshare --map-current-user --pid --fork --kill-child $(BIN)/mutmut run --max-children 1
	$(BIN)/mutmut results

docs: .venv/dev-installed
	$(BIN)/python docs/make_pages.py
	$(BIN)/python docs/make_pictures.py

# Records a real kubelet and real proxies again, and holds the model to the fresh recordings. It is run by hand,
# never in CI. The fixtures are replaced only with REPLACE=yes. See docs/contributor/testing.md.
record: .venv/dev-installed
	tests/recorder/run.sh all
	RECORDINGS=.recorder/recordings $(BIN)/pytest -q tests/model/test_kubelet_recordings.py tests/model/test_proxy_recordings.py
ifeq ($(REPLACE),yes)
	cp -R .recorder/recordings/. tests/fixtures/
endif

$(BIN)/python:
	$(PYTHON) -m venv .venv

# pip compiles nothing in an editable install, so the first start would be slow, and every start where no cache is written.
.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q sim tui
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q sim tui
	touch $@ .venv/installed
