// The shipped model `en`. `python -m recipes.en` prepares its data and trains it.
// `small.jsonnet` starts from its weights, so the network is described there.
(import '../../training_configs/small.jsonnet') {
  warm_start:: null,
  epochs:: 3,
  learning_rate:: 1.5e-3,
  test_data_path: null,
  evaluate_on_test: false,
}
