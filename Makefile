FOUND := $(shell command -v micromamba || command -v mamba || command -v conda || true)
CONDA ?= $(or $(FOUND),$(MAMBA_EXE),$(CONDA_EXE))
ENV := $(CURDIR)/.conda
RUN := PATH="$(ENV)/bin:$$PATH"

.PHONY: study test lint lab bench ray browser env

study: env
	$(RUN) dvc repro

test: env
	$(RUN) pytest

lint: env
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lab: env
	$(RUN) jupyter lab

bench: env
	$(RUN) python benchmarks/run.py

ray: env
	$(RUN) python -m pip install --quiet "ray==2.61.0"

browser: env
	$(RUN) python -m pip install --quiet "playwright==1.66.1"

env: .conda/.ready

.conda/.ready: environment.yml pyproject.toml
	$(if $(CONDA),,$(error Install micromamba, mamba or conda first))
	rm -rf .conda
	"$(CONDA)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml
	$(RUN) python -m pip install --quiet --no-deps --editable .
	install -d .conda/share/jupyter/lab/settings
	cp notebooks/lab-settings.json .conda/share/jupyter/lab/settings/overrides.json
	touch $@
