// `wnut.jsonnet` over three encoders side by side: that of `large.jsonnet`, its own, and XLM-R.
local large = import 'large.jsonnet';
local wnut = import 'wnut.jsonnet';

wnut {
  default_encoder:: large.default_encoder,
  initial_gain:: large.initial_gain,
  adversary:: large.adversary,
  // The `encoder` setting takes the place of all three.
  inputs+:: if $.encoder != null then {} else {
    second: super.pooled { embedder+: { model_name: wnut.default_encoder } },
    third: super.pooled { embedder+: { model_name: 'FacebookAI/xlm-roberta-large' } },
  },
}
