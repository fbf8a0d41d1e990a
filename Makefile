PYTHON ?= python3
BIN := .venv/bin

# Tests and benchmarks that need these skip where there is no npm.
NODE_PACKAGES := axe-core@4.14.1
NODE_PACKAGES += @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/sdk@1.32.3
NODE_PACKAGES += @modelcontextprotocol/conformance@0.2.0-alpha.12 gpt-tokenizer@4.1.2
NODE_PACKAGES += style-dictionary@4.4.0 tailwindcss@4.3.5
NODE_TOOLS := $(if $(shell command -v npm),node_modules/.installed)
export AXE_CORE ?= $(if $(NODE_TOOLS),$(CURDIR)/node_modules/axe-core/axe.min.js)

.PHONY: run demo test suite lint bench trials

run: .venv/.installed  ## The web server and the job worker. ARGS="--port 9000" passes options on.
	@exec $(BIN)/aicoven serve $(ARGS)

demo: .venv/.installed  ## The same against stand-in vendors, in a throwaway folder.
	@exec $(BIN)/aicoven demo $(ARGS)

test: lint suite

suite: .venv/.installed-dev $(NODE_TOOLS)
	$(BIN)/pytest --numprocesses auto $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings --pythonpath .

bench: .venv/.installed-dev $(NODE_TOOLS)  ## Every program in benchmarks/, but for the trials.
	@status=0; for file in $$(grep -l '^if __name__' benchmarks/*.py); do \
		echo "== $$file"; $(BIN)/python -m benchmarks.$$(basename $$file .py) || status=1; \
	done; exit $$status

trials: .venv/.installed-dev  ## Faults, kills and load against real servers, on both databases.
	$(BIN)/python -m benchmarks.trials $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev,postgres,s3]'
	@touch $@ .venv/.installed

node_modules/.installed: Makefile
	npm install --silent --prefix . --no-save --no-package-lock --no-audit --no-fund --ignore-scripts $(NODE_PACKAGES)
	@touch $@
