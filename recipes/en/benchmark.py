"""Scores `en` on raw text that it never saw, beside other ready-made models, and its redaction.

    python -m recipes.en.benchmark data/conll2003/eng.testb data/wnut17/emerging.test.annotated

It prints Markdown tables. An option with no value, such as `--spacy`, leaves that model out.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import astral_allennlp
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Sentence, Span
from recipes.en.held_out import NAMELESS, held_out_kinds
from recipes.scoring import COMMON_TYPES, Gold, score, score_tagger

_WNUT_TYPES = {"person": "PER", "corporation": "ORG", "location": "LOC"}
_SPACY_TYPES = {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC"}

#: From a text to its entities.
Model = Callable[[Gold], list[Span]]


def read_conll(path: Path) -> list[Gold]:
    return [Gold.of(document.sentences) for document in read_corpus(path).documents]


def read_wnut(path: Path) -> list[Gold]:
    """Its groups (bands, teams, parties) are organisations to some models, so they do not count."""

    def convert(post: Sentence) -> Sentence:
        spans = (replace(span, label=_WNUT_TYPES.get(span.label, "MISC")) for span in post.spans)
        groups = (range(span.start, span.end) for span in post.spans if span.label == "group")
        return replace(post, spans=tuple(spans), unknown=frozenset().union(*groups))

    return [Gold.of([convert(s)]) for each in read_corpus(path).documents for s in each.sentences]


def read_nameless_posts(path: Path) -> list[Gold]:
    """In lower case, WNUT-17's posts that have no entity, handle, link or number."""
    posts = (post for document in read_corpus(path).documents for post in document.sentences)
    golds = (Gold.of([post]) for post in posts if not post.spans)
    return [replace(g, text=g.text.lower()) for g in golds if not re.search(r"[@#/\d]", g.text)]


class Ours:
    """Tags a text, and redacts its people from the same prediction."""

    def __init__(self, model: str) -> None:
        self.tagger = astral_allennlp.load(model, language="en")  # WNUT-17 has foreign posts
        self.redactor = Tagger(self.tagger.backend, TaggingOptions(types=("PER",), redact=True))
        #: Of words, by whether they are in a person's name and whether they were hidden.
        self.redaction: Counter[tuple[bool, bool]] = Counter()

    def __call__(self, gold: Gold) -> list[Span]:
        document = self.tagger.read(gold.text)
        (predictions,) = self.redactor.predict([document])
        self.redaction.update(judge_redaction(gold, self.redactor.finish(document, predictions)))
        entities = self.tagger.finish(document, predictions).entities
        return [Span(entity.start, entity.end, entity.label) for entity in entities]


def judge_redaction(gold: Gold, redacted: TaggedText) -> Iterator[tuple[bool, bool]]:
    """For each word but punctuation: whether it is in a person's name, and whether it is hidden.

    A name's word must be wholly hidden to count as hidden. Any other counts if it is touched.
    """
    kept = _kept_characters(gold.text, redacted)
    people = {i for e in gold.entities if e.label == "PER" for i in range(e.start, e.end)}
    for start, end in gold.words:
        if hidden := [i not in kept for i in range(start, end) if gold.text[i].isalnum()]:
            yield (True, all(hidden)) if start in people else (False, any(hidden))


def _kept_characters(text: str, redacted: TaggedText) -> set[int]:
    """Finds what stands between the placeholders in the original text."""
    starts = [0, *(entity.end for entity in redacted.entities)]
    *inner, last = (
        redacted.text[start:end]
        for start, end in zip(starts, [*(e.start for e in redacted.entities), None], strict=True)
    )
    kept, position = set(range(len(text) - len(last), len(text))), 0
    for piece in inner:
        start = text.index(piece, position)
        kept.update(range(start, start + len(piece)))
        position = start + len(piece) + 1
    return kept


def spacy_model(name: str) -> Model:
    import spacy

    nlp = spacy.load(name)
    return lambda gold: [
        Span(entity.start_char, entity.end_char, _SPACY_TYPES.get(entity.label_, entity.label_))
        for entity in nlp(gold.text).ents
    ]


