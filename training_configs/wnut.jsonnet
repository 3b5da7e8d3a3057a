// Full ASTRAL for WNUT-17, and for other small corpora of noisy text where most names are new.
(import 'conll.jsonnet') {
  // The default network overfits so few entities.
  epochs:: 5,
  projection_dim:: 200,
  channels:: 64,
  hidden_size:: 128,
  batch_size:: 16,
  forgetting:: 0.5,
  entity_bias:: 2,
  // So that a small corpus still gets 500 updates.
  min_batches:: 100,
}
