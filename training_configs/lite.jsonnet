// Full ASTRAL over word and character embeddings learned from the corpus. Downloads nothing.
local environment = import 'lib/environment.libsonnet';

(import 'lib/astral.libsonnet') {
  contextual:: {
    embedder: { type: 'astral_characters', character_dim: 24, filters: 96 },
    contextualiser: { type: 'astral_gated_cnn', channels: 64, window: 5 },
  },
  // A text file of GloVe, fastText or word2vec vectors, or null.
  vectors:: environment.get('ASTRAL_VECTORS'),
  vector_dim:: 100,
  // Everything here is learned from the corpus, so it is learned by heart unless much is hidden.
  word_dropout:: 0.3,
  dropout:: 0.45,
  forgetting:: 0.5,
  // The width of what a name takes from its other mentions. 0 leaves that out.
  mention_dim:: 64,
  projection_dim:: 100,
  channels:: 64,
  hidden_size:: 128,
  learning_rate:: 4e-3,
  epochs:: 10,

  inputs+:: {
    words: { type: 'astral_words', embedding_dim: 100, word_dropout: $.word_dropout },
    [if $.mention_dim > 0 then 'mentions']:
      { type: 'astral_mentions', filters: $.mention_dim, word_dropout: $.word_dropout },
    [if $.vectors != null then 'vectors']:
      { type: 'astral_vectors', pretrained_file: $.vectors, embedding_dim: $.vector_dim },
  },
  // Words and mentions share one vocabulary, in lower case, which the first of these fills.
  dataset_reader+: {
    token_indexers: {
      words: { type: 'single_id', lowercase_tokens: true },
      [if $.mention_dim > 0 then 'mentions']: { type: 'astral_mentions' },
    },
  },
  // Words seen once stand in for the words never seen.
  vocabulary+: { min_count: { tokens: 2 } },
}
