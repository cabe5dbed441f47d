PYTHON ?= python3
MODEL ?= google-bert/bert-base-uncased
BIN := .venv/bin
TORCH := torch==2.13.0
# mypy finds a package by its folder's name, so tasks/ is linked here as lexprobe_tasks.
TYPED := .venv/typed

.PHONY: run test lint benchmarks

run: .venv/installed
	$(BIN)/lexprobe run $(MODEL)

test: .venv/installed
	$(BIN)/pytest

benchmarks: .venv/installed
	$(BIN)/pytest benchmarks/

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p $(TYPED) && ln -sfn ../../tasks $(TYPED)/lexprobe_tasks
	MYPYPATH=harness:$(TYPED) $(BIN)/mypy -p lexprobe -p lexprobe_tasks
	$(BIN)/lint-imports

# On Linux, PyPI's torch brings gigabytes of CUDA. Without a GPU, try for the CPU build first.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		$(BIN)/pip install --quiet "$(TORCH)+cpu" 2>/dev/null \
		|| ($(BIN)/pip install --quiet uv && $(BIN)/uv pip install --quiet --python $(BIN)/python \
			--torch-backend cpu "$(TORCH)" 2>/dev/null) \
		|| echo "The CPU build of torch can't be had here, so the default build is installed."; \
	fi
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
