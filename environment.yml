# Python and Java come from conda-forge, and the libraries from PyPI, whose torch for Linux also
# runs on NVIDIA GPUs. The Makefile adds spaCy's English model.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14  # h5py and Ray have no build for 3.15 yet
  - openjdk=17
  - ffmpeg=9.0.2  # the tests make videos with it
  - pip
  - pip:
      # Models and features
      - torch==2.16.0
      - torchvision==0.29.2
      - transformers==5.27.1
      - timm==1.1.0
      - safetensors==0.8.0
      - spacy==3.8.21
      - av==19.2.0
      - pillow==13.1.0
      - h5py==3.16.0
      - numpy==2.6.0
      - scipy==1.18.1
      # Scores
      - pycocoevalcap==1.2
      - py3langid==0.4.0
      - pyspellchecker==0.9.1
      # Pipeline and reports
      - dvc==3.68.0
      - papermill==2.7.0
      - jupyterlab==4.7.1
      - jupytext==1.19.8
      - ipykernel==7.4.0
      - nbconvert==7.18.0
      - jinja2==3.1.6
      - pandas==3.1.2
      - matplotlib==3.11.2
      - pydantic==2.14.4
      - ruamel.yaml==0.19.1
      - typer==0.37.1
      - tqdm==4.70.2
      - pooch==1.9.0
      # Checks
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - hypothesis==6.179.0
      - ruff==0.17.9
      - mypy==2.5.0
      - import-linter==2.18
