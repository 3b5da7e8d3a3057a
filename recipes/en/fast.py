"""Distils the shipped model `en-fast` from `en`: `python -m recipes.en.fast`."""

import json
import sys
from dataclasses import replace
from typing import Any

from astral_allennlp.archive.location import ARCHIVE_NAME
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.training.student.distillation import distill
from recipes.en.building import held_out_scores, parse_arguments, run_recipe
from recipes.en.card import FAST_CARD
from recipes.en.convention import TYPES
from recipes.en.corpora import CORPORA
from recipes.en.datasets import convert, rearranged, write_passages
from recipes.en.student_inputs import wikipedia_paragraphs, write_vectors

_WIKIPEDIA_PARAGRAPHS = 1500
_LAYOUT_PASSAGES = 4000
_SETTINGS: dict[str, Any] = {
    "vector_dim": 64,
    "most_words": 150_000,
    "lower_case": 0.15,
    "headlines": 0.06,
    "epochs": 7,
    # The lists and tables are the only gold training data, and no epoch should end on them alone.
    "gold_documents": 0,
}


def main() -> None:
    arguments = parse_arguments("en-fast", "recipes.en.fast", __doc__)
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    data, text, vectors, run = (
        work / name for name in ("data", "text.jsonl", "vectors.txt", "run")
    )

    print("Preparing the text and the vectors", file=sys.stderr)
    paragraphs = wikipedia_paragraphs(arguments.corpora, _WIKIPEDIA_PARAGRAPHS)
    # The wordpieces tell enough of common words.
    write_vectors(vectors, _SETTINGS["vector_dim"], lambda w: w.isalpha() and w[0].isupper())
    converted = {corpus.name: convert(corpus, arguments.corpora) for corpus in CORPORA}
    passages = (passage for splits in converted.values() for passage in splits["train"])
    records: list[object] = [
        {"sentences": [sentence.words for sentence in passage]} for passage in passages
    ]
    records += [{"text": paragraph} for paragraph in paragraphs]
    text.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    write_passages(rearranged(converted, _LAYOUT_PASSAGES)["train"], data / "train.conll")
    dev = (p for each in CORPORA if each.known == TYPES for p in converted[each.name]["dev"])
    write_passages(dev, data / "dev.conll")

    settings = _SETTINGS | {"vectors": vectors}
    print(distill("en", [text], run, [str(data)], settings=settings, precision="int8", force=True))
    trained = run / ARCHIVE_NAME
    scores = held_out_scores(trained, converted)
    manifest = replace(read_manifest(trained), card=FAST_CARD, scores=scores)
    write_archive(run, arguments.output, manifest=manifest)
    print(f"Wrote {arguments.output}; `astral info` shows its scores", file=sys.stderr)


if __name__ == "__main__":
    run_recipe(main)
