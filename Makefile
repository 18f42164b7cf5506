# Every target sets up .venv by itself, from constraints.txt. Pass options as in: make train ARGS="--seed 1"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: train play test lint test-all

train: $(VENV)/.train
	$(BIN)/silvergold train $(ARGS)

play: $(VENV)/.play
	$(BIN)/silvergold play $(ARGS)

test: $(VENV)/.dev $(VENV)/.browser
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-all: lint $(VENV)/.dev $(VENV)/.browser $(VENV)/.peers
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "" $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.train $(VENV)/.play $(VENV)/.dev: $(VENV)/.%: setup.cfg constraints.txt | $(BIN)/pip
	@echo "Installing silvergold[$*] into $(VENV); the first time takes a few minutes."
	$(INSTALL) --editable ".[$*]"
	touch $@

# The browser tests use the system's Chromium, or else one that Playwright fetches.
$(VENV)/.browser: | $(VENV)/.dev
	command -v "$${CHROMIUM:-chromium}" || command -v chromium-browser || $(BIN)/playwright install chromium
	touch $@

$(VENV)/.peers: constraints.txt | $(VENV)/.dev
	$(INSTALL) tianshou torchrl
	touch $@
