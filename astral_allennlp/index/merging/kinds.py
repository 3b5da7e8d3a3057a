"""Chooses by a mention's label how its spelling is read."""

from collections.abc import Iterable

import regex

from astral_allennlp.index.merging import organisations, people
from astral_allennlp.index.merging.forms import Form, ShortForm, plain_spelling
from astral_allennlp.tagging.redaction.mentions import is_person

is_organisation = regex.compile(r"(?i)(org|organi[sz]ation|company|corporation|group)s?\b").match
is_place = regex.compile(r"(?i)(loc|location|gpe|place|country|city)s?\b").match


def read_form(label: str, spelling: str) -> Form:
    """Punctuation matters in any other type, such as an e-mail address or `C++`."""
    form = Form(label, ())
    if is_person(label):
        form = people.person_form(label, spelling)
    elif is_organisation(label):
        form = organisations.organisation_form(label, spelling)
    elif is_place(label):
        form = organisations.place_form(label, spelling)
    return form if form.words else Form(label, (plain_spelling(spelling),))


def short_forms(form: Form) -> Iterable[ShortForm]:
    if is_person(form.label):
        return people.person_short_forms(form)
    if is_organisation(form.label):
        return organisations.organisation_short_forms(form)
    return organisations.acronyms(form) if is_place(form.label) else ()
