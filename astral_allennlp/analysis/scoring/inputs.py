"""Reads a gold file and the files that are judged against it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from astral_allennlp.analysis.scoring.alignment import AlignedPrediction, align
from astral_allennlp.analysis.scoring.bootstrap import RESAMPLES, Bootstrap
from astral_allennlp.analysis.scoring.evaluation import Evaluation, evaluate
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import Corpus, read_corpus
from astral_allennlp.corpus.splits import find_splits, split_candidates
from astral_allennlp.corpus.summary import counted
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress
from astral_allennlp.text.spacy_import import without_torch

_WORD_PER_LINE = {"columns", "conllu", "csv", "hipe", "ontonotes"}


@dataclass(frozen=True)
class ScoredFiles:
    gold: Transcript
    predictions: Sequence[AlignedPrediction]
    train: Transcript | None
    bootstrap: Bootstrap
    warnings: Sequence[str]

    def evaluate(self) -> tuple[list[Evaluation], list[str]]:
        """The evaluation of each prediction, and all the warnings of reading and scoring."""
        files = progress("scoring", "files", self.predictions)
        results = [evaluate(self.gold, each, self.bootstrap, self.train) for each in files]
        return results, [*self.warnings, *(line for each in results for line in each.warnings)]


@without_torch()
def read_inputs(
    gold: Path,
    predictions: Sequence[Path],
    options: ReadOptions,
    prediction_options: ReadOptions,
    train: Path | None = None,
    nested: bool = False,
    resamples: int = RESAMPLES,
    seed: int = 0,
    all_types: bool = False,
) -> ScoredFiles:
    """`options` read the gold and training files. Inner entities are kept only if `nested`.

    Predicted types that neither of those files has are set apart, unless `all_types`.
    """
    gold_corpus = read_corpus(gold, options)
    truth, warnings = _transcribe(gold, gold_corpus, nested)
    warnings += _nesting_warnings(truth)
    if train and train.is_dir() and any(split_candidates(train).values()):
        train = find_splits(train).train  # otherwise dev and test would count as seen
    training, train_warnings = (
        _transcribe(train, read_corpus(train, options), nested) if train else (None, [])
    )
    labelled = {entity.label for each in (truth, training) if each for entity in each.entities}
    aligned = []
    for path in predictions:
        try:
            corpus = read_corpus(path, prediction_options, gold=gold_corpus)
            predicted, its_warnings = _transcribe(path, corpus, nested)
            warnings += map(_with_prediction_advice, its_warnings)
            prediction = align(truth, predicted)
        except AstralError as error:
            # A record that the reader left out is a likely cause of files that don't line up.
            message = _with_prediction_advice(str(error))
            raise AstralError("\nwarning: ".join([message, *warnings])) from error
        aligned.append(prediction if all_types else prediction.limited_to(labelled))
        warnings += [*prediction.warnings, *_nesting_warnings(predicted)]
        warnings += _type_warnings(truth, aligned[-1])
    warnings = list(dict.fromkeys(warnings + train_warnings))
    return ScoredFiles(truth, aligned, training, Bootstrap.over(truth, resamples, seed), warnings)


def _transcribe(path: Path, corpus: Corpus, nested: bool) -> tuple[Transcript, list[str]]:
    word_per_line = corpus.format in _WORD_PER_LINE
    transcript = Transcript.from_documents(str(path), corpus.documents, word_per_line, nested)
    if path.is_dir():
        # A line number would not say which of the folder's files it is in.
        transcript = replace(transcript, lines=[None] * len(transcript.words))
    return transcript, [str(warning) for warning in corpus.warnings_besides_nesting]


def _with_prediction_advice(message: str) -> str:
    """The reader's advice names the gold file's options, so add those for predictions."""
    if not re.search("`(word_column|tag_column|format)`", message):
        return message
    return f"{message}. For predictions, use --pred-format, --pred-word-column or --pred-tag-column"


def _nesting_warnings(transcript: Transcript) -> Iterator[str]:
    if transcript.left_out:
        count = counted(transcript.left_out, "nested entity", "nested entities")
        yield f"{transcript.source} has {count}, not scored. --nested scores every span."


def _type_warnings(gold: Transcript, predicted: AlignedPrediction) -> Iterator[str]:
    if predicted.set_apart:
        listed = ", ".join(
            f"{count:,} of {label!r}" for label, count in predicted.set_apart.items()
        )
        yield (
            f"{predicted.source} has entities of types that {gold.source} does not label, which "
            f"are set apart: {listed}. --all-types counts them as wrong."
        )
    labels = {entity.label for entity in gold.entities}
    if not labels:
        yield f"{gold.source} holds no entities, so every score is 0."
    elif unexpected := sorted({entity.label for entity in predicted.entities} - labels):
        listed = ", ".join(map(repr, unexpected))
        yield f"{predicted.source} has types that {gold.source} lacks, which score 0: {listed}."
