// Full ASTRAL over a frozen encoder, for CoNLL-03 and for your own data.
(import 'lib/astral.libsonnet') {
  initial_gain:: 0,
  adversary+:: { every: 8 },
}
