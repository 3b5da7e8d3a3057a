"""How the model and the rules read a field, which is seldom a sentence."""

import regex

from astral_allennlp.sources.texts import KIND_BY_SUFFIX
from astral_allennlp.tagging.redaction.fields import Piece
from astral_allennlp.text.document import Document, Sentence

#: Such as `letters/Ana Silva.txt`, `ana_silva` and `AnaSilva`, whose words no tokeniser parts.
_JOINED_WORDS = regex.compile(
    r"\w[/\\_]\w|\w\.\w{2,5}$|^[\w.-]*\p{Ll}\p{Lu}[\w.-]*$|^\p{L}+(?:[.-]\w+)+$"
)
_MAX_PATH_LENGTH = 1000
_FOLDER_OR_FILE = regex.compile(r"[^/\\]+")
_SUFFIX = regex.compile(r"(?i)(?<=\w)\L<known>(?:\.gz)?$", known=KIND_BY_SUFFIX)
_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}'’]+|[\p{Lu}\p{M}]+(?!\p{Ll})|\p{Lo}")
_ONLY_WORDS = regex.compile(r"[\p{L}_.-]+")
_LETTER = regex.compile(r"\p{L}")
_WORD_BREAK = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|_")
_MAX_CUE_LENGTH = 60
_FIELD_WORD = regex.compile(
    r"(?i)\b(?:max|min|mean|total|price|bill|mark|rate|rank|page|line|date|day|year|id|name|type)\b"
)

_NUMBER = regex.compile(r"[-+]?[\d,]*\.?\d+(?:e[-+]?\d+)?")
_FRACTION = regex.compile(r"[-+]?(?:0|[1-9]\d{0,5})\.\d+(?:e[-+]?\d+)?")
#: The last word of a key, if its value says how much or where.
_AMOUNT = regex.compile(
    r"(?i)\b(?:amount|price|cost|total|subtotal|sum|fee|balance|count|quantity|qty|size|score)$"
)
_COORDINATE = regex.compile(r"(?i)\b(?:lat|latitude|lon|lng|longitude|coordinates)$")
#: Keys of a row's number. From seven digits, that may be a phone's.
_POSITION = regex.compile(r"|line|row|index(?:\.1)?|message|Unnamed: 0|__index_level_\d__")
_MAX_POSITION_DIGITS = 6

#: Keys that say what their whole value is, though it may be an ordinary word: `customer: Hope`.
_PERSON_KEY = regex.compile(
    r"""(?ix)
      (?: (?:^|\b(?:first|last|middle|given|family|maiden|full|display|nick|sur|fore)\ ?)name
        | \b(?:assignee|author|client|contact|customer|doctor|employee|guest|manager|member|owner
            |patient|person|recipient|reporter|requester|reviewer|sender|spouse|student|teacher)
          (?:\ ?name)?
        | \b(?:assigned\ to|(?!sorted|ordered|grouped)\w+ed\ by)
      )s?$"""
)
_NAME = regex.compile(r"\p{L}[\p{L}\p{M}'’.-]*+(?:,? \p{L}[\p{L}\p{M}'’.-]*+){0,3}")
_NOBODY = regex.compile(r"(?i)yes|no|y|n|true|false|none|null|nan|unknown|unassigned|anonymous")
_SECRET_KEY = regex.compile(r"(?i)\b(?:pass ?(?:word|phrase|code)|passwd|pwd|security answer)$")
_CATEGORY_KEY = regex.compile(
    r"(?i)\b(?:status|category|type|kind|priority|severity|stage|department|queue|topic|method)$"
)
_CATEGORY = regex.compile(r"\p{L}++(?:[ _-]\p{L}++){0,2}")


def has_words(piece: Piece) -> bool:
    """Whether the model is to read it."""
    return piece.role != "figure" and _LETTER.search(piece.text) is not None


def without_suffix(text: str) -> str:
    """A model would take `Silva.txt` for one word."""
    return _SUFFIX.sub("", text) if len(text) <= _MAX_PATH_LENGTH else text


def is_file_name(text: str, start: int, end: int) -> bool:
    """Whether some characters end a path, and are only words and a known suffix."""
    stem = without_suffix(text)
    return stem != text and len(stem) <= end and _ONLY_WORDS.fullmatch(stem, start) is not None


def is_programmers_name(key: str) -> bool:
    """Whether it is such as `max_price`, which reads as a person's name once it has capitals."""
    return key[:1].islower() and "@" not in key and bool(_FIELD_WORD.search(_words_of(key)))


def split_at_joins(text: str) -> Document | None:
    """A path or a made-up name as words with capitals, each folder's in a sentence of their own.

    >>> split_at_joins("in/ana_silva-2021.txt").sentences[1].plain_words
    ('Ana', 'Silva')
    """
    if len(text) > _MAX_PATH_LENGTH or "\n" in text or not _JOINED_WORDS.search(text):
        return None
    sentences = []
    for part in _FOLDER_OR_FILE.finditer(without_suffix(text)):
        if found := list(_WORD.finditer(text, *part.span())):
            words, offsets = tuple(each[0] for each in found), tuple(each.span() for each in found)
            # One word in lower case is far likelier a word than a name.
            plain = tuple(map(str.capitalize, words)) if len(words) > 1 else ()
            sentences.append(Sentence(words, offsets=offsets, plain_words=plain))
    return Document(text, tuple(sentences))


def cue(piece: Piece) -> str:
    """What the rules read before a value, as they would in a form: `account Number: `."""
    return f"{_words_of(piece.key)}: " if piece.key else ""


def is_harmless_number(piece: Piece) -> bool:
    """Amounts, measures and the numbers of rows stay, though the rules would take a long one."""
    text = piece.text
    if not _NUMBER.fullmatch(text) or is_coordinate(piece):
        return False
    is_position = _POSITION.fullmatch(piece.key) and len(text) <= _MAX_POSITION_DIGITS
    is_measure = _FRACTION.fullmatch(text) and (piece.role == "figure" or text[0] in "0-")
    return bool(is_position or is_measure or _AMOUNT.search(_words_of(piece.key)))


def is_coordinate(piece: Piece) -> bool:
    return bool(_FRACTION.fullmatch(piece.text) and _COORDINATE.search(_words_of(piece.key)))


def is_secret(piece: Piece) -> bool:
    return bool(piece.text.strip() and _SECRET_KEY.search(_words_of(piece.key)))


def is_persons_name(piece: Piece) -> bool:
    text = piece.text.strip()
    is_name = _NAME.fullmatch(text) and not _NOBODY.fullmatch(text)
    return bool(is_name and _PERSON_KEY.search(_words_of(piece.key)))


def is_category(piece: Piece) -> bool:
    """Whether it is such as `Billing` under `type`, or `in_progress` under `status`."""
    return bool(_CATEGORY.fullmatch(piece.text) and _CATEGORY_KEY.search(_words_of(piece.key)))


def _words_of(key: str) -> str:
    return _WORD_BREAK.sub(" ", key[-_MAX_CUE_LENGTH:]).strip()
