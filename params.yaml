# The last line says what `dvc repro` runs. docs/parameters.md explains every key.

# Each variant's changes to a study's settings for that method.
variants:
  rsfd:
    baseline: {model: {fad: false, window: 1}}
    fad: {model: {fad: true, window: 1}}
    dss: {model: {fad: false, window: 5}}
    both: {model: {fad: true, window: 5}}
    both_w3: {model: {fad: true, window: 3}}
    both_w7: {model: {fad: true, window: 7}}
    both_count: {model: {fad: true, window: 5, rule: count}}
  hmn:
    full: {}
    no_entity: {model: {without: entity}}
    no_predicate: {model: {without: predicate}}
    no_sentence: {model: {without: sentence}}
    transformer: {model: {generator: transformer}}
  best:
    beam: {model: {consensus: false, repeats: false}}
    consensus: {}
    wide: {model: {candidates: 192}}
  hgr:
    full: {}
    no_attention: {model: {graph_attention: false}}
    no_roles: {model: {roles: false}}
    no_hierarchy: {model: {video_hierarchy: false}}
    released: {model: {form: released}}
    vse: {model: {graph: false}}
    frozen: {model: {frozen: true}, training: {epochs: 4, batch_size: 512}}
    frozen_flat: {model: {frozen: true, graph: false}, training: {epochs: 4, batch_size: 512}}
  vltint:
    full: {}
    no_environment: {model: {environment: []}}
    no_agents: {model: {agents: null}}
    no_scene: {model: {scene: null}}
    soft: {model: {attention: soft}}
    hard: {model: {attention: hard}}
    no_repetition: {model: {repetition_weight: 0.0}}
    no_contrastive: {model: {contrastive_weight: 0.0}}
    no_memory: {model: {decoder: transformer}}
    # The two baselines have neither of VLTinT's extra losses.
    mart: {model: {decoder: mart, repetition_weight: 0.0, contrastive_weight: 0.0}}
    transformer: {model: {decoder: transformer, repetition_weight: 0.0, contrastive_weight: 0.0}}

studies:
  toy:
    data:
      generate: {videos: 640, captions: 8, max_events: 3}
      seed: 0
    features:
      scene: {extractor: scene}
      blobs: {extractor: blobs}
      regions: {extractor: regions}
    text: {min_count: 1, max_words: 14}
    # Scaled to a corpus of 8 captions a video, so that all three classes have members.
    frequency: {gamma: 0.04, delta: 0.01, count_share: 0.01}
    methods:
      rsfd:
        streams: [scene, blobs]
        model: {width: 64, heads: 4, dropout: 0.0, rows: 4, dss_weight: 0.3}
        training: {epochs: 6, batch_size: 160, learning_rate: 0.012, schedule: cosine, beam: 3}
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
      best:
        streams: [blobs, scene]
        model: {width: 64, layers: 1, dropout: 0.0, input_dropout: 0.0, rows: 4, scene_words: 4}
        training: {epochs: 6, batch_size: 160, learning_rate: 0.008, schedule: cosine, beam: 3}
      hgr:
        streams: [scene, blobs]
        model: {width: 96, word_width: 48, dropout: 0.0}
        training: {epochs: 3, captions_per_row: 1, learning_rate: 0.004, schedule: cosine}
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
    targets: hashed
    roles: roles.jsonl
    self_critical: {epochs: 3, batch_size: 320, learning_rate: 0.0005, beam: 3}

  msrvtt:
    data: {layout: msrvtt, folder: msrvtt}
    features:
      appearance: {extractor: appearance, file: siglip2.h5}
      motion: {extractor: motion}
      objects: {extractor: objects}
    text: {min_count: 3, max_words: 20}
    frequency: {gamma: 0.015, delta: 0.0015, count_share: 0.001}
    methods:
      rsfd:
        streams: [appearance, motion]
        model: {width: 256, heads: 4, dropout: 0.2, dss_weight: 0.3}
        training: {epochs: 5, batch_size: 128, learning_rate: 0.002, learning_rate_decay: 0.6}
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
      hgr:
        streams: [appearance]
        model: {width: 256, word_width: 256, dropout: 0.2}
        training:
          {epochs: 5, batch_size: 256, learning_rate: 0.002, schedule: cosine, warmup_steps: 10}
    targets: sentence-transformers/all-MiniLM-L6-v2
    roles: spacy
    self_critical: {epochs: 16, batch_size: 160, learning_rate: 0.0002}

  uca:
    data: {layout: activitynet, folder: uca}
    features:
      rgb: {file: i3d_rgb.h5}
      flow: {file: i3d_flow.h5}
    text: {min_count: 3, max_words: null}
    frequency: {}
    methods:
      vltint:
        model: {environment: [rgb, flow], width: 128, word_width: 128, layers: 2, heads: 4, rows: 8}
        training: {epochs: 8, batch_size: 32, learning_rate: 0.002, warmup_steps: 100}
    targets: sentence-transformers/all-MiniLM-L6-v2
    roles: null
    self_critical: {}

  msvd:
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
    frequency: {gamma: 0.015, delta: 0.0015, count_share: 0.00247}
    methods:
      rsfd: {streams: [appearance, motion]}
      hgr: {streams: [appearance]}
    targets: null
    roles: spacy
    self_critical: {}

  activitynet:
    data: {layout: activitynet, folder: activitynet}
    features:
      appearance: {extractor: appearance}
      motion: {extractor: motion}
      objects: {extractor: objects}
    text: {min_count: 2, max_words: 40}
    # With a few sentences a video, one mention is already about 0.02 of its words.
    frequency: {gamma: 0.05, delta: 0.0015, count_share: 0.001}
    methods:
      rsfd: {streams: [appearance, motion]}
      vltint:
        model: {environment: [motion], agents: objects, scene: appearance}
    targets: sentence-transformers/all-MiniLM-L6-v2
    roles: null
    self_critical: {}

  youcook2:
    data: {layout: youcook2, folder: youcook2}
    features:
      appearance: {extractor: appearance}
      motion: {extractor: motion}
      objects: {extractor: objects}
    text: {min_count: 2, max_words: 28}
    frequency: {gamma: 0.03, delta: 0.0015, count_share: 0.001}
    methods:
      rsfd: {streams: [appearance, motion]}
      vltint:
        model: {environment: [motion], agents: objects, scene: appearance}
    targets: sentence-transformers/all-MiniLM-L6-v2
    roles: null
    self_critical: {}

  own:
    data: {layout: own, folder: own}
    features:
      appearance: {extractor: appearance}
      motion: {extractor: motion}
    text: {min_count: 1, max_words: 28}
    frequency: {gamma: 0.015, delta: 0.0015, count_share: 0.001}
    methods:
      rsfd:
        streams: [appearance, motion]
        model: {width: 256, heads: 4, dropout: 0.2, dss_weight: 0.3}
        training: {epochs: 20, batch_size: 32, learning_rate: 0.001, learning_rate_decay: 0.9}
    targets: null
    roles: null
    self_critical: {}

