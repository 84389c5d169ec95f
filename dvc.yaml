# The one pipeline. Each study's folder has a link to this file, beside its own params.yaml.
#
# `plan` always runs. It writes a small file for each step, with the settings, the digests of the
# code and the versions of the libraries and models that the step's result depends on. Every other
# stage depends on its own plan, and executes one notebook. docs/pipeline.md says more.
stages:
  # No stage comes of this. DVC shows its name when params.yaml lacks the keys of a study.
  params.yaml is not a study; for one of vidlex 0.1 see Upgrading in CHANGELOG.md:
    matrix: {study: ["${name}"], stages: []}
    cmd: "true"

  plan:
    cmd: vidlex plan --study ${name}
    always_changed: true
    outs:
      - ${root}/runs/${name}/plan: {cache: false, persist: true}

  # runs/<study>/raw is no output: it may be a link to real data, and DVC deletes outputs.
  source:
    cmd: vidlex stage source --study ${name}
    deps:
      - ${root}/runs/${name}/plan/source.json
    outs:
      - ${root}/runs/${name}/done/source.json: {cache: false}

  audit:
    cmd: vidlex stage audit --study ${name}
    deps:
      - ${root}/runs/${name}/plan/audit.json
      - ${root}/runs/${name}/done/source.json
    outs:
      - ${root}/runs/${name}/audited.json
      - ${root}/runs/${name}/done/audit.json: {cache: false}
      - ${root}/studies/${name}/splits.json: {cache: false, persist: true}

  features:
    cmd: vidlex stage features --study ${name}
    deps:
      - ${root}/runs/${name}/plan/features.json
      - ${root}/runs/${name}/audited.json
    outs:
      - ${root}/runs/${name}/corpus.json
      - ${root}/runs/${name}/features
      - ${root}/runs/${name}/done/features.json: {cache: false}

  vocabulary:
    cmd: vidlex stage vocabulary --study ${name}
    deps:
      - ${root}/runs/${name}/plan/vocabulary.json
      - ${root}/runs/${name}/corpus.json
    outs:
      - ${root}/runs/${name}/vocabulary.json
      - ${root}/runs/${name}/done/vocabulary.json: {cache: false}

  # A run's output is its record, so a clone that has the record does not train it again.
  # Its weights go to runs/<study>/models/<arm>-<seed>.
  train:
    matrix:
      arm: ${arms}
      seed: ${seeds}
    cmd: vidlex stage train/${item.arm}-${item.seed} --study ${name}
    deps:
      - ${root}/runs/${name}/plan/train/${item.arm}-${item.seed}.json
      - ${root}/runs/${name}/corpus.json
      - ${root}/runs/${name}/vocabulary.json
    outs:
      - ${root}/studies/${name}/records/${item.arm}-${item.seed}.json: {cache: false}

  score:
    cmd: vidlex stage score --study ${name}
    deps:
      - ${root}/runs/${name}/plan/score.json
      - ${root}/runs/${name}/corpus.json
      - ${root}/studies/${name}/records
    outs:
      - ${root}/studies/${name}/scores: {cache: false}
      - ${root}/runs/${name}/done/score.json: {cache: false}
    metrics:
      - ${root}/runs/${name}/scores/metrics
    plots:
      - ${root}/runs/${name}/scores/curves.csv:
          template: ${root}/notebooks/curves.vega.json

  summary:
    cmd: vidlex stage summary --study ${name}
    deps:
      - ${root}/runs/${name}/plan/summary.json
      - ${root}/runs/${name}/done/score.json
    outs:
      - ${root}/reports/${name}/index.html: {cache: false}
      - ${root}/reports/${name}/full/index.html: {cache: false}
      - ${root}/reports/${name}/results.csv: {cache: false}
      - ${root}/reports/${name}/claims.csv: {cache: false}
      - ${root}/reports/${name}/design.txt: {cache: false}
      - ${root}/reports/${name}/predictions: {cache: false}
    plots:
      - ${root}/reports/${name}/figures/index: {cache: false}

  page:
    foreach: ${pages}
    do:
      cmd: vidlex stage page/${item} --study ${name}
      deps:
        - ${root}/runs/${name}/plan/page/${item}.json
        - ${root}/runs/${name}/done/score.json
      outs:
        - ${root}/reports/${name}/${item}.html: {cache: false}
        - ${root}/reports/${name}/full/${item}.html: {cache: false}
        - ${root}/reports/${name}/figures/${item}: {cache: false}
