# UCA: VLTinT on I3D features of surveillance videos. docs/data.md says where to get the data.
name: uca
root: ../..
public: true

data: {layout: activitynet, folder: uca}
features:
  rgb: {file: i3d_rgb.h5}
  flow: {file: i3d_flow.h5}
text: {min_count: 3, max_words: null}
preparations:
  targets: {encoder: sentence-transformers/all-MiniLM-L6-v2}

methods:
  vltint:
    model: {environment: [rgb, flow], width: 128, word_width: 128, layers: 2, heads: 4, rows: 8}
    training: {epochs: 8, batch_size: 32, learning_rate: 0.002, warmup_steps: 100}
    variants:
      full: {}
      # The data has no pixels, so no arm has agents or scene elements, and these two are not run.
      no_agents: {model: {agents: null}}
      no_scene: {model: {scene: null}}
      soft: {model: {attention: soft}}
      no_repetition: {model: {repetition_weight: 0.0}}
      no_contrastive: {model: {contrastive_weight: 0.0}}
      no_memory: {model: {decoder: transformer}}
      # The two baselines have neither of VLTinT's extra losses.
      mart: {model: {decoder: mart, repetition_weight: 0.0, contrastive_weight: 0.0}}
      transformer: {model: {decoder: transformer, repetition_weight: 0.0, contrastive_weight: 0.0}}

seeds: [1, 2, 3]
arms:
  - vltint/full
  - vltint/soft
  - vltint/no_repetition
  - vltint/no_contrastive
  - vltint/no_memory
  - vltint/mart
  - vltint/transformer

claims:
  - {claim: It is more accurate than MART, arm: vltint/full, rival: vltint/mart, kind: paper}
  - {claim: It is more accurate than a plain Transformer, arm: vltint/full, rival: vltint/transformer, kind: paper}
  - {claim: It repeats less than a plain Transformer, arm: vltint/full, rival: vltint/transformer, metric: R@4, kind: paper}
  - {claim: Agents help, arm: vltint/full, rival: vltint/no_agents, kind: paper}
  - {claim: Scene elements help, arm: vltint/full, rival: vltint/no_scene, kind: paper}
  - {claim: Hybrid attention beats soft attention, arm: vltint/full, rival: vltint/soft, kind: paper}
  - {claim: The repetition penalty cuts repeats, arm: vltint/full, rival: vltint/no_repetition, metric: R@4, kind: paper}
  - {claim: The contrastive loss helps, arm: vltint/full, rival: vltint/no_contrastive, kind: paper}

pages: [data, paragraphs]
