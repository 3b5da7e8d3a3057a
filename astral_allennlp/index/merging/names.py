"""Merges mentions into names: first within each document, and then across them.

A short form joins a fuller one only if it fits no other. Those that are left over are gathered by
their form, so that every unsettled `Mr Silva` is one entry, which lists whom it may be.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from more_itertools import flatten

from astral_allennlp.index.merging import kinds
from astral_allennlp.index.merging.aliases import Aliases
from astral_allennlp.index.merging.fitting import Fit, find_fits
from astral_allennlp.index.merging.forms import Form, Reach, ShortForm, Words, without_possessive
from astral_allennlp.index.merging.labels import likeliest_labels
from astral_allennlp.index.merging.people import with_title
from astral_allennlp.index.merging.teams import part_teams
from astral_allennlp.index.records import IndexedRecord, Mention
from astral_allennlp.messages import progress
from astral_allennlp.tagging.redaction.mentions import is_person

#: Some initials are far commoner than others, so two agree by chance about once in this many.
_INITIALS = 15
#: How likely it may be that an acronym fits by chance a name that no document has beside it.
_MAX_CHANCE = 0.01
_LONGEST_ACRONYM = 5


@dataclass(eq=False)
class Name:
    """A person, an organisation or the like, with all of its mentions."""

    name: str
    label: str
    #: How many mentions have each spelling, commonest first.
    variants: dict[str, int]
    #: In the order of the input.
    mentions: list[Mention] = field(repr=False)
    #: For a short form that stayed apart, some of the names that it fits.
    may_be: list["Name"] = field(default_factory=list, repr=False)


def merge(records: Sequence[IndexedRecord], aliases: Aliases | None = None) -> list[Name]:
    """The names, those with the most mentions first."""
    return _Merger(records, aliases or Aliases()).names()


class _Merger:
    def __init__(self, records: Sequence[IndexedRecord], aliases: Aliases) -> None:
        self._records, self._aliases = records, aliases
        self._read_form = cache(kinds.read_form)
        self._short_forms = cache(self._list_short_forms)
        self._labels = list(map(likeliest_labels, records))
        #: By a company's label and words, the legal forms that it is written with.
        self._legal_forms: dict[tuple[str, Words], set[str]] = defaultdict(set)
        for record, labels in zip(records, self._labels, strict=True):
            for mention, label in zip(record.mentions, labels, strict=True):
                form = self._read_form(label, mention.spelling)
                if form.qualifier and not is_person(label):
                    self._legal_forms[label, form.words].add(form.qualifier)
        self._aliased_words = {self._read_form("ORG", row.name).words for row in aliases.rows}
        #: The pairs of a short form's words and a fuller form's that some document has joined.
        self._shown: set[tuple[Words, Words]] = set()

    def names(self) -> list[Name]:
        # A form that its own document left in doubt is not settled by any other.
        settled: dict[Form, list[Mention]] = defaultdict(list)
        in_doubt: dict[Form, list[Mention]] = defaultdict(list)
        pairs = zip(self._records, self._labels, strict=True)
        for record, labels in progress("merging", "records", pairs, total=len(self._records)):
            forms, fullest = self._settle_document(record, labels)
            for mention, form in zip(record.mentions, forms, strict=True):
                (settled[fullest[form]] if form in fullest else in_doubt[form]).append(mention)
        lengths = Counter((form.label, len(form.words)) for form in settled)
        may_join = partial(self._joins_across_documents, lengths)
        fits = find_fits(settled.keys() | in_doubt.keys(), self._short_forms, may_join)
        groups = defaultdict(list, {_group_of(form): own for form, own in in_doubt.items()})
        for form, mentions in settled.items():
            groups[_group_of(fits.joined.get(form, form))] += mentions
        unaliased = {form: own for form, own in groups.items() if isinstance(form, Form)}
        parts: dict[Any, list[list[Mention]]] = part_teams(unaliased)
        names = {
            group: [self._name(group, own) for own in parts.get(group, [mentions])]
            for group, mentions in groups.items()
        }
        for form, fuller in fits.in_doubt.items():
            for name in names[form]:
                name.may_be = [names[_group_of(each)][0] for each in fuller]
        return sorted(flatten(names.values()), key=_rank)

    def _settle_document(
        self, record: IndexedRecord, labels: Sequence[str]
    ) -> tuple[list[Form], dict[Form, Form]]:
        """Each mention's form, and the fullest form in the record of each that is not in doubt."""
        forms, renamed = [], {}
        for mention, label in zip(record.mentions, labels, strict=True):
            written = self._in_full(mention, label)
            form = self._read_form(label, written)
            if alias := self._aliases.find([written, mention.spelling], label, record.path):
                form = form._replace(alias=alias.name)
                if alias.path:  # its variant means something else in other files
                    renamed[form] = Form(label, (alias.name,), alias=alias.name)
            elif form.qualifier and not (is_person(label) or form.words in self._aliased_words):
                form = form._replace(qualifier="")  # writers are careless of Inc. and Corp.
            forms.append(form)
        joined, in_doubt = find_fits(set(forms), self._short_forms)
        self._shown.update((form.words, fuller.words) for form, fuller in joined.items())
        # `Ms Rao` shows the sex of the `Kiran Rao` whom she joins.
        qualifiers = {fuller: form.qualifier for form, fuller in joined.items() if form.qualifier}
        fullest = {
            form: renamed.get(form) or form._replace(qualifier=qualifiers.get(form, form.qualifier))
            for form in set(forms) - joined.keys() - in_doubt.keys()
        }
        return forms, fullest | {form: fullest.get(to, to) for form, to in joined.items()}

    def _in_full(self, mention: Mention, label: str) -> str:
        if not is_person(label):
            return mention.spelling
        text = self._records[mention.record].texts[mention.column]
        return with_title(text, mention.start, mention.end)

    def _list_short_forms(self, form: Form) -> list[ShortForm]:
        """`Texaco` is not short for `Texaco Canada`, if there is a `Texaco Inc`."""
        legal_forms = sorted(self._legal_forms.get((form.label, form.words), [form.qualifier]))
        return [
            short
            for legal_form in legal_forms
            for short in kinds.short_forms(form._replace(qualifier=legal_form))
            if short.reach == Reach.ACRONYM or (form.label, short.words) not in self._legal_forms
        ]

    def _joins_across_documents(
        self, lengths: Counter[tuple[str, int]], form: Form, fit: Fit
    ) -> bool:
        """`lengths` counts the forms of each label that have each number of words."""
        if fit.reach in (Reach.DOCUMENT, Reach.ANYWHERE):
            return fit.reach == Reach.ANYWHERE
        if (form.words, fit.fuller.words) in self._shown:
            return True
        letters = len(form.words[0])
        if fit.reach != Reach.ACRONYM or letters < 3:
            return False
        return lengths[form.label, letters] / _INITIALS**letters < _MAX_CHANCE

    def _name(self, group: Form | str, mentions: list[Mention]) -> Name:
        mentions.sort(key=lambda mention: (mention.record, mention.column or "", mention.start))
        variants = dict(Counter(mention.spelling for mention in mentions).most_common())
        if isinstance(group, str):
            label = Counter(mention.label for mention in mentions).most_common(1)[0][0]
            return Name(group, label, variants, mentions)
        counts = Counter(self._heading(mention, group.label) for mention in mentions)
        forms = {spelling: self._read_form(group.label, spelling) for spelling in counts}
        best = max(counts, key=lambda each: _merit(each, forms[each], counts[each]))
        name = without_possessive(best) if is_person(group.label) else best
        return Name(name, group.label, variants, mentions)

    def _heading(self, mention: Mention, label: str) -> str:
        """A mention as it would head an entry. `Mrs` or `Jr` is added where it tells who it is."""
        written = self._in_full(mention, label)
        bare, full = self._read_form(label, mention.spelling), self._read_form(label, written)
        is_enough = bare.words[1:] and bare in (full, full._replace(qualifier=""))
        return mention.spelling if is_enough else written


def _rank(name: Name) -> tuple[int, str, str, int]:
    return -len(name.mentions), name.name, name.label, name.mentions[0].record


def _group_of(form: Form) -> Form | str:
    """An alias gathers its mentions whatever their types."""
    return form.alias or form


def _merit(spelling: str, form: Form, count: int) -> tuple[bool, bool, bool, float]:
    """How well a variant would head its entry: a whole name, plainly written, and common."""
    is_spelt_out = " " in spelling and sum(len(word) > 1 for word in form.words) > 1
    is_shouted = spelling.isupper() and len(spelling) > _LONGEST_ACRONYM
    has_title = is_person(form.label) and len(spelling.split()) > len(form.words) > 1
    blemishes = [
        spelling.isupper() or spelling[0].islower(),
        has_title or "," in spelling or spelling.lower().startswith("the "),
        without_possessive(spelling) != spelling,
        spelling.isascii(),  # accents are more often dropped than invented
    ]
    return is_spelt_out, len(form.words) > 1, not is_shouted, count / 5 ** sum(blemishes)
