// The baseline: allennlp-models' own `crf_tagger`, with our embedders and gated CNNs inside it.
(import '../lib/astral.libsonnet') {
  local ours = super.model,

  dataset_reader+: { scheme: 'BIOUL' },
  model: {
    type: 'crf_tagger',
    text_field_embedder: ours.text_field_embedder,
    encoder: {
      type: 'compose',
      encoders: [
        ours.pre_encoder,
        { type: 'lstm', input_size: ours.encoder.input_dim, hidden_size: $.hidden_size, bidirectional: true },
        ours.post_encoder,
      ],
    },
    dropout: $.dropout,
    label_encoding: 'BIOUL',
  },
}