def transformers_model(name: str) -> Model:
    """It reads a line at a time, since it was trained on sentences."""
    from transformers import pipeline

    tagger = pipeline("token-classification", name, aggregation_strategy="first")

    def tag(gold: Gold) -> list[Span]:
        lines = gold.text.split("\n")
        spans: list[Span] = []
        offset = 0
        for line, found in zip(lines, tagger(lines), strict=True):
            spans += (
                Span(offset + e["start"], offset + e["end"], e["entity_group"]) for e in found
            )
            offset += len(line) + 1
        return spans

    return tag


def print_row(*cells: object) -> None:
    shown = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_scores(name: str, model: Model, corpus: str, golds: Sequence[Gold]) -> None:
    scores = score(golds, list(map(model, golds)), COMMON_TYPES)
    interval = " to ".join(f"{100 * end:.1f}" for end in scores.f1_interval or ())
    by_type = (scores.f1_by_type[label] for label in COMMON_TYPES)
    print_row(name, corpus, scores.f1, interval, scores.precision, scores.recall, *by_type)


def print_everyday_scores(models: Sequence[str], wnut: Path, split: str) -> None:
    """The F1 on each kind of everyday text, and what redaction hides of text with no names."""
    kinds = held_out_kinds(split)
    nameless = {NAMELESS: kinds.pop(NAMELESS), "WNUT-17 with no names": read_nameless_posts(wnut)}
    print_row("Model", *kinds, *(f"hidden of {kind}" for kind in nameless))
    for name in models:
        tagger = astral_allennlp.load(name, language="en")
        redactor = astral_allennlp.load(name, language="en", redact=True)
        f1 = [score_tagger(tagger, golds, COMMON_TYPES).f1 for golds in kinds.values()]
        print_row(name, *f1, *(_share_hidden(redactor, golds) for golds in nameless.values()))


def _share_hidden(redactor: Tagger, golds: Sequence[Gold]) -> str:
    pairs = zip(golds, redactor.pipe(gold.text for gold in golds), strict=True)
    words = Counter(hidden for pair in pairs for _, hidden in judge_redaction(*pair))
    return _share(words[True], words[False])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conll", type=Path)
    parser.add_argument("wnut", type=Path)
    parser.add_argument("--ours", nargs="*", default=["en"])
    parser.add_argument("--spacy", nargs="*", default=["en_core_web_lg"])
    parser.add_argument("--transformers", nargs="*", default=["dslim/bert-base-NER"])
    parser.add_argument(
        "--split", choices=["dev", "test"], default="test", help="of the everyday texts"
    )
    arguments = parser.parse_args()
    conll = read_conll(arguments.conll)
    corpora = {
        "CoNLL-03": conll,
        "CoNLL-03, lower case": [replace(gold, text=gold.text.lower()) for gold in conll],
        "WNUT-17": read_wnut(arguments.wnut),
    }

    print_row("Model", "Text", "F1", "95% interval", "Precision", "Recall", *COMMON_TYPES)
    redactions = {}
    for name in arguments.ours:
        ours = Ours(name)
        for corpus, golds in corpora.items():
            print_scores(name, ours, corpus, golds)
            redactions[name, corpus], ours.redaction = ours.redaction, Counter()
    for load, names in (spacy_model, arguments.spacy), (transformers_model, arguments.transformers):
        for name, peer in zip(names, map(load, names), strict=True):
            for corpus, golds in corpora.items():
                print_scores(name, peer, corpus, golds)

    print()
    print_row("Model", "Text", "Words of names left", "Other words hidden")
    for (name, corpus), words in redactions.items():
        left = _share(words[True, False], words[True, True])
        print_row(name, corpus, left, _share(words[False, True], words[False, False]))

    print()
    print_everyday_scores(arguments.ours, arguments.wnut, arguments.split)


def _share(wrong: int, right: int) -> str:
    return f"{wrong / (wrong + right):.2%} ({wrong:,} of {wrong + right:,})"


if __name__ == "__main__":
    main()
