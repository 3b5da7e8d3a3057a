"""Our own entries, and the stock `crf_tagger`, which runs in no other environment."""

import os
import tempfile
import time
from collections import Counter
from math import prod

import astral_allennlp

#: The side of the square matrices whose product shows the machine's limit.
_LARGE = 2048


def tagging(job):
    tagger = astral_allennlp.load(job["model"], **job.get("options", {}))

    def work(documents, _):
        for result in tagger.pipe(document["text"] for document in documents):
            len(result.entities)

    return work


def redacting(job):
    """Notes each redacted text, and where its placeholders are.

    A text that a model of English refuses is redacted all the same, so that every text is scored.
    """
    tagger = astral_allennlp.load(job["model"], redact=True)
    willing = astral_allennlp.load(job["model"], redact=True, language="en")

    def work(documents, _):
        texts = [tagger.read(document["text"]) for document in documents]
        results = (
            willing(text.text) if isinstance(each, astral_allennlp.AstralError) else each
            for text, each in zip(texts, tagger.try_to_tag(texts), strict=True)
        )
        return [[each.text, [[e.start, e.end] for e in each.entities]] for each in results]

    return work


def profiling(job):
    """Notes the seconds in each stage of a model on ONNX Runtime, and the rate of its products."""
    from astral_allennlp.tagging.onnx.chain import NumpyChain
    from astral_allennlp.tagging.onnx.student import StudentNetwork

    tagger, seconds, operations = astral_allennlp.load(job["model"]), Counter(), Counter()

    def timed(owner, name, stage, count_operations=lambda result: 0):
        function = getattr(owner, name)

        def run(*arguments, **keywords):
            start = time.thread_time()
            result = function(*arguments, **keywords)
            seconds[stage] += time.thread_time() - start
            operations[stage] += count_operations(result)
            return result

        setattr(owner, name, run)

    timed(tagger, "read", "Splitting text into words and sentences")
    is_student = isinstance(tagger.backend.network, StudentNetwork)
    large_product = (_time_a_student if is_student else _time_a_transformer)(tagger, timed)
    timed(NumpyChain, "__init__", "Decoding")
    timed(tagger.backend, "_spans", "Decoding")
    timed(tagger, "finish", "Building results")

    def work(documents, _):
        seconds.clear()
        operations.clear()
        start = time.thread_time()
        for result in tagger.pipe(document["text"] for document in documents):
            len(result.entities)
        middle = time.thread_time()
        large_product()
        limit = 2 * _LARGE**3 / (time.thread_time() - middle)
        rate = operations.total() / sum(seconds[stage] for stage in +operations)
        stages = {
            **seconds,
            "Looking words up, batching and the rest": middle - start - seconds.total(),
        }
        return stages, rate, limit

    return work


def _operations_a_row(content):
    """Two for each weight of a graph's matrix products."""
    import onnx

    graph = onnx.load_from_string(content).graph
    products = "Gemm", "MatMul", "MatMulIntegerToFloat"
    weights = {node.input[1] for node in graph.node if node.op_type in products}
    return 2 * sum(prod(each.dims) for each in graph.initializer if each.name in weights)


def _time_a_student(tagger, timed):
    """Gives a function that computes one large product in float32."""
    import numpy as np

    from astral_allennlp.archive.reading import read_members
    from astral_allennlp.archive.student import CONTEXT_GRAPH_NAME, WORDS_GRAPH_NAME
    from astral_allennlp.tagging.onnx.lexicon import Lexicon

    def counter(name):
        each = _operations_a_row(read_members(tagger.path, [name])[name])
        return lambda result: each * len(result)

    network = tagger.backend.network
    timed(Lexicon, "describe", "Describing new words")
    timed(network._words, "_graph", "The network, for new words", counter(WORDS_GRAPH_NAME))
    timed(network, "_context", "The network, for context", counter(CONTEXT_GRAPH_NAME))
    square = np.ones((_LARGE, _LARGE), np.float32)
    return lambda: square @ square


def _time_a_transformer(tagger, timed):
    """Gives a function that computes one large product in int8, with the encoder's own kernel."""
    import numpy as np

    from astral_allennlp.archive.reading import read_members
    from astral_allennlp.graphs.building import GraphBuilder
    from astral_allennlp.graphs.running import Graph

    network = tagger.backend.network
    encoder, carried = network._encoder, network.CARRIED["layers.onnx"]
    if encoder.folder:
        each = _operations_a_row((encoder.folder / "layers.onnx").read_bytes())
    else:
        each = _operations_a_row(read_members(tagger.path, [carried])[carried])
    timed(encoder, "split", "Splitting words into wordpieces")
    timed(encoder, "_graph", "The encoder", lambda result: each * prod(result.shape[:2]))
    timed(network, "_head", "The layers above it")
    graph, square = GraphBuilder(), np.full((_LARGE, _LARGE), 100, np.uint8)
    graph.add("MatMulInteger", "square", square.astype(np.int8))
    content = graph.finish({"square": (np.uint8, square.shape)}, {"out": (np.int32, square.shape)})
    product = Graph(content, is_int8_encoder=True)
    product(square=square)  # the first call also allocates its memory
    return lambda: product(square=square)


def training(job):
    from allennlp.commands.train import TrainModel
    from allennlp.common import Params
    from allennlp.common.plugins import import_plugins
    from allennlp.common.util import import_module_and_submodules, prepare_environment

    import_plugins()
    import_module_and_submodules("astral_allennlp")
    os.environ["ASTRAL_DATA"] = job["data"]
    overrides = {"validation_data_path": None, "data_loader.batch_sampler.min_batches": 0}
    params = Params.from_file(job["config"], overrides)
    params.pop("include_in_archive")
    prepare_environment(params)
    with tempfile.TemporaryDirectory() as folder:
        trainer = TrainModel.from_params(params, serialization_dir=folder, local_rank=0).trainer
    trainer._checkpointer = None

    def work(*_):
        trainer._train_epoch(0)

    return work


def encoding(job):
    """Notes the encoder's rate in its matrix products, as a share of one large product's."""
    import torch

    from astral_allennlp.encoders.encoder import DocumentEncoder
    from astral_allennlp.encoders.precision import choose_dtype
    from astral_allennlp.encoders.pretrained import Pretrained

    dtype = choose_dtype("auto", torch.device("cpu"))
    pretrained = Pretrained.load(job["encoder"], dtype)
    encoder, network = DocumentEncoder(pretrained, 512, 128, 3), pretrained.network
    layers = [m for m in network.encoder.modules() if isinstance(m, torch.nn.Linear)]
    per_piece = 2 * sum(layer.weight.numel() for layer in layers)
    square, pieces = torch.randn(4096, 4096, dtype=dtype), []

    def count(_module, _args, inputs):
        pieces.append(int((inputs["input_ids"] != network.config.pad_token_id).sum()))

    network.embeddings.register_forward_pre_hook(count, with_kwargs=True)

    def work(documents, _):
        pieces.clear()
        start = time.process_time()
        list(encoder.encode([sum(each["sentences"], []) for each in documents], lambda _: None))
        middle = time.process_time()
        torch.nn.functional.linear(square, square)
        limit = 2 * len(square) ** 3 / (time.process_time() - middle)
        return per_piece * sum(pieces) / (middle - start), limit

    return work
