"""How a person's name is written, and the ways in which it is shortened."""

from collections.abc import Iterator
from itertools import product

import regex

from astral_allennlp.index.merging import given_names
from astral_allennlp.index.merging.forms import (
    Form,
    Reach,
    ShortForm,
    Words,
    without_case_or_accents,
    without_possessive,
)
from astral_allennlp.text.sentences.function_words import word_set

_MALE_TITLES = word_set("mr mister sir lord herr monsieur senor signor father brother uncle")
_FEMALE_TITLES = word_set(
    "mrs ms miss dame lady madam madame mme mlle frau senora sra srta signora mother sister aunt"
)
_TITLES = (_MALE_TITLES | _FEMALE_TITLES) | word_set(
    """
    acting adm admiral ambassador archbishop attorney bishop brig capt captain cardinal ceo chair
    chairman chairwoman chancellor chief cllr coach col colonel commander commissioner congressman
    congresswoman constable councillor cpl deputy det detective director doctor dr dra fr gen
    general gov governor hon honorable honourable imam insp inspector judge justice lieutenant lt
    maj mayor minister mx nurse officer pastor premier pres president prime prof professor rabbi
    rep representative rev revd reverend rt secretary sen senator sergeant sgt sheikh sheriff
    speaker supt the vice
    """
)
#: These come before a given name, and stay: King Hussein is not Saddam Hussein.
_ROYAL_TITLES = word_set("emperor empress king pope prince princess queen saint st sultan tsar")
_GIVEN_NAMES = given_names.MALE | given_names.FEMALE
_HONOURS = word_set("cbe cpa dds esq jd kc mba mbe md mep mp obe phd qc rn")
_GENERATIONS = word_set("jr sr ii iii iv vi vii viii ix xi xii xiii xiv xv xvi xvii xviii")
_PARTICLES = word_set("al bin da das de del della den der di dos du el la le ten ter van von")
#: A longer mention is no one name, and its short forms would be too many to list.
_MAX_WORDS = 6

_WORD = regex.compile(r"\w+(?:['’]\w+)*")
_NICKNAME = regex.compile(r"""(?<=\w\.? )["“'‘(]\w+["”'’)] (?=\w)""")
_DOTTED_HONOUR = regex.compile(r"(?i)\bph\. ?d\b|(?<=\w \w+, )[mj]\.d\b")
_RUN_OF_INITIALS = regex.compile(r"[B-DF-HJ-NP-TV-XZ]{2,3}|[A-Z]{2}")
_TITLE_BEFORE = regex.compile(
    r"(?r)(?<!\bMr\.? (?:and|&) )\b(?:Mrs?|MRS?|Ms|Miss|Sir|Dame|Lord|Lady|Herr|Frau|Mme)\.?\s{1,3}"
)
_GENERATION_AFTER = regex.compile(r",? (?:Jr|JR|Sr|SR|II|III)\b")


def with_title(text: str, start: int, end: int) -> str:
    """A tagger may leave `Mrs` and `Jr` out of a mention, though they tell two people apart.

    >>> with_title("Ask Mrs. Wells today.", 9, 14)
    'Mrs. Wells'
    """
    before, after = _TITLE_BEFORE.match(text, 0, start), _GENERATION_AFTER.match(text, end)
    return " ".join(
        text[before.start() if before else start : after.end() if after else end].split()
    )


def person_form(label: str, spelling: str) -> Form:
    """The given names, then the surname, then any `jr` or numeral.

    >>> form = person_form("PER", "Mrs. OKAFOR, Adaeze N.")
    >>> form.words, form.qualifier
    (('adaeze', 'n', 'okafor'), 'female')
    """
    text = _DOTTED_HONOUR.sub("", _NICKNAME.sub("", without_possessive(spelling)))
    parts = [words for part in text.split(",") if (words := _WORD.findall(part))]
    titles: list[str] = []
    generation: list[str] = []
    for words in reversed(parts):
        is_only_part = sum(map(bool, parts)) == 1
        while len(words) > is_only_part and _is_suffix(words[-1], len(words)):
            generation += _GENERATIONS & {words.pop().lower()}
        # A last word is a name, as in `Mr Judge`, and so is the title in `Bishop of Cork`.
        while words[1:] and _fold(words[0]) in _TITLES and words[1].lower() != "of":
            titles.append(_fold(words.pop(0)))
    ordered = _given_names_first(list(filter(None, parts)), text)
    names = tuple(_fold(name) for word in ordered for name in _initials_apart(word, text))
    is_hyphenated = "-".join(names[-2:]) in without_case_or_accents(text) and len(names) > 1
    return Form(label, (*names, *generation[:1]), _sex(titles, names), "", 1 + is_hyphenated)


