"""How the time and memory of `astral tag` grow with its input, and what a second worker gains.

    python benchmarks/bulk.py articles.jsonl runs/bulk

Each case is one run of the real command, from JSON Lines to JSON Lines, start-up included. The
text is repeated if it is too short, so give it more words than a model remembers: a few million.
"""

import json
from pathlib import Path
from typing import Annotated

import typer
from peers import row, run_command

from astral_allennlp.sources.json_lines import read_json_lines


def write_input(source: Path, words: int, target: Path) -> None:
    """As many of the records as hold that many words, counted between spaces."""
    with target.open("w", encoding="utf-8") as file:
        while words > 0:
            for _, line in read_json_lines(source):
                print(line.rstrip("\n"), file=file)
                if (words := words - len(json.loads(line)["text"].split())) <= 0:
                    break


def main(
    source: Annotated[Path, typer.Argument(help="JSON Lines with a `text` in each record.")],
    out: Annotated[Path, typer.Argument(help="For scratch files.")],
    model: str = "en-fast",
    words: Annotated[int, typer.Option(min=10, help="In the larger input.")] = 10_000_000,
) -> None:
    """Measure `astral tag` on an input, on ten times as much, and with two workers."""
    out.mkdir(parents=True, exist_ok=True)
    given, tagged = out / "input.jsonl", out / "tagged.jsonl"
    row("Words", "Workers", "Seconds", "CPU seconds", "Words/s", "Peak MB of a process")
    for size, workers in (words // 10, 1), (words, 1), (words, 2):
        write_input(source, size, given)
        arguments = given, "--model", model, "--workers", workers, "-o", tagged, "--force"
        cost, seconds = run_command("astral", "tag", *arguments)
        with tagged.open("rb") as lines:
            count = sum(len(json.loads(line)["words"]) for line in lines)
        figures = count, workers, seconds, cost.seconds, count / seconds, cost.peak_megabytes
        row(*(f"{figure:,.0f}" for figure in figures))


if __name__ == "__main__":
    typer.run(main)
