"""Distils the shipped model `en-fast` from `en`: `python -m recipes.en.fast`."""

import json
from itertools import islice
from typing import Any

from astral_allennlp.messages import log
from astral_allennlp.training.student.distillation import distill
from recipes.building import Build, run_recipe
from recipes.en.card import FAST_CARD
from recipes.en.convention import TYPES
from recipes.en.corpora import CORPORA, held_out_text, prepare_corpora
from recipes.en.datasets import swapped_passages
from recipes.en.generated import everyday_texts, news_items, read_templates, tables
from recipes.en.student_inputs import wikipedia_paragraphs, write_vectors
from recipes.passages import write_passages
from recipes.scoring import COMMON_TYPES

_WIKIPEDIA_PARAGRAPHS = 1500
_TABLES, _NEWS_ITEMS, _EVERYDAY_TEXTS = 4000, 3000, 10_000
_SETTINGS: dict[str, Any] = {
    "vector_dim": 64,
    "most_words": 150_000,
    "lower_case": 0.15,
    "headlines": 0.06,
    "epochs": 7,
    # Generated text is the only gold training data, and no epoch should end on it alone.
    "gold_documents": 0,
}


def build_en_fast(build: Build) -> None:
    build.work.mkdir(parents=True, exist_ok=True)
    text, vectors = build.work / "text.jsonl", build.work / "vectors.txt"

    log.info("Preparing the text and the vectors")
    paragraphs = wikipedia_paragraphs(build.corpora, _WIKIPEDIA_PARAGRAPHS)
    # The wordpieces tell enough of common words.
    write_vectors(vectors, _SETTINGS["vector_dim"], lambda w: w.isalpha() and w[0].isupper())
    corpora = prepare_corpora(build.corpora)
    passages = (passage for splits in corpora.values() for passage in splits["train"])
    records: list[object] = [
        {"sentences": [sentence.words for sentence in passage]} for passage in passages
    ]
    records += [{"text": paragraph} for paragraph in paragraphs]
    text.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    groups = read_templates(corpora)
    generated = [
        *islice(tables(groups), _TABLES),
        *islice(news_items(groups), _NEWS_ITEMS),
        *islice(everyday_texts(groups), _EVERYDAY_TEXTS),
        *swapped_passages(corpora),
    ]
    write_passages(generated, build.data / "train.conll")
    dev = (p for each in CORPORA if each.known == TYPES for p in corpora[each.name]["dev"])
    write_passages(dev, build.data / "dev.conll")

    settings = _SETTINGS | {"vectors": vectors}
    print(distill("en", [text], build.run, [str(build.data)], settings=settings, force=True))
    build.ship(FAST_CARD, held_out_text(corpora), COMMON_TYPES, english_only=True)


if __name__ == "__main__":
    run_recipe("en-fast", build_en_fast)
