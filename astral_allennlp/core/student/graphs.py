"""Writes the networks of `network.py` as ONNX graphs."""

from itertools import accumulate, pairwise

import numpy as np
from torch import nn

from astral_allennlp.core.student.network import ContextNetwork, WordNetwork
from astral_allennlp.graphs.building import GraphBuilder


def words_graph(network: WordNetwork) -> bytes:
    graph, buckets = GraphBuilder(), network.hashed.num_embeddings
    hashed = graph.add("Gather", network.hashed.weight, graph.add("Mod", "hashes", buckets))
    frozen = graph.add("Mul", graph.to_float("dense"), np.float32(network.dense_scale))
    from_hashed = graph.linear(network.from_hashed, graph.add("Flatten", hashed))
    hidden = graph.add("Add", graph.linear(network.from_dense, frozen), from_hashed)
    output, norm = graph.linear(network.output, graph.add("Relu", hidden)), network.norm
    graph.add("LayerNormalization", output, norm.weight, norm.bias, epsilon=norm.eps)
    features = network.from_hashed.in_features // network.hashed.embedding_dim
    return graph.finish(
        inputs={
            "dense": (np.int8, ["words", network.from_dense.in_features]),
            "hashes": (np.int64, ["words", features]),
        },
        output={"vectors": (np.float32, ["words", network.output.out_features])},
    )


def context_graph(network: ContextNetwork, emissions: nn.Linear) -> bytes:
    graph, groups = GraphBuilder(), ("sentences", "sections", "mentions")
    count, dim = graph.add("Size", "sections"), emissions.in_features
    is_alone = graph.add("Equal", _window(graph, "sentences", 1, count), count)
    edges = graph.add("ReduceSum", graph.add("Where", is_alone, [1, 0, 2], 0), [1], keepdims=0)
    states = graph.add("Add", "vectors", graph.add("Gather", network.edges, edges))
    windows: dict[int, str] = {}
    for stage, dilations in enumerate(network.stages):
        if stage:
            mapped = graph.linear(network.to_pooled[stage - 1], states)
            parts = pairwise(accumulate(network.pooled_dims, initial=0))
            maxima = [
                _group_maxima(graph, mapped, range(*columns), group)
                for columns, group in zip(parts, groups, strict=True)
            ]
            pooled = graph.add("Concat", *maxima, axis=1)
            states = graph.add("Add", states, graph.linear(network.from_pooled[stage - 1], pooled))
        for dilation, convolution in zip(dilations, network.convolutions[stage], strict=True):
            if dilation not in windows:
                windows[dilation] = _window(graph, "sections", dilation, count)
            padded = graph.add("Concat", states, np.zeros((1, dim), np.float32), axis=0)
            neighbours = graph.add("Flatten", graph.add("Gather", padded, windows[dilation]))
            values, gates = (
                graph.add("Gemm", neighbours, weight, bias, transB=1)
                for weight, bias in zip(
                    *(p.chunk(2) for p in convolution.parameters()), strict=True
                )
            )
            states = graph.add("Add", states, graph.add("Mul", values, graph.add("Sigmoid", gates)))
    graph.linear(emissions, states)
    return graph.finish(
        inputs={
            "vectors": (np.float32, ["words", dim]),
            **dict.fromkeys(groups, (np.int64, ["words"])),
        },
        output={"emissions": (np.float32, ["words", emissions.out_features])},
    )


def _window(graph: GraphBuilder, groups: str, dilation: int, count: str) -> str:
    """As `network.window`."""
    own = graph.add("Unsqueeze", graph.add("Range", 0, count, 1), [1])
    positions = graph.add("Add", own, [-dilation, 0, dilation])
    padded = graph.add("Concat", [-1] * dilation, groups, [-1] * dilation, axis=0)
    theirs = graph.add("Gather", padded, graph.add("Add", positions, dilation))
    is_inside = graph.add("Equal", theirs, graph.add("Unsqueeze", groups, [1]))
    return graph.add("Where", is_inside, positions, count)


def _group_maxima(graph: GraphBuilder, vectors: str, columns: range, groups: str) -> str:
    """As `network.group_maxima`, on some of the columns."""
    part = graph.add("Slice", vectors, [columns.start], [columns.stop], [1])
    count = graph.add("Add", graph.add("ReduceMax", groups), 1)
    zeros = graph.add("ConstantOfShape", graph.add("Concat", count, [len(columns)], axis=0))
    rows = graph.add("Unsqueeze", groups, [1])
    return graph.add("Gather", graph.add("ScatterND", zeros, rows, part, reduction="max"), groups)
