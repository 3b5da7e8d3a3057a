"""What the manifest says of `multi`. docs/languages.md says it at greater length."""

from astral_allennlp.archive.manifest import Card
from recipes.building import SHARE_ALIKE_LICENCE
from recipes.multi.corpora import CORPORA
from recipes.multi.datasets import SOURCES
from recipes.multi.generated import TEMPLATES

_LABELLED = sorted(["English", *(corpus.domain for corpus in CORPORA)])
_ONLY_GENERATED = sorted(set(map(str.title, TEMPLATES)) - set(_LABELLED))

CARD = Card(
    description=(
        "Text in any of XLM-R's hundred languages, with the types of `en`. PER is a person's name "
        "without titles. ORG is a company, institution, party or team. LOC is a place, a street "
        "or a building. MISC is any other name, such as an event, a work or a product, and words "
        "such as 'Danish'. DATE is a named day, month or year. An inflected or hyphenated name is "
        "the whole word, but a Korean particle or an ending after an apostrophe is left out. "
        f"It was trained on labelled text in {', '.join(_LABELLED)}, and its scores are on test "
        "text in those languages. It also saw a few generated forms and letters in most of them, "
        f"and in {', '.join(_ONLY_GENERATED)}. It reads every other language by transfer alone: "
        "on German (GermEval 2014), its F1 is 78.9."
    ),
    licence=SHARE_ALIKE_LICENCE
    + "The encoder, which is downloaded separately, is under the MIT licence.",
    sources=tuple(corpus.upstream.credited for corpus in SOURCES),
    limits=(
        "Expect a lower score in a language that it was not trained on. `en` is better in English.",
        "Its labelled text is mostly news and Wikipedia, so it is weaker on chat and social media.",
        "An Arabic or Hebrew prefix is part of the name's word, and so of its entity.",
        "Neither DATE nor MISC has been scored, and most of its corpora do not label them.",
        "Redaction misses some names, so it is no guarantee of anonymity.",
    ),
)
