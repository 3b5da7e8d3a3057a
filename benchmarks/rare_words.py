"""Measures what it costs to keep the rare words of the training text out of an archive.

    astral train conll2003 -o runs/whole --set min_documents=1
    python benchmarks/rare_words.py runs/whole conll2003

`min_documents` does not change how these models learn, so one run that kept every word is scored
on dev as it would have been stored with each value. That does not hold for a student.
"""

from pathlib import Path
from typing import Annotated

import experiment
import typer

from astral_allennlp.core.astral.memory import forget_rare_words
from astral_allennlp.corpus.datasets import DataPaths, parsing_each_file_once
from astral_allennlp.training.plan import DEFAULT_MIN_DOCUMENTS, Plan
from astral_allennlp.training.rare_words import hide_rare_words


def main(
    run: Annotated[Path, typer.Argument(help="A run with min_documents=1.")],
    data: Annotated[Path, typer.Argument(help="The folder that it was trained on.")],
    min_documents: Annotated[
        list[int] | None, typer.Option(min=2, help="A value to score. Repeatable.")
    ] = None,
) -> None:
    """Score dev with every word, and without the rare ones."""
    archive, paths = experiment.open_run(run), DataPaths(f"{data}::train", f"{data}::dev", None)
    model, reader, rows = archive.model, archive.dataset_reader, []
    instances = list(reader.read(paths.train))
    with parsing_each_file_once():
        for least in 1, *sorted(min_documents or [DEFAULT_MIN_DOCUMENTS]):
            hide_rare_words(model, reader, instances, Plan(paths, min_documents=least), None)
            forget_rare_words(model)
            f1 = experiment.scores_on(archive, f"{data}::dev")["f1-measure-overall"]
            rows.append([least, f"{100 * f1:.2f}"])
    experiment.print_table(["min_documents", "dev F1"], rows)


if __name__ == "__main__":
    typer.run(main)
