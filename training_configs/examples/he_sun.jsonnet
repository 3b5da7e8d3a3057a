// He and Sun's F-Score Driven II, whole. Indexers, and each layer's input width, are inferred.
local variables = std.parseJson(std.extVar('astral_environment'));

local sample = 'fixtures/sample_zh';
local data = if 'ASTRAL_DATA' in variables then variables.ASTRAL_DATA else sample;
local units(unit, offsets) = { type: 'astral_chinese', unit: unit, offsets: offsets, unit_dropout: 0.3 };

{
  type: 'astral_run',
  dataset_reader: { type: 'astral_ner', sample: if data == sample then sample },
  train_data_path: data + '::train',
  validation_data_path: data + '::dev',
  datasets_for_vocab_creation: ['train'],
  model: {
    // Its default cost is eq. 6, with the paper's values: { type: 'integrated', kappa: 0.2, beta: 0.2 }
    type: 'astral_margin_tagger',  // or 'astral_crf_tagger', for ASTRAL's loss
    text_field_embedder: {
      token_embedders: {
        // Pretrained on the data folder's unlabelled.txt, if it has one.
        positional: units('positional', [-2, -1, 0, 1, 2]) { pretrained_file: data + '::unlabelled' },
        bigrams: units('bigrams', [-2, -1, 0, 1]),
        skip_bigrams: units('skip_bigrams', [0]),
      },
    },
    pre_encoder: {
      type: 'feedforward',
      feedforward: { num_layers: 1, hidden_dims: 100, activations: 'tanh' },
    },
    encoder: { type: 'astral_bilstm', hidden_size: 100 },
    dropout: 0.3,
  },
  data_loader: { batch_sampler: { type: 'astral_by_length', batch_size: 8 } },
  trainer: {
    num_epochs: 10,
    optimizer: { type: 'astral_adamw', lr: 0.003 },
    grad_norm: 5,
    validation_metric: '+f1-measure-overall',
    callbacks: ['astral_progress'],
    run_confidence_checks: false,
    folds: 0,  // no cross-validation
  },
}
