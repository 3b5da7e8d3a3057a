// Full ASTRAL for entities that lie inside one another, with a CRF for each depth of nesting.
(import 'conll.jsonnet') {
  // How many entities may cover one word.
  depth:: 4,
  epochs:: 6,

  model+: { type: 'astral_nested_tagger', depth: $.depth },
}
