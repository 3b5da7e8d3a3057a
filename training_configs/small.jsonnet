// For a few hundred English sentences: the network of the shipped model `en`, starting from its
// weights. `astral train` chooses it for a small English corpus.
(import 'lib/astral.libsonnet') {
  warm_start:: 'en',
  // As it will tag on a CPU.
  precision:: 'int8',
  // The encoder's upper half adds little to finding names, and short windows are quicker.
  layers:: 6,
  encoder_window:: 256,
  encoder_overlap:: 32,
  pooling:: 'none',
  channels:: 0,
  adversary:: null,
  // With `min_batches`, that is at least 300 steps.
  epochs:: 6,
  learning_rate:: 3e-3,
}
