PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint interop

demo: .venv/has-train
	$(BIN)/casework train cloudsense --steps 1000000

test: .venv/has-dev
	$(BIN)/pytest -n auto -m "not slow"

test-slow: .venv/has-dev
	$(BIN)/pytest -n auto -m slow

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv:
	$(PYTHON) -m venv .venv

# One stamp for each extra, so that the demo does not wait for the test tools.
.venv/has-%: pyproject.toml constraints.txt | .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[$*]"
	touch $@
