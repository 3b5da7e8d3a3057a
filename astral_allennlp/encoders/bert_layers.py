"""Runs batches of different lengths through an encoder, in a single pass if it is like BERT."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from astral_allennlp.encoders.int8.checkpoint import BERT_FAMILY


@dataclass(frozen=True)
class Padded:
    """A batch of wordpiece ids. The mask is 0 on padding."""

    ids: Tensor  # (batch, length)
    mask: Tensor  # (batch, length)


def has_bert_layers(network: Any) -> bool:
    return network.config.model_type in BERT_FAMILY and not network.config.is_decoder


def has_decoder(network: Any) -> bool:
    """Whether it is an encoder and a decoder, like T5 and BART. Only the encoder is run."""
    return hasattr(network, "encoder") and hasattr(network, "decoder")


def hidden_states(network: Any, batches: Sequence[Padded]) -> list[Tensor]:
    """For each batch, every layer's output. Shape: (layers, batch, length, dim)"""
    if has_bert_layers(network):
        _embeddings, *layers = _in_one_pass(network, batches)
        return _unpack(torch.stack(layers), batches)
    if has_decoder(network):
        network = network.encoder
    outputs = (
        network(input_ids=batch.ids, attention_mask=batch.mask, output_hidden_states=True)
        for batch in batches
    )
    return [torch.stack(output.hidden_states[1:]) for output in outputs]


def state_after(network: Any, batches: Sequence[Padded], depth: int) -> list[Tensor]:
    """For each batch, the output of the first `depth` BERT layers. Shape: (batch, length, dim)"""
    return _unpack(next(islice(_in_one_pass(network, batches), depth, None)), batches)


def run_layer(layer: Any, hidden: Tensor, masks: Sequence[Tensor]) -> Tensor:
    """Runs a BERT layer on `hidden`, (pieces, dim), which holds several batches end to end.

    Each batch has the shape of its mask, (batch, length).
    """
    heads, sizes = layer.attention.self, [mask.numel() for mask in masks]
    projected = (linear(hidden).split(sizes) for linear in (heads.query, heads.key, heads.value))
    attended = []
    for mask, *parts in zip(masks, *projected, strict=True):
        # Shape of each: (batch, heads, length, dim / heads)
        shape = (*mask.shape, -1, heads.attention_head_size)
        query, key, value = (part.view(shape).transpose(1, 2) for part in parts)
        context = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        attended.append(context.transpose(1, 2).flatten(2).flatten(0, 1))
    hidden = layer.attention.output(torch.cat(attended), hidden)
    return layer.output(layer.intermediate(hidden), hidden)


def _in_one_pass(network: Any, batches: Sequence[Padded]) -> Iterator[Tensor]:
    """The embeddings, then each layer's output. Shape: (pieces, dim)

    A pass reads every weight from memory, which alone takes as long as encoding about twenty
    pieces. Only attention depends on the lengths, so the rest runs on all the batches at once.
    """
    masks = [batch.mask.bool() for batch in batches]
    hidden = torch.cat([network.embeddings(input_ids=b.ids).flatten(0, 1) for b in batches])
    yield hidden
    for layer in network.encoder.layer:
        hidden = run_layer(layer, hidden, masks)
        yield hidden


def _unpack(states: Tensor, batches: Sequence[Padded]) -> list[Tensor]:
    parts = states.split([batch.ids.numel() for batch in batches], -2)
    return [part.unflatten(-2, batch.ids.shape) for part, batch in zip(parts, batches, strict=True)]
