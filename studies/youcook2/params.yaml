# YouCook2: RSFD on each event, and VLTinT on whole videos. See docs/data.md for the data.
name: youcook2
root: ../..

data: {layout: youcook2, folder: youcook2}
features:
  appearance: {extractor: appearance}
  motion: {extractor: motion}
  objects: {extractor: objects}
text: {min_count: 2, max_words: 28}
# With a few sentences a video, one mention is already about 0.02 of its words.
long_tail: {gamma: 0.03}
preparations:
  targets: {encoder: sentence-transformers/all-MiniLM-L6-v2}

methods:
  rsfd:
    streams: [appearance, motion]
    model: {gamma: 0.03}
    variants:
      baseline: {model: {fad: false, window: 1}}
      fad: {model: {fad: true, window: 1}}
      dss: {model: {fad: false, window: 5}}
      both: {model: {fad: true, window: 5}}
  vltint:
    model: {environment: [motion], agents: objects, scene: appearance}
    variants:
      full: {}
      no_agents: {model: {agents: null}}
      no_scene: {model: {scene: null}}
      # The two baselines have neither of VLTinT's extra losses.
      mart: {model: {decoder: mart, repetition_weight: 0.0, contrastive_weight: 0.0}}
      transformer: {model: {decoder: transformer, repetition_weight: 0.0, contrastive_weight: 0.0}}

seeds: [1, 2, 3]
arms:
  - rsfd/baseline
  - rsfd/fad
  - rsfd/dss
  - rsfd/both
  - vltint/full
  - vltint/no_agents
  - vltint/no_scene
  - vltint/mart
  - vltint/transformer

claims:
  - {claim: Frequency diffusion improves captions, arm: rsfd/fad, rival: rsfd/baseline, kind: paper}
  - {claim: Neighbour supervision improves captions, arm: rsfd/dss, rival: rsfd/baseline, kind: paper}
  - {claim: Both together improve captions, arm: rsfd/both, rival: rsfd/baseline, kind: paper}
  - {claim: Both together bring out rare words, arm: rsfd/both, rival: rsfd/baseline, metric: LFT recall, kind: paper}
  - {claim: It is more accurate than MART, arm: vltint/full, rival: vltint/mart, kind: paper}
  - {claim: It is more accurate than a plain Transformer, arm: vltint/full, rival: vltint/transformer, kind: paper}
  - {claim: It repeats less than a plain Transformer, arm: vltint/full, rival: vltint/transformer, metric: R@4, kind: paper}
  - {claim: Agents help, arm: vltint/full, rival: vltint/no_agents, kind: paper}
  - {claim: Scene elements help, arm: vltint/full, rival: vltint/no_scene, kind: paper}

pages: [data, long_tail, diffusion, ablation, examples, paragraphs]
