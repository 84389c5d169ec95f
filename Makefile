FOUND := $(shell command -v micromamba || command -v mamba || command -v conda || true)
CONDA ?= $(or $(FOUND),$(MAMBA_EXE),$(CONDA_EXE))
ENV := $(CURDIR)/.conda
RUN := PATH="$(ENV)/bin:$$PATH"

.PHONY: study test lint lab bench ray browser env

# `make study` runs the default study, and `make study STUDY=name` that of studies/name.
study: env
ifneq ($(and $(STUDY),$(wildcard studies/$(STUDY)/params.yaml)),)
	@test -e "studies/$(STUDY)/dvc.yaml" || ln -s ../../dvc.yaml "studies/$(STUDY)/dvc.yaml"
	cd "studies/$(STUDY)" && $(RUN) dvc repro
else
	@test -z "$(STUDY)" || grep -qw "^name: *$(STUDY)" params.yaml || { \
	  echo "There is no studies/$(STUDY)/params.yaml. 'vidlex init --study $(STUDY)' starts one." >&2; \
	  exit 1; }
	$(RUN) dvc repro
endif

test: env
	$(RUN) OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadgroup

lint: env
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports --no-cache

lab: env
	$(RUN) jupyter lab

bench: env
	$(RUN) python benchmarks/run.py

ray: env
	$(RUN) python -m pip install --quiet "ray==2.61.0"

browser: env
	$(RUN) python -m pip install --quiet "playwright==1.66.1"

env: .conda/.ready

# An environment works only at the path where it was built. So the old one waits in ASIDE while the
# new one is built, and comes back if that fails or is interrupted.
ASIDE := .conda-rebuild
RESTORE := if [ -e $(ASIDE)/building ]; then \
  rm -rf .conda && { [ ! -e $(ASIDE)/old ] || mv $(ASIDE)/old .conda; } && rm -rf $(ASIDE); fi

# spaCy's English model is not on PyPI, and conda-forge has it only beside a spaCy for an older
# Python. It is plain data, so it is installed apart and copied in.
ADD_SPACY_MODEL := "$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/$(ASIDE)/spacy" \
  --override-channels --channel conda-forge spacy-model-en_core_web_sm=3.8.0 && \
  cp -R $(ASIDE)/spacy/lib/python3.??/site-packages/en_core_web_sm* .conda/lib/python3.??/site-packages

.PRECIOUS: .conda/.ready
.conda/.ready: environment.yml pyproject.toml
	$(if $(CONDA),,$(error Install micromamba, mamba or conda first))
	@$(RESTORE)
	@if { [ -e .conda ] || [ -L .conda ]; } && [ ! -e $@ ]; then \
	  echo "$(ENV) was not made by this Makefile, which needs that path. Move it away." >&2; \
	  exit 1; fi
	@mkdir $(ASIDE) && { [ ! -e .conda ] || mv .conda $(ASIDE)/old; } && touch $(ASIDE)/building
	@echo "Building the environment in .conda"
	@trap '$(RESTORE)' EXIT; trap 'exit 1' HUP INT TERM; \
	  "$(CONDA)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml && \
	  $(ADD_SPACY_MODEL) && \
	  "$(ENV)/bin/python" -m pip install --quiet --no-deps --editable . && \
	  install -d .conda/share/jupyter/lab/settings && \
	  cp notebooks/lab-settings.json .conda/share/jupyter/lab/settings/overrides.json && \
	  touch $@ && rm $(ASIDE)/building
	@rm -rf $(ASIDE)
