"""Gives a network the weights of its start model, when it is to learn only the data's own types.

That borrows what the start model knows of names in general, which a hundred sentences cannot teach.
"""

from collections import Counter
from collections.abc import Sequence
from math import inf
from pathlib import Path

import torch
from allennlp.data import Instance
from allennlp.models.archival import get_weights_path
from allennlp.nn.util import read_state_dict
from torch import Tensor

from astral_allennlp.archive.reading import as_folder
from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.types import Transitions
from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.data.batches import tensor_batches
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.tags import TagSet
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.training.plan import StartModel

#: The weights that score tags. They belong to the start model's types, so are not copied whole.
_TAG_WEIGHTS = ("emissions.weight", "emissions.bias", "start_scores", "pairs_scores", "end_scores")


def _scores_tags(name: str) -> bool:
    return name in _TAG_WEIGHTS or name.startswith("inner_")


class WarmStart:
    def __init__(self, start: StartModel) -> None:
        self.name = start.name
        with as_folder(start.path) as folder:
            self.weights = read_state_dict(get_weights_path(folder))
            #: The start model's tags, in the order of its emissions.
            self.tags = Path(folder, "vocabulary/labels.txt").read_text("utf-8").splitlines()

    @torch.no_grad()
    def apply(self, model: ChainTagger, instances: Sequence[Instance]) -> None:
        """Copies the weights. A type's tags begin as those of the start model's nearest type."""
        self._copy_shared_weights(model)
        likeness = self._nearest_types(model, instances)
        for row, tag in enumerate(model.tags.names):
            if tag == OUTSIDE or tag[2:] in likeness:
                earlier = self.tags.index(tag if tag == OUTSIDE else tag[:2] + likeness[tag[2:]])
                model.emissions.weight[row] = self.weights["emissions.weight"][earlier]
                model.emissions.bias[row] = self.weights["emissions.bias"][earlier]

    def _copy_shared_weights(self, model: ChainTagger) -> None:
        shared = {name: each for name, each in self.weights.items() if not _scores_tags(name)}
        # A gated CNN that was trained unnormalised drops its gains as it loads.
        for name, parameter in model.named_parameters():
            if ".normalise." in name and name not in shared:
                continue
            if (
                not _scores_tags(name)
                and getattr(shared.get(name), "shape", None) != parameter.shape
            ):
                raise AstralError(
                    f"A warm start from {self.name} needs that model's network, but the two differ "
                    f"in {name}. Use the config and the settings that it was trained with (for "
                    "`en`, `small`; for `multi`, `small_multi`), or set warm_start to null."
                )
        model.load_state_dict(shared, strict=False)

    def _nearest_types(self, model: ChainTagger, instances: Sequence[Instance]) -> dict[str, str]:
        """For each type, the start model's type that covers most of its entities, if any does."""
        votes: Counter[tuple[str, str]] = Counter()
        for members, batch in tensor_batches(instances, model.eval()):
            lengths = torch.tensor([len(each["tokens"]) for each in members])
            chain = self._chain(model.encoded(batch["tokens"], batch["metadata"]).cpu(), lengths)
            for instance, path in zip(members, chain.viterbi().tolist(), strict=True):
                for span in instance["metadata"]["sentence"].spans:
                    types = (self.tags[tag][2:] for tag in path[span.start : span.end])
                    votes[span.label, next(filter(None, types), "")] += 1
        # Workers share only their gradients, so all must begin with the same weights.
        winners: dict[str, str] = {}
        for (label, earlier), _ in sum(from_every_worker(votes), Counter()).most_common():
            winners.setdefault(label, earlier)
        return {label: earlier for label, earlier in winners.items() if earlier}

    def _chain(self, encoded: Tensor, lengths: Tensor) -> Chain:
        """The start model's scores for its own tags."""
        weight, bias, *moves = (self.weights[name].float() for name in _TAG_WEIGHTS)
        pairs = zip(moves, TagSet(tuple(self.tags)).legal_moves(), strict=True)
        transitions = Transitions(*(scores.masked_fill(~legal, -inf) for scores, legal in pairs))
        return Chain(torch.nn.functional.linear(encoded, weight, bias), transitions, lengths)
