# MSR-VTT: RSFD, HMN, HGR and our own captioner. docs/data.md says where to get the data.
name: msrvtt
root: ../..
public: true

data: {layout: msrvtt, folder: msrvtt}
features:
  appearance: {extractor: appearance, file: siglip2.h5}
  motion: {extractor: motion}
  objects: {extractor: objects}
text: {min_count: 3, max_words: 20}
preparations:
  targets: {encoder: sentence-transformers/all-MiniLM-L6-v2}

methods:
  rsfd:
    streams: [appearance, motion]
    model: {width: 256, heads: 4, dropout: 0.2}
    training: {epochs: 5, batch_size: 128, learning_rate: 0.002, learning_rate_decay: 0.6}
    variants:
      baseline: {model: {fad: false, window: 1}}
      fad: {model: {fad: true, window: 1}}
      dss: {model: {fad: false, window: 5}}
      both: {model: {fad: true, window: 5}}
      both_w3: {model: {fad: true, window: 3}}
      both_w7: {model: {fad: true, window: 7}}
      both_count: {model: {fad: true, window: 5, rule: count}}
      both_scst: {start_from: both, self_critical: {epochs: 16}}
  hmn:
    streams: [appearance, motion, objects]
    model:
      width: 256
      heads: 4
      dropout: 0.2
      input_dropout: 0.3
      rows: 6
      objects: 12
      queries: 4
      object_layers: 1
      query_layers: 1
      word_width: 256
      layers: 2
      entity_weight: 0.003
      predicate_weight: 0.03
      sentence_weight: 0.03
    training:
      epochs: 5
      batch_size: 160
      captions_per_row: 5
      learning_rate: 0.0025
      schedule: cosine
      warmup_steps: 100
      weight_decay: 0.00003
    variants:
      full: {}
      no_entity: {model: {without: entity}}
      no_predicate: {model: {without: predicate}}
      no_sentence: {model: {without: sentence}}
      transformer: {model: {generator: transformer}}
      full_scst: {start_from: full, self_critical: {epochs: 16}}
  best:
    streams: [appearance]
    training:
      epochs: 3
      batch_size: 160
      captions_per_row: 5
      learning_rate: 0.002
      schedule: cosine
      warmup_steps: 60
      weight_decay: 0.0
      beam: 3
    variants:
      beam: {model: {consensus: false, repeats: false}}
      consensus: {start_from: beam, model: {consensus: true, repeats: true}}
      wide: {start_from: consensus, model: {candidates: 192}}
      consensus_scst: {start_from: consensus, self_critical: {epochs: 16}}
  hgr:
    streams: [appearance]
    model: {width: 256, word_width: 256, dropout: 0.2}
    training: {epochs: 5, batch_size: 256, learning_rate: 0.002, schedule: cosine, warmup_steps: 10}
    variants:
      full: {}
      no_attention: {model: {graph_attention: false}}
      no_roles: {model: {roles: false}}
      no_hierarchy: {model: {video_hierarchy: false}}
      vse: {model: {graph: false}}
      frozen: {model: {frozen: true}, training: {epochs: 4, batch_size: 512}}
      frozen_flat: {model: {frozen: true, graph: false}, training: {epochs: 4, batch_size: 512}}

seeds: [1, 2, 3]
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
  - hmn/no_entity
  - hmn/no_predicate
  - hmn/no_sentence
  - hmn/transformer
  - hmn/full_scst
  - best/beam
  - best/consensus
  - best/wide
  - best/consensus_scst
  - hgr/full
  - hgr/no_attention
  - hgr/no_roles
  - hgr/no_hierarchy
  - hgr/vse
  - hgr/frozen
  - hgr/frozen_flat

claims:
  - {claim: Frequency diffusion improves captions, arm: rsfd/fad, rival: rsfd/baseline, kind: paper}
  - {claim: Neighbour supervision improves captions, arm: rsfd/dss, rival: rsfd/baseline, kind: paper}
  - {claim: Both together improve captions, arm: rsfd/both, rival: rsfd/baseline, kind: paper}
  - {claim: Both together bring out rare words, arm: rsfd/both, rival: rsfd/baseline, metric: LFT recall, kind: paper}
  - {claim: A window of 5 beats one of 3, arm: rsfd/both, rival: rsfd/both_w3, kind: paper}
  - {claim: A window of 5 beats one of 7, arm: rsfd/both, rival: rsfd/both_w7, kind: paper}
  - {claim: The entity module helps, arm: hmn/full, rival: hmn/no_entity, kind: paper}
  - {claim: The predicate module helps, arm: hmn/full, rival: hmn/no_predicate, kind: paper}
  - {claim: The sentence module helps, arm: hmn/full, rival: hmn/no_sentence, kind: paper}
  - {claim: Self-critical training adds to it, arm: hmn/full_scst, rival: hmn/full, kind: ours}
  - {claim: A role graph beats one sentence vector, arm: hgr/full, rival: hgr/vse, metric: rsum, kind: paper}
  - {claim: Graph attention helps, arm: hgr/full, rival: hgr/no_attention, metric: rsum, kind: paper}
  - {claim: Roles help, arm: hgr/full, rival: hgr/no_roles, metric: rsum, kind: paper}
  - {claim: A video view for each level helps, arm: hgr/full, rival: hgr/no_hierarchy, metric: rsum, kind: paper}

pages: [data, long_tail, diffusion, ablation, window, hmn, self_critical, best, examples, retrieval]
package: best/beam
