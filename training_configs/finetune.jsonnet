// Full ASTRAL, with the encoder's top layers learning too. The layers below them are cached.
(import 'lib/astral.libsonnet') {
  // As many as the encoder has, or more, tunes all but its embeddings. That needs a GPU.
  tuned_layers:: 2,
  encoder_learning_rate:: 1e-4,
  epochs:: 5,
  // So that a small corpus still gets 500 updates.
  min_batches:: 100,

  contextual+:: { embedder+: { type: 'astral_tuned_transformer', layers: $.tuned_layers } },
  trainer+: { optimizer+: { parameter_groups: [[['\\.top\\.'], { lr: $.encoder_learning_rate }]] } },
}
