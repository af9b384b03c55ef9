PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo install test test-slow lint docs

demo: $(READY)
	$(BIN)/agents run course --milestone m3 --model tiny --draft

install: $(READY)

test: $(READY)
	$(BIN)/pytest -q -n auto

test-slow: $(READY)
	$(BIN)/pytest -q -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the generated parts of docs/.
docs: $(READY)
	$(BIN)/python tests/support/manual.py

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[local,dev]'
	touch $@
