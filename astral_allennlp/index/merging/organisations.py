"""How the names of organisations and places are written, and the ways that they are shortened."""

from collections.abc import Iterator

import regex

from astral_allennlp.index.merging.forms import (
    Form,
    Reach,
    ShortForm,
    Words,
    without_case_or_accents,
    without_possessive,
)
from astral_allennlp.text.sentences.function_words import word_set

_LEGAL_FORMS = word_set(
    """
    ab ag aps as asa bhd bv co corp gmbh inc kg kgaa kk llc llp lp ltd ltda nv oy oyj plc pte pty
    pvt sa sarl sas sdn se spa srl
    """
)
#: Words that are written in two ways, each with the one that stands for both.
_SAME_WORDS = {
    "assn": "association",
    "bros": "brothers",
    "center": "centre",
    "company": "co",
    "corporation": "corp",
    "dept": "department",
    "incorporated": "inc",
    "intl": "international",
    "limited": "ltd",
    "mt": "mount",
    "natl": "national",
    "organization": "organisation",
    "saint": "st",
    "univ": "university",
    "&": "and",
}
#: So well known that a document rarely spells them out.
_SAME_NAMES = {
    tuple(short.split()): tuple(full.split())
    for full, short_forms in {
        "european union": ["eu"],
        "soviet union": ["ussr"],
        "united arab emirates": ["uae"],
        "united kingdom": ["uk"],
        "united nations": ["un"],
        "united states": ["us", "usa", "united states of america"],
    }.items()
    for short in short_forms
}
_LINKING_WORDS = word_set("and at de der des di du et for in la of on the to und y")
_MAX_WORDS = 10

_WORD = regex.compile(r"\w+[+#]*|&")
#: The marks inside `U.S.`, `A/S` and `O'Neill`.
_INNER_MARK = regex.compile(r"(?<=\b\p{L})(?:\. ?|/)(?=\p{L}\b)|(?<=\w)'(?=\w)")
_ACRONYM_AFTER = regex.compile(r"(?<=\w\.?) \( ?\p{Lu}{2,} ?\)$")


def place_form(label: str, spelling: str) -> Form:
    words = _words(spelling)
    return Form(label, _SAME_NAMES.get(words, words))


def organisation_form(label: str, spelling: str) -> Form:
    """
    >>> form = organisation_form("ORG", "The Harbour & Lane Company, Ltd.")
    >>> form.words, form.qualifier
    (('harbour', 'and', 'lane'), 'co ltd')
    """
    words = _words(spelling)
    end = len(words)
    while end > 1 and (words[end - 1] in _LEGAL_FORMS or words[end - 1 : end + 1] == ("and", "co")):
        end -= 1
    if words[end - 1 : end] and words[end - 1] in _LINKING_WORDS:  # `Bank of SA`
        end = len(words)
    return Form(label, _SAME_NAMES.get(words, words[:end]), " ".join(words[end:]))


def acronyms(form: Form) -> Iterator[ShortForm]:
    """With and without the linking words, and with a `C` for `Corporation`."""
    if not 1 < len(form.words) <= _MAX_WORDS:
        return
    main_words = [word for word in form.words if word not in _LINKING_WORDS]
    endings = ["", "c"] if form.qualifier.startswith("co") else [""]
    for words in (main_words, form.words):
        for ending in endings:
            if len(letters := "".join(word[0] for word in words) + ending) > 1:
                yield ShortForm((letters,), Reach.ACRONYM)


def organisation_short_forms(form: Form) -> Iterator[ShortForm]:
    """Its acronyms, and its first words: `Northgate`, of `Northgate Robotics`."""
    yield from acronyms(form)
    for end in range(1, min(len(form.words), _MAX_WORDS)):
        if form.words[end - 1] not in _LINKING_WORDS:
            # Several words are more often a whole name, such as that of a parent company.
            yield ShortForm(form.words[:end], Reach.DOCUMENT if end > 1 else Reach.ONCE_SHOWN)


def _words(spelling: str) -> Words:
    text = without_case_or_accents(without_possessive(spelling))
    words = [_SAME_WORDS.get(word, word) for word in _WORD.findall(_INNER_MARK.sub("", text))]
    name = tuple(words[1:] if words[1:] and words[0] == "the" else words)
    # `World Health Organization (WHO)` repeats itself, where `Acme (UK)` does not.
    own_acronyms = (each.words for each in acronyms(Form("", name[:-1], "co")))
    return name[:-1] if _ACRONYM_AFTER.search(spelling) and name[-1:] in own_acronyms else name
