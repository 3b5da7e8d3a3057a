// He and Sun: a window of positional characters, five bigram templates, BiLSTM, margin loss.
local environment = import 'environment.libsonnet';

(import 'run.libsonnet') {
  sample:: 'sample_zh',
  // A file from `astral pretrain`, or else the unlabelled text in the first data folder.
  // An earlier model brings its own.
  local folder = if std.isArray($.data) then $.data[0] else $.data,
  vectors:: if $.start == null then environment.get('ASTRAL_VECTORS', folder + '::unlabelled'),
  embedding_dim:: 100,
  pretrained_scale:: 0.5,
  unit_dropout:: 0.3,
  min_count:: 2,
  // The width of the layer that turns a character's window into features.
  feature_dim:: 150,
  hidden_size:: 100,
  dropout:: 0.5,
  kappa:: 2,
  beta:: 0.2,
  cost:: { type: 'integrated', kappa: $.kappa, beta: $.beta },
  // The temperature is fitted on dev, so that entities' scores are near their precision.
  loss:: { type: 'astral_margin_tagger', cost: $.cost, temperature: 0.3 * $.kappa },
  epochs:: 10,
  batch_size:: 16,
  learning_rate:: 3e-3,

  // One kind of unit, at each of `offsets` from a character.
  input(unit, offsets, unit_dropout=$.unit_dropout):: {
    type: 'astral_chinese',
    unit: unit,
    embedding_dim: $.embedding_dim,
    offsets: offsets,
    unit_dropout: unit_dropout,
  } + if std.member(['positional', 'characters', 'bigrams'], unit) then
    { pretrained_file: $.vectors, pretrained_scale: $.pretrained_scale } else {},
  window:: [-2, -1, 0, 1, 2],
  characters:: { positional: $.input('positional', $.window) },
  // Not in the paper. {} leaves it out.
  dictionary:: { word_classes: $.input('word_classes', [0], unit_dropout=0.1) },
  inputs:: $.characters + $.dictionary + {
    bigrams: $.input('bigrams', [-2, -1, 0, 1]),
    skip_bigrams: $.input('skip_bigrams', [0]),
  },
  vocabulary+: {
    min_count: {
      ['chinese_' + input.unit]: $.min_count
      for input in std.objectValues($.inputs)
      if 'unit' in input
    },
  },

  model+: $.loss {
    pre_encoder: {
      type: 'feedforward',
      feedforward: { num_layers: 1, hidden_dims: $.feature_dim, activations: 'tanh' },
    },
    encoder: { type: 'astral_bilstm', hidden_size: $.hidden_size },
    dropout: $.dropout,
    training_precision: 'auto',
  },
}
