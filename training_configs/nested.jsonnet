// Full ASTRAL for entities that lie inside one another, with a CRF for each depth of nesting.
(import 'conll.jsonnet') {
  // How many entities may cover one word.
  depth:: 4,
  // Its layers take more updates to learn than a flat model's one, which a small corpus lacks.
  min_batches:: 100,

  model+: { type: 'astral_nested_tagger', depth: $.depth },
}
