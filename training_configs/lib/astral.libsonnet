// ASTRAL: pooled contextual and casing embeddings, gated CNN, BiLSTM, gated CNN, CRF, adversary.
local environment = import 'environment.libsonnet';

(import 'run.libsonnet') {
  default_encoder:: 'FacebookAI/roberta-base',
  // A Hugging Face id or a folder, to use in place of the config's own.
  encoder:: environment.get('ASTRAL_ENCODER'),
  // What is pooled: {embedder}, and a contextualiser if the embedder sees no context.
  contextual:: {
    embedder: {
      type: 'astral_transformer',
      model_name: if $.encoder == null then $.default_encoder else $.encoder,
      precision: $.precision,
      restore_case: $.restore_case,
      [if $.restore_spacing then 'restore_spacing']: true,
      [if $.layers != null then 'encoder_layers']: $.layers,
      [if $.encoder_window != null then 'window']: $.encoder_window,
      [if $.encoder_overlap != null then 'overlap']: $.encoder_overlap,
      // An exported archive has the encoder inside it.
      [if $.start != null then 'pretrained_file']: $.start,
    },
  },
  precision:: 'auto',
  // How many of the encoder's layers run, from the first. null is all of them.
  layers:: null,
  // How many wordpieces the encoder reads at once, and how many two windows share. null is the
  // embedder's default.
  encoder_window:: null,
  encoder_overlap:: null,
  restore_case:: true,
  restore_spacing:: false,
  pooling:: 'mean',
  forgetting:: 0,
  projection_dim:: 300,
  casing_dim:: 20,
  // 0 leaves both gated CNNs out.
  channels:: 128,
  window:: 3,
  // How large the gated CNNs' normalised features begin. null leaves them unnormalised.
  initial_gain:: null,
  hidden_size:: 192,
  feature_dropout:: 0.1,
  dropout:: 0.3,
  entity_bias:: 0,
  // null trains without one.
  adversary:: { type: 'token', embedded_epsilon: 0.01, encoded_epsilon: 0.01 },

  inputs:: {
    pooled: $.contextual {
      type: 'astral_pooled',
      pooling: $.pooling,
      forgetting: $.forgetting,
      projection_dim: $.projection_dim,
      dropout: $.feature_dropout,
    },
    casing: { type: 'astral_casing', embedding_dim: $.casing_dim },
  },

  local gated_cnn = if $.channels > 0 then
    { type: 'astral_gated_cnn', channels: $.channels, window: $.window }
    + std.prune({ initial_gain: $.initial_gain }),

  model+: {
    type: 'astral_crf_tagger',
    pre_encoder: gated_cnn,
    encoder: { type: 'astral_bilstm', hidden_size: $.hidden_size },
    post_encoder: gated_cnn,
    dropout: $.dropout,
    entity_bias: $.entity_bias,
    adversary: $.adversary,
    training_precision: 'auto',
  },
}
