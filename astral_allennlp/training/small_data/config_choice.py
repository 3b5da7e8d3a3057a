"""When `astral train` takes `small.jsonnet` in place of its default config."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from astral_allennlp.archive.config import encoder_names
from astral_allennlp.archive.location import shipped_models
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.datasets import peek_at_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.text.sentences.function_words import CLAUSE_WORDS, CONNECTIVES
from astral_allennlp.training.plan import is_small, read_options

SMALL_CONFIG = "small"
NOTICE = (
    "This is a small English corpus, so the run starts from the weights of the shipped model `en` "
    "(CC BY-SA 4.0), and learns only your types. To start from nothing, set warm_start=null."
)
#: Any other setting describes the default's network, or says how it is to start.
_SETTINGS_THAT_SUIT_BOTH = {
    *("seed", "epochs", "batch_size", "min_batches", "learning_rate", "weight_decay", "folds"),
    *("encoder", "precision", "dropout", "feature_dropout", "entity_bias", "text_column"),
    *(field.name for field in fields(ReadOptions)),
}
#: Shorter ones, such as `a` and `in`, are words of many languages.
_ENGLISH_WORDS = {word for word in {*CONNECTIVES, *CLAUSE_WORDS} if len(word) > 2}
#: Those words are about a fifth of English prose, and a tenth of search queries.
_MIN_ENGLISH_SHARE = 0.03


def suits_small_config(params: Mapping[str, Any], settings: Mapping[str, Any]) -> bool:
    """`params` is the default config, evaluated with the user's data and `settings`."""
    others = settings.keys() - _SETTINGS_THAT_SUIT_BOTH
    if any(not name.startswith("unlabelled") for name in others):
        return False
    if encoder_names(dict(params)) != [read_manifest(shipped_models()["en"]).encoders[0].name]:
        return False
    options = read_options(params["dataset_reader"])
    corpus = peek_at_dataset(params["train_data_path"], options, hold_out="none")
    if corpus.tokeniser.language != "en" or not is_small(corpus):
        return False
    words = [word.lower() for document in corpus.documents for word in document.words]
    return sum(word in _ENGLISH_WORDS for word in words) >= _MIN_ENGLISH_SHARE * len(words)
