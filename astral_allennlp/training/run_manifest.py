"""Describes a run's model, data and scores in its manifest."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from allennlp.data import Instance
from allennlp.models import Model

from astral_allennlp import __version__
from astral_allennlp.archive.content_hash import content_hash, sentence_digest
from astral_allennlp.archive.manifest import (
    MANIFEST_NAME,
    Calibrator,
    Encoder,
    Manifest,
    SplitScores,
    SplitSummary,
    derive_manifest,
)
from astral_allennlp.archive.student import ONNX_BACKEND
from astral_allennlp.files import atomic_write
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder
from astral_allennlp.plugin.taggers.metric import interval_of
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.training.student.export import export_student

#: What the keys of each split's scores begin with, among a run's metrics.
CROSS_VALIDATION_PREFIX, DEV_PREFIX, TEST_PREFIX = "cross_validation_", "best_validation_", "test_"
#: True among the metrics of a run that has no dev set, and so gives its estimate under dev's keys.
DEV_IS_ESTIMATED = "validation_is_cross_validation"


def scored_splits(metrics: Mapping[str, Any]) -> dict[str, str]:
    """The name of each split that a run scored, and the prefix of its metrics."""
    prefixes = {"cross_validation": CROSS_VALIDATION_PREFIX, "dev": DEV_PREFIX, "test": TEST_PREFIX}
    if metrics.get(DEV_IS_ESTIMATED):
        del prefixes["dev"]
    return {split: each for split, each in prefixes.items() if f"{each}recall-overall" in metrics}


def write_manifest(
    folder: Path,
    model: Model,
    data: Mapping[str, SplitSummary],
    metrics: Mapping[str, Any],
    calibrator: Calibrator | None = None,
    earlier: Manifest | None = None,
) -> None:
    """The run's config and vocabulary must already be in `folder`.

    `earlier` describes the model whose weights the run began with.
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
            for split, prefix in scored_splits(metrics).items()
        },
        calibration=calibrator,
        inherited_card=(earlier.card or earlier.inherited_card) if earlier else None,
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


def _scores(metrics: Mapping[str, Any], prefix: str, labels: Iterable[str]) -> SplitScores:
    own = {key.removeprefix(prefix): metrics[key] for key in metrics if key.startswith(prefix)}
    return SplitScores(
        precision=own["precision-overall"],
        recall=own["recall-overall"],
        f1=own["f1-measure-overall"],
        f1_interval=interval_of(own, "f1-measure-overall"),
        f1_by_type={
            label: own[f"f1-measure-{label}"] for label in labels if f"f1-measure-{label}" in own
        },
    )
