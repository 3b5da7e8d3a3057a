"""What the manifest says of `en` and `en-fast`. docs/en.md says it at greater length."""

from astral_allennlp.archive.manifest import Card, CreditedCorpus
from recipes.building import SHARE_ALIKE_LICENCE
from recipes.en.corpora import CORPORA

_CONVENTION = (
    "General English. PER is a person's name without titles, even with the surname first. "
    "ORG is a company, institution, party or team. LOC is a place, a building or a street with "
    "its house number, and a country even where it acts or plays. "
    "MISC is any other name, such as an event, a work or a product, and words such as "
    "'Danish'. DATE is a named day, month, year, decade or century, but not 'yesterday', a "
    "time or a duration. A leading 'the' is left out, unless it begins a work's title, and so "
    "is a final 's. An @handle is not an entity. "
)

CARD = Card(
    description=_CONVENTION
    + (
        "It learned from the sources below, relabelled by rule to this convention, "
        "from copies of them in other letter cases or with names swapped, and from their names "
        "set in tables, news, messages, forms and letters, whose templates a language model wrote "
        "and labelled. Its scores are on documents held out of each source."
    ),
    licence=SHARE_ALIKE_LICENCE
    + "The encoder, which is downloaded separately, is under the MIT licence.",
    sources=tuple(corpus.upstream.credited for corpus in CORPORA),
    limits=(
        "It is for English, and is weakest on tweets and comments.",
        "ORG is the weakest of PER, ORG and LOC: products and competitions are often called "
        "organisations, and a club named after its town is often called a place.",
        "In lower case it is less exact, and words such as 'german' may become places.",
        "Names that follow each other with no comma or line break may be joined or missed.",
        "Two names with only a comma between them may be read as one, surname first.",
        "Its dates were labelled by rule, and neither DATE nor MISC has been scored on test text.",
        "Redaction misses some names, so it is no guarantee of anonymity.",
    ),
)

FAST_CARD = Card(
    description=_CONVENTION
    + (
        "It is a small student of `en`, which needs neither torch nor a download. It learned "
        "from the labels that `en` gave to the text of the sources below, and from their names "
        "set in tables, news, messages, forms and letters, whose templates a language model wrote "
        "and labelled. Its scores are on documents held out of each labelled source."
    ),
    licence=SHARE_ALIKE_LICENCE + "Its frozen vectors are under the terms of their sources.",
    sources=(
        *CARD.sources,
        CreditedCorpus(
            "Opening paragraphs of Wikipedia articles",
            "Wikipedia's authors",
            "CC BY-SA",
            "https://github.com/JohanMadsen/02807_Project/tree/"
            "acb54d6bfce26289b151b0b1a91ed74acbaf6774",
        ),
        CreditedCorpus(
            "The tokenizer and input embeddings of roberta-base",
            "Liu et al., Facebook AI",
            "MIT",
            "https://huggingface.co/FacebookAI/roberta-base",
        ),
        CreditedCorpus(
            "The word vectors of en_core_web_lg 3.8",
            "Explosion",
            "CC0",
            "https://spacy.io/models/en",
        ),
    ),
    limits=(
        "It knows fewer names than `en`, and often mistypes a rare one that has little context.",
        *CARD.limits,
    ),
)
