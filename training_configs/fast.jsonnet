// The student: a small network that tags without torch. `astral distill` trains it.
local environment = import 'lib/environment.libsonnet';

(import 'lib/run.libsonnet') {
  // A Hugging Face id or a folder, whose input embeddings describe words. null uses none.
  encoder:: environment.get('ASTRAL_ENCODER', 'FacebookAI/roberta-base'),
  // A model that carries that encoder, or names its revision.
  teacher:: null,
  // The teacher's way of splitting raw text, as JSON. null infers one from the data.
  tokeniser:: null,
  piece_dim:: 128,
  // A text file of GloVe, fastText or word2vec vectors, or null.
  vectors:: environment.get('ASTRAL_VECTORS'),
  vector_dim:: 64,
  most_words:: 200000,
  hidden_size:: 96,
  // Each convolution's dilation. Between two stages, words are pooled.
  stages:: [[1, 2], [4, 1]],
  assert [] == [stage for stage in $.stages if !std.isArray(stage)] : 'stages must be lists of dilations',
  word_dropout:: 0.15,
  dropout:: 0.1,
  // The shares of names that are swapped, of documents that are read in lower case, and of short
  // sentences that are read as headlines.
  name_swaps:: 0.25,
  lower_case:: 0,
  headlines:: 0.03,
  // How many of the data's first documents have gold labels, if a teacher labelled the rest.
  gold_documents:: 0,
  entity_bias:: 0,
  batch_words:: 700,
  learning_rate:: 5e-3,
  epochs:: 6,
  // So that a small corpus still gets 500 updates.
  min_batches:: 84,

  inputs:: {
    student: {
      type: 'astral_student',
      pieces_from: $.encoder,
      piece_dim: $.piece_dim,
      vectors_file: $.vectors,
      vector_dim: $.vector_dim,
      most_words: $.most_words,
      dim: $.hidden_size,
      stages: $.stages,
      word_dropout: $.word_dropout,
      dropout: $.dropout,
      pretrained_file: if $.start != null then $.start else $.teacher,
    },
  },
  dataset_reader+: std.prune({ tokeniser: $.tokeniser }),
  model+: {
    type: 'astral_crf_tagger',
    encoder: { type: 'pass_through' },
    entity_bias: $.entity_bias,
  },
  // It gains on new text to the end, by less than the noise in a dev set of ordinary size.
  trainer+: { keep_last_epoch: true },
  data_loader: {
    type: 'astral_sections',
    batch_words: $.batch_words,
    min_batches: $.min_batches,
    name_swaps: $.name_swaps,
    lower_case: $.lower_case,
    headlines: $.headlines,
    gold_documents: $.gold_documents,
  },
}
