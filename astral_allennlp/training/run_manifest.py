"""Describes a run's model, data and scores in its manifest."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from allennlp.data import Instance
from allennlp.models import Model

from astral_allennlp.archive.content_hash import content_hash, sentence_digest
from astral_allennlp.archive.manifest import (
    MANIFEST_NAME,
    Encoder,
    SplitScores,
    SplitSummary,
    derive_manifest,
)
from astral_allennlp.archive.student import ONNX_BACKEND
from astral_allennlp.files import atomic_write
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder
from astral_allennlp.plugin.metric import F1_INTERVAL_KEYS
from astral_allennlp.plugin.student_export import export_student
from astral_allennlp.plugin.workers import from_every_worker

#: The prefix of each split's scores among a run's metrics.
METRIC_PREFIXES = {"dev": "best_validation_", "test": "test_"}


def write_manifest(
    folder: Path, model: Model, data: Mapping[str, SplitSummary], metrics: Mapping[str, Any]
) -> None:
    """The run's config and vocabulary must already be in `folder`.

    A student that has been trained, and so has `metrics`, also gets its ONNX graphs there.
    """
    derived = derive_manifest(folder)
    embedders = (module for module in model.modules() if isinstance(module, DocumentEmbedder))
    loaded = (embedder.encoder.pretrained for embedder in embedders)
    revisions = {Encoder.of(each.name).name: each.revision for each in loaded}
    manifest = replace(
        derived,
        encoders=tuple(replace(e, revision=revisions.get(e.name)) for e in derived.encoders),
        backend=ONNX_BACKEND if metrics and export_student(model, folder) else derived.backend,
        data=data,
        scores={
            split: _scores(metrics, prefix, derived.labels)
            for split, prefix in METRIC_PREFIXES.items()
            if f"{prefix}f1-measure-overall" in metrics
        },
        version=version("astral_allennlp"),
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
        words, entities = words + len(sentence.words), entities + len(sentence.spans)
    digests = [digest for share in from_every_worker(digests) for digest in share]
    return SplitSummary(
        documents=len(set().union(*from_every_worker(documents))),
        sentences=len(digests),
        words=sum(from_every_worker(words)),
        entities=sum(from_every_worker(entities)),
        sha256=content_hash(digests),
    )


def _scores(metrics: Mapping[str, Any], prefix: str, labels: Iterable[str]) -> SplitScores:
    own = {key.removeprefix(prefix): metrics[key] for key in metrics if key.startswith(prefix)}
    low, high = map(own.get, F1_INTERVAL_KEYS)
    return SplitScores(
        precision=own["precision-overall"],
        recall=own["recall-overall"],
        f1=own["f1-measure-overall"],
        f1_interval=None if low is None or high is None else (low, high),
        f1_by_type={
            label: own[f"f1-measure-{label}"] for label in labels if f"f1-measure-{label}" in own
        },
    )
