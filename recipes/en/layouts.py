"""Sets the corpora's names in lists and tables, adding only numbers and punctuation.

The corpora are nearly all prose. A model that has seen nothing else reads a list of people as one
long name, and takes a football club for the town that it is named after.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from astral_allennlp.text.document import Sentence, Span
from recipes.en.vocabulary import COUNTRIES
from recipes.en.words import TOKENISER
from recipes.passages import Passage

_SLOT = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"<([^<>]*)>")
_PLAIN_NAME = re.compile(r"[A-Z][\w.-]+( [A-Z][\w.-]*){0,3}")
_LABELS = {
    **dict.fromkeys(("person", "first", "surname"), "PER"),
    **dict.fromkeys(("company", "club"), "ORG"),
    **dict.fromkeys(("city", "country"), "LOC"),
    "date": "DATE",
}
_DATE_FORMATS = "%Y-%m-%d", "%d/%m/%Y"
_MAX_SENTENCE_WORDS = 12


@dataclass(frozen=True)
class Names:
    people: Sequence[str]
    companies: Sequence[str]
    cities: Sequence[str]
    #: The places that the corpora name most often, after which big clubs are named.
    well_known: Sequence[str]
    countries: Sequence[str]
    dates: Sequence[str]
    #: Common nouns and short sentences that hold no name, for the cells that are no entity.
    nouns: Sequence[str]
    sentences: Sequence[str]

    @classmethod
    def found_in(cls, sentences: Iterable[Sentence]) -> "Names":
        found, towns, regions = defaultdict(list), Counter[str](), Counter[str]()
        nouns, nameless = Counter[str](), []
        for sentence in sentences:
            words = sentence.words
            triples = zip(words, words[1:], words[2:], strict=False)
            nouns.update(b for a, b, c in triples if (a, c) == ("the", "of") and b.islower())
            if not (sentence.spans or sentence.unknown) and 3 < len(words) <= _MAX_SENTENCE_WORDS:
                nameless.append(" ".join(words))
            for span in sentence.spans:
                found[span.label].append(_text(span, sentence))
            # In `Leeds , Yorkshire`, the first place is a town and the second is not.
            for first, second in pairwise(sentence.spans):
                between = sentence.words[first.end : second.start]
                if first.label == second.label == "LOC" and between == (",",):
                    towns[_text(first, sentence)] += 1
                    regions[_text(second, sentence)] += 1
        places = Counter(name for name in found["LOC"] if name in towns and name not in COUNTRIES)
        countries = [name for name in found["LOC"] if name in COUNTRIES]
        return cls(
            people=_plain(name for name in found["PER"] if " " in name),
            companies=_plain(found["ORG"]),
            cities=_plain(n for n in (towns - regions).keys() - COUNTRIES if n.count(" ") < 2),
            well_known=_plain(n for n, count in places.items() if count >= 5),
            # Often named countries, such as the U.S., are drawn more often.
            countries=countries + sorted(set(countries)) * 10,
            dates=sorted(name for name in set(found["DATE"]) if " " in name),
            nouns=sorted(noun.capitalize() for noun, count in nouns.items() if count > 1),
            sentences=nameless,
        )


def _text(span: Span, sentence: Sentence) -> str:
    return " ".join(sentence.words[span.start : span.end]).replace(" - ", "-")


def _plain(names: Iterable[str]) -> list[str]:
    return sorted(set(filter(_PLAIN_NAME.fullmatch, names)))


def lay_out(names: Names, rng: random.Random) -> Iterator[Passage]:
    """An endless stream of passages. Each row of `layouts.txt` is as likely as any other."""
    lines = (Path(__file__).parent / "lists/layouts.txt").read_text("utf-8").splitlines()
    rows = [line for line in lines if not line.startswith("#")]
    while True:
        row = rng.choice(rows)
        heading = [rng.choice(("{noun}:", "{noun}", "{NOUN}"))] if rng.random() < 0.5 else []
        repeats = rng.randint(1, max(2, min(12, 300 // len(row))))
        # Pasted text has often lost its line breaks.
        line_break = rng.choices(("\n", "\n\n", " "), (6, 1, 3))[0]
        template = line_break.join(heading + [row] * repeats).replace(" ¶ ", line_break)
        yield fill(template, names, rng)


def fill(template: str, names: Names, rng: random.Random) -> Passage:
    """Fills each slot, in capitals if its own name is, and splits the result as raw text."""
    template = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), template)
    text, *parts = _SLOT.split(template)
    spans = []
    for slot, after in zip(parts[::2], parts[1::2], strict=True):
        value = _draw(slot.lower(), names, rng)
        value = value.upper() if slot.isupper() else value
        if label := _LABELS.get(slot.lower()):
            spans.append(Span(len(text), len(text) + len(value), label))
        text += value + after
    return tuple(_labelled(sentence, spans) for sentence in TOKENISER(text).sentences)


def _labelled(sentence: Sentence, character_spans: Sequence[Span]) -> Sentence:
    spans = []
    for span in character_spans:
        inside = [i for i, (a, b) in enumerate(sentence.offsets) if a < span.end and span.start < b]
        if inside:
            spans.append(Span(inside[0], inside[-1] + 1, span.label))
    return Sentence(sentence.words).with_spans(spans)


def _draw(slot: str, names: Names, rng: random.Random) -> str:
    person, company = rng.choice(names.people), rng.choice(names.companies)
    city = rng.choice(rng.choice((names.cities, names.well_known)))
    day = date(1985, 1, 1) + timedelta(days=rng.randrange(16_000))
    values = {
        "person": person,
        "first": person.split()[0],
        "surname": person.split()[-1],
        "company": company,
        "club": rng.choices((city, company), (8, 2))[0],
        "city": city,
        "country": rng.choice(names.countries),
        "date": rng.choice((day.strftime(rng.choice(_DATE_FORMATS)), rng.choice(names.dates))),
        "time": f"{rng.randrange(24)}:{rng.randrange(60):02}",
        "noun": rng.choice(names.nouns),
        "sentence": rng.choice(names.sentences),
        "rank": rng.randint(1, 15),
        "goals": rng.randrange(8),
        "number": rng.randrange(100),
        "ratio": f"{rng.random():.3f}".removeprefix("0"),
        "total": rng.randrange(60, 500),
        "decimal": f"{rng.uniform(0, 100):.2f}",
    }
    return str(values[slot])
