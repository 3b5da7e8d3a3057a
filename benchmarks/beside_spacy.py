"""Trains the default config and spaCy's small NER on the same splits, and scores both on test.

    astral split wikigold.conll data/wikigold
    python benchmarks/beside_spacy.py data/wikigold runs/wikigold

spaCy starts from nothing, with the config that `spacy init config` gives for a CPU. It is given the
corpus's own words and sentences, and its best weights on dev are the ones scored.
"""

import os
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from experiment import DEV_F1, TEST_F1, Result, print_table, run, score
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.training import Corpus

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.splits import find_splits
from astral_allennlp.corpus.writing import write_corpus
from astral_allennlp.text.document import Document

DEFAULT = Path(__file__).parent.parent / "training_configs/conll.jsonnet"


def write_docbins(data: Path, out: Path) -> None:
    for name, path in find_splits(data).by_name.items():
        sentences = (s for document in read_corpus(path).documents for s in document.sentences)
        write_corpus([Document.from_sentences([s]) for s in sentences], out / f"{name}.spacy")


def train_spacy(
    out: Path, component: str, language: str, seed: int, epochs: int, overrides: dict[str, Any]
) -> Path:
    """Trains on `train.spacy` and `dev.spacy` in `out`. Gives the best model's folder."""
    config, folder = out / "spacy.cfg", out / f"spacy-{seed}"
    overrides = {"system.seed": seed, "training.max_epochs": epochs, **overrides}
    for split in ("train", "dev"):
        overrides[f"paths.{split}"] = str(out / f"{split}.spacy")
        # It keeps the corpus's words, but drops the span groups.
        overrides[f"corpora.{split}.gold_preproc"] = component == "ner"
    with redirect_stdout(sys.stderr):
        init_config(lang=language, pipeline=[component], optimize="efficiency").to_disk(config)
        train(config, folder, overrides=overrides)
    return folder / "model-best"


def run_spacy(out: Path, language: str, seed: int, epochs: int) -> Result:
    start = time.process_time()
    # Its own frequency, 200 updates, would score a small corpus once or never.
    nlp = spacy.load(
        train_spacy(out, "ner", language, seed, epochs, {"training.eval_frequency": 25})
    )
    metrics = {
        metric: nlp.evaluate(Corpus(out / f"{split}.spacy", gold_preproc=True)(nlp))["ents_f"]
        for metric, split in ((DEV_F1, "dev"), (TEST_F1, "test"))
    }
    return Result({}, metrics, [], [], (time.process_time() - start) / 60)


def main(
    data: Annotated[Path, typer.Argument(help="A folder of train, dev and test files.")],
    out: Annotated[Path, typer.Argument(help="The folder for the runs.")],
    seeds: Annotated[int, typer.Option(min=1, help="Use seeds 1 to this.")] = 3,
    language: Annotated[str, typer.Option(help="spaCy's code for it.")] = "en",
    spacy_epochs: Annotated[int, typer.Option(min=1, help="The most that it may take.")] = 20,
    config: Annotated[Path, typer.Option(help="Our config.")] = DEFAULT,
) -> None:
    """Train the default config and spaCy's small NER on the same splits."""
    os.environ["ASTRAL_DATA"] = str(data)
    out.mkdir(parents=True, exist_ok=True)
    write_docbins(data, out)
    each = range(1, seeds + 1)
    runs = {
        config.name: [run(str(config), seed, out) for seed in each],
        "spaCy": [run_spacy(out, language, seed, spacy_epochs) for seed in each],
    }
    rows = (
        [name, seeds, score(results, DEV_F1), score(results, TEST_F1), f"{results[0].minutes:.1f}"]
        for name, results in runs.items()
    )
    print_table(["tagger", "seeds", "dev F1", "test F1", "CPU minutes, first run"], rows)


if __name__ == "__main__":
    typer.run(main)
