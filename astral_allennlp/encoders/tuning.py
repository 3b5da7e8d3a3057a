"""An encoder cut in two: lower layers that stay frozen, and top ones that learn."""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn

from astral_allennlp.encoders.bert_layers import (
    Padded,
    has_bert_layers,
    run_layer,
    state_after,
)
from astral_allennlp.encoders.encoder import DocumentEncoder
from astral_allennlp.encoders.pretrained import Pretrained
from astral_allennlp.errors import AstralError


class LowerLayers(DocumentEncoder):
    """Gives a row for each wordpiece, not each word: its state after `depth` layers."""

    def __init__(self, pretrained: Pretrained, window: int, overlap: int, depth: int) -> None:
        super().__init__(pretrained, window, overlap, bands=None)
        self.depth = depth

    @property
    def settings(self) -> bytes:
        return super().settings + f"pieces after {self.depth}".encode()

    def count_pieces(self, words: Sequence[str]) -> Tensor:
        """The number of wordpieces in each word. Shape: (words,)"""
        return torch.from_numpy(self.split(words).owners).bincount(minlength=len(words))

    def _vectors(self, batches: Sequence[Padded]) -> list[Tensor]:
        states = state_after(self.pretrained.network, batches, self.depth)
        return [state.float().unsqueeze(2) for state in states]


class TopLayers(nn.Module):
    """A copy of an encoder's top `count` layers, or of all that it has, over single sentences."""

    def __init__(self, pretrained: Pretrained, count: int) -> None:
        super().__init__()
        network = pretrained.network
        if count < 1:
            raise AstralError(f"layers must be at least 1, not {count}")
        if not has_bert_layers(network):
            raise AstralError(
                f"Only encoders built like BERT or RoBERTa can be tuned, and {pretrained.name!r} "
                f"is a {network.config.model_type}. A frozen one can be of any kind."
            )
        self.frozen = max(0, len(network.encoder.layer) - count)
        self.layers = deepcopy(network.encoder.layer[self.frozen :]).float().requires_grad_()
        # An attention head with nothing to attend to puts its weight on the special tokens that
        # open and close a text. A sentence cut from its document lacks those, so it is given
        # learned ones, which start as their states in a short text.
        ids = pretrained.tokenizer("So it is.", return_tensors="pt")["input_ids"]
        (state,) = state_after(network, [Padded(ids, torch.ones_like(ids))], self.frozen)
        self.marks = nn.Parameter(state[0, [0, -1]].float())

    def forward(self, pieces: Tensor, counts: Sequence[Tensor]) -> Tensor:
        """(pieces, dim) to (words, dim). `counts` has each sentence's `count_pieces`."""
        sentences = pieces.split([int(each.sum()) for each in counts])
        hidden = torch.cat([part for sentence in sentences for part in (self.marks, sentence)])
        lengths = [len(self.marks) + len(sentence) for sentence in sentences]
        masks = [pieces.new_ones(1, length, dtype=torch.bool) for length in lengths]
        for layer in self.layers:
            hidden = run_layer(layer, hidden, masks)
        hidden = torch.cat([part[len(self.marks) :] for part in hidden.float().split(lengths)])
        sizes = torch.cat(list(counts)).to(hidden.device)
        sums = hidden.new_zeros(len(sizes), hidden.size(1))
        sums = sums.index_add(0, torch.repeat_interleave(sizes), hidden)
        return sums / sizes.clamp(min=1).unsqueeze(1)
