"""Writes `components.md` from the code: `python docs/generate_components.py`."""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common.util import import_module_and_submodules
from allennlp.data import BatchSampler, DataLoader, DatasetReader
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TokenEmbedder
from allennlp.predictors import Predictor
from allennlp.training import TrainerCallback
from allennlp.training.metrics import Metric
from allennlp.training.optimizers import Optimizer

from astral_allennlp.plugin.taggers.adversaries import Adversary
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.costs import MarginCost
from astral_allennlp.plugin.wiring.missing_keys import SUPPLIED

PAGE = Path(__file__).resolve().with_name("components.md")
OPENING = """\
# Components

Every registered name and its arguments, as `python docs/generate_components.py` reads them from the
code. A **bold** argument is required. Each name links to its source, which says more.

To wire a network by hand, start from [ASTRAL's config](astral.md#the-whole-config) or
[He and Sun's](chinese.md#the-whole-config). Any embedder works under any encoder and tagger, and
AllenNLP's own mix with them. A config that lacks required keys is told all of them at once.

Our taggers infer each encoder's input width, the reader's `depth`, and each embedder's indexer,
which mostly has the embedder's name. What a config does give is kept. In a stock model, and within
a `compose`, widths must be typed.
"""


def page() -> str:
    for package in ("plugin", "training"):
        import_module_and_submodules(f"astral_allennlp.{package}")
    running = DatasetReader, BatchSampler, DataLoader, Optimizer, TrainerCallback, TrainModel
    blocks = [
        OPENING,
        "## Embedders\n",
        *entries(TokenEmbedder),
        "## Encoders\n",
        *entries(Seq2SeqEncoder),
        "## Taggers\n",
        f"{prose(ChainTagger)} Each takes {arguments(ChainTagger)}.\n",
        *argument_list(ChainTagger),
        *entries(Model),
        "## Adversaries\n",
        f"{prose(Adversary)} Each takes {arguments(Adversary)}.\n",
        *entries(Adversary),
        "## Costs\n",
        *entries(MarginCost),
        "## Data, training and prediction\n",
        *(entry for base in (*running, Metric, Predictor) for entry in entries(base)),
    ]
    return "\n".join(blocks)


def entries(base: Any) -> Iterator[str]:
    """For each class of ours: its first sentence, and those that name one of its arguments."""
    for name in sorted(base.list_available()):
        cls = base.resolve_class_name(name)[0]
        if not cls.__module__.startswith("astral_allennlp."):
            continue
        summary, *rest = re.split(r"(?<=\.)\s+(?=[A-Z`])", prose(cls))
        own = own_parameters(cls)
        details = [each for each in rest if any(f"`{key}`" in each for key in own)]
        text = " ".join([summary.removeprefix(f"Registered as `{name}`: "), *details])
        link = f"[`{name}`](../{cls.__module__.replace('.', '/')}.py)"
        yield f"{link}: {text}" + f" Takes {arguments(cls)}." * bool(own) + "\n"
        yield from argument_list(cls)


def prose(cls: type) -> str:
    return " ".join((inspect.getdoc(cls) or "").partition("Args:")[0].split())


def argument_list(cls: type) -> Iterator[str]:
    """The `Args:` of a docstring as a Markdown list, if it has any."""
    listed = (inspect.getdoc(cls) or "").partition("Args:\n")[2]
    pairs = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", listed, re.MULTILINE)
    if pairs:
        yield "".join(f"- `{name}`: {' '.join(text.split())}\n" for name, text in pairs)


def own_parameters(cls: type) -> dict[str, Any]:
    """The default of each argument that the class itself declares, and that a config may give."""
    given = {*SUPPLIED, "dataset_reader", "input_dim", "indexer"}
    constructor = vars(cls).get("__init__")
    parameters = inspect.signature(constructor).parameters.values() if constructor else ()
    return {
        each.name: each.default
        for each in parameters
        if each.name not in given and each.kind is not each.VAR_KEYWORD
    }


def arguments(cls: type) -> str:
    def shown(name: str, default: Any) -> str:
        if default is inspect.Parameter.empty:
            return f"**`{name}`**"
        value = json.dumps(default, separators=(",", ":"))
        return f"`{name}`" if default is None else f"`{name}={value}`"

    return ", ".join(shown(*pair) for pair in own_parameters(cls).items())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
