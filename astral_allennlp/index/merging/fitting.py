"""Finds the fuller forms that each form of a name fits.

No two forms are compared. Each full form lists its few short forms in a table, and each other form
looks itself up there, so a thousand Smiths cost a thousand times what one does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from astral_allennlp.index.merging.forms import Form, Reach, ShortForm, Words

#: Two show that a form is ambiguous. The rest are only for the reader to choose from.
_MAX_FITS = 8


class Fit(NamedTuple):
    fuller: Form
    reach: Reach


class Fits(NamedTuple):
    #: The fuller form that each short one joins. That one joins no other.
    joined: dict[Form, Form]
    #: The forms that join none, with those that they fit.
    in_doubt: dict[Form, list[Form]]


def find_fits(
    forms: Iterable[Form],
    short_forms: Callable[[Form], Iterable[ShortForm]],
    may_join: Callable[[Form, Fit], bool] = lambda form, fit: True,
) -> Fits:
    """A form joins a fuller one if it fits no other, and `may_join` agrees."""
    # By a short form's label and words, then by the fuller form's qualifier, then by its name.
    table: dict[tuple[str, Words], dict[str, dict[object, Fit]]] = defaultdict(dict)
    found = Fits({}, {})
    for form in sorted(forms, key=_fullness, reverse=True):
        by_name = {
            name: fit
            for qualifier, offered in table.get((form.label, form.words), {}).items()
            if qualifier == form.qualifier or not (qualifier and form.qualifier)
            for name, fit in offered.items()
        }
        fits = [] if form.alias else list(by_name.values())
        if len(fits) == 1 and may_join(form, fits[0]):
            found.joined[form] = fits[0].fuller
            continue
        if fits:
            found.in_doubt[form] = [fit.fuller for fit in fits]
        for words, reach in [(form.words, Reach.ANYWHERE), *short_forms(form)]:
            offered = table[form.label, words].setdefault(form.qualifier, {})
            if len(offered) < _MAX_FITS:
                offered.setdefault(form.alias or form, Fit(form, reach))
    _part_those_that_disagree(found)
    return found


def _fullness(form: Form) -> tuple[object, ...]:
    """The form itself is last, so that the order of the input decides nothing."""
    letters = sum(map(len, form.words))
    return bool(form.alias), len(form.words), letters, bool(form.qualifier), form


def _part_those_that_disagree(found: Fits) -> None:
    """If Mr Rao and Mrs Rao both fit Kiran Rao, one of them is someone else. So neither joins."""
    qualifiers = defaultdict(set)
    for form, fuller in found.joined.items():
        qualifiers[fuller].add(form.qualifier)
    for form, fuller in list(found.joined.items()):
        if form.qualifier and len(qualifiers[fuller] - {""}) > 1:
            found.in_doubt[form] = [found.joined.pop(form)]
