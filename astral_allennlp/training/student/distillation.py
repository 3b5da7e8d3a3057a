"""One run of `astral distill`: text → a teacher's labels → a student → how the two compare."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from more_itertools import flatten

from astral_allennlp.archive.config import CONFIG_NAME, encoder_names, parse_config
from astral_allennlp.archive.location import find_model
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.reading import read_members
from astral_allennlp.corpus.counting import count_types, count_words, sentences_in
from astral_allennlp.corpus.datasets import join_datasets, parse_datasets, read_dataset
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.overlap import without_overlap
from astral_allennlp.corpus.reading import Corpus
from astral_allennlp.corpus.splits import hold_out_by_content
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, refuse_to_overwrite
from astral_allennlp.loading import StoredTagger, load
from astral_allennlp.messages import log
from astral_allennlp.sources.folders import find_files
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.languages.refusal import without_foreign
from astral_allennlp.tagging.unlabelled.pool import Pool, sample_pool
from astral_allennlp.text.document import Document, Sentence
from astral_allennlp.training import run_config
from astral_allennlp.training.launch import check_output, train_archive
from astral_allennlp.training.student.report import StudentReport, f1_of, words_a_second
from astral_allennlp.training.student.teacher_labels import TeacherLabels, label

_CONFIG = "fast"
#: This share of the text is held out, up to about this many words.
_HELD_OUT_SHARE, _HELD_OUT_WORDS = 0.1, 20_000
#: Roughly, for the estimate of the time.
_TRAINING_WORDS_A_SECOND = 12_000
_BY_SUFFIX = TextOptions()
#: With a language, a model of English does not refuse the odd foreign sentence in labelled data.
_AS_IT_IS = "en"

#: Documents, by the name of their split.
_Splits = dict[str, Sequence[Document]]


def distill(
    teacher: AnyPath,
    texts: Sequence[AnyPath],
    output: Path,
    data: Sequence[str] = (),
    *,
    max_words: int | None = None,
    reading: TextOptions = _BY_SUFFIX,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    precision: str = "auto",
    recover: bool = False,
    force: bool = False,
) -> StudentReport:
    """Trains a student in the folder `output`.

    `data` is labelled text, as training takes it. `device` and `precision` are the teacher's,
    `settings` are those of `fast.jsonnet`.
    """
    # What can be refused cheaply is refused before the teacher's slow work.
    model, files = find_model(teacher), find_files(texts, reading)
    datasets = [dataset.resolved() for each in data for dataset in parse_datasets(each)]
    check_output(output.resolve(), recover, force)
    refuse_to_overwrite(output, [model, *files, *(dataset.path for dataset in datasets)])
    refuse_to_overwrite(output, texts, or_inside=True)
    config = run_config.evaluate(run_config.compose_config(_CONFIG, "", None, settings or {}))
    _check_config(config)
    tagger = load(model, device=device, precision=precision, language=_AS_IT_IS)
    reviewed = "reviewed" in config["dataset_reader"]
    gold = _read_gold(join_datasets(datasets), tagger, reviewed) if datasets else {}
    gold_sentences = sentences_in(flatten(gold.values()))
    if tagger.backend.is_nested or any(sentence.nested for sentence in gold_sentences):
        log.info("A student is flat, so only the outermost entities are learned and scored.")

    pool = sample_pool(files, tagger.tokeniser, max_words, reading)
    if read_manifest(model).english_only:
        pool = without_foreign(pool, "Distil the model multi.")
    unlabelled = _usable_text(pool, gold)

    # The teacher also completes the labels of data that lacks some of its types, and is scored.
    partial = [split for split, own in gold.items() if _lacks_types(own, tagger.labels)]
    scored = next((split for split in ("test", "dev") if split in gold), None)
    wanted = {"text": unlabelled} | {s: gold[s] for s in gold if s == scored or s in partial}
    labels, teacher_rate = TeacherLabels(tagger, precision), words_a_second(tagger, pool.documents)
    log.info(_tagging_time(list(flatten(wanted.values())), labels, teacher_rate))
    log.info(_training_time(unlabelled, gold.get("train", ()), config["trainer"]["num_epochs"]))
    answers = {name: labels.label(documents) for name, documents in wanted.items()}
    if not count_types(answers["text"]):
        raise AstralError(f"{teacher} finds no entity in this text, so it has nothing to teach.")

    share = min(_HELD_OUT_SHARE, _HELD_OUT_WORDS / count_words(unlabelled))
    taught, held_out = hold_out_by_content(answers["text"], share)
    if unseen := without_overlap(held_out, gold.get("train", ()))[0]:
        held_out = tuple(unseen)
    elif held_out:
        log.info(
            "The held-out text is all in the training data, so the agreement will be too high."
        )
    splits = gold | {split: list(map(_completed, gold[split], answers[split])) for split in partial}
    splits["train"] = [*splits.get("train", ()), *taught]
    splits.setdefault("dev", held_out)
    if "test" in partial:  # a test score is never one against the teacher's labels
        del splits["test"]
    corpora = {split: _students_corpus(documents, tagger) for split, documents in splits.items()}
    if absent := sorted(set(tagger.labels).difference(count_types(corpora["train"].documents))):
        log.info(f"The text has no {', '.join(absent)} to learn from, so the student lacks that.")
    own = _settings_for(tagger) | {"gold_documents": len(gold.get("train", ()))}
    archive = train_archive(
        corpora, output, _CONFIG, None, own | dict(settings or {}), recover=recover, force=force
    )

    student = load(archive, language=_AS_IT_IS)
    rates = {"teacher": teacher_rate, "student": words_a_second(student, pool.documents)}
    f1 = {}
    if scored:
        found = {"teacher": answers[scored], "student": label(student, gold[scored])}
        f1 = {name: f1_of(gold[scored], documents) for name, documents in found.items()}
    agreement = f1_of(held_out, label(student, held_out))
    return StudentReport(rates, agreement, count_words(held_out), f1, scored)


def _check_config(config: Mapping[str, Any]) -> None:
    student = config["model"]["text_field_embedder"]["token_embedders"]["student"]
    if (vectors := student["vectors_file"]) and not Path(vectors).is_file():
        raise AstralError(f"There is no file of word vectors at {vectors}.")
    if config["trainer"]["num_epochs"] < 1:
        raise AstralError("epochs must be at least 1.")


def _read_gold(location: str, teacher: StoredTagger, reviewed: bool) -> _Splits:
    """Data that does not say which types it labels is taken to label those that occur in it."""
    options = ReadOptions(language=teacher.tokeniser.language)
    splits = {
        split: read_dataset(f"{location}::{split}", options, reviewed=reviewed).documents
        for split in ("train", "dev", "test")
    }
    types = frozenset(count_types(flatten(splits.values())))
    if unknown := sorted(types.difference(teacher.labels)):
        raise AstralError(
            f"The data labels {', '.join(unknown)}, and the teacher knows only "
            f"{', '.join(teacher.labels)}. Train a teacher on that data with `astral train`, or "
            "list the types to keep, as in DATA=PER,LOC."
        )

    def declared(document: Document) -> Document:
        sentences = (replace(s, known_types=s.known_types or types) for s in document.sentences)
        return replace(document, sentences=tuple(sentences))

    return {split: list(map(declared, own)) for split, own in splits.items() if own}


def _usable_text(pool: Pool, gold: _Splits) -> list[Document]:
    if pool.is_sampled:
        log.info(
            f"The text has {pool.words_seen:,} words, and a sample of {pool.words:,} is used. "
            "--max-words sets its size."
        )
    documents, removed = without_overlap(
        list(map(_as_shown, pool.documents)), [*gold.get("dev", ()), *gold.get("test", ())]
    )
    if removed:
        log.info(f"{removed:,} sentences of the text are also in dev or test, and are left out.")
    if len(sentences_in(documents)) < 2:
        raise AstralError("That is too little text to learn from, and to hold some out of.")
    return documents


def _lacks_types(documents: Sequence[Document], types: Sequence[str]) -> bool:
    return any(set(types) - (s.known_types or set()) for s in sentences_in(documents))


def _completed(gold: Document, answer: Document) -> Document:
    """Adds the teacher's entities of the types that were not labelled, where there is no other."""

    def complete(own: Sentence, teachers: Sentence) -> Sentence:
        taken = own.unknown.union(*(range(span.start, span.end) for span in own.spans))
        added = [
            span
            for span in teachers.spans
            if span.label not in (own.known_types or ())
            and taken.isdisjoint(range(span.start, span.end))
        ]
        return own.with_spans([*own.spans, *added])

    return replace(gold, sentences=tuple(map(complete, gold.sentences, answer.sentences)))


