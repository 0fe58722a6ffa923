# Needs only Python 3.11+, pip and make. Everything installs into .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test test-oldest lint docs bench lock

demo: .venv/.parzen
	$(BIN)/parzen demo -o demo

test: .venv/.test
	$(BIN)/pytest -n auto --dist loadfile

# On the oldest NumPy, SciPy and Numba that pyproject.toml admits. Needs Python 3.11 or 3.12.
test-oldest: .venv/.parzen
	$(PYTHON) -m venv .venv/oldest
	.venv/oldest/bin/pip install --quiet --disable-pip-version-check --editable ".[test]" \
		"numpy==2.0.*" "scipy==1.14.*" "numba==0.60.*"
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/oldest/cache .venv/oldest/bin/pytest -n auto --dist loadfile

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.docs
	$(BIN)/mkdocs build --strict

bench: .venv/.test .venv/.bench
	$(BIN)/python benchmarks/kde.py

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --output-file requirements.lock pyproject.toml

.venv/.parzen: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.%: .venv/.parzen
	$(PIP) --editable ".[$*]"
	touch $@
