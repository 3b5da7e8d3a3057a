"""Scores redaction with no options beside Presidio's default, and compares their rates.

python benchmarks/redaction.py data en en-fast --presidio PATH/TO/en_core_web_lg

An identifier is left if any of its letters or digits is. Another word is hidden if any of it is.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer
from peers import Contender, row
from personal_corpora import KINDS, LabelledText, read_sources

from astral_allennlp.text.document import Document

#: What tells who a person is, or gives a way to reach or to rob one.
IDENTIFIERS = ("name", "contact", "number", "secret", "address")
_NOT_ENGLISH_FORMS = ("MEDDOCAN", "Prose")
_WORD = re.compile(r"\w+(?:['’]\w+)?")


@dataclass
class RedactionTally:
    """By kind. The kind `other` counts the words that are in no identifier."""

    seen: Counter[str] = field(default_factory=Counter)
    wrong: Counter[str] = field(default_factory=Counter)

    def add(self, gold: LabelledText, hidden: set[int]) -> None:
        labelled = set()
        for span in gold.spans:
            labelled.update(characters := range(span.start, span.end))
            self.seen[span.label] += 1
            self.wrong[span.label] += any(gold.text[i].isalnum() for i in {*characters} - hidden)
        for word in _WORD.finditer(gold.text):
            if labelled.isdisjoint(characters := range(*word.span())):
                self.seen["other"] += 1
                self.wrong["other"] += not hidden.isdisjoint(characters)

    def share(self, *kinds: str) -> str:
        seen, wrong = (sum(counts[kind] for kind in kinds) for counts in (self.seen, self.wrong))
        return f"{wrong / seen:.1%}" if seen else ""


def replaced_characters(
    text: str, redacted: str, placeholders: Sequence[Sequence[int]]
) -> set[int]:
    """Finds what stands between the placeholders in the original text. The rest was hidden."""
    edges = [0, *(edge for extent in placeholders for edge in extent), len(redacted)]
    *inner, last = (redacted[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    hidden, position = set(range(len(text) - len(last))), 0
    for piece in inner:
        start = text.index(piece, position)
        hidden.difference_update(range(start, start + len(piece)))
        position = start + len(piece) + 1
    return hidden


def score(
    contender: Contender, sources: dict[str, list[LabelledText]], out: Path
) -> tuple[dict[str, RedactionTally], float]:
    """A tally for each source and for the English ones together, and the CPU seconds."""
    tallies, english, seconds = {}, RedactionTally(), 0.0
    with contender.running(out) as ask:
        ask([Document("Ana Silva, ana@example.org, 020 7946 0958", ())], None)  # warms it up
        for name, texts in sources.items():
            cost = ask([Document(each.text, ()) for each in texts], None)
            seconds += cost.seconds
            tally = tallies[name] = RedactionTally()
            for gold, note in zip(texts, cost.note, strict=True):
                is_ours = contender.library == "astral"
                tally.add(gold, replaced_characters(gold.text, *note) if is_ours else _within(note))
            if not name.startswith(_NOT_ENGLISH_FORMS):
                english.seen += tally.seen
                english.wrong += tally.wrong
    return {"English, pooled": english, **tallies}, seconds


def _within(extents: Iterable[Sequence[int]]) -> set[int]:
    return {at for start, end in extents for at in range(start, end)}


def main(
    data: Path,
    models: list[str],
    presidio: Annotated[Path | None, typer.Option(help="The folder of en_core_web_lg.")] = None,
    held_out: Annotated[bool, typer.Option("--held-out/--built-on")] = True,
    only: Annotated[list[str] | None, typer.Option(help="A source to score.")] = None,
    out: Path = Path("runs/redaction"),
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    sources = {k: v for k, v in read_sources(data, held_out).items() if k in (only or [k])}
    contenders = {model: Contender("astral", "redacting", {"model": model}) for model in models}
    if presidio:
        contenders["Presidio"] = Contender("presidio", "redacting", {"model": presidio})
    scores = {name: score(each, sources, out) for name, each in contenders.items()}

    heads = "Source", "Redactor", "Identifiers", "Left", "Other words hidden", *KINDS, "All kinds"
    row(*heads)
    row(*["---"] * len(heads))
    for source in "English, pooled", *sources:
        for name, (tallies, _) in scores.items():
            tally = tallies[source]
            count = f"{sum(tally.seen[kind] for kind in IDENTIFIERS):,}"
            shares = tally.share(*IDENTIFIERS), tally.share("other"), *map(tally.share, KINDS)
            row(source, name, count, *shares, tally.share(*KINDS))
    words = sum(len(each.text.split()) for texts in sources.values() for each in texts)
    print()
    for name, (_, seconds) in scores.items():
        ratio = f", {scores['Presidio'][1] / seconds:.1f} times Presidio's rate" if presidio else ""
        print(f"{name}: {words / seconds:,.0f} words a CPU second{ratio}")


if __name__ == "__main__":
    typer.run(main)
