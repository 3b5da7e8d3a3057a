// The shipped model `en`. `python -m recipes.en` prepares its data and trains it.
(import '../../training_configs/lib/astral.libsonnet') {
  // A stored memory of words would not fit in the package.
  pooling:: 'none',
  channels:: 0,
  adversary:: null,
  epochs:: 3,
  // For training only, where it halves the time spent encoding.
  precision:: 'int8',
  test_data_path: null,
  evaluate_on_test: false,
}
