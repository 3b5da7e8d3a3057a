// `wnut.jsonnet` over the encoder of `large.jsonnet`.
local large = import 'large.jsonnet';

(import 'wnut.jsonnet') { default_encoder:: large.default_encoder, precision:: large.precision }
