PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo install test test-slow lint docs bench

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

# The peers get an environment of their own. For some measurements only: make bench ARGS='loop call --repeats 3'
bench: .venv-bench/.installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

.venv-bench/.installed: pyproject.toml constraints.txt benchmarks/constraints.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --constraint constraints.txt --constraint benchmarks/constraints.txt \
		--editable '.[dev]' 'pydantic-ai-slim[anthropic]' langgraph langgraph-checkpoint-sqlite langchain-anthropic
	touch $@

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[local,web,dev]'
	touch $@
