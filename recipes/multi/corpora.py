"""The corpora in other languages than English: whose work each is, and what its labels mean."""

import re
from dataclasses import replace
from pathlib import Path

from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Sentence, Span
from recipes.en.convention import TYPES
from recipes.multi.readers import (
    read_klue,
    read_turkish,
    read_universal_documents,
    read_universal_sentences,
)
from recipes.passages import Splits, passages
from recipes.readers import read_sentences
from recipes.scoring import COMMON_TYPES
from recipes.source import LabelledSource, label_map
from recipes.upstream import Upstream

_TERMS = "CC BY-SA 4.0"
_ONTONOTES = label_map(
    PER="PERSON",
    ORG="ORG",
    LOC="GPE LOC FAC",
    MISC="EVENT LANGUAGE LAW MOVEMENT NORP PRODUCT WORK_OF_ART",
    DATE="DATE",
    unknown="PET_NAME",
)
# The corpora's dates include `yesterday` and `three years`. These are certainly ours too: a year,
# a numbered month, or a day before a month's name, with only the units of a date after them.
_NAMED_DATE = re.compile(
    r"(?:(?:1\d|20)\d\d[年년]?(?:\d\d?[月월](?:\d\d?[日일])?)?|\d\d?[月월](?:\d\d?[日일])?"
    r"|(?:\d\d?)?(?:Ocak|Şubat|Mart|Nisan|Mayıs|Haziran|Temmuz|Ağustos|Eylül|Ekim|Kasım|Aralık)\d*)"
)


def _universal(language: str, treebank: str, commit: str, has_documents: bool) -> LabelledSource:
    upstream = Upstream(
        f"languages/{language.lower()}",
        f"Universal NER {language}-{treebank}",
        "The Universal NER project",
        _TERMS,
        f"UniversalNER/UNER_{language}-{treebank}",
        commit,
    )
    read = read_universal_documents if has_documents else read_universal_sentences
    labels = {label: label for label in COMMON_TYPES}
    return LabelledSource(upstream, language, read, labels, frozenset(COMMON_TYPES))


UNIVERSAL_NER = (
    _universal("Chinese", "GSDSIMP", "1f0307599dece7b83f4cba90ce9b63ef37a7b162", False),
    _universal("Croatian", "SET", "20dcb2ef6b6bf9d5e03605a74c4d87215a1574c1", True),
    _universal("Danish", "DDT", "983c4cdc09f8ece6069d2b692b60dc4b3649ec6e", False),
    _universal("Portuguese", "Bosque", "f2c2ad67aed900385fbe5d655af41f439c9b3333", True),
    _universal("Slovak", "SNK", "886e7c6d7e066e23246af5070d115a036a465c6d", True),
    _universal("Swedish", "Talbanken", "dbb692085267da83a35d1e1d2c111671b3c7c46b", True),
)
CORPORA = (
    *UNIVERSAL_NER,
    LabelledSource(
        Upstream(
            "languages/hindi",
            "HiNER",
            "Murthy et al.",
            _TERMS,
            "cfiltnlp/HiNER",
            "5e12e796a7a4b7b8880b2e876adb27894501a8e9",
        ),
        "Hindi",
        read_sentences,
        label_map(PER="PERSON", ORG="ORGANIZATION", LOC="LOCATION"),
        known=frozenset(COMMON_TYPES),
    ),
    LabelledSource(
        Upstream(
            "languages/japanese",
            "UD Japanese GSD, with named entities",
            "Megagon Labs",
            _TERMS,
            "megagonlabs/UD_Japanese-GSD",
            "4dd49a8f2c51cc7edb6a217f06900342ef6ce2c6",
        ),
        "Japanese",
        read_sentences,
        _ONTONOTES,
        known=TYPES,
    ),
    LabelledSource(
        Upstream(
            "languages/korean",
            "KLUE NER",
            "Park et al.",
            _TERMS,
            "KLUE-benchmark/KLUE",
            "3efd98708a40ff49251fddde35453f8fbb11f536",
        ),
        "Korean",
        read_klue,
        label_map(PER="PS", ORG="OG", LOC="LC", DATE="DT"),
        known=TYPES - {"MISC"},
    ),
    LabelledSource(
        Upstream(
            "languages/turkish",
            "Turkish Wiki NER",
            "Altinok",
            _TERMS,
            "turkish-nlp-suite/Turkish-Wiki-NER-Dataset",
            "34b6e73268e29605b0d9f4914226853e7c325a61",
        ),
        "Turkish",
        read_turkish,
        _ONTONOTES,
        known=TYPES,
    ),
)


def convert(sentence: Sentence, corpus: LabelledSource) -> Sentence:
    """The sentence with our labels. Its words are still the corpus's own."""
    spans: list[Span] = []
    unknown: set[int] = set()
    for span in sentence.spans:
        label, name = corpus.labels.get(span.label), "".join(sentence.words[span.start : span.end])
        if label == UNKNOWN or (label == "DATE" and not _NAMED_DATE.fullmatch(name)):
            unknown.update(range(span.start, span.end))
        elif label:
            spans.append(replace(span, label=label))
    return replace(sentence, spans=tuple(spans), unknown=frozenset(unknown))


def prepare(corpus: LabelledSource, folder: Path) -> Splits:
    """A corpus keeps its own splits. Of one that is a single file, we hold some out."""
    files = list(corpus.upstream.fetch(folder))
    if len(files) == 1:
        return corpus.prepare(folder, convert)
    return {
        re.split("[-.]", path.stem)[-1]: [
            passage
            for document in corpus.read(path)
            for passage in passages(convert(sentence, corpus) for sentence in document)
        ]
        for path in files
    }
