"""How well mentions are merged into names, beside grouping them by their spelling.

    python benchmarks/merging.py data/{aida-conll-dev,wiki-fair-v2-no-coref}.benchmark.jsonl

The files are ELEVANT's, in which each name has its Wikidata id. The mentions and their types are
the files' own, so this measures merging alone.
"""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import typer
from peers import row

from astral_allennlp.index.merging.names import merge
from astral_allennlp.index.records import Mention, read_indexed

#: By Wikidata's class. A country is both a place and an organisation there, and counts as a place.
LABELS = {"Q215627": "PER", "Q27096213": "LOC", "Q43229": "ORG"}


def b_cubed(found: Sequence[Hashable], gold: Sequence[Hashable]) -> tuple[float, float, float]:
    """Precision, recall and F, as means over mentions of how far their two groups overlap."""
    found_sizes, gold_sizes = Counter(found), Counter(gold)
    overlaps = Counter(zip(found, gold, strict=True)).items()
    precision = sum(n * n / found_sizes[group] for (group, _), n in overlaps) / len(gold)
    recall = sum(n * n / gold_sizes[group] for (_, group), n in overlaps) / len(gold)
    return precision, recall, 2 * precision * recall / (precision + recall)


def linked_entities(article: dict) -> list[dict]:
    """The outermost people, places and organisations that have an id, and a capital letter."""
    entities = []
    for each in article["labels"]:
        (start, end), classes = each["span"], each["type"].split("|")
        label = next((label for key, label in LABELS.items() if key in classes), None)
        is_linked = each["entity_id"][1:].isdigit() and each.get("parent") is None
        if label and is_linked and not article["text"][start:end].islower():
            entities.append({"start": start, "end": end, "label": label, "id": each["entity_id"]})
    return entities


def score(articles: Sequence[dict]) -> tuple[dict[Mention, str], dict[str, list[Hashable]]]:
    """Each mention's id, and its group by each method."""
    records, ids = [], {}
    for number, article in enumerate(articles):
        entities = linked_entities(article)
        records.append(read_indexed(number, {"text": article["text"], "entities": entities}))
        by_span = {(each["start"], each["end"]): each["id"] for each in entities}
        ids |= {each: by_span[each.start, each.end] for each in records[-1].mentions}
    names = {mention: name for name in merge(records) for mention in name.mentions}
    return ids, {
        "By spelling": [(each.label, each.spelling) for each in ids],
        "Merged": [names[each] for each in ids],
    }


def main(files: list[Path]) -> None:
    """Give B³ precision, recall and F for each file, and for each half of it alone."""
    row("Set", "Mentions", "By spelling: P, R, F", "Merged: P, R, F")
    row(*["---"] * 4)
    for file in files:
        articles = list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))
        half = len(articles) // 2
        parts = {"whole": articles, "first half": articles[:half], "second half": articles[half:]}
        for part, own in parts.items():
            ids, groups = score(own)
            figures = (b_cubed(found, list(ids.values())) for found in groups.values())
            cells = (", ".join(f"{100 * value:.1f}" for value in each) for each in figures)
            row(f"{file.name.split('.')[0]}, {part}", f"{len(ids):,}", *cells)


if __name__ == "__main__":
    typer.run(main)
