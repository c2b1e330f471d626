# uv is installed into .tools/, so Python 3.11 to 3.14 and make are all that a fresh machine needs.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked $(UV_FLAGS)

.PHONY: demo test lint install

demo: $(UV)
	$(RUN) liftmart demo demo

test: $(UV)
	$(RUN) pytest -n 2 --dist loadfile

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

install: $(UV)
	$(UV) sync --locked $(UV_FLAGS)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.14,<0.15"
