"""`astral calibrate`: fits a stored model's scores and thresholds to gold data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from astral_allennlp.analysis.scoring.counts import Counts, judgeable
from astral_allennlp.archive.content_hash import content_hash, sentence_digest
from astral_allennlp.archive.encoders import ENCODERS_FOLDER
from astral_allennlp.archive.location import WEIGHTS_NAMES
from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.archive.reading import as_folder
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.corpus.counting import count_types, sentences_in
from astral_allennlp.corpus.datasets import Dataset, join_datasets, read_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.reading import read_corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.labelling.thresholds import JudgedEntities, choose_threshold
from astral_allennlp.messages import log
from astral_allennlp.tagging.batching import predict_all
from astral_allennlp.tagging.calibration import MIN_ENTITIES, fit_calibrator
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document, Sentence, Span

# An F1 from here up, if the model scored less on held-out data, suggests text that it has seen.
_SUSPICIOUS_F1 = 0.98
# So do errors that are under this share of the fewest that its held-out scores allow.
_SUSPICIOUS_ERRORS = 0.5
_USE_NEW_LABELS = (
    "Scores and thresholds that are fitted on training data will not hold on new text. "
    "Calibrate on labels that the model has not seen."
)


@dataclass(frozen=True)
class TaggedGold:
    """Gold documents, and the network's spans in each of their sentences."""

    documents: Sequence[Document]
    found: Sequence[Sequence[Span]]

    @classmethod
    def by(cls, tagger: Tagger, documents: Sequence[Document]) -> "TaggedGold":
        predicted = predict_all(tagger.predict, documents)
        return cls(documents, [each.spans for document in predicted for each in document])

    @property
    def sentences(self) -> list[Sentence]:
        return sentences_in(self.documents)


def calibrated_manifest(
    manifest: Manifest, gold: TaggedGold, measure: str | None = None, minimum: float = 0.0
) -> Manifest:
    """The manifest with a new calibrator, and thresholds for a `precision` or a `recall`.

    Earlier thresholds go in any case, since they were chosen for the earlier calibrator's scores.
    """
    sentences = gold.sentences
    calibrator = fit_calibrator(sentences, gold.found)
    if calibrator is None:
        raise AstralError(
            f"The model finds fewer than {MIN_ENTITIES} entities in the gold data, which is too "
            "few to calibrate on. It needs more gold: some hundreds of entities, for thresholds."
        )
    manifest = replace(manifest, calibration=calibrator, thresholds={}, promise=None)
    if measure is None:
        return manifest
    judged = JudgedEntities.of(gold.documents, gold.found, calibrator)
    threshold, promise = choose_threshold(judged, measure, minimum)
    labelled = _labelled_types(sentences, manifest)
    return replace(manifest, thresholds=dict.fromkeys(labelled, threshold), promise=promise)


def read_gold(
    datasets: Sequence[Dataset], manifest: Manifest, options: ReadOptions, reviewed: bool = False
) -> Sequence[Document]:
    """Reads gold data. Refuses the model's training data, and keeps the types that both have."""
    datasets = list(map(_held_out_part, datasets))
    name = join_datasets(datasets)
    options = replace(options, language=options.language or manifest.tokeniser.language)
    documents: Sequence[Document] = read_dataset(name, options, reviewed=reviewed).documents
    if manifest.depth == 1:
        documents = _flattened(documents, name)
    sentences = sentences_in(documents)
    _refuse_training_data(name, sentences, manifest)
    # Joining datasets, or declaring their types, changes the hash. So each is checked as it is too.
    for dataset in datasets if len(datasets) > 1 or datasets[0].types else ():
        whole = read_corpus(dataset.path, options).documents
        _refuse_training_data(str(dataset.path), sentences_in(whole), manifest)
    types = set(count_types(documents))
    shared = sorted(types.intersection(manifest.labels))
    if not shared:
        raise AstralError(
            f"{name} holds no entity of the model's types, which are {', '.join(manifest.labels)}."
            + (f" Its own are {', '.join(sorted(types))}." if types else "")
        )
    # Types that were declared are judged even where the gold has none of them.
    declared = {label for each in datasets for label in each.types or ()}
    unlabelled = set(manifest.labels) - types - declared
    if unlabelled and not all(each.types for each in datasets):
        log.info(
            f"{name} has no {', '.join(sorted(unlabelled))}, so that is not judged and gets no "
            f"threshold. If it was looked for, give the gold as PATH={','.join(manifest.labels)}"
        )
    if unknown := sorted(types.difference(manifest.labels)):
        log.info(f"The model has no type {', '.join(unknown)}, so that is not judged.")
    return _limited_to(documents, frozenset(manifest.labels) - unlabelled)


