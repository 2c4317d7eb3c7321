# Each target sets up what it needs: Python tools in a virtual environment, and for tests some Debian packages.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Throw-away hosts are namespaces with an sshd of their own, which only root can make.
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo --preserve-env)
PYTEST := $(AS_ROOT) $(BIN)/python -m pytest -q -p no:cacheprovider

.PHONY: test lint test-slow test-containers test-packaging docs bench demo

test: lint
	$(AS_ROOT) tests/install-tools hosts
	$(PYTEST) -n auto --dist loadgroup

lint: $(VENV)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(BIN):$$PATH" ANSIBLE_HOME="$(abspath .ansible)" ansible-lint --offline

test-slow: $(VENV)/installed
	$(AS_ROOT) tests/install-tools hosts slow
	$(AS_ROOT) tests/platforms/prepare
	$(AS_ROOT) tests/torch/prepare $(BIN)/python
	$(PYTEST) -n 4 --dist loadgroup -m slow

test-containers: $(VENV)/installed
	$(AS_ROOT) tests/install-tools containers
	$(AS_ROOT) tests/containers/prepare $(BIN)/python
	$(AS_ROOT) tests/torch/prepare $(BIN)/python
	$(PYTEST) -m containers

test-packaging: $(VENV)/installed
	$(AS_ROOT) tests/install-tools hosts
	$(PYTEST) -m packaging

docs: $(VENV)/installed
	$(BIN)/python scripts/make-defaults
	PATH="$(BIN):$$PATH" scripts/make-reference docs/reference

bench: $(VENV)/installed
	$(AS_ROOT) tests/install-tools hosts slow
	$(AS_ROOT) $(BIN)/python -m benchmarks $(ONLY)

demo:
	@PYTHON="$(PYTHON)" demo/run

$(VENV)/installed: requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	touch $@
