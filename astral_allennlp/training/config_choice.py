"""Which config suits the data, when the user names none."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from more_itertools import chunked

from astral_allennlp.archive.config import encoder_names
from astral_allennlp.archive.location import shipped_models
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.corpus.datasets import peek_at_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.plugin.wiring.reader_defaults import DEFAULT_DEPTH, MAX_DEPTH
from astral_allennlp.tagging.languages.parts import foreign_share
from astral_allennlp.text.any_language import ANY_LANGUAGE
from astral_allennlp.text.document import Document
from astral_allennlp.text.nesting import layers
from astral_allennlp.training.plan import is_small, read_options
from astral_allennlp.training.run_config import DEFAULT_CONFIG

#: Any other setting describes the default's network, or says how it is to start.
_SETTINGS_THAT_SUIT_BOTH = {
    *("seed", "epochs", "batch_size", "min_batches", "learning_rate", "weight_decay", "folds"),
    *("encoder", "precision", "dropout", "feature_dropout", "entity_bias", "text_column"),
    *("reviewed", "min_documents"),
    *(option.name for option in fields(ReadOptions)),
}
_ENCODER_SETTINGS = {"encoder", "default_encoder", "contextual"}
#: A multilingual encoder loses little on English, and an English one loses much on the rest.
_MAX_FOREIGN_SHARE = 0.2
#: The language is judged on so many runs of so many sentences, since one may be too short to tell.
_SAMPLED_RUNS, _RUN_SENTENCES = 200, 4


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
    is_english, nested = _is_english(corpus, options), _for_nested(corpus)
    shipped = "en" if is_english else "multi"
    encoders = encoder_names(dict(params))
    is_encoder_open = len(encoders) == 1 and not (
        settings.keys() & _ENCODER_SETTINGS or os.environ.get("ASTRAL_ENCODER")
    )
    suits_shipped = is_encoder_open or encoders == [_encoder_of(shipped)]
    if suits_shipped and not nested and is_small(corpus) and _leaves_the_network_open(settings):
        return _starting_from(shipped)
    if is_encoder_open and not is_english:
        return _with_multilingual_encoder(nested, options, settings)
    return nested


def _is_english(corpus: Corpus, options: ReadOptions) -> bool:
    if options.language:
        return options.language == "en"
    runs = list(chunked((each.words for each in sentences_in(corpus.documents)), _RUN_SENTENCES))
    sample = runs[:: len(runs) // _SAMPLED_RUNS + 1]
    return foreign_share(map(Document.from_words, sample)) <= _MAX_FOREIGN_SHARE


def _encoder_of(shipped: str) -> str:
    return read_manifest(shipped_models()[shipped]).encoders[0].name


def _leaves_the_network_open(settings: Mapping[str, Any]) -> bool:
    return all(name.startswith("unlabelled") for name in settings.keys() - _SETTINGS_THAT_SUIT_BOTH)


def _for_nested(corpus: Corpus) -> ConfigChoice | None:
    if not (nested := [sentence for sentence in sentences_in(corpus.documents) if sentence.nested]):
        return None
    count = sum(len(sentence.nested) for sentence in nested)
    notice = (
        f"{count:,} of the entities lie inside or across others, so the run takes the config "
        "`nested`. To learn only the outermost, name the config `conll` or `small`."
    )
    depth = min(max(len(layers(sentence)) for sentence in nested), MAX_DEPTH)
    return ConfigChoice("nested", notice, {"depth": depth} if depth > DEFAULT_DEPTH else {})


def _with_multilingual_encoder(
    choice: ConfigChoice | None, options: ReadOptions, settings: Mapping[str, Any]
) -> ConfigChoice:
    choice, encoder = choice or ConfigChoice(DEFAULT_CONFIG, ""), _encoder_of("multi")
    notice = (
        f"The corpus is not English, so the run takes the multilingual encoder {encoder}. "
        f"To choose another, give the setting `encoder`. {choice.notice}"
    )
    ours = {"encoder": encoder, "restore_spacing": settings.get("restore_spacing", True)}
    language = {"language": options.language or ANY_LANGUAGE}
    return ConfigChoice(choice.config, notice.strip(), {**choice.settings, **ours, **language})


def _starting_from(shipped: str) -> ConfigChoice:
    config, corpus, instead = {
        "en": ("small", "a small English corpus", "name the config `conll`"),
        "multi": (
            "small_multi",
            "a small corpus that is not English",
            "give the setting warm_start=null",
        ),
    }[shipped]
    return ConfigChoice(
        config,
        f"This is {corpus}, so the run takes the config `{config}`, over {_encoder_of(shipped)}. "
        f"It starts from the weights of the shipped model `{shipped}` (CC BY-SA 4.0), and learns "
        f"only your types. To start from nothing, {instead}.",
    )
