"""Hides a share of a corpus's training tags, and trains on them as unknown and as `O`.

    python benchmarks/partial_labels.py data/conll2003 runs/partial --seeds 3

Each word's tag is hidden by its own toss of a coin. Dev and test keep all of theirs.
"""

import json
import os
import random
from pathlib import Path
from typing import Annotated

import typer
from experiment import DEV_F1, TEST_F1, print_table, run, score

from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.corpus.schemes import OUTSIDE, UNKNOWN, write_tags
from astral_allennlp.corpus.splits import find_splits

BASIC = Path(__file__).parent.parent / "training_configs/ablations/basic.jsonnet"


def write_hidden(source: Path, target: Path, share: float, replacement: str) -> None:
    coin = random.Random(0)
    with target.open("w", encoding="utf-8") as lines:
        for document in read_corpus(source).documents:
            tags = [
                [replacement if coin.random() < share else tag for tag in write_tags(sentence)]
                for sentence in document.sentences
            ]
            words = [sentence.words for sentence in document.sentences]
            print(json.dumps({"sentences": words, "ner_tags": tags}), file=lines)


def main(
    data: Annotated[Path, typer.Argument(help="A folder of train, dev and test files.")],
    out: Annotated[Path, typer.Argument(help="The folder for the runs.")],
    share: Annotated[float, typer.Option(min=0, max=1, help="How much to hide.")] = 0.5,
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    epochs: Annotated[int, typer.Option(min=1)] = 2,
) -> None:
    os.environ["ASTRAL_DATA"] = str(data)
    out.mkdir(parents=True, exist_ok=True)
    arms = {"none hidden": (0.0, OUTSIDE), "hidden as ?": (share, UNKNOWN)}
    arms["hidden as O"] = share, OUTSIDE
    rows = []
    for number, (name, (hidden, replacement)) in enumerate(arms.items()):
        train = out / f"train-{number}-{hidden}.jsonl"
        write_hidden(find_splits(data).train, train, hidden, replacement)
        config = f"{BASIC}{{epochs: {epochs}, folds: 0, train_data_path: {json.dumps(str(train))}}}"
        results = [run(config, seed, out) for seed in range(1, seeds + 1)]
        rows.append([name, seeds, score(results, DEV_F1), score(results, TEST_F1)])
    print_table(["training tags", "seeds", "dev F1", "test F1"], rows)


if __name__ == "__main__":
    typer.run(main)
