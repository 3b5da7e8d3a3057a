// F-Score Driven II with the settings that He and Sun give, in their section 3.2.
(import '../weibo.jsonnet') {
  dictionary:: {},
  feature_dim:: 100,
  hidden_size:: 100,
  kappa:: 0.2,
  beta:: 0.2,
  dropout:: 0,
  unit_dropout:: 0,
  epochs:: 20,
  batch_size:: 1,
  // Bigrams are discrete features: they start from nothing.
  inputs+:: { bigrams+: { pretrained_file: null } },

  model+: { training_precision: 'float32' },
  // The library's `grad_norm` stays. The paper has none, but without it steps of this size diverge.
  trainer+: {
    optimizer: { type: 'sgd', lr: 0.1, weight_decay: 1e-6 },
    learning_rate_scheduler: { type: 'exponential', gamma: 0.95 },
  },
}
