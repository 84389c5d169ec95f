# The default study: rendered shapes with generated captions. It needs no download, and is never
# evidence. The other studies are under studies/, and docs/parameters.md explains every key.
name: toy
root: .

data:
  generate: {videos: 640, captions: 8, max_events: 3}
features:
  scene: {extractor: scene}
  blobs: {extractor: blobs}
  regions: {extractor: regions}
text: {min_count: 1, max_words: 14}
# Scaled to a corpus of 8 captions a video, so that all three classes of words have members.
long_tail: {gamma: 0.04, delta: 0.01, count_share: 0.01}
preparations:
  targets: {encoder: hashed, phrases: roles.jsonl}
  graphs: {roles: roles.jsonl}

methods:
  rsfd:
    streams: [scene, blobs]
    model: {width: 64, heads: 4, dropout: 0.0, rows: 4, gamma: 0.04, delta: 0.01, count_share: 0.01}
    training: {epochs: 6, batch_size: 160, learning_rate: 0.012, schedule: cosine, beam: 3}
    variants:
      baseline: {model: {fad: false, window: 1}}
      fad: {model: {fad: true, window: 1}}
      dss: {model: {fad: false, window: 5}}
      both: {model: {fad: true, window: 5}}
      both_w3: {model: {fad: true, window: 3}}
      both_w7: {model: {fad: true, window: 7}}
      both_count: {model: {fad: true, window: 5, rule: count}}
      both_scst:
        start_from: both
        self_critical: {epochs: 3, batch_size: 320, learning_rate: 0.0005, beam: 3}
  hmn:
    streams: [scene, blobs, regions]
    model:
      width: 64
      heads: 4
      dropout: 0.0
      input_dropout: 0.0
      rows: 2
      queries: 3
      object_layers: 1
      query_layers: 1
      word_width: 48
      layers: 1
      text_width: 32
      entity_weight: 0.01
      predicate_weight: 0.03
      sentence_weight: 0.03
    training:
      epochs: 7
      batch_size: 192
      # In so few steps, grouping by clip or by length costs validation score.
      captions_per_row: 1
      sorted_batches: 1
      beam: 3
      learning_rate: 0.01
      schedule: cosine
      warmup_steps: 20
      weight_decay: 0.0
    variants:
      full: {}
      transformer: {model: {generator: transformer}}
      full_scst:
        start_from: full
        self_critical: {epochs: 3, batch_size: 320, learning_rate: 0.0005, beam: 3}
  hgr:
    streams: [scene, blobs]
    model: {width: 96, word_width: 48, dropout: 0.0}
    training: {epochs: 3, captions_per_row: 1, learning_rate: 0.004, schedule: cosine}
    variants:
      full: {}
      vse: {model: {graph: false}}
  vltint:
    model:
      environment: [blobs, scene]
      agents: regions
      scene: blobs
      width: 64
      word_width: 48
      layers: 1
      heads: 4
      dropout: 0.0
      rows: 2
      elements: 4
      text_width: 32
    training: {epochs: 5, batch_size: 96, learning_rate: 0.006, warmup_steps: 20, average: 0.0}
    variants:
      full: {}
      transformer: {model: {decoder: transformer, repetition_weight: 0.0, contrastive_weight: 0.0}}

seeds: [1, 2]
arms:
  - rsfd/baseline
  - rsfd/fad
  - rsfd/dss
  - rsfd/both
  - rsfd/both_w3
  - rsfd/both_w7
  - rsfd/both_count
  - rsfd/both_scst
  - hmn/full
  - hmn/transformer
  - hmn/full_scst
  - hgr/full
  - hgr/vse
  - vltint/full
  - vltint/transformer

claims:
  - {claim: Frequency diffusion improves captions, arm: rsfd/fad, rival: rsfd/baseline, kind: paper}
  - {claim: Neighbour supervision improves captions, arm: rsfd/dss, rival: rsfd/baseline, kind: paper}
  - {claim: Both together improve captions, arm: rsfd/both, rival: rsfd/baseline, kind: paper}
  - {claim: Both together bring out rare words, arm: rsfd/both, rival: rsfd/baseline, metric: LFT recall, kind: paper}
  - {claim: A window of 5 beats one of 3, arm: rsfd/both, rival: rsfd/both_w3, kind: paper}
  - {claim: A window of 5 beats one of 7, arm: rsfd/both, rival: rsfd/both_w7, kind: paper}
  - {claim: Self-critical training adds to it, arm: hmn/full_scst, rival: hmn/full, kind: ours}
  - {claim: A role graph beats one sentence vector, arm: hgr/full, rival: hgr/vse, metric: rsum, kind: paper}
  - {claim: It is more accurate than a plain Transformer, arm: vltint/full, rival: vltint/transformer, kind: paper}
  - {claim: It repeats less than a plain Transformer, arm: vltint/full, rival: vltint/transformer, metric: R@4, kind: paper}

pages: [data, long_tail, diffusion, ablation, window, hmn, self_critical, examples, retrieval, paragraphs]
