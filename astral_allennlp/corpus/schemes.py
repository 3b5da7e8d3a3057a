"""Converts between spans and tags, in every common tag scheme."""

from collections import Counter
from collections.abc import Iterable, Sequence

from astral_allennlp.errors import AstralError
from astral_allennlp.text.document import Sentence, Span

OUTSIDE = "O"
UNKNOWN = "?"
#: Weibo NER's types end in these, and He and Sun score the two groups apart.
GROUPS = {".NAM": "named", ".NOM": "nominal"}

#: The prefixes of an entity's first, middle and last word, and of an entity of one word.
SCHEMES = {
    "IO": "IIII",
    "IOB1": "IIII",
    "BIO": "BIIB",
    "BIOES": "BIES",
    "BIOUL": "BILU",
    "BMES": "BMES",
}
_ALIASES = {"IOB2": "BIO", "IOBES": "BIOES", "BILOU": "BIOUL", "BILUO": "BIOUL", "BMEOS": "BMES"}
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


def scheme_named(name: str) -> str:
    """The key in `SCHEMES` for a name in any letter case, or for a common alias."""
    scheme = _ALIASES.get(name.upper(), name.upper())
    if scheme not in SCHEMES:
        raise AstralError(f"there is no tag scheme {name!r}; choose from {', '.join(SCHEMES)}")
    return scheme


def encode(spans: Iterable[Span], length: int, scheme: str = "BIO") -> list[str]:
    """One tag for each word. Only IO loses anything: it merges adjacent entities of one type."""
    scheme = scheme_named(scheme)
    first, middle, last, single = tuple(SCHEMES[scheme])
    tags = [OUTSIDE] * length
    for span in sorted(spans):
        width = span.end - span.start
        prefixes = single if width == 1 else first + middle * (width - 2) + last
        if scheme == "IOB1" and span.start and tags[span.start - 1][2:] == span.label:
            prefixes = "B" + prefixes[1:]
        for position, prefix in enumerate(prefixes, span.start):
            tags[position] = f"{prefix}-{span.label}"
    return tags


def decode(tags: Iterable[str]) -> tuple[Span, ...]:
    """The spans in tags of any scheme. As in conlleval, a tag that continues nothing starts one."""
    spans: list[Span] = []
    running = None
    for position, tag in enumerate(tags):
        role, label = _parse(tag)
        if role in "IE" and label == running:
            spans[-1] = Span(spans[-1].start, position + 1, label)
        elif role in "BIES":
            spans.append(Span(position, position + 1, label))
        running = label if role in "BI" else None
    return tuple(spans)


def recognise(sentences: Iterable[Sequence[str]]) -> str:
    """The scheme that a file's tags are written in."""
    prefixes: set[str] = set()
    openers: Counter[str] = Counter()
    for tags in sentences:
        for previous, tag in zip([OUTSIDE, *tags], tags, strict=False):
            prefixes.add(tag[0])
            if previous != UNKNOWN and previous[2:] != tag[2:]:
                openers[tag[0]] += 1
    for scheme, marks in (("BIOUL", "LU"), ("BMES", "M"), ("BIOES", "ES")):
        if prefixes.intersection(marks):
            return scheme
    if "B" not in prefixes:
        return "IO" if openers["I"] else "BIO"
    # IOB1 uses B only between adjacent entities. Up to one stray B in twenty is still IOB1.
    return "IOB1" if openers["I"] > 20 * openers["B"] else "BIO"


def ill_formed(tags: Sequence[str], sentence: Sentence, scheme: str) -> list[int]:
    """For each span that `tags` were read as, the first position at which they break the scheme."""
    expected = write_tags(sentence, scheme)
    positions = []
    for span in sentence.spans:
        extent = range(span.start, span.end)
        positions += [i for i in extent if _parse(tags[i]) != _parse(expected[i])][:1]
    return positions


def read_tags(words: Sequence[str], tags: Sequence[str], scheme: str) -> Sentence:
    """A sentence from its tags. An entity beside a `?` may run into it: see `open_tags`."""
    spans = decode(tags)
    unknown = frozenset(i for i, tag in enumerate(tags) if tag == UNKNOWN)
    open_tags = []
    for span in spans if unknown else ():
        for i in sorted({span.start, span.end - 1}):
            if i - 1 not in unknown and i + 1 not in unknown:
                continue
            role = _parse(tags[i])[0]
            starts, ends = {i == span.start}, {i == span.end - 1}
            if i - 1 in unknown and role in "IE":
                starts = {True, False} if scheme in ("IO", "IOB1") else {False}
            if i + 1 in unknown and role in "BI":
                ends = {True, False} if scheme in ("IO", "IOB1", "BIO") else {False}
            roles = ("IEBS"[2 * start + end] for start in starts for end in ends)
            open_tags.append((i, frozenset(f"{role}-{span.label}" for role in roles)))
    return Sentence(tuple(words), spans, unknown=unknown, open_tags=tuple(open_tags))


def write_tags(sentence: Sentence, scheme: str = "BIO") -> list[str]:
    """The inverse of `read_tags`: a sentence's tags, with `?` for its unknown words."""
    scheme = scheme_named(scheme)
    tags = encode(sentence.spans, len(sentence.words), scheme)
    for position, choices in sentence.open_tags:
        # Of the roles that are possible, write the one that claims the fewest entity boundaries.
        role = min((tag[0] for tag in choices), key="IEBS".index)
        if scheme != "IOB1":
            tags[position] = SCHEMES[scheme]["BIES".index(role)] + tags[position][1:]
        elif role in "BS" and position - 1 in sentence.unknown:
            tags[position] = "B" + tags[position][1:]
    return [UNKNOWN if i in sentence.unknown else tag for i, tag in enumerate(tags)]


def possible_tags(sentence: Sentence, types: Iterable[str] = ()) -> list[frozenset[str] | None]:
    """For each word, the BIOES tags that agree with the file; None where any tag does.

    `types` are a model's. `O` allows the tags of those that the sentence was not labelled for.
    """
    unlabelled = set() if sentence.known_types is None else set(types) - sentence.known_types
    outside = frozenset({OUTSIDE, *(f"{role}-{label}" for label in unlabelled for role in "BIES")})
    tags = encode(sentence.spans, len(sentence.words), "BIOES")
    choices = {i: outside if tag == OUTSIDE else frozenset({tag}) for i, tag in enumerate(tags)}
    choices.update(sentence.open_tags)
    return [None if i in sentence.unknown else choices[i] for i in range(len(tags))]


def _parse(tag: str) -> tuple[str, str]:
    """A tag's role (B, I, E, S, O or ?) and its label. A bare label is read as IO."""
    if tag in (OUTSIDE, UNKNOWN):
        return tag, ""
    if tag[1:2] == "-" and tag[0] in _ROLES:
        return _ROLES[tag[0]], tag[2:]
    return "I", tag
