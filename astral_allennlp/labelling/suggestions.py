"""One run of `astral suggest`: pool → sample → predictions → ranking → a file to label."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from astral_allennlp.archive.location import Location, locate, paths_of
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.corpus.datasets import parse_datasets
from astral_allennlp.corpus.formats import label_studio, prodigy
from astral_allennlp.corpus.overlap import find_overlap
from astral_allennlp.corpus.reading import ReadOptions, read_corpus
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.splits import LABELLING_CONFIG_SUFFIX, split_candidates
from astral_allennlp.corpus.summary import counted
from astral_allennlp.corpus.writing import output_format, write_corpus
from astral_allennlp.errors import AstralError
from astral_allennlp.files import (
    AnyPath,
    atomic_write,
    is_stream,
    refuse_to_overwrite,
    refuse_to_replace,
)
from astral_allennlp.labelling.active_learning import rank_for_labelling
from astral_allennlp.loading import load
from astral_allennlp.messages import log
from astral_allennlp.sources.folders import find_files
from astral_allennlp.sources.records import moved_aside
from astral_allennlp.sources.text_files import plain_suffix
from astral_allennlp.sources.texts import TextOptions
from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.tagging.batching import predict_all
from astral_allennlp.tagging.languages.refusal import ADVICE, without_foreign
from astral_allennlp.tagging.rules.rule_sources import rule_files
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.tagging.unlabelled.pool import Excerpt, Pool, sample_pool
from astral_allennlp.text.document import Document, Sentence, Span

#: How many words are ranked by default: a few minutes' work at most on one core. Timing the model
#: would give each round of labelling a different sample, which would miss the feature cache.
_TRANSFORMER_WORDS, _FAST_WORDS = 50_000, 1_000_000
_WORDS_FOR_EACH_SUGGESTION = 100
#: About as much as a transformer reads at once. Short passages spread the sample more widely.
_PASSAGE_CHARACTERS = 3_000
#: The suffix of the files that each tool imports.
_TOOLS = {"label-studio": ".json", "prodigy": ".jsonl", "doccano": ".jsonl"}
_NEXT_STEPS = {
    "label-studio": "In Label Studio, paste {config} into Labeling Setup, and import {output}.",
    "prodigy": "In Prodigy, give {output} to ner.manual.",
    "doccano": "In doccano, import {output} as JSONL. Later, export only the approved documents.",
}


@dataclass(frozen=True)
class _RankedSentence:
    passage: Excerpt
    sentence: Sentence
    prediction: Prediction


def suggest_sentences(
    texts: Iterable[AnyPath],
    output: Path,
    count: int,
    *,
    model: AnyPath,
    to: str | None,
    exclude: Iterable[str],
    max_words: int | None,
    seed: int,
    reading: TextOptions,
    force: bool,
    **options: Any,
) -> None:
    """Writes the `count` sentences most worth labelling. `options` are those of `load`."""
    format = _choose_format(output, to)
    config = output.with_suffix(LABELLING_CONFIG_SUFFIX) if format == "label-studio" else None
    files, location = find_files(texts, reading, output), locate(model)
    labelled_paths = list(_labelled_paths(exclude))
    read = [*files, *paths_of(location), *labelled_paths, *rule_files(options.get("rules", ()))]
    for path in filter(None, (output, config)):
        refuse_to_overwrite(path, read)
        refuse_to_replace(path, force)
    unreviewed_too = ReadOptions(unreviewed=True)
    labelled = [d for path in labelled_paths for d in read_corpus(path, unreviewed_too).documents]

    tagger = load(location, n_best=1, **options)
    budget = max_words or max(_default_budget(location), count * _WORDS_FOR_EACH_SUGGESTION)
    pool = sample_pool(files, tagger.tokeniser, budget, reading, _PASSAGE_CHARACTERS)
    if tagger.refuses_foreign:
        pool = without_foreign(pool, ADVICE)
    if pool.is_sampled:
        log.warning(
            f"the pool has {pool.words_seen:,} words, so a sample of {pool.words:,} is read. "
            "--max-words sets its size"
        )
    # Labelled sentences stay in their passages until those are tagged. They are context for the
    # others, and the feature cache knows a passage by all of its words.
    tagged = list(_tag(pool.passages, tagger))
    is_labelled = find_overlap([each.sentence for each in tagged], labelled)
    candidates = [each for each, known in zip(tagged, is_labelled, strict=True) if not known]
    ranking = rank_for_labelling(
        [each.sentence for each in candidates], [each.prediction for each in candidates], seed
    )
    suggestions = [_suggestion(candidates[i], tagger) for i in islice(ranking, count)]
    _check_count(len(suggestions), count, pool)

    for loss in write_corpus(suggestions, output, format, language=tagger.tokeniser.language):
        log.warning(f"{format} does not keep {loss}")
    if config:
        with atomic_write(config) as temporary:
            temporary.write_text(label_studio.labelling_config(tagger.labels), encoding="utf-8")
    excluded = f", and left out {sum(is_labelled):,} with --exclude" if labelled_paths else ""
    log.info(f"Ranked {counted(len(candidates), 'sentence', 'sentences')}{excluded}.")
    log.info(f"Wrote {len(suggestions):,} to {output}, as {format}.")
    if format in _NEXT_STEPS:
        log.info(_NEXT_STEPS[format].format(output=output, config=config))


def _choose_format(output: Path, asked: str | None) -> str:
    """JSON goes to a tool's format, since only those can tell a suggestion from a gold label."""
    if str(output) in ("-", "/dev/stdout") or is_stream(output):
        raise AstralError(f"{output} is not a file. Name one for the labelling tool to import.")
    by_suffix = {".json": "label-studio", **dict.fromkeys([".jsonl", ".ndjson"], "prodigy")}
    format = output_format(output, asked or by_suffix.get(plain_suffix(output)))
    if format in _TOOLS and output.suffix.lower() != _TOOLS[format]:
        log.warning(f"{format} expects a file that ends in {_TOOLS[format]}")
    return format


