# conda-forge's solver takes the CUDA build of pytorch where it finds an NVIDIA driver,
# and the CPU build elsewhere, so no build string is given.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - openjdk=17
  # Models and features
  - pytorch=2.13.0
  - torchvision=0.28.0
  - transformers=5.17.0
  - timm=1.0.27
  - safetensors=0.8.0
  - spacy=3.8.16
  - spacy-model-en_core_web_sm=3.8.0
  - av=19.0.1
  - pillow=12.3.0
  - h5py=3.16.0
  - numpy=2.5.4
  - scipy=1.18.1
  # Pipeline and reports
  - dvc=3.67.0
  - pygtrie=2.5.0  # with 2.6, `dvc exp run` fails
  - papermill=2.7.0
  - jupyterlab=4.6.4
  - jupytext=1.19.1
  - ipykernel=7.4.0
  - nbconvert=7.17.2
  - jinja2=3.1.6
  - pandas=3.0.6
  - matplotlib-base=3.11.2
  - pydantic=2.14.1
  - ruamel.yaml=0.19.1
  - typer=0.27.3
  - tqdm=4.70.1
  - pooch=1.9.0
  # Checks
  - pytest=9.1.1
  - hypothesis=6.170.1
  - ruff=0.16.9
  - mypy=1.20.0
  - pip=26.2.1
  - pip:
      - pycocoevalcap==1.2
      - py3langid==0.4.0
      - pyspellchecker==0.9.1
      - import-linter==2.18
