"""Our own entries, and the stock `crf_tagger`, which runs in no other environment."""

import os
import tempfile
import time
from collections import Counter
from math import prod

import astral_allennlp


def tagging(job):
    tagger = astral_allennlp.load(job["model"], **job.get("options", {}))

    def work(documents, _):
        for result in tagger.pipe(document["text"] for document in documents):
            len(result.entities)

    return work


def profiling(job):
    """Notes the seconds in each stage of a student, and the rate of its matrix products."""
    import numpy as np
    import onnx

    from astral_allennlp.archive import student
    from astral_allennlp.archive.reading import read_members
    from astral_allennlp.tagging.onnx.chain import NumpyChain
    from astral_allennlp.tagging.onnx.lexicon import Lexicon

    tagger, seconds, operations = astral_allennlp.load(job["model"]), Counter(), Counter()

    def timed(owner, name, stage, per_row=0):
        function = getattr(owner, name)

        def run(*arguments, **keywords):
            start = time.thread_time()
            result = function(*arguments, **keywords)
            seconds[stage] += time.thread_time() - start
            operations[stage] += per_row and per_row * len(result)
            return result

        setattr(owner, name, run)

    def per_word(name):
        graph = onnx.load_from_string(read_members(tagger.path, [name])[name]).graph
        weights = {node.input[1] for node in graph.node if node.op_type in ("Gemm", "MatMul")}
        return 2 * sum(prod(each.dims) for each in graph.initializer if each.name in weights)

    timed(tagger, "read", "Splitting text into words and sentences")
    timed(Lexicon, "describe", "Describing new words")
    network, words = tagger.backend, tagger.backend._words
    timed(words, "_graph", "The network, for new words", per_word(student.WORDS_GRAPH_NAME))
    timed(network, "_context", "The network, for context", per_word(student.CONTEXT_GRAPH_NAME))
    timed(NumpyChain, "__init__", "Decoding")
    timed(network, "_spans", "Decoding")
    timed(tagger, "finish", "Building results")
    square = np.ones((2048, 2048), np.float32)

    def work(documents, _):
        seconds.clear()
        operations.clear()
        start = time.thread_time()
        for result in tagger.pipe(document["text"] for document in documents):
            len(result.entities)
        middle = time.thread_time()
        square @ square
        limit = 2 * len(square) ** 3 / (time.thread_time() - middle)
        rate = operations.total() / sum(seconds[stage] for stage in +operations)
        stages = {
            **seconds,
            "Looking words up, batching and the rest": middle - start - seconds.total(),
        }
        return stages, rate, limit

    return work


def training(job):
    from allennlp.commands.train import TrainModel
    from allennlp.common import Params
    from allennlp.common.plugins import import_plugins
    from allennlp.common.util import import_module_and_submodules, prepare_environment

    import_plugins()
    import_module_and_submodules("astral_allennlp.plugin")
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
