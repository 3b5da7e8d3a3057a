"""Writes BERT's layers as an ONNX graph whose matrix products are in 8-bit integers.

Each output channel of a weight has a scale of its own, and so has each wordpiece of an input.
ONNX Runtime's own quantiser has one scale for a whole input, which is less exact, and would let
the windows of a batch change each other.

A few channels of an input are many times larger than the rest, and would use up the whole range.
So each channel is centred, and part of its size moves into the weights (as in SmoothQuant).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from astral_allennlp.encoders.int8.checkpoint import Checkpoint
from astral_allennlp.graphs.building import GraphBuilder
from astral_allennlp.graphs.running import Graph
from astral_allennlp.messages import progress

#: A channel is divided by its spread to this power.
_SMOOTHING = np.float32(0.45)
#: The unsigned integer that stands for 0. The quickest kernels take unsigned inputs.
_ZERO = np.uint8(128)


@dataclass(frozen=True)
class _Value:
    """Its name in a graph, and what it is for the sample. Shape: (windows, length, channels)"""

    name: str
    sample: np.ndarray


def layers_graph(weights: Checkpoint, layers: int, bands: int | None, sample: np.ndarray) -> bytes:
    """From the embeddings of windows of one length to their vectors.

    Shapes: (windows, length, dim) to (windows, length, bands, dim). `sample` is such an input, on
    which the channels are measured. With no `bands`, the output is the last layer's own.
    """
    graph, dim = GraphBuilder(), sample.shape[2]
    states = _extend(graph, partial(_add_positions, weights), _Value("states", sample))
    outputs = []
    for number in progress("converting", "layers", range(layers)):
        layer = f"encoder.layer.{number}."
        context = _extend(graph, partial(_attend, weights, layer), states)
        states = _extend(graph, partial(_output, weights, f"{layer}attention."), context, states)
        wide = _extend(graph, partial(_widen, weights, layer), states)
        states = _extend(graph, partial(_output, weights, layer), wide, states)
        outputs.append(states.name)
    means = [states.name]
    if bands:
        means = [_normalised_mean(graph, x.tolist(), dim) for x in np.array_split(outputs, bands)]
    graph.add("Concat", *(graph.add("Unsqueeze", mean, [2]) for mean in means), axis=2)
    return graph.finish(
        inputs={"states": (np.float32, ["windows", "length", dim])},
        output={"vectors": (np.float32, ["windows", "length", len(means), dim])},
    )


def round_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix in int8, and for each row the scale to multiply it by."""
    scales = np.abs(matrix).max(1).clip(min=1e-12) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def _extend(graph: GraphBuilder, step: Callable[..., str], *inputs: _Value) -> _Value:
    """Adds a step of the network to the graph, and runs that step alone on the sample."""
    alone = GraphBuilder()
    samples = {f"input_{number}": each.sample for number, each in enumerate(inputs)}
    step(alone, *map(_Value, samples, samples.values()))
    content = alone.finish(
        inputs={name: (np.float32, sample.shape) for name, sample in samples.items()},
        output={"output": (np.float32, ["windows", "length", "channels"])},
    )
    return _Value(step(graph, *inputs), Graph(content, is_int8_encoder=True)(**samples))


def _add_positions(weights: Checkpoint, graph: GraphBuilder, states: _Value) -> str:
    config = weights.config
    # RoBERTa's family counts positions on from its padding token's id.
    first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
    table = weights["embeddings.position_embeddings.weight"][first:]
    table = table + weights["embeddings.token_type_embeddings.weight"][0]
    positions = graph.add("Slice", table, [0], graph.add("Shape", states.name, start=1, end=2))
    return _layer_norm(weights, "embeddings.", graph, graph.add("Add", states.name, positions))


def _attend(weights: Checkpoint, layer: str, graph: GraphBuilder, states: _Value) -> str:
    rounded = _RoundedInput(graph, states)
    names = (f"{layer}attention.self.{part}" for part in ("query", "key", "value"))
    products, biases = zip(*(rounded.times(weights, name) for name in names), strict=True)
    heads, bias = weights.config["num_attention_heads"], np.concatenate(biases)
    return graph.add("com.microsoft.MultiHeadAttention", *products, bias, num_heads=heads)


def _widen(weights: Checkpoint, layer: str, graph: GraphBuilder, states: _Value) -> str:
    product, bias = _RoundedInput(graph, states).times(weights, f"{layer}intermediate.dense")
    return graph.add("com.microsoft.BiasGelu", product, bias)


def _output(
    weights: Checkpoint, part: str, graph: GraphBuilder, inputs: _Value, residual: _Value
) -> str:
    product, bias = _RoundedInput(graph, inputs).times(weights, f"{part}output.dense")
    total = graph.add("Add", graph.add("Add", product, bias), residual.name)
    return _layer_norm(weights, f"{part}output.", graph, total)


class _RoundedInput:
    """A linear layer's input, smoothed, as unsigned integers with a scale for each wordpiece."""

    def __init__(self, graph: GraphBuilder, inputs: _Value) -> None:
        self._graph, self._centre = graph, inputs.sample[0].mean(0)
        spread = inputs.sample[0].std(0).clip(min=1e-6)
        # No channel is enlarged, since one that the sample hardly used may be large in other text.
        self._smoothing = (spread / np.median(spread)).clip(min=1) ** _SMOOTHING
        smoothed = graph.add(
            "Mul", graph.add("Sub", inputs.name, self._centre), 1 / self._smoothing
        )
        peaks = graph.add("ReduceMax", graph.add("Abs", smoothed), [2])
        self._scales = graph.add("Max", graph.add("Div", peaks, np.float32(127)), np.float32(1e-12))
        rows = graph.add("Flatten", smoothed, axis=2)
        row_scales = graph.add("Reshape", self._scales, [-1])
        zeros = graph.add("Expand", _ZERO, graph.add("Shape", row_scales))
        integers = graph.add("QuantizeLinear", rows, row_scales, zeros, axis=0)
        self._integers = graph.add("Reshape", integers, graph.add("Shape", inputs.name))

    def times(self, weights: Checkpoint, layer: str) -> tuple[str, np.ndarray]:
        """Its product with a linear layer's weight, and the bias that is still to be added."""
        weight, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
        integers, scales = round_rows(weight * self._smoothing)
        operands = self._integers, integers.T, np.float32(1), scales, _ZERO
        product = self._graph.add("com.microsoft.MatMulIntegerToFloat", *operands)
        return self._graph.add("Mul", product, self._scales), bias + weight @ self._centre


def _layer_norm(weights: Checkpoint, part: str, graph: GraphBuilder, states: str) -> str:
    gain, bias = weights[f"{part}LayerNorm.weight"], weights[f"{part}LayerNorm.bias"]
    epsilon = weights.config.get("layer_norm_eps", 1e-12)
    return graph.add("LayerNormalization", states, gain, bias, epsilon=epsilon)


def _normalised_mean(graph: GraphBuilder, layers: Sequence[str], dim: int) -> str:
    share = np.full(dim, 1 / len(layers), np.float32)
    return graph.add("Sum", *(graph.add("LayerNormalization", each, share) for each in layers))
