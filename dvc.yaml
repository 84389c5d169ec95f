# Every stage executes one notebook, for the grid that `run` names in params.yaml.
# A stage lists the code that shapes its outputs. Only the reports depend on src/vidlex/report,
# so editing a plot retrains nothing.
stages:
  source:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/01_source.py --study ${item}
      deps:
        - environment.yml
        - notebooks/01_source.py
        - src/vidlex/data/download.py
        - src/vidlex/data/source.py
        - src/vidlex/data/toy
      params:
        - studies.${item}.data
      # runs/<study>/raw is no output: it may be a link to real data, and DVC deletes outputs.
      # Without caching, DVC cannot restore this stage and skip making it.
      outs:
        - runs/${item}/source.json: {cache: false}

  prepare:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/02_prepare.py --study ${item}
      deps:
        - environment.yml
        - notebooks/02_prepare.py
        - runs/${item}/raw
        - runs/${item}/source.json
        - src/vidlex/data
        - src/vidlex/device.py
        - src/vidlex/hub.py
        - src/vidlex/text/tokens.py
        - src/vidlex/video
      params:
        - studies.${item}.features
      outs:
        - runs/${item}/audited.json

  features:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/03_features.py --study ${item}
      deps:
        - environment.yml
        - notebooks/03_features.py
        - runs/${item}/audited.json
        - runs/${item}/raw
        - src/vidlex/data
        - src/vidlex/device.py
        - src/vidlex/hub.py
        - src/vidlex/video
      params:
        - studies.${item}.features
      outs:
        - runs/${item}/corpus.json
        - runs/${item}/features

  frequency:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/04_frequency.py --study ${item}
      deps:
        - environment.yml
        - notebooks/04_frequency.py
        - runs/${item}/corpus.json
        - src/vidlex/text/frequency.py
        - src/vidlex/text/tokens.py
        - src/vidlex/text/vocabulary.py
      params:
        - studies.${item}.text
        - studies.${item}.frequency
      outs:
        - runs/${item}/vocabulary.json

  rsfd:
    matrix:
      study: ${run.studies}
      variant: ${run.variants.rsfd}
      seed: ${run.seeds}
    cmd: >-
      vidlex stage notebooks/05_train_rsfd.py
      --study ${item.study} --variant ${item.variant} --seed ${item.seed}
    deps:
      - environment.yml
      - notebooks/05_train_rsfd.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/features
      - runs/${item.study}/vocabulary.json
      - src/vidlex/data/corpus.py
      - src/vidlex/decoding
      - src/vidlex/device.py
      - src/vidlex/metrics/cider.py
      - src/vidlex/models/base.py
      - src/vidlex/models/cache.py
      - src/vidlex/models/captioner.py
      - src/vidlex/models/layers.py
      - src/vidlex/models/methods.py
      - src/vidlex/models/rsfd.py
      - src/vidlex/study/job.py
      - src/vidlex/study/outputs.py
      - src/vidlex/study/run.py
      - src/vidlex/text/frequency.py
      - src/vidlex/text/tokens.py
      - src/vidlex/text/vocabulary.py
      - src/vidlex/training
      - src/vidlex/video/store.py
      - src/vidlex/video/stream.py
    params:
      - studies.${item.study}.methods.rsfd
      - variants.rsfd.${item.variant}
    outs:
      - runs/${item.study}/models/rsfd/${item.variant}-${item.seed}

  targets:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/06_targets.py --study ${item}
      deps:
        - environment.yml
        - notebooks/06_targets.py
        - runs/${item}/corpus.json
        - runs/${item}/raw
        - src/vidlex/device.py
        - src/vidlex/hub.py
        - src/vidlex/models/targets.py
        - src/vidlex/text
        - src/vidlex/vectors.py
      params:
        - studies.${item}.targets
      outs:
        - runs/${item}/targets

  hmn:
    matrix:
      study: ${run.studies}
      variant: ${run.variants.hmn}
      seed: ${run.seeds}
    cmd: >-
      vidlex stage notebooks/07_train_hmn.py
      --study ${item.study} --variant ${item.variant} --seed ${item.seed}
    deps:
      - environment.yml
      - notebooks/07_train_hmn.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/features
      - runs/${item.study}/targets
      - runs/${item.study}/vocabulary.json
      - src/vidlex/data/corpus.py
      - src/vidlex/decoding
      - src/vidlex/device.py
      - src/vidlex/metrics/cider.py
      - src/vidlex/models/base.py
      - src/vidlex/models/cache.py
      - src/vidlex/models/captioner.py
      - src/vidlex/models/hmn
      - src/vidlex/models/layers.py
      - src/vidlex/models/methods.py
      - src/vidlex/models/prenorm.py
      - src/vidlex/models/recurrent.py
      - src/vidlex/models/targets.py
      - src/vidlex/study/job.py
      - src/vidlex/study/outputs.py
      - src/vidlex/study/run.py
      - src/vidlex/text/tokens.py
      - src/vidlex/text/vocabulary.py
      - src/vidlex/training
      - src/vidlex/video/store.py
      - src/vidlex/video/stream.py
    params:
      - studies.${item.study}.methods.hmn
      - variants.hmn.${item.variant}
    outs:
      - runs/${item.study}/models/hmn/${item.variant}-${item.seed}

  rsfd_scst: &self_critical
    matrix:
      study: ${run.studies}
      method: [rsfd]
      variant: ${run.self_critical.rsfd}
      seed: ${run.seeds}
    cmd: >-
      vidlex stage notebooks/08_self_critical.py
      --study ${item.study} --method ${item.method} --variant ${item.variant} --seed ${item.seed}
    deps:
      - environment.yml
      - notebooks/08_self_critical.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/features
      - runs/${item.study}/models/${item.method}/${item.variant}-${item.seed}
      - src/vidlex/data/corpus.py
      - src/vidlex/decoding
      - src/vidlex/device.py
      - src/vidlex/metrics/cider.py
      - src/vidlex/models
      - src/vidlex/study/job.py
      - src/vidlex/study/outputs.py
      - src/vidlex/study/run.py
      - src/vidlex/text
      - src/vidlex/training
      - src/vidlex/video/store.py
      - src/vidlex/video/stream.py
    params:
      - studies.${item.study}.self_critical
    outs:
      - runs/${item.study}/models/${item.method}/${item.variant}_scst-${item.seed}

  hmn_scst:
    <<: *self_critical
    matrix:
      study: ${run.studies}
      method: [hmn]
      variant: ${run.self_critical.hmn}
      seed: ${run.seeds}

  graphs:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/09_graphs.py --study ${item}
      deps:
        - environment.yml
        - notebooks/09_graphs.py
        - runs/${item}/corpus.json
        - runs/${item}/raw
        - src/vidlex/data/corpus.py
        - src/vidlex/data/documents.py
        - src/vidlex/data/roles.py
        - src/vidlex/study/graphs.py
        - src/vidlex/text
      params:
        - studies.${item}.data
        - studies.${item}.roles
      outs:
        - runs/${item}/graphs

  hgr:
    matrix:
      study: ${run.studies}
      variant: ${run.variants.hgr}
      seed: ${run.seeds}
    cmd: >-
      vidlex stage notebooks/10_train_hgr.py
      --study ${item.study} --variant ${item.variant} --seed ${item.seed}
    deps:
      - environment.yml
      - notebooks/10_train_hgr.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/features
      - runs/${item.study}/graphs
      - runs/${item.study}/vocabulary.json
      - src/vidlex/data/corpus.py
      - src/vidlex/data/documents.py
      - src/vidlex/data/media.py
      - src/vidlex/data/roles.py
      - src/vidlex/decoding/beam.py
      - src/vidlex/decoding/consensus.py
      - src/vidlex/decoding/interface.py
      - src/vidlex/decoding/sampling.py
      - src/vidlex/device.py
      - src/vidlex/hub.py
      - src/vidlex/metrics/cider.py
      - src/vidlex/metrics/measure.py
      - src/vidlex/metrics/retrieval.py
      - src/vidlex/models/base.py
      - src/vidlex/models/captioner.py
      - src/vidlex/models/hgr
      - src/vidlex/models/layers.py
      - src/vidlex/models/methods.py
      - src/vidlex/models/recurrent.py
      - src/vidlex/study/graphs.py
      - src/vidlex/study/job.py
      - src/vidlex/study/outputs.py
      - src/vidlex/study/retrieval.py
      - src/vidlex/study/run.py
      - src/vidlex/study/texts.py
      - src/vidlex/text
      - src/vidlex/training
      - src/vidlex/vectors.py
      - src/vidlex/video
    params:
      - studies.${item.study}.methods.hgr
      - variants.hgr.${item.variant}
    outs:
      - runs/${item.study}/models/hgr/${item.variant}-${item.seed}

  vltint:
    matrix:
      study: ${run.studies}
      variant: ${run.variants.vltint}
      seed: ${run.seeds}
    cmd: >-
      vidlex stage notebooks/11_train_vltint.py
      --study ${item.study} --variant ${item.variant} --seed ${item.seed}
    deps:
      - environment.yml
      - notebooks/11_train_vltint.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/features
      - runs/${item.study}/targets
      - runs/${item.study}/vocabulary.json
      - src/vidlex/data/corpus.py
      - src/vidlex/data/media.py
      - src/vidlex/decoding/beam.py
      - src/vidlex/decoding/consensus.py
      - src/vidlex/decoding/interface.py
      - src/vidlex/decoding/sampling.py
      - src/vidlex/device.py
      - src/vidlex/hub.py
      - src/vidlex/metrics/cider.py
      - src/vidlex/models/base.py
      - src/vidlex/models/captioner.py
      - src/vidlex/models/layers.py
      - src/vidlex/models/methods.py
      - src/vidlex/models/targets.py
      - src/vidlex/models/vltint
      - src/vidlex/study/job.py
      - src/vidlex/study/outputs.py
      - src/vidlex/study/run.py
      - src/vidlex/study/texts.py
      - src/vidlex/text
      - src/vidlex/training
      - src/vidlex/vectors.py
      - src/vidlex/video
    params:
      - studies.${item.study}.methods.vltint
      - variants.vltint.${item.variant}
    outs:
      - runs/${item.study}/models/vltint/${item.variant}-${item.seed}

  best:
    matrix:
      study: ${run.studies}
      variant: ${run.variants.best}
      seed: ${run.seeds}
    cmd: >-
      vidlex stage notebooks/12_train_best.py
      --study ${item.study} --variant ${item.variant} --seed ${item.seed}
    deps:
      - environment.yml
      - notebooks/12_train_best.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/features
      - runs/${item.study}/vocabulary.json
      - src/vidlex/data/corpus.py
      - src/vidlex/data/media.py
      - src/vidlex/decoding
      - src/vidlex/device.py
      - src/vidlex/hub.py
      - src/vidlex/metrics/cider.py
      - src/vidlex/models/base.py
      - src/vidlex/models/best.py
      - src/vidlex/models/cache.py
      - src/vidlex/models/captioner.py
      - src/vidlex/models/layers.py
      - src/vidlex/models/methods.py
      - src/vidlex/models/precedents.py
      - src/vidlex/models/prenorm.py
      - src/vidlex/study/job.py
      - src/vidlex/study/outputs.py
      - src/vidlex/study/run.py
      - src/vidlex/study/texts.py
      - src/vidlex/text
      - src/vidlex/training
      - src/vidlex/vectors.py
      - src/vidlex/video
    params:
      - studies.${item.study}.methods.best
      - variants.best.${item.variant}
    outs:
      - runs/${item.study}/models/best/${item.variant}-${item.seed}

  best_scst:
    <<: *self_critical
    matrix:
      study: ${run.studies}
      method: [best]
      variant: ${run.self_critical.best}
      seed: ${run.seeds}

  score:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/13_score.py --study ${item}
      deps:
        - environment.yml
        - notebooks/13_score.py
        - runs/${item}/corpus.json
        - runs/${item}/features
        - runs/${item}/graphs
        - runs/${item}/models
        - runs/${item}/vocabulary.json
        - src/vidlex/data/corpus.py
        - src/vidlex/data/documents.py
        - src/vidlex/data/media.py
        - src/vidlex/data/roles.py
        - src/vidlex/decoding/beam.py
        - src/vidlex/decoding/consensus.py
        - src/vidlex/decoding/interface.py
        - src/vidlex/decoding/sampling.py
        - src/vidlex/device.py
        - src/vidlex/hub.py
        - src/vidlex/metrics
        - src/vidlex/models/base.py
        - src/vidlex/models/captioner.py
        - src/vidlex/models/hgr
        - src/vidlex/models/layers.py
        - src/vidlex/models/methods.py
        - src/vidlex/models/recurrent.py
        - src/vidlex/study/baselines.py
        - src/vidlex/study/graphs.py
        - src/vidlex/study/results.py
        - src/vidlex/study/retrieval.py
        - src/vidlex/study/run.py
        - src/vidlex/study/scoring.py
        - src/vidlex/study/texts.py
        - src/vidlex/text
        - src/vidlex/training/captioning.py
        - src/vidlex/training/config.py
        - src/vidlex/training/features.py
        - src/vidlex/training/packing.py
        - src/vidlex/training/ranking.py
        - src/vidlex/vectors.py
        - src/vidlex/video
      params:
        - run.seeds
        - run.self_critical
        - run.variants
      outs:
        - runs/${item}/scores/results.json
      metrics:
        - runs/${item}/scores/metrics
      plots:
        - runs/${item}/scores/curves.csv: {template: notebooks/curves.vega.json}

  summary:
    foreach: ${run.studies}
    do:
      cmd: vidlex stage notebooks/14_report_index.py --study ${item} --export
      deps:
        - environment.yml
        - notebooks/14_report_index.py
        - runs/${item}/corpus.json
        - runs/${item}/models
        - runs/${item}/scores/results.json
        - src/vidlex/metrics
        - src/vidlex/report
        - src/vidlex/study/results.py
      params:
        - run.pages
        - studies.${item}
        - variants
      outs:
        - reports/${item}/claims.csv: {cache: false}
        - reports/${item}/full/index.html: {cache: false}
        - reports/${item}/index.html: {cache: false}
        - reports/${item}/predictions: {cache: false}
        - reports/${item}/results.csv: {cache: false}
      plots:
        - reports/${item}/figures/index: {cache: false}

  report:
    matrix:
      study: ${run.studies}
      page: ${run.pages}
    cmd: vidlex stage notebooks/14_report_${item.page}.py --study ${item.study} --export
    deps:
      - environment.yml
      - notebooks/14_report_${item.page}.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/models
      - runs/${item.study}/scores/results.json
      - runs/${item.study}/vocabulary.json
      - src/vidlex/metrics
      - src/vidlex/report
      - src/vidlex/study/results.py
    params:
      - run.pages
      - studies.${item.study}
      - variants
    outs:
      - reports/${item.study}/full/${item.page}.html: {cache: false}
      - reports/${item.study}/${item.page}.html: {cache: false}
      - reports/${item.study}/figures/${item.page}: {cache: false}

  package:
    matrix:
      study: ${run.studies}
      variant: ${run.package}
    cmd: vidlex stage notebooks/15_package.py --study ${item.study} --variant ${item.variant}
    deps:
      - environment.yml
      - notebooks/15_package.py
      - runs/${item.study}/corpus.json
      - runs/${item.study}/models
      - runs/${item.study}/scores/results.json
      - src/vidlex/models/base.py
      - src/vidlex/models/methods.py
      - src/vidlex/report/card.py
      - src/vidlex/study/run.py
      - src/vidlex/text/vocabulary.py
    outs:
      - runs/${item.study}/packages/${item.variant}
