"""Writes the layers that were trained over a frozen transformer as an ONNX graph.

The graph reads one sentence: from the encoder's features and each word's casing, to emissions.
"""

import numpy as np
import torch
from allennlp.modules.seq2seq_encoders import PassThroughEncoder
from torch import Tensor, nn

from astral_allennlp.core.astral.gated_cnn import GatedCnn
from astral_allennlp.core.bilstm import BiLstm
from astral_allennlp.graphs.building import GraphBuilder
from astral_allennlp.plugin.embedders.casing import CasingEmbedder
from astral_allennlp.plugin.embedders.pooled import PooledEmbedder
from astral_allennlp.plugin.embedders.transformer import TransformerEmbedder
from astral_allennlp.plugin.encoders import BiLstmSeq2Seq, GatedCnnSeq2Seq
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.text.casing import FLAGS


def frozen_transformer(model: ChainTagger) -> TransformerEmbedder | None:
    """The model's one transformer, if `head_graph` can write all the rest of it."""
    encoders = map(type, (model.pre_encoder, model.encoder, model.post_encoder))
    if not set(encoders) <= {PassThroughEncoder, BiLstmSeq2Seq, GatedCnnSeq2Seq}:
        return None
    inputs = [each for each in _embedders(model) if type(each) is not CasingEmbedder]
    if len(inputs) != 1:
        return None
    (embedder,) = inputs
    if type(embedder) is PooledEmbedder and embedder.memory is embedder.contextualiser is None:
        (embedder,) = embedder.embedder.children()
    return embedder if type(embedder) is TransformerEmbedder else None


@torch.no_grad()
def head_graph(model: ChainTagger, transformer: TransformerEmbedder, emissions: nn.Linear) -> bytes:
    graph, inputs = GraphBuilder(), []
    for embedder in _embedders(model):
        if isinstance(embedder, CasingEmbedder):
            every_casing = torch.arange(2 << len(FLAGS), device=embedder.rows.device)
            inputs.append(graph.add("Gather", embedder(every_casing), "casing"))
            continue
        mixed = graph.add("MatMul", transformer.band_weights.softmax(0), graph.to_float("features"))
        is_projected = isinstance(embedder, PooledEmbedder)
        inputs.append(graph.linear(embedder.projection, mixed) if is_projected else mixed)
    states = graph.add("Concat", *inputs, axis=1)
    for encoder in model.pre_encoder, model.encoder, model.post_encoder:
        network = getattr(encoder, "network", None)
        if isinstance(network, BiLstm):
            states = _bilstm(graph, network, states)
        elif isinstance(network, GatedCnn):
            states = _gated_cnn(graph, network, states)
    graph.linear(emissions, states)
    return graph.finish(
        inputs={
            "features": (np.float16, ["words", *transformer.encoder.word_shape]),
            "casing": (np.int64, ["words"]),
        },
        output={"emissions": (np.float32, ["words", emissions.out_features])},
    )


def _embedders(model: ChainTagger) -> list[nn.Module]:
    """In the order in which AllenNLP joins their vectors."""
    return [embedder for _, embedder in sorted(model.text_field_embedder.named_children())]


def _bilstm(graph: GraphBuilder, network: BiLstm, states: str) -> str:
    def both_ways(name: str) -> Tensor:
        # torch's gates are input, forget, cell and output. ONNX has the output gate second.
        stacked = torch.stack([getattr(network.rightwards, name), getattr(network.leftwards, name)])
        return stacked.unflatten(1, (4, -1))[:, [0, 3, 1, 2]].flatten(1, 2)

    # Shape: (words, 2, 1, hidden_size)
    outputs = graph.add(
        "LSTM",
        graph.add("Unsqueeze", states, [1]),
        both_ways("weight_ih_l0"),
        both_ways("weight_hh_l0"),
        torch.cat([both_ways("bias_ih_l0"), both_ways("bias_hh_l0")], 1),
        direction="bidirectional",
        hidden_size=network.rightwards.hidden_size,
    )
    return graph.add("Flatten", outputs)


def _gated_cnn(graph: GraphBuilder, network: GatedCnn, states: str) -> str:
    convolution, normalise = network.convolution, network.normalise
    # Shape: (1, dim, words)
    channels_first = graph.add("Unsqueeze", graph.add("Transpose", states), [0])
    pads = [*convolution.padding] * 2
    convolved = graph.add("Conv", channels_first, *convolution.parameters(), pads=pads)
    neighbours = graph.add("Transpose", graph.add("Squeeze", convolved, [0]))
    halves = zip(*(each.chunk(2) for each in network.value_and_gate.parameters()), strict=True)
    values, gates = (graph.add("Gemm", neighbours, *half, transB=1) for half in halves)
    gated = graph.add("Mul", values, graph.add("Sigmoid", gates))
    if isinstance(normalise, nn.LayerNorm):
        gain, bias = normalise.weight, normalise.bias
        gated = graph.add("LayerNormalization", gated, gain, bias, epsilon=normalise.eps)
    return graph.add("Concat", states, gated, axis=1)
