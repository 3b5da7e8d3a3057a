// Full ASTRAL over word and character embeddings learned from the corpus. Downloads nothing.
local environment = import 'lib/environment.libsonnet';
local word_dim = 100;
local character_dim = 24;
local filters = 96;

(import 'lib/astral.libsonnet') {
  contextual:: {
    indexer: { type: 'astral_characters' },
    embedder: { type: 'astral_characters', character_dim: character_dim, filters: filters },
    contextualiser: { type: 'astral_gated_cnn', input_dim: filters, channels: 64, window: 5 },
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
    words: {
      indexer: { type: 'single_id', lowercase_tokens: true },
      embedder: { type: 'astral_words', embedding_dim: word_dim, word_dropout: $.word_dropout },
      dim: word_dim,
    },
    [if $.mention_dim > 0 then 'mentions']: {
      indexer: { type: 'astral_mentions' },
      embedder: { type: 'astral_mentions', filters: $.mention_dim, word_dropout: $.word_dropout },
      dim: $.mention_dim,
    },
    [if $.vectors != null then 'vectors']: {
      indexer: { type: 'astral_vectors' },
      embedder: { type: 'astral_vectors', pretrained_file: $.vectors, embedding_dim: $.vector_dim },
      dim: $.vector_dim,
    },
  },
  // Words seen once stand in for the words never seen.
  vocabulary+: { min_count: { tokens: 2 } },
}
