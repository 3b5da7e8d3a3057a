"""Which config suits the data, when the user names none."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from astral_allennlp.archive.config import encoder_names
from astral_allennlp.archive.location import shipped_models
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.datasets import peek_at_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.plugin.wiring.reader_defaults import DEFAULT_DEPTH, MAX_DEPTH
from astral_allennlp.text.nesting import layers
from astral_allennlp.text.sentences.function_words import CLAUSE_WORDS, CONNECTIVES
from astral_allennlp.training.plan import is_small, read_options

_SMALL_NOTICE = (
    "This is a small English corpus, so the run takes the config `small`. It starts from the "
    "weights of the shipped model `en` (CC BY-SA 4.0), and learns only your types. To start from "
    "nothing, name the config `conll`."
)
#: Any other setting describes the default's network, or says how it is to start.
_SETTINGS_THAT_SUIT_BOTH = {
    *("seed", "epochs", "batch_size", "min_batches", "learning_rate", "weight_decay", "folds"),
    *("encoder", "precision", "dropout", "feature_dropout", "entity_bias", "text_column"),
    *("reviewed", "min_documents"),
    *(option.name for option in fields(ReadOptions)),
}
#: Shorter ones, such as `a` and `in`, are words of many languages.
_ENGLISH_WORDS = {word for word in {*CONNECTIVES, *CLAUSE_WORDS} if len(word) > 2}
#: Those words are about a fifth of English prose, and a tenth of search queries.
_MIN_ENGLISH_SHARE = 0.03


@dataclass(frozen=True)
class ConfigChoice:
    config: str
    #: Tells the user of the choice, and how to make another.
    notice: str
    settings: Mapping[str, Any] = field(default_factory=dict)


def better_than_default(
    params: Mapping[str, Any], settings: Mapping[str, Any]
) -> ConfigChoice | None:
    """`params` is the default config, evaluated with the user's data and `settings`."""
    options = read_options(params["dataset_reader"])
    corpus = peek_at_dataset(params["train_data_path"], options, hold_out="none")
    if nested := [sentence for sentence in sentences_in(corpus.documents) if sentence.nested]:
        count = sum(len(sentence.nested) for sentence in nested)
        notice = (
            f"{count:,} of the entities lie inside or across others, so the run takes the config "
            "`nested`. To learn only the outermost, name the config `conll` or `small`."
        )
        depth = min(max(len(layers(sentence)) for sentence in nested), MAX_DEPTH)
        return ConfigChoice("nested", notice, {"depth": depth} if depth > DEFAULT_DEPTH else {})
    return ConfigChoice("small", _SMALL_NOTICE) if _suits_small(corpus, params, settings) else None


def _suits_small(corpus: Corpus, params: Mapping[str, Any], settings: Mapping[str, Any]) -> bool:
    others = settings.keys() - _SETTINGS_THAT_SUIT_BOTH
    if any(not name.startswith("unlabelled") for name in others):
        return False
    if encoder_names(dict(params)) != [read_manifest(shipped_models()["en"]).encoders[0].name]:
        return False
    if corpus.tokeniser.language != "en" or not is_small(corpus):
        return False
    words = [word.lower() for document in corpus.documents for word in document.words]
    return sum(word in _ENGLISH_WORDS for word in words) >= _MIN_ENGLISH_SHARE * len(words)
