import json
import os
import sys
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

import astral_allennlp
from astral_allennlp.messages import warn_once
from tests import ROOT


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test sees the developer's ASTRAL_* variables, or writes to their cache."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("ASTRAL_")}
    folder = tmp_path_factory.mktemp("cache")
    with mock.patch.dict(os.environ, {**others, "ASTRAL_CACHE": str(folder)}, clear=True):
        yield folder


@pytest.fixture(autouse=True)
def fresh_warnings():
    warn_once.cache_clear()


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not beside this checkout, in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def default_encoder():
    """Skips only if the hub cannot be reached. Any failure of ours to load the encoder fails."""
    import httpx
    from huggingface_hub import hf_hub_download

    name = "FacebookAI/roberta-base"
    try:
        for file in "config.json", "model.safetensors":
            hf_hub_download(name, file)
    except (OSError, httpx.HTTPError) as error:
        pytest.skip(f"{name} cannot be fetched from the model hub: {type(error).__name__}")
    return name


@pytest.fixture(scope="session")
def english(default_encoder):
    """The shipped model."""
    return astral_allennlp.load("en")


@pytest.fixture(scope="session")
def build_encoder(tmp_path_factory):
    """Saves a RoBERTa with random weights and a byte-level vocabulary learned from the sample."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

    lines = (ROOT / "fixtures/sample/train.conll").read_text(encoding="utf-8").splitlines()
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=3000,
        special_tokens=["<s>", "<pad>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    pieces.train_from_iterator((f" {line.split()[0]}" for line in lines if line), trainer)
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces, bos_token="<s>", pad_token="<pad>", eos_token="</s>"
    )
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=66,
        initializer_range=0.1,
    )

    def build(seed):
        folder = tmp_path_factory.mktemp("encoder")
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            network = RobertaModel(config)
        network.embeddings.word_embeddings.weight.data *= 5  # so that a word outweighs its place
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return build


@pytest.fixture(scope="session")
def tiny_encoder(build_encoder):
    return build_encoder(seed=0)


@pytest.fixture(scope="session")
def allennlp(tiny_encoder):
    """Runs the real `allennlp` command in this process. Keywords are environment variables."""
    import logging

    from allennlp import commands

    # Each command would walk every package anew, which takes longer than a tiny run does.
    walks = "import_plugins", "import_module_and_submodules"
    once = {name: cache(getattr(commands, name)) for name in walks}

    def run(*arguments, **variables):
        argv = ["allennlp", *map(str, arguments), "--include-package", "astral_allennlp"]
        variables = {"ASTRAL_ENCODER": tiny_encoder, **variables}
        root = logging.getLogger()
        with (
            mock.patch.dict(os.environ, {name: str(value) for name, value in variables.items()}),
            mock.patch.multiple(sys, argv=argv, excepthook=sys.excepthook),
            mock.patch.multiple(commands, **once),
            mock.patch.multiple(root, handlers=[], level=root.level),
            mock.patch.object(logging.getLogger("allennlp.common.params"), "disabled", False),
        ):
            commands.main(prog="allennlp")

    return run


@pytest.fixture(scope="session")
def train(allennlp, tmp_path_factory):
    """Trains a config, named from the repository's root, and gives the run's folder."""

    def run(config="fixtures/tiny.jsonnet", overrides=None, **variables):
        folder = tmp_path_factory.mktemp("run")
        if Path(config).parent.name == "training_configs":  # five folds would take most of the time
            overrides = {"trainer.folds": 0, **(overrides or {})}
        allennlp(
            "train", ROOT / config, "-s", folder, "-o", json.dumps(overrides or {}), **variables
        )
        return folder

    return run


@pytest.fixture(scope="session")
def tiny_run(train):
    """A finished run of full ASTRAL on the sample. It has learned the names that it was shown."""
    return train(overrides={"trainer.folds": 0})


@pytest.fixture(scope="session")
def tiny_archive(tiny_run):
    return tiny_run / "model.tar.gz"


@pytest.fixture(scope="session")
def tagger(tiny_archive):
    return astral_allennlp.load(tiny_archive)


@pytest.fixture(scope="session")
def texts():
    lines = (ROOT / "fixtures/sample/unlabelled.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]


@pytest.fixture
def corpus(tmp_path):
    """Writes splits of `word/TAG` sentences into a folder. A bare word is tagged O."""

    def write(**splits):
        for split, sentences in splits.items():
            rows = (
                "".join(f"{w.replace('/', ' ') if '/' in w else w + ' O'}\n" for w in s.split())
                for s in sentences
            )
            (tmp_path / f"{split}.conll").write_text("\n".join(rows), encoding="utf-8")
        return tmp_path

    return write
