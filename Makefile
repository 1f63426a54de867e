PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
SAMPLE := mrp_suite/corpora/sample
DEMO := runs/demo
# The tests of one file share trained models, so they go to the same worker.
PARALLEL := --numprocesses auto --dist loadfile

.PHONY: install demo test test-unit lint bench results

install: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	mkdir -p runs
	$(BIN)/mrp predict ucca-eng --text "After graduation, Mia moved to Paris." -o runs/mia.mrp
	$(BIN)/mrp show runs/mia.mrp -o runs/mia.svg
	$(BIN)/mrp train demo -s $(DEMO) --force
	$(BIN)/mrp predict $(DEMO) $(SAMPLE)/input.mrp -o $(DEMO)/system.mrp
	$(BIN)/mrp validate $(DEMO)/system.mrp
	cat $(SAMPLE)/*/dev.mrp > $(DEMO)/gold.mrp
	$(BIN)/mrp evaluate $(DEMO)/gold.mrp $(DEMO)/system.mrp
	$(BIN)/mrp show $(DEMO)/system.mrp --gold $(DEMO)/gold.mrp --aligner rules -o $(DEMO)/errors.html
	$(BIN)/mrp submit $(SAMPLE)/input.mrp $(DEMO)/system.mrp --model $(DEMO) -o $(DEMO)/submission.zip

test: $(INSTALLED)
	$(BIN)/pytest $(PARALLEL)

test-unit: $(INSTALLED)
	$(BIN)/pytest $(PARALLEL) tests/unit -m "not (slow or corpora or hub)"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python benchmarks/features.py
	$(BIN)/python benchmarks/original_parsers.py
	$(BIN)/python benchmarks/decoding.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/reading.py
	$(BIN)/python benchmarks/server.py
	$(BIN)/python benchmarks/scoring.py $(SCORING_ARGS)

results: $(INSTALLED)
	$(BIN)/python benchmarks/results.py $(RESULTS_ARGS)
