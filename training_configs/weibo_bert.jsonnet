// He and Sun's F-Score Driven II loss, over ASTRAL's network and a frozen Chinese BERT.
(import 'lib/astral.libsonnet') {
  sample:: 'sample_zh',
  default_encoder:: 'google-bert/bert-base-chinese',
  pooling:: 'none',
  hidden_size:: 128,
  adversary:: null,
  epochs:: 7,
  // So that a small corpus still gets 500 updates.
  min_batches:: 72,
  batch_size:: 16,
  kappa:: 2,
  beta:: 0.2,

  model+: {
    type: 'astral_margin_tagger',
    cost: { type: 'integrated', kappa: $.kappa, beta: $.beta },
    // Fitted on dev, so that entities' scores are near their precision.
    temperature: 0.6 * $.kappa,
  },
  trainer+: { moving_average: { type: 'exponential', decay: 0.99 } },
}