def _labelled_paths(locations: Iterable[str]) -> Iterator[Path]:
    """The files that training would read at each location: a folder's splits, or else all of it."""
    for dataset in (each for location in locations for each in parse_datasets(location)):
        path = dataset.resolved().path
        splits = split_candidates(path).values() if path.is_dir() else ()
        yield from [each for paths in splits for each in paths] or [path]


def _default_budget(location: Location) -> int:
    has_encoder = any(read_manifest(each).encoders for each in paths_of(location))
    return _TRANSFORMER_WORDS if has_encoder else _FAST_WORDS


def _tag(passages: Sequence[Excerpt], tagger: Tagger) -> Iterator[_RankedSentence]:
    documents = [replace(passage.document, cache_features=True) for passage in passages]
    for passage, predictions in zip(passages, predict_all(tagger.predict, documents), strict=True):
        for sentence, own in zip(passage.document.sentences, predictions, strict=True):
            yield _RankedSentence(passage, sentence, own)


def _suggestion(candidate: _RankedSentence, tagger: Tagger) -> Document:
    """The sentence as a document of its own, with the entities that `astral tag` would give it."""
    passage = candidate.passage
    document = passage.document.excerpt([candidate.sentence])
    entities = tagger.finish(document, [candidate.prediction]).entities
    spans = (Span(each.token_start, each.token_end, each.label, each.score) for each in entities)
    # The record's own words and labels, if it has any, are of its whole text and no longer fit.
    record = FileRecord(0, moved_aside(document.fields, ["text", "sentence"]))
    start = passage.start + candidate.sentence.offsets[0][0]
    origin = {"astral_source": passage.place, "astral_start": start}
    fields = record.fields(*prodigy.TASK_KEYS) | origin
    sentence = document.sentences[0].with_spans(spans)
    return Document(document.text, (sentence,), fields, predicted=True)


def _check_count(found: int, wanted: int, pool: Pool) -> None:
    where, advice = ("sample", "; raise --max-words") if pool.is_sampled else ("pool", "")
    if not found:
        raise AstralError(f"Every sentence of the {where} is in the data to exclude{advice}.")
    if found < wanted:
        cause = (
            f"the {where} has only {found:,} of the {wanted:,} new and distinct sentences asked for"
        )
        log.warning(cause + advice)