# A grid trains every listed variant at every seed, in each of its studies, tunes those under
# self_critical, writes the listed pages of the report, and packages the listed variants of best.
grids:
  toy: &toy
    studies: [toy]
    seeds: [1, 2]
    variants:
      rsfd: [baseline, fad, dss, both, both_w3, both_w7, both_count]
      hmn: [full, transformer]
      best: []
      hgr: [full, vse]
      vltint: [full, transformer]
    self_critical: {rsfd: [both], hmn: [full], best: []}
    pages: [data, long_tail, diffusion, ablation, window, hmn, self_critical, examples, retrieval, paragraphs]
    package: []
  msrvtt: &msrvtt
    studies: [msrvtt]
    seeds: [1, 2, 3]
    variants:
      rsfd: [baseline, fad, dss, both, both_w3, both_w7, both_count]
      hmn: [full, no_entity, no_predicate, no_sentence, transformer]
      best: [beam, consensus, wide]
      hgr: [full, no_attention, no_roles, no_hierarchy, vse, frozen, frozen_flat]
      vltint: []
    self_critical: {rsfd: [both], hmn: [full], best: [consensus]}
    pages:
      [data, long_tail, diffusion, ablation, window, hmn, self_critical, best, examples, retrieval]
    package: [beam]
  uca: &uca
    studies: [uca]
    seeds: [1, 2, 3]
    variants:
      rsfd: []
      hmn: []
      best: []
      hgr: []
      vltint: [full, soft, no_repetition, no_contrastive, no_memory, mart, transformer]
    self_critical: {rsfd: [], hmn: [], best: []}
    pages: [data, paragraphs]
    package: []
  msvd: &msvd
    studies: [msvd]
    seeds: [1, 2, 3]
    variants:
      rsfd: [baseline, fad, dss, both, both_w3, both_w7, both_count]
      hmn: []
      best: []
      hgr: []
      vltint: []
    self_critical: {rsfd: [], hmn: [], best: []}
    pages: [data, long_tail, diffusion, ablation, window, examples]
    package: []
  activitynet: &activitynet
    studies: [activitynet]
    seeds: [1, 2, 3]
    variants:
      rsfd: [baseline, fad, dss, both]
      hmn: []
      best: []
      hgr: []
      vltint: [full, no_agents, no_scene, mart, transformer]
    self_critical: {rsfd: [], hmn: [], best: []}
    pages: [data, long_tail, diffusion, ablation, examples, paragraphs]
    package: []
  youcook2: &youcook2
    studies: [youcook2]
    seeds: [1, 2, 3]
    variants:
      rsfd: [baseline, fad, dss, both]
      hmn: []
      best: []
      hgr: []
      vltint: [full, no_agents, no_scene, mart, transformer]
    self_critical: {rsfd: [], hmn: [], best: []}
    pages: [data, long_tail, diffusion, ablation, examples, paragraphs]
    package: []
  own: &own
    studies: [own]
    seeds: [1, 2]
    variants:
      rsfd: [baseline, fad, dss, both]
      hmn: []
      best: []
      hgr: []
      vltint: []
    self_critical: {rsfd: [], hmn: [], best: []}
    pages: [data, long_tail, diffusion, ablation, examples]
    package: []

run: *toy
