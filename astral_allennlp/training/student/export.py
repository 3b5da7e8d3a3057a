"""Writes a trained student in the form that runs without torch."""

import json
from pathlib import Path

import numpy as np
from allennlp.models import Model
from allennlp.modules.seq2seq_encoders import PassThroughEncoder
from torch import Tensor

from astral_allennlp.archive.student import (
    AFFIXES_NAME,
    CHAIN_NAME,
    CONTEXT_GRAPH_NAME,
    FORMAT_VERSION,
    WORDS_GRAPH_NAME,
)
from astral_allennlp.core.student.graphs import context_graph, words_graph
from astral_allennlp.files import atomic_write
from astral_allennlp.plugin.data.reader import stored_tokeniser
from astral_allennlp.plugin.embedders.student import StudentEmbedder
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.text.affixes import AffixRules


def export_student(model: Model, folder: Path) -> bool:
    """Adds the graphs and the chain to a run's folder, if its model is a student. Says if it was.

    A model that has other layers beside the student's is not one, as the graphs would lack them.
    """
    if not isinstance(model, ChainTagger):
        return False
    student, *others = model.text_field_embedder.children()
    encoders = model.pre_encoder, model.encoder, model.post_encoder
    others += [each for each in encoders if not isinstance(each, PassThroughEncoder)]
    if others or not isinstance(student, StudentEmbedder):
        return False
    moves = model.transitions()
    chain = {
        "format_version": FORMAT_VERSION,
        "tags": model.tags.names,
        **{name: _to_json(getattr(moves, name)) for name in ("start", "pairs", "end")},
    }
    members = {
        WORDS_GRAPH_NAME: words_graph(student.words),
        CONTEXT_GRAPH_NAME: context_graph(student.context, model.emissions, model.tag_bias),
        CHAIN_NAME: json.dumps(chain).encode(),
        AFFIXES_NAME: AffixRules.of_language(stored_tokeniser(model.vocab).language)
        .to_json()
        .encode(),
    }
    for name, content in members.items():
        with atomic_write(folder / name) as temporary:
            temporary.write_bytes(content)
    return True


def _to_json(scores: Tensor) -> list:
    """JSON has no infinity, so an illegal move is null."""
    values = scores.detach().cpu().numpy().astype(object)
    return np.where(values == -np.inf, np.array(None), values).tolist()
