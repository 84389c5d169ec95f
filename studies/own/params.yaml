# Your own videos and captions: RSFD against its baseline. docs/data.md says how to lay them out.
# Git ignores this study's records and reports, unless you add `public: true`.
name: own
root: ../..

data: {layout: own, folder: own}
features:
  appearance: {extractor: appearance}
  motion: {extractor: motion}
text: {min_count: 1, max_words: 28}

methods:
  rsfd:
    streams: [appearance, motion]
    model: {width: 256, heads: 4, dropout: 0.2}
    training: {epochs: 20, batch_size: 32, learning_rate: 0.001, learning_rate_decay: 0.9}
    variants:
      baseline: {model: {fad: false, window: 1}}
      fad: {model: {fad: true, window: 1}}
      dss: {model: {fad: false, window: 5}}
      both: {model: {fad: true, window: 5}}

seeds: [1, 2]
arms:
  - rsfd/baseline
  - rsfd/fad
  - rsfd/dss
  - rsfd/both

claims:
  - {claim: Frequency diffusion improves captions, arm: rsfd/fad, rival: rsfd/baseline, kind: paper}
  - {claim: Neighbour supervision improves captions, arm: rsfd/dss, rival: rsfd/baseline, kind: paper}
  - {claim: Both together improve captions, arm: rsfd/both, rival: rsfd/baseline, kind: paper}
  - {claim: Both together bring out rare words, arm: rsfd/both, rival: rsfd/baseline, metric: LFT recall, kind: paper}

pages: [data, long_tail, diffusion, ablation, examples]
