PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
TEMPORAL := .venv/temporal/bin/temporal
RELEASE ?= .venv/release-b1e8519

.PHONY: demo install temporal test test-slow lint docs pins check-pins bench bench-bill bench-library

demo: $(READY)
	$(BIN)/agents run course --milestone m3 --model tiny --draft

install: $(READY)

# A server for the tests of `agents worker`, and for trying it.
temporal: $(TEMPORAL)

test: $(READY)
	$(BIN)/pytest -q -n auto

test-slow: $(READY) $(TEMPORAL)
	$(BIN)/pytest -q -m slow -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the generated parts of docs/.
docs: $(READY)
	$(BIN)/python tests/support/manual.py

# Brings constraints.txt up to date with pyproject.toml. To renew every pin as well: make pins ARGS=--upgrade
pins:
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11.0 --only-binary :all: \
		--no-annotate --custom-compile-command 'make pins' --output-file constraints.txt $(ARGS)

check-pins: $(READY)
	$(BIN)/python .ci/check_pins.py

# The peers get an environment of their own. For some measurements only: make bench ARGS='loop call --repeats 3'
bench: .venv-bench/.installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

# The bill and the wait, beside the last release's. For some rows only: make bench-bill ARGS='example --profile'
bench-bill: $(READY) | $(RELEASE)
	$(BIN)/python -m benchmarks.bill $(RELEASE) $(ARGS)

.venv/release-%: | $(READY)
	git archive --output $@.tar --prefix $@/ $*
	tar -xf $@.tar
	rm $@.tar

# 20 and 200 courses in one process, and three workers of which one is killed.
bench-library: $(TEMPORAL)
	$(BIN)/python -m benchmarks.library $(ARGS)

.venv-bench/.installed: pyproject.toml constraints.txt benchmarks/constraints.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --constraint constraints.txt --constraint benchmarks/constraints.txt \
		--editable '.[dev]' 'pydantic-ai-slim[anthropic]' langgraph langgraph-checkpoint-sqlite langchain-anthropic
	touch $@

$(TEMPORAL): | $(READY)
	$(BIN)/python -m benchmarks.temporal

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[local,dev]'
	touch $@
