// What every config shares: data, batching and the trainer. Hidden (::) fields are the settings.
local environment = import 'environment.libsonnet';

{
  sample:: 'sample',
  // A file or folder, or a list of them. 'news=PER,LOC' says that `news` labels only those types.
  data:: environment.get('ASTRAL_DATA', environment.fixture($.sample)),
  start:: environment.get('ASTRAL_START'),
  seed:: std.parseInt(environment.get('ASTRAL_SEED', '1')),
  // How to read the data. Ordinary files need none of these.
  language:: environment.get('ASTRAL_LANGUAGE'),
  labels:: environment.get('ASTRAL_LABELS'),
  encoding:: environment.get('ASTRAL_ENCODING'),
  format:: null,
  word_column:: null,
  tag_column:: null,
  outside:: null,
  offsets:: null,
  // Whether a person has checked any of a model's predictions that the data holds.
  reviewed:: false,
  epochs:: 10,
  batch_size:: 32,
  min_batches:: 50,
  learning_rate:: 1.5e-3,
  weight_decay:: 0.05,
  // Into how many parts a small corpus is divided, to estimate its score. null is 5, and 0 none.
  folds:: null,
  // A word that is in fewer documents is kept out of the archive. null is 5, and 1 keeps them all.
  min_documents:: null,
  // A model with the same network, whose weights to begin with. Its types are not kept.
  warm_start:: null,
  // Text to learn from by self-training: a file or folder, or a list of them.
  unlabelled:: environment.get('ASTRAL_UNLABELLED'),
  unlabelled_words:: 30000,
  // A better model, to tag that text. With null, the run trains a first model to do so.
  unlabelled_teacher:: null,
  unlabelled_batch_size:: 16,
  unlabelled_adversary:: { type: 'token', embedded_epsilon: 0.1, encoded_epsilon: 0 },
  unlabelled_format:: null,
  text_column:: null,
  // The token embedders, by name. Their indexers and the encoders' input widths are inferred.
  inputs:: error 'a config must set `inputs`',

  assert $.unlabelled_teacher == null || $.unlabelled != null : 'unlabelled_teacher needs unlabelled text to tag',

  type: 'astral_run',
  random_seed: $.seed,
  numpy_seed: $.seed,
  pytorch_seed: $.seed,

  dataset_reader: {
    type: 'astral_ner',
    sample: if environment.get('ASTRAL_DATA') == null then environment.fixture($.sample),
    language: $.language,
    labels: $.labels,
    encoding: $.encoding,
  } + std.prune({
    format: $.format,
    word_column: $.word_column,
    tag_column: $.tag_column,
    outside: $.outside,
    offsets: $.offsets,
    reviewed: if $.reviewed then true,
  }),
  local data = if std.isArray($.data) then std.join(' + ', $.data) else $.data,
  train_data_path: data + '::train',
  validation_data_path: data + '::dev',
  test_data_path: data + '::test',
  evaluate_on_test: true,
  datasets_for_vocab_creation: ['train'],
  vocabulary: if $.start == null then {} else { type: 'extend', directory: $.start },
  include_in_archive: ['encoders'],

  model: {
    text_field_embedder: { token_embedders: $.inputs },
  } + if $.start == null then {} else { pretrained_file: $.start },

  data_loader: {
    batch_sampler: { type: 'astral_by_length', batch_size: $.batch_size, min_batches: $.min_batches },
  },
  validation_data_loader: {
    batch_sampler: { type: 'astral_by_length', batch_size: 128, shuffle: false },
  },
  trainer: {
    num_epochs: $.epochs,
    validation_metric: '+f1-measure-overall',
    optimizer: { type: 'astral_adamw', lr: $.learning_rate, weight_decay: $.weight_decay },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1, ratio: 100 },
    grad_norm: 5,
    checkpointer: { keep_most_recent_by_count: 1 },
    callbacks: ['astral_progress'],
    run_confidence_checks: false,
  } + std.prune({
    folds: $.folds,
    min_documents: $.min_documents,
    warm_start: if $.start == null then $.warm_start,
    self_training: if $.unlabelled != null then {
      unlabelled_data_path: $.unlabelled,
      teacher: $.unlabelled_teacher,
      max_words: $.unlabelled_words,
      batch_size: $.unlabelled_batch_size,
      adversary: $.unlabelled_adversary,
      text_column: $.text_column,
      encoding: $.encoding,
      format: $.unlabelled_format,
    },
  }),
}
