// Full ASTRAL for WNUT-17, and for other small corpora of noisy text where most names are new.
(import 'lib/astral.libsonnet') {
  batch_size:: 16,
  forgetting:: 0.5,
  entity_bias:: 2,
}
