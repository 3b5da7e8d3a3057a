// Full ASTRAL for OntoNotes 5.0: ASTRAL_DATA is the folder of its train, development and test trees.
(import 'lib/astral.libsonnet') {
  batch_size:: 64,
  epochs:: 6,
  // So that a small corpus still gets 500 updates.
  min_batches:: 84,
}
