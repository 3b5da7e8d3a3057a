// The shipped model `en`. `python -m recipes.en` prepares its data and trains it.
// `small.jsonnet` starts from its weights, so the network is described there.
(import '../../training_configs/small.jsonnet') {
  warm_start:: null,
  epochs:: 4,
  learning_rate:: 2e-3,
  // It was better than 0 on the dev sets of both news and tweets.
  entity_bias:: -0.5,
  test_data_path: null,
  evaluate_on_test: false,
}
