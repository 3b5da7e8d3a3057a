"""Times a word list of 100,000 made-up names, beside spaCy's EntityRuler on the same list.

python benchmarks/rules.py
"""

import random
import string
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import typer

from astral_allennlp.tagging.rules.matching import Rules
from astral_allennlp.text.tokeniser import Tokeniser


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def main(entries: int = 100_000, words: int = 100_000) -> None:
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(entries // 2)]
    names = [" ".join(rng.choices(vocabulary, k=rng.randint(2, 3))).title() for _ in range(entries)]
    texts = [
        " ".join([*rng.choices(vocabulary, k=18), rng.choice(names)]) for _ in range(words // 20)
    ]

    with TemporaryDirectory() as folder:
        file = Path(folder, "names.csv")
        file.write_text("label,pattern\n" + "".join(f"ORG,{name}\n" for name in names))
        rules, our_loading = timed(lambda: Rules([file], Tokeniser()))
    documents = list(map(Tokeniser(), texts))
    ours, our_matching = timed(lambda: [rules.apply(each, [], ["ORG"]) for each in documents])

    nlp = spacy.blank("en")
    ruler: Any = nlp.add_pipe("entity_ruler")
    patterns = [{"label": "ORG", "pattern": name} for name in names]
    _, their_loading = timed(lambda: ruler.add_patterns(patterns))
    docs = list(map(nlp.make_doc, texts))
    theirs, their_matching = timed(lambda: [ruler(doc).ents for doc in docs])

    if [[e.text for e in found] for found in ours] != [[e.text for e in each] for each in theirs]:
        raise SystemExit("The two found different entities.")
    print("| CPU seconds | Ours | spaCy's | Ratio |\n|---|---|---|---|")
    for work, our, their in [
        (f"Loading {entries:,} phrases", our_loading, their_loading),
        (f"Matching them in {words:,} words", our_matching, their_matching),
    ]:
        print(f"| {work} | {our:.2f} | {their:.2f} | {their / our:.1f}× |")


if __name__ == "__main__":
    typer.run(main)
