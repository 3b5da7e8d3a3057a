"""Gathers names, nouns and sentences from the corpora, to fill the templates' `corpus_` slots."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from more_itertools import triplewise

from astral_allennlp.text.document import Sentence, Span
from recipes.en.grammar import Groups
from recipes.en.vocabulary import COUNTRIES, DEMONYMS, is_title

_PLAIN_NAME = re.compile(r"[A-Z][\w.-]+( [A-Z][\w.-]*){0,3}")
_NAME_WORD = re.compile(r"[A-Z][^\W\d]+[a-z]")
# Only these characters, so that nothing in a sentence is a handle, a link or a template's markup.
_PLAIN_PROSE = re.compile(r"[A-Za-z][a-zI\d ,.!?'’-]+")
_SPACE_BEFORE_CLITIC = re.compile(r" (?=n['’]t\b|['’](?:s|m|d|ll|re|ve)\b|[,.!?])| (?=- )|(?<=-) ")
_DISPENSABLE_OPENERS = frozenset({"The", "A", "An", "My", "Our", "This", "I", "We", "It"})
_MAX_CAPTION_WORDS, _MAX_PROSE_WORDS = 12, 25


def find_names(sentences: Iterable[Sentence]) -> Groups:
    """The sentences should be edited text, whose names are spelt and capitalised with care."""
    found, towns, regions = defaultdict(list), Counter[str](), Counter[str]()
    for sentence in sentences:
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
    people = _plain(name for name in found["PER"] if " " in name)
    return {
        "corpus_person": people,
        "corpus_given": _name_words(name.split()[0] for name in people),
        "corpus_family": _name_words(name.split()[-1] for name in people),
        "corpus_company": _plain(found["ORG"]),
        "corpus_work": _plain(n for n in found["MISC"] if DEMONYMS.isdisjoint(n.split())),
        "corpus_town": _plain(n for n in (towns - regions).keys() - COUNTRIES if n.count(" ") < 2),
        "corpus_region": _plain((regions - towns).keys() - COUNTRIES),
        # Big clubs are named after these.
        "corpus_well_known_place": _plain(n for n, count in places.items() if count >= 5),
        # Often named countries, such as the U.S., are drawn more often.
        "corpus_country": countries + sorted(set(countries)) * 10,
        "corpus_date": sorted(name for name in set(found["DATE"]) if " " in name),
    }


def find_common_words(edited: Sequence[Sentence], informal: Sequence[Sentence]) -> Groups:
    """Nouns, and sentences that hold no name."""
    headings = Counter(_between(edited, {"the"}, {"of"}))
    prose = list(filter(_is_nameless, informal))
    return {
        "noun": sorted(noun for noun, count in headings.items() if count > 1),
        "corpus_noun": sorted(
            set(_between(edited, {"a", "the"}, {"of", "is", "was", "in", "for", "with", "."}))
        ),
        "corpus_caption": [
            _as_written(each.words)
            for each in filter(_is_nameless, edited)
            if len(each.words) <= _MAX_CAPTION_WORDS
        ],
        "corpus_sentence": [_as_written(each.words) for each in prose],
        # A hurried writer drops the first word: `train was late`, `went home`.
        "corpus_fragment": [
            _as_written(each.words[1:])
            for each in prose
            if each.words[0] in _DISPENSABLE_OPENERS and each.words[1].isalpha()
        ],
    }


def _text(span: Span, sentence: Sentence) -> str:
    return " ".join(sentence.words[span.start : span.end]).replace(" - ", "-")


def _plain(names: Iterable[str]) -> list[str]:
    return sorted(set(filter(_PLAIN_NAME.fullmatch, names)))


def _name_words(words: Iterable[str]) -> list[str]:
    plain = set(filter(_NAME_WORD.fullmatch, words)) - COUNTRIES - DEMONYMS
    return sorted(word for word in plain if not is_title(word))


def _between(sentences: Iterable[Sentence], before: set[str], after: set[str]) -> Iterator[str]:
    for sentence in sentences:
        for first, word, last in triplewise(sentence.words):
            if first in before and last in after and word.isalpha() and word.islower():
                yield word


def _is_nameless(sentence: Sentence) -> bool:
    """Some corpora do not label MISC, so a capital or a demonym also counts as a name."""
    words = sentence.words
    return (
        not (sentence.spans or sentence.unknown)
        and 3 < len(words) <= _MAX_PROSE_WORDS
        and _PLAIN_PROSE.fullmatch(" ".join(words)) is not None
        and DEMONYMS.isdisjoint(word.capitalize() for word in words)
    )


def _as_written(words: Sequence[str]) -> str:
    return _SPACE_BEFORE_CLITIC.sub("", " ".join(words))
