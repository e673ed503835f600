PYTHON ?= python3
OUT ?= tables
CONFIG ?=
ARGS ?=
PAIRINGS ?=

BIN := .venv/bin
ODDSBOOK := $(BIN)/python -m oddsbook
BUILD = $(ODDSBOOK) build --out "$(OUT)" $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--constraint constraints.txt --editable
# The tests start many processes. Without bytecode, each would compile the package again.
# Every core has a worker already, so BLAS threads would only take time from the others.
PYTEST := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 \
	$(BIN)/python -m pytest --quiet -rfEs --numprocesses auto --maxprocesses 4
BIOME := npx --yes @biomejs/biome@2.6.12
STAGE_FILES := $(shell grep -l '^STAGE = ' pipeline/oddsbook/stages/*.py)
STAGES := $(subst _,-,$(basename $(notdir $(STAGE_FILES))))

.PHONY: all $(STAGES) site matchups test test-browsers check bench docs clean help
.NOTPARALLEL:

all: .venv/.base ## Build every table (the default)
	@$(BUILD)

$(STAGES): .venv/.base
	@$(BUILD) $@

site: .venv/.site ## Turn the built tables into a static site, in ./site
	@test -f "$(OUT)/oddsbook.duckdb" || $(BUILD)
	@$(ODDSBOOK) site --out "$(OUT)"

matchups: .venv/.base ## Count the published matchups again, or add PAIRINGS="Avis:Niles" (hours)
	@$(BIN)/python -m oddsbook.stages.publish_matchups $(PAIRINGS) $(ARGS)

test: .venv/.dev ## Run the tests, but for those that need a browser
	$(PYTEST) -m "not browser" --dist worksteal

test-browsers: .venv/.dev ## Test the site in real browsers (needs npm)
	$(PYTEST) -m browser --dist loadfile

check: .venv/.dev ## Check style, types, imports and the site's scripts (needs npm)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIOME) ci --error-on-warnings

bench: .venv/.bench ## Time oddsbook beside its peers (ARGS=arcs for one group)
	@$(BIN)/python -m benchmarks $(ARGS)

docs: all ## Rewrite the data dictionary and the command reference
	@$(BIN)/python docs/generate.py

clean: .venv/.base ## Remove the built tables; committed files and your own stay
	@$(ODDSBOOK) clean --out "$(OUT)"

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile
	@echo "  make STAGE         Build one stage: $(STAGES)"
	@echo
	@echo '  Settings: OUT=folder CONFIG=file.toml ARGS="--max-per-die 8"'
	@echo '  A build keeps the settings of the last one. ARGS=--defaults goes back to the defaults.'

.venv/.base: pyproject.toml constraints.txt
	@echo "Installing oddsbook in .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) .
	@touch $@

.venv/.site .venv/.dev .venv/.bench: .venv/.%: .venv/.base
	@echo "Installing the $* extra" >&2
	@$(INSTALL) '.[$*]'
	@touch $@
