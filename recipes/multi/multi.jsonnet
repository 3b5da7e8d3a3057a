// The shipped model `multi`. `python -m recipes.multi` prepares its data and trains it.
// `small_multi.jsonnet` starts from its weights, so the network is described there.
(import '../../training_configs/small_multi.jsonnet') {
  warm_start:: null,
  epochs:: 4,
  learning_rate:: 2e-3,
  dropout:: 0.25,
  feature_dropout:: 0.05,
  // As in `raw_text.py`. One inferred from the largest corpus, Chinese, would split every word.
  dataset_reader+: { tokeniser: std.toString({ version: 2, language: 'any', keep_hyphens: true }) },
  // The upper layers are the most alike across languages, and the mix must move far to find them.
  trainer+: { optimizer+: { parameter_groups: [[['band_weights'], { lr: 0.02 }]] } },
  test_data_path: null,
  evaluate_on_test: false,
}
