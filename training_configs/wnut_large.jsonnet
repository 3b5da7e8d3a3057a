// `wnut.jsonnet` over two encoders side by side: that of `large.jsonnet`, and its own.
local large = import 'large.jsonnet';
local environment = import 'lib/environment.libsonnet';
local wnut = import 'wnut.jsonnet';

wnut {
  default_encoder:: large.default_encoder,
  precision:: large.precision,
  // ASTRAL_ENCODER takes the place of both.
  inputs+:: if environment.get('ASTRAL_ENCODER') != null then {} else {
    second: super.pooled { embedder+: { embedder: wnut.contextual.embedder } },
  },
}
