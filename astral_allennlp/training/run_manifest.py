"""Describes a run's model, data and scores in its manifest."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from allennlp.data import Instance
from allennlp.models import Model

from astral_allennlp import __version__
from astral_allennlp.archive.content_hash import content_hash, sentence_digest
from astral_allennlp.archive.manifest import (
    MANIFEST_NAME,
    Calibrator,
    Encoder,
    SplitScores,
    SplitSummary,
    derive_manifest,
)
from astral_allennlp.archive.student import ONNX_BACKEND
from astral_allennlp.files import atomic_write
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder
from astral_allennlp.plugin.taggers.metric import SpanScores
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.training.onnx_export import export_graphs
from astral_allennlp.training.plan import Plan


def write_manifest(
    folder: Path,
    model: Model,
    plan: Plan,
    data: Mapping[str, SplitSummary],
    english_only: bool,
    scores: Mapping[str, SpanScores] | None = None,
    calibrator: Calibrator | None = None,
) -> None:
    """The run's config and vocabulary must already be in `folder`.

    `scores` is None until the model is trained. It then gets its ONNX graphs, if it can have any.
    """
    derived = derive_manifest(folder)
    embedders = (module for module in model.modules() if isinstance(module, DocumentEmbedder))
    loaded = (embedder.encoder.pretrained for embedder in embedders)
    revisions = {Encoder.of(each.name).name: each.revision for each in loaded}
    has_graphs = scores is not None and export_graphs(model, folder)
    start = plan.start.manifest if plan.start else None
    manifest = replace(
        derived,
        encoders=tuple(replace(e, revision=revisions.get(e.name)) for e in derived.encoders),
        backend=ONNX_BACKEND if has_graphs else derived.backend,
        data=data,
        hold_out=plan.hold_out,
        scores={split: _summary(each, derived.labels) for split, each in (scores or {}).items()},
        calibration=calibrator,
        inherited_card=(start.card or start.inherited_card) if start else None,
        english_only=english_only,
        version=__version__,
    )
    with atomic_write(folder / MANIFEST_NAME) as temporary:
        temporary.write_text(manifest.to_json())


def summarise(instances: Iterable[Instance]) -> SplitSummary:
    """Counts one split. In a distributed run every worker must call this, with its own share.

    The hash is over the sorted hashes of the sentences, so it does not depend on their order.
    """
    documents, digests, words, entities = set(), [], 0, 0
    for instance in instances:
        sentence = instance["metadata"]["sentence"]
        documents.add(instance["metadata"]["document"])
        digests.append(sentence_digest(sentence))
        words, entities = words + len(sentence.words), entities + len(sentence.all_spans)
    digests = [digest for share in from_every_worker(digests) for digest in share]
    return SplitSummary(
        documents=len(set().union(*from_every_worker(documents))),
        sentences=len(digests),
        words=sum(from_every_worker(words)),
        entities=sum(from_every_worker(entities)),
        sha256=content_hash(digests),
    )


def _summary(scores: SpanScores, labels: Iterable[str]) -> SplitScores:
    return SplitScores(
        precision=scores.precision["overall"].value,
        recall=scores.recall["overall"].value,
        f1=scores.f1["overall"].value,
        f1_interval=scores.f1["overall"].interval,
        f1_by_type={label: scores.f1[label].value for label in labels if label in scores.f1},
    )
