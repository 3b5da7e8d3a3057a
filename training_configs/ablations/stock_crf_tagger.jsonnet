// The baseline: allennlp-models' own `crf_tagger`, with our embedders and gated CNNs inside it.
(import '../lib/astral.libsonnet') {
  local ours = super.model,
  // A stock model infers no widths.
  local width = $.projection_dim + $.casing_dim,

  dataset_reader+: { scheme: 'BIOUL' },
  model: {
    type: 'crf_tagger',
    text_field_embedder: ours.text_field_embedder,
    encoder: {
      type: 'compose',
      encoders: [
        ours.pre_encoder { input_dim: width },
        { type: 'lstm', input_size: width + $.channels, hidden_size: $.hidden_size, bidirectional: true },
        ours.post_encoder { input_dim: 2 * $.hidden_size },
      ],
    },
    dropout: $.dropout,
    label_encoding: 'BIOUL',
  },
}
