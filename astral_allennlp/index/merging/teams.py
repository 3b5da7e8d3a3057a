"""Parts the organisations that go by a place's name: `England` is a team in each of many sports.

Their spelling cannot tell them apart, so the other names in their documents do. Two documents mean
the same one if they also have a person or another organisation in common.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from astral_allennlp.index.merging.forms import Form
from astral_allennlp.index.merging.kinds import is_organisation, is_place
from astral_allennlp.index.records import Mention
from astral_allennlp.tagging.redaction.mentions import is_person

#: A firm that is taken for a place less often than this is only the tagger's slip.
_MIN_SHARE_AS_PLACE = 0.2


def part_teams(groups: Mapping[Form, Sequence[Mention]]) -> dict[Form, list[list[Mention]]]:
    """For each organisation that has a place's name, its mentions in one group or several."""
    as_place = Counter({f.words: len(own) for f, own in groups.items() if is_place(f.label)})
    teams = {
        form
        for form, own in groups.items()
        if is_organisation(form.label) and as_place[form.words] >= _MIN_SHARE_AS_PLACE * len(own)
    }
    company: dict[int, set[Form]] = defaultdict(set)
    for form, own in groups.items():
        if form not in teams and (is_person(form.label) or is_organisation(form.label)):
            for mention in own:
                company[mention.record].add(form)
    return {form: _connected(groups[form], company) for form in teams}


def _connected(
    mentions: Sequence[Mention], company: Mapping[int, set[Form]]
) -> list[list[Mention]]:
    """Groups the mentions whose records are linked by a chain of names in common."""
    by_record = defaultdict(list)
    for mention in mentions:
        by_record[mention.record].append(mention)
    records_with = defaultdict(list)
    for record in by_record:
        for form in company[record]:
            records_with[form].append(record)
    groups = []
    while by_record:
        first, group = by_record.popitem()
        waiting = [first]
        while waiting:
            for form in company[waiting.pop()]:
                linked = [record for record in records_with.pop(form, ()) if record in by_record]
                group += [mention for record in linked for mention in by_record.pop(record)]
                waiting += linked
        groups.append(group)
    return groups