def _as_shown(document: Document) -> Document:
    """The words that a network is shown, in which `&amp;` is `&`."""
    shown = (tuple(filter(None, each.plain_words or each.words)) for each in document.sentences)
    return Document.from_words(filter(None, shown))


def _tagging_time(documents: Sequence[Document], labels: TeacherLabels, rate: float) -> str:
    total, missing = count_words(documents), count_words(labels.missing(documents))
    if not missing:
        return f"The teacher's labels for all {total:,} words are in the cache."
    cached = f" Another {total - missing:,} are in the cache." * (missing < total)
    return f"The teacher will tag {missing:,} words, in {_about(missing / rate)}.{cached}"


def _training_time(text: Sequence[Document], gold: Sequence[Document], epochs: int) -> str:
    seconds = epochs * (count_words(text) + 2 * count_words(gold)) / _TRAINING_WORDS_A_SECOND
    return f"Training the student then takes {_about(seconds)}, on one core."


def _about(seconds: float) -> str:
    return f"about {seconds / 60:,.0f} minutes" if seconds >= 90 else "a minute or so"


def _settings_for(teacher: StoredTagger) -> dict[str, Any]:
    """The student takes the teacher's encoder, if it has one, and its way of splitting text."""
    config = parse_config(read_members(teacher.path, [CONFIG_NAME])[CONFIG_NAME])
    return {
        "teacher": teacher.path,
        "encoder": next(iter(encoder_names(config)), None),
        "language": teacher.tokeniser.language,
        "tokeniser": teacher.tokeniser.to_json(),
        "folds": 0,  # cross-validation would score it on the teacher's labels as if they were gold
    }


def _students_corpus(documents: Sequence[Document], teacher: StoredTagger) -> Corpus:
    """The words and their outermost entities, which by now are of all the teacher's types."""
    flat = (
        Document.from_sentences(replace(s, known_types=None, nested=()) for s in document.sentences)
        for document in documents
    )
    return Corpus(tuple(flat), tokeniser=teacher.tokeniser)
