PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PLUGIN = --include-package astral_allennlp

.PHONY: quickstart test lint install pythons without-torch en en-fast multi label-studio spark

quickstart: install
	$(BIN)/allennlp train training_configs/conll.jsonnet -s runs/quickstart --force $(PLUGIN) \
		--overrides '{"trainer.folds": 0}'
	$(BIN)/allennlp predict runs/quickstart/model.tar.gz fixtures/sample/unlabelled.jsonl \
		--output-file runs/quickstart/tagged.jsonl --silent $(PLUGIN)
	$(BIN)/astral show runs/quickstart/tagged.jsonl

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests on newer Pythons. Needs micromamba.
pythons: test-3.12 test-3.13

test-3.%: .pythons/3.%/bin/python
	$(MAKE) test PYTHON=$< VENV=.pythons/venv-3.$*

# Installs the package with no torch, transformers or spaCy, and uses en-fast there.
# pip would leave its build folder in the checkout, and reuse stale files there, so it gets a copy.
without-torch:
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(PYTHON) -m venv $$scratch/venv; \
	mkdir $$scratch/source; \
	cp -R astral_allennlp fixtures training_configs setup.py pyproject.toml README.md $$scratch/source; \
	$$scratch/venv/bin/pip install --quiet --no-compile --requirement requirements-without-torch.txt; \
	$$scratch/venv/bin/pip install --quiet --no-compile --no-deps $$scratch/source; \
	$$scratch/venv/bin/python -I tests/without_torch.py \
		$(or $(MODEL),en-fast) fixtures/archives/lite.tar.gz fixtures/sample/unlabelled.jsonl

.PRECIOUS: .pythons/%/bin/python
.pythons/%/bin/python:
	micromamba create --yes --quiet --prefix $(CURDIR)/.pythons/$* --channel conda-forge python=$*

# Rebuilds the shipped English model from its upstream corpora, in about 20 minutes on one core.
en: install
	$(BIN)/python -m recipes.en $(if $(CORPORA),--corpora $(CORPORA))

# Takes suggestions through a real Label Studio, in an environment of its own, and back to training.
LABEL_STUDIO ?= .pythons/label-studio

label-studio: install $(LABEL_STUDIO)/bin/label-studio
	rm -rf runs/label-studio
	$(BIN)/python benchmarks/label_studio.py $(LABEL_STUDIO)/bin/label-studio runs/label-studio

$(LABEL_STUDIO)/bin/label-studio:
	$(PYTHON) -m venv $(LABEL_STUDIO)
	$(LABEL_STUDIO)/bin/pip install --quiet uv
	$(LABEL_STUDIO)/bin/uv pip install --quiet --python $(LABEL_STUDIO)/bin/python label-studio==1.23.2

# Tags on a real Spark with two local executors and no torch, and kills one in mid-job. Needs Java.
SPARK ?= .pythons/spark

spark: $(SPARK)/bin/spark-submit
	PYTHONPATH=$(CURDIR) $(SPARK)/bin/python benchmarks/spark_cluster.py $(or $(MODEL),en-fast)

$(SPARK)/bin/spark-submit:
	$(PYTHON) -m venv $(SPARK)
	$(SPARK)/bin/pip install --quiet --requirement requirements-without-torch.txt "pyspark[connect]>=4.1"

# Distils `en-fast` from `en`, in about 20 minutes on one core. docs/en.md says what it needs.
en-fast: install
	$(BIN)/python -m recipes.en.fast $(if $(CORPORA),--corpora $(CORPORA))

# Rebuilds the shipped multilingual model from its upstream corpora, in about 20 minutes on one core.
multi: install
	$(BIN)/python -m recipes.multi $(if $(CORPORA),--corpora $(CORPORA))

install: $(VENV)/installed

$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade pip
	@echo "Installing the package and its libraries. This takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/pip check
	touch $@
