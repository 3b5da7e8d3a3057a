"""Scores `multi` beside spaCy's multilingual model, on raw text.

    python -m recipes.multi.benchmark runs/corpora data/germeval/de_news_dev.tsv

It prints a Markdown table. An option with no value, such as `--spacy`, leaves that model out.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

import astral_allennlp
from astral_allennlp.archive.manifest import SplitScores
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.text.document import Span
from recipes.multi.corpora import UNIVERSAL_NER, prepare
from recipes.multi.raw_text import as_written
from recipes.scoring import COMMON_TYPES, Gold, score, score_tagger


def read_germeval(path: Path) -> list[Gold]:
    """Its outer tags. `LOCderiv` and `ORGpart` are other types, so a name found there is wrong."""
    documents = read_corpus(path, ReadOptions(tag_column=2)).documents
    return [Gold.of([sentence]) for document in documents for sentence in document.sentences]


def score_spacy(name: str, tests: Mapping[str, Sequence[Gold]]) -> dict[str, SplitScores]:
    import spacy

    nlp, scores = spacy.load(name), {}
    for language, golds in tests.items():
        docs = nlp.pipe(gold.text for gold in golds)
        found = [[Span(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]
        scores[language] = score(golds, found, COMMON_TYPES)
    return scores


def print_row(name: str, scores: Mapping[str, SplitScores]) -> None:
    cells = [f"{100 * each.f1:.1f}" for each in scores.values()]
    average = mean(scores[corpus.domain].f1 for corpus in UNIVERSAL_NER)
    print(f"| `{name}` | {100 * average:.1f} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="missing corpora are downloaded into it")
    parser.add_argument("germeval", type=Path)
    parser.add_argument("--ours", nargs="*", default=["multi"])
    parser.add_argument("--spacy", nargs="*", default=["xx_ent_wiki_sm"])
    arguments = parser.parse_args()
    tests = {
        corpus.domain: list(map(as_written, prepare(corpus, arguments.corpora)["test"]))
        for corpus in UNIVERSAL_NER
    } | {"GermEval": read_germeval(arguments.germeval)}
    print(f"| Model | Universal NER | {' | '.join(tests)} |\n{'|---' * (len(tests) + 2)}|")
    for name in arguments.ours:
        # With a language, a model of English answers where it would refuse.
        tagger = astral_allennlp.load(name, language=None if name == "auto" else "en")
        print_row(name, {key: score_tagger(tagger, tests[key], COMMON_TYPES) for key in tests})
    for name in arguments.spacy:
        print_row(name, score_spacy(name, tests))


if __name__ == "__main__":
    main()