def refuse_a_suspicious_score(gold: TaggedGold, manifest: Manifest) -> None:
    """The manifest identifies a whole training set. A part of one shows only in its high score."""
    pairs = zip(gold.sentences, gold.found, strict=True)
    counts = (Counts.of(judgeable(s.all_spans, s), judgeable(found, s)) for s, found in pairs)
    f1 = sum(counts, Counts()).f1
    held_out = max(((s.f1_interval or (0, s.f1))[1] for s in manifest.scores.values()), default=0)
    # A shipped model's held-out scores are on other kinds of text, so they say less.
    has_few_errors = not manifest.card and held_out and 1 - f1 < _SUSPICIOUS_ERRORS * (1 - held_out)
    if f1 > held_out and (f1 >= _SUSPICIOUS_F1 or has_few_errors):
        raise AstralError(
            f"The model's F1 here is {100 * f1:.1f}, so it seems to have been trained on this gold "
            f"data. {_USE_NEW_LABELS} If it has not seen these, say so with --unseen."
        )


def copy_with_manifest(model: Path, target: Path, manifest: Manifest) -> None:
    """Copies an archive whole, or an unfinished run without its checkpoints and logs."""
    with as_folder(model) as folder:
        is_run = not Path(folder, WEIGHTS_NAMES[0]).exists()
        members = [ENCODERS_FOLDER if is_run else "*"]
        write_archive(Path(folder), target, include=members, manifest=manifest)


def _flattened(documents: Sequence[Document], name: str) -> Sequence[Document]:
    if nested := sum(len(sentence.nested) for sentence in sentences_in(documents)):
        log.warning(
            f"The model is flat, so the {nested:,} nested entities of {name} are not counted."
        )
    return [replace(d, sentences=tuple(map(Sentence.flattened, d.sentences))) for d in documents]


def _limited_to(documents: Sequence[Document], types: frozenset[str]) -> list[Document]:
    def limit(sentence: Sentence) -> Sentence:
        known = types if sentence.known_types is None else types & sentence.known_types
        kept = sentence.with_spans(span for span in sentence.all_spans if span.label in types)
        return replace(kept, known_types=known)

    return [replace(d, sentences=tuple(map(limit, d.sentences))) for d in documents]


def _held_out_part(dataset: Dataset) -> Dataset:
    """The dev set, if the dataset is a folder of splits. Otherwise the whole dataset."""
    if not dataset.has_splits:
        return dataset
    if dataset.splits.dev is None:
        raise AstralError(f"{dataset.path} has no dev file. Name the file to calibrate on.")
    return replace(dataset, path=dataset.splits.dev)


def _refuse_training_data(name: str, sentences: Sequence[Sentence], manifest: Manifest) -> None:
    if not (train := manifest.data.get("train")):
        return
    # A flat model's hash is of the outermost entities alone.
    learned = map(Sentence.flattened, sentences) if manifest.depth == 1 else sentences
    # A file that training divided into train and dev has the hash of neither, but their total size.
    size, dev = (len(sentences), sum(len(s.words) for s in sentences)), manifest.data.get("dev")
    was_divided = dev and size == (train.sentences + dev.sentences, train.words + dev.words)
    if was_divided or train.sha256 == content_hash(map(sentence_digest, learned)):
        raise AstralError(f"The model was trained on {name}. {_USE_NEW_LABELS}")


def _labelled_types(sentences: Sequence[Sentence], manifest: Manifest) -> list[str]:
    """The model's types that the gold data was labelled for, in any of its sentences."""
    declared = {sentence.known_types for sentence in sentences}
    return [t for t in manifest.labels if any(known is None or t in known for known in declared)]
