// For a few hundred sentences in any language: the network of the shipped model `multi`, starting
// from its weights. `astral train` chooses it for a small corpus that is not English.
(import 'small.jsonnet') {
  warm_start:: 'multi',
  default_encoder:: 'FacebookAI/xlm-roberta-base',
  layers:: 10,
  encoder_window:: 256,
  encoder_overlap:: 32,
  restore_spacing:: true,
  epochs:: 3,
  language:: if super.language == null then 'any' else super.language,
  contextual+:: { embedder+: { bands: 5 } },
}
