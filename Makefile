PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# As pip does for a wheel. Where PYTHONDONTWRITEBYTECODE is set, every start would do it again.
COMPILE := $(BIN)/python -m compileall -q services shared client cli
INSTALLED_FROM := pyproject.toml constraints.txt $(wildcard bundles/*.*)
# More workers than cores, since a test with a server or a browser often waits.
PYTEST := pytest -n 4 --dist loadgroup --no-loadscope-reorder
# Or else each worker and each command would compile again whatever has been edited.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install bundles dist run play check test test-unit test-full coverage test-faults test-model bench lint format pins up down secrets

install: .venv/.dev

# The studio's libraries. An install makes them too, but goes on without them if it cannot.
bundles:
	$(PYTHON) bundles/build.py

dist: install
	$(BIN)/python -m build

run: .venv/.runtime
	$(BIN)/fablewire up $(ARGS)

play: .venv/.runtime
	@$(BIN)/fablewire play eleven-minutes-slow $(ARGS)

check: install
	@$(MAKE) --no-print-directory -j 2 lint test-unit

test-unit: install
	$(BIN)/$(PYTEST) -n 2 -m "not integration and not slow" $(ARGS)

test: lint
	$(BIN)/$(PYTEST) $(ARGS)

test-full:
	FABLEWIRE_TEST_FULL=1 $(MAKE) test

coverage: install
	$(BIN)/coverage erase
	$(BIN)/coverage run -m $(PYTEST) $(ARGS)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage html --quiet
	$(BIN)/coverage report

test-faults: install
	FABLEWIRE_TEST_FAULTS=full $(BIN)/pytest tests/stack/test_five_services.py -k killed -s $(ARGS)

bench: .venv/.model
	@$(COMPILE)
	$(BIN)/python -m benchmarks $(ARGS)

up: secrets
	docker compose up --build --detach $(ARGS)
	@echo "Fablewire is starting at http://$$(docker compose port gateway 8000). Its API key is in .env."

# The volumes stay, with the stories and saves in them.
down:
	docker compose down $(ARGS)

# Adds to .env whichever of docker-compose.yml's secrets it lacks.
secrets:
	@touch .env && chmod 600 .env
	@[ -z "$$(tail -c 1 .env)" ] || echo >> .env
	@for name in FABLEWIRE_API_KEY POSTGRES_PASSWORD RABBITMQ_PASSWORD REDIS_PASSWORD; do \
		LC_ALL=C grep -Eq "^[^#=A-Z]*$$name *= *[^[:space:]]" .env || \
		echo "$$name=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >> .env; \
	done

# Plays with a small real model on llama.cpp. It needs micromamba, or llama-server on the PATH.
test-model: .venv/.model
	$(BIN)/pytest -s tests/real_model/trial.py $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff check --fix --quiet .
	$(BIN)/ruff format .

# Records the versions now in .venv as the ones to install. Two are left free where they have no wheel.
pins:
	$(BIN)/python -m pip freeze --exclude-editable | \
		sed -e '/^onnxruntime==/s/$$/; sys_platform != "darwin"/' \
		-e '/^numpy==/s/$$/; python_version < "3.15"/' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Fablewire needs Python 3.11 or later: run make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv

.venv/.runtime: $(INSTALLED_FROM) | $(BIN)/python
	@echo "Installing Fablewire into .venv"
	@$(PIP) --editable .
	@$(COMPILE)
	@touch $@

.venv/.dev: $(INSTALLED_FROM) | $(BIN)/python
	@echo "Installing Fablewire and its development tools into .venv"
	@$(PIP) --editable '.[dev]'
	@$(COMPILE)
	@touch $@ .venv/.runtime

.venv/.model: .venv/.dev
	@$(PIP) --editable '.[dev,test-model]'
	@touch $@
