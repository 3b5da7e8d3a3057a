// Goes on from the model at `start`, with that model's own network. `astral train --start` uses it.

(import 'run.libsonnet') {
  // From the model's config: {model, token_indexers, data_loader, min_count, parameter_groups}.
  start_config:: error 'a config must set `start_config`',
  local earlier = $.start_config,
  local inherited(name, default) =
    if std.objectHas(earlier.model, name) then earlier.model[name] else default,

  // Where the model's encoder now is, if it has moved. It must have the same weights.
  encoder:: null,
  // null keeps the model's own.
  precision:: null,
  dropout:: inherited('dropout', 0),
  entity_bias:: inherited('entity_bias', 0),
  adversary:: inherited('adversary', null),

  local transformers = ['astral_transformer', 'astral_tuned_transformer'],
  local with_encoder_settings(part) =
    if !std.isObject(part) then part
    else if std.objectHas(part, 'model_name') && std.member(transformers, part.type) then part {
      [if $.encoder != null then 'model_name']: $.encoder,
      [if $.precision != null then 'precision']: $.precision,
      // An exported archive has the encoder inside it.
      pretrained_file: $.start,
    }
    // A student's frozen vectors are in its archive.
    else if std.objectHas(part, 'pieces_from') then part { pretrained_file: $.start, vectors_file: null }
    else { [key]: with_encoder_settings(part[key]) for key in std.objectFields(part) },

  dataset_reader+: { token_indexers: earlier.token_indexers },
  // A student has a loader of its own.
  data_loader: if std.objectHas(earlier.data_loader, 'name_swaps')
  then earlier.data_loader { min_batches: $.min_batches, gold_documents: 0 }
  else super.data_loader,
  vocabulary+: { min_count: earlier.min_count },
  model: with_encoder_settings(earlier.model) {
    pretrained_file: $.start,
    dropout: $.dropout,
    entity_bias: $.entity_bias,
    adversary: $.adversary,
  },
  trainer+: { optimizer+: { parameter_groups: earlier.parameter_groups } },
}
