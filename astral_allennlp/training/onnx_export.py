"""Writes a trained model in the form that runs without torch, if it has one."""

import json
import shutil
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from allennlp.models import Model
from allennlp.modules.seq2seq_encoders import PassThroughEncoder
from torch import Tensor, nn

from astral_allennlp.archive import student
from astral_allennlp.archive.encoders import CONVERTED_FOLDER, carried_encoders
from astral_allennlp.core.student.graphs import context_graph, words_graph
from astral_allennlp.files import atomic_write
from astral_allennlp.plugin.data.reader import stored_tokeniser
from astral_allennlp.plugin.embedders.student import StudentEmbedder
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.crf import CrfTagger
from astral_allennlp.plugin.taggers.margin import MarginTagger
from astral_allennlp.plugin.taggers.softmax import SoftmaxTagger
from astral_allennlp.tagging.onnx.transformer import EncoderSettings
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.training.head_graph import frozen_transformer, head_graph


@torch.no_grad()
def export_graphs(model: Model, folder: Path) -> bool:
    """Adds the graphs and the chain to a run's folder, if they can hold its whole model.

    That is a student, or a flat model over a frozen BERT with no pooled memory. Says if it was.
    """
    if type(model) not in (CrfTagger, MarginTagger, SoftmaxTagger):
        return False
    temperature = model.temperature if isinstance(model, MarginTagger) else 1.0
    emissions = deepcopy(model.emissions)
    emissions.weight /= temperature
    emissions.bias.add_(model.tag_bias).div_(temperature)
    members = _student_members(model, emissions) or _transformer_members(model, emissions, folder)
    if not members:
        return False
    moves = model.transitions()
    chain = {
        "format_version": student.FORMAT_VERSION,
        "tags": model.tags.names,
        **{
            name: _to_json(getattr(moves, name) / temperature) for name in ("start", "pairs", "end")
        },
    }
    affixes = AffixRules.of_language(stored_tokeniser(model.vocab).language)
    members[student.CHAIN_NAME] = json.dumps(chain).encode()
    members[student.AFFIXES_NAME] = affixes.to_json().encode()
    for name, content in members.items():
        with atomic_write(folder / name) as temporary:
            temporary.write_bytes(content)
    return True


def _student_members(model: ChainTagger, emissions: nn.Linear) -> dict[str, bytes]:
    embedder, *others = model.text_field_embedder.children()
    encoders = model.pre_encoder, model.encoder, model.post_encoder
    others += [each for each in encoders if not isinstance(each, PassThroughEncoder)]
    if others or not isinstance(embedder, StudentEmbedder):
        return {}
    return {
        student.WORDS_GRAPH_NAME: words_graph(embedder.words),
        student.CONTEXT_GRAPH_NAME: context_graph(embedder.context, emissions),
    }


def _transformer_members(model: ChainTagger, emissions: nn.Linear, run: Path) -> dict[str, bytes]:
    embedder = frozen_transformer(model)
    # A model that asks for a floating-point type keeps to it.
    if not embedder or embedder.precision not in ("auto", "int8"):
        return {}
    if not (encoder := embedder.encoder.int8_from_files):
        return {}
    if carried_encoders(run):  # it started from an exported archive, and so is one too
        shutil.copytree(str(encoder.folder), run / CONVERTED_FOLDER, dirs_exist_ok=True)
    settings = EncoderSettings(
        identity=encoder.identity,
        layers=embedder.encoder.depth,
        bands=encoder.word_shape[0],
        window=encoder.window,
        overlap=encoder.overlap,
        restore_case=embedder.restore_case,
        restore_spacing=embedder.restore_spacing,
    )
    return {
        student.HEAD_GRAPH_NAME: head_graph(model, embedder, emissions),
        student.ENCODER_SETTINGS_NAME: settings.to_json().encode(),
    }


def _to_json(scores: Tensor) -> list:
    """JSON has no infinity, so an illegal move is null."""
    values = scores.detach().cpu().numpy().astype(object)
    return np.where(values == -np.inf, np.array(None), values).tolist()