def person_short_forms(form: Form) -> Iterator[ShortForm]:
    generation = form.words[-1:] if form.words[1:] and form.words[-1] in _GENERATIONS else ()
    names = form.words[: len(form.words) - len(generation)]
    if len(form.words) < 2 or len(names) > _MAX_WORDS:
        return
    if "of" in names[1:]:  # Catherine of Aragon has no surname
        yield from (ShortForm(names[:end], Reach.DOCUMENT) for end in (1, names.index("of")))
        return
    is_royal = names[0] in _ROYAL_TITLES
    if len(names[0]) > 1 and not is_royal:
        yield ShortForm(names[:1], Reach.DOCUMENT)
    last = len(names) - form.surname_length
    start = next((i for i in range(1, last) if names[i] in _PARTICLES), last)
    given, surname = names[:start], names[start:]
    for first in range(1, len(names)):
        may_be_given_name = is_royal or names[first] in _GIVEN_NAMES or len(names[-1]) == 1
        reach = Reach.ANYWHERE if first == start and not may_be_given_name else Reach.DOCUMENT
        yield ShortForm(names[first:] + generation, reach)
        if generation and first >= start:
            yield ShortForm(names[first:], Reach.DOCUMENT)
    if is_royal:
        yield ShortForm(names, Reach.DOCUMENT)
        return
    # Middle names go from the end, so that George W. Bush is not George H. W. Bush.
    for count in range(1, len(given) + 1):
        for kept in product(*({name, name[0]} for name in given[:count])):
            yield ShortForm(kept + surname + generation, Reach.ANYWHERE)
    yield ShortForm(surname + given + generation, Reach.DOCUMENT)


def _fold(word: str) -> str:
    return without_case_or_accents(word).replace("'", "")


def _is_suffix(word: str, words_in_part: int) -> bool:
    # `Ana Mba` has a surname, where `Ana Silva MBA` and `Ana Silva, Esq.` have an honour.
    is_honour = word.lower() in _HONOURS and (words_in_part != 2 or not word.istitle())
    is_numeral = word.lower() in _GENERATIONS and word.isupper() and word not in ("XI", "VI")
    return is_honour or is_numeral or word.lower() in ("jr", "sr")


def _given_names_first(parts: list[list[str]], text: str) -> list[str]:
    """A comma, a surname in capitals or initials at the end show that the surname is first."""
    words = [word for part in parts for word in part]
    if len(parts) == 2 and not {"of", "the"} & set(words):
        return parts[1] + parts[0]
    if len(words) < 2 or _fold(words[0]) in _ROYAL_TITLES:
        return words
    is_initials = [len(_initials_apart(word, text)[0]) == 1 and word.isupper() for word in words]
    ends_in_initials = all(is_initials[1:]) and _fold(words[0]) not in _GIVEN_NAMES
    is_in_capitals = words[0].isupper() and len(words[0]) > 2 and not words[-1].isupper()
    if not is_initials[0] and (ends_in_initials or is_in_capitals):
        return words[1:] + words[:1]
    return words


def _initials_apart(word: str, text: str) -> list[str]:
    """`JK Rowling` has two initials, and `AL GORE` has none."""
    is_initials = _RUN_OF_INITIALS.fullmatch(word) and not text.isupper()
    return list(word) if is_initials else [word]


def _sex(titles: list[str], names: Words) -> str:
    """By a title, or else by a given name. One name alone may be a surname, and shows nothing."""
    if _FEMALE_TITLES.intersection(titles):
        return "female"
    if _MALE_TITLES.intersection(titles):
        return "male"
    if len(names) < 2:
        return ""
    return "female" * (names[0] in given_names.FEMALE) or "male" * (names[0] in given_names.MALE)
