"""Gives each encoder the width of the layer below it, so that no dimension is typed twice."""

from inspect import Parameter
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.from_params import infer_params, pop_and_construct_arg
from allennlp.modules import Seq2SeqEncoder

from astral_allennlp.plugin.wiring.components import resolve
from astral_allennlp.plugin.wiring.reader_defaults import as_component

#: What encoders call the width of their input. The stock recurrent ones use the second.
INPUT_DIM_NAMES = ("input_dim", "input_size")


class InfersInputDims:
    """For a component that stacks encoders on an embedder."""

    #: The arguments that hold the embedder and then each encoder, from the bottom up.
    stack: tuple[str, ...]

    @classmethod
    def from_params(
        cls,
        params: Params,
        constructor_to_call: Any = None,
        constructor_to_inspect: Any = None,
        **extras: Any,
    ) -> Any:
        bottom, *encoders = cls.stack
        kind = infer_params(cls)[bottom].annotation
        embedder = pop_and_construct_arg(
            cls.__name__, bottom, kind, Parameter.empty, params, **extras
        )
        dim = embedder.get_output_dim()
        for name in filter(params.params.get, encoders):
            params[name] = _with_input_dim(params.params[name], dim)
            # A copy is built to be measured. It must not use up the seed's random numbers.
            with torch.random.fork_rng(devices=[]):
                copy = pop_and_construct_arg(
                    cls.__name__, name, Seq2SeqEncoder, None, params.duplicate(), **extras
                )
            dim = copy.get_output_dim()
        return super().from_params(  # type: ignore[misc]
            params, constructor_to_call, constructor_to_inspect, **extras | {bottom: embedder}
        )


def _with_input_dim(encoder: Any, dim: int) -> Any:
    """An encoder's config, with the width of its input filled in where that is left out."""
    config = as_component(encoder)
    if config.get("type") == "feedforward":
        as_component(config.get("feedforward")).setdefault("input_dim", dim)
    for name in resolve(Seq2SeqEncoder, config)[1].keys() & INPUT_DIM_NAMES:
        config.setdefault(name, dim)
    return config or encoder
