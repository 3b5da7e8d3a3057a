"""Forms, letters and notes, which the corpora lack, from the templates of each language."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path

from recipes.en.fillers import find_names
from recipes.en.generated import edited_sentences
from recipes.en.grammar import Grammar, read_groups, unmark
from recipes.passages import Splits
from recipes.scoring import Gold

LAYOUTS = Path(__file__).parent / "layouts.txt"
#: By language. German and Romanian have none, so that scores on them are those of new languages.
TEMPLATES = {path.stem: path for path in sorted(LAYOUTS.with_name("templates").glob("*.txt"))}


def everyday_texts(english: Mapping[str, Splits]) -> Iterator[Gold]:
    """An endless stream, in each language in turn. The `english` corpora lend their names."""
    shared = {**find_names(edited_sentences(english)), **read_groups(LAYOUTS)}
    rng = random.Random(0)
    grammars = [Grammar(shared | read_groups(path), rng) for path in TEMPLATES.values()]
    while True:
        for grammar in grammars:
            text, entities = unmark(grammar.expand("{text}"))
            yield Gold(text, tuple(entities), words=(), unknown=())
