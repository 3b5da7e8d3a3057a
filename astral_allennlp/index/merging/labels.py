"""Corrects the type of a mention that the tagger doubted, from the ones that it was sure of."""

from collections import Counter, defaultdict

from astral_allennlp.index.merging.kinds import is_organisation
from astral_allennlp.index.records import IndexedRecord
from astral_allennlp.tagging.redaction.mentions import is_person

_SURE_SCORE = 0.8


def likeliest_labels(record: IndexedRecord) -> list[str]:
    """A label for each mention. A full name also speaks for its surname, or a firm's first word."""
    sure: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in record.mentions:
        if mention.score >= _SURE_SCORE:
            words = mention.spelling.casefold().split()
            sure[" ".join(words)][mention.label] += 1
            if is_person(mention.label) or is_organisation(mention.label):
                sure[words[-1 if is_person(mention.label) else 0]][mention.label] += 1
    labels = []
    for mention in record.mentions:
        votes = sure[mention.spelling.casefold()]
        is_outvoted = votes and mention.label not in votes
        labels.append(votes.most_common(1)[0][0] if is_outvoted else mention.label)
    return labels
