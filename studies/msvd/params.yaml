# MSVD: RSFD. The clips and captions are downloaded on the first run.
name: msvd
root: ../..
public: true

data:
  layout: msvd
  folder: msvd
  download:
    - https://www.cs.utexas.edu/users/ml/clamp/videoDescription/YouTubeClips.tar
    - https://www.cs.utexas.edu/users/ml/clamp/videoDescription/AllVideoDescriptions.txt
features:
  appearance: {extractor: appearance, frames: 16}
  motion: {extractor: motion}
text: {min_count: 1, max_words: 18}
long_tail: {count_share: 0.00247}

methods:
  rsfd:
    streams: [appearance, motion]
    model: {count_share: 0.00247}
    variants:
      baseline: {model: {fad: false, window: 1}}
      fad: {model: {fad: true, window: 1}}
      dss: {model: {fad: false, window: 5}}
      both: {model: {fad: true, window: 5}}
      both_w3: {model: {fad: true, window: 3}}
      both_w7: {model: {fad: true, window: 7}}
      both_count: {model: {fad: true, window: 5, rule: count}}

seeds: [1, 2, 3]
arms:
  - rsfd/baseline
  - rsfd/fad
  - rsfd/dss
  - rsfd/both
  - rsfd/both_w3
  - rsfd/both_w7
  - rsfd/both_count

claims:
  - {claim: Frequency diffusion improves captions, arm: rsfd/fad, rival: rsfd/baseline, kind: paper}
  - {claim: Neighbour supervision improves captions, arm: rsfd/dss, rival: rsfd/baseline, kind: paper}
  - {claim: Both together improve captions, arm: rsfd/both, rival: rsfd/baseline, kind: paper}
  - {claim: Both together bring out rare words, arm: rsfd/both, rival: rsfd/baseline, metric: LFT recall, kind: paper}
  - {claim: A window of 5 beats one of 3, arm: rsfd/both, rival: rsfd/both_w3, kind: paper}
  - {claim: A window of 5 beats one of 7, arm: rsfd/both, rival: rsfd/both_w7, kind: paper}

pages: [data, long_tail, diffusion, ablation, window, examples]
