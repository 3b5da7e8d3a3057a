"""Gives a config's reader what its model needs: an indexer for each embedder, and its depth.

This is imported before AllenNLP is, so it works on plain dicts and goes by registered names.
"""

from copy import deepcopy
from typing import Any

#: How many layers of entities `astral_nested_tagger` finds, unless it is told.
DEFAULT_DEPTH, MAX_DEPTH = 4, 16
#: By embedder. Any other's indexer has the embedder's own name.
_INDEXERS: dict[str, dict[str, Any]] = {
    "astral_mentions": {"type": "astral_mentions", "count_words": True},
    "astral_tuned_transformer": {"type": "astral_transformer"},
    "astral_words": {"type": "single_id"},
    "embedding": {"type": "single_id"},
    "character_encoding": {"type": "characters", "min_padding_length": 5},
}
#: By embedder: the arguments that its indexer takes too, each with the indexer's name for it.
_SHARED_ARGUMENTS = {
    "astral_chinese": {"unit": "unit"},
    "embedding": {"vocab_namespace": "namespace"},
    "pretrained_transformer_mismatched": {"model_name": "model_name", "max_length": "max_length"},
}


def complete_readers(config: dict[str, Any]) -> None:
    """Fills in our readers, in place. Whatever the config does say is kept."""
    model = as_component(config.get("model"))
    embedders = as_component(as_component(model.get("text_field_embedder")).get("token_embedders"))
    for key in ("dataset_reader", "validation_dataset_reader"):
        if (reader := as_component(config.get(key))).get("type") != "astral_ner":
            continue
        indexers = as_component(reader.get("token_indexers"))
        for name, embedder in embedders.items():
            if as_component(embedder).get("type") != "empty":
                indexers[name] = _indexer(as_component(embedder), as_component(indexers.get(name)))
        config[key] = reader | {"token_indexers": indexers or None}
        if model.get("type") == "astral_nested_tagger":
            config[key].setdefault("depth", model.get("depth", DEFAULT_DEPTH))


def as_component(value: Any) -> dict[str, Any]:
    """A bare name stands for `{type: name}`. Anything malformed is left for AllenNLP to refuse."""
    return {"type": value} if isinstance(value, str) else value if isinstance(value, dict) else {}


def _indexer(embedder: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    name = str(embedder.get("type", "embedding"))
    indexer = dict(given or _INDEXERS.get(name, {"type": name}))
    if not given:
        shared = _SHARED_ARGUMENTS.get(name, {}).items()
        indexer |= {theirs: embedder[own] for own, theirs in shared if own in embedder}
    if name == indexer.get("type") == "astral_pooled":
        # The inner embedder's indexer is needed in both places, and may be given in either.
        inner = as_component(indexer.get("indexer") or embedder.get("indexer"))
        indexer["indexer"] = _indexer(as_component(embedder.get("embedder")), inner)
        embedder.setdefault("indexer", deepcopy(indexer["indexer"]))
    return indexer
