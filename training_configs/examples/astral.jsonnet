// ASTRAL, whole. Indexers, and each layer's input width, are inferred.
local variables = std.parseJson(std.extVar('astral_environment'));
local variable(name, default) = if name in variables then variables[name] else default;

local sample = 'fixtures/sample';
local data = variable('ASTRAL_DATA', sample);
local transformer = variable('ASTRAL_ENCODER', 'FacebookAI/roberta-base');
local gated_cnn = { type: 'astral_gated_cnn', channels: 128, window: 3, initial_gain: 0 };

{
  type: 'astral_run',
  dataset_reader: { type: 'astral_ner', sample: if data == sample then sample },
  train_data_path: data + '::train',
  validation_data_path: data + '::dev',
  datasets_for_vocab_creation: ['train'],
  model: {
    type: 'astral_crf_tagger',  // or 'astral_margin_tagger', for He and Sun's loss
    text_field_embedder: {
      token_embedders: {
        pooled: {
          type: 'astral_pooled',
          embedder: { type: 'astral_transformer', model_name: transformer },
          pooling: 'mean',
        },
        casing: { type: 'astral_casing' },
      },
    },
    pre_encoder: gated_cnn,
    encoder: { type: 'astral_bilstm', hidden_size: 192 },
    post_encoder: gated_cnn,
    dropout: 0.3,
    adversary: { type: 'token', embedded_epsilon: 0.01, encoded_epsilon: 0.01 },
  },
  data_loader: { batch_sampler: { type: 'astral_by_length', batch_size: 16 } },
  trainer: {
    num_epochs: 5,
    optimizer: { type: 'astral_adamw', lr: 0.0015 },
    grad_norm: 5,
    validation_metric: '+f1-measure-overall',
    callbacks: ['astral_progress'],
    run_confidence_checks: false,
    folds: 0,  // no cross-validation
  },
}
