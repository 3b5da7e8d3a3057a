"""Prodigy's `db-out`: `text`, `spans` and the annotator's `answer`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from astral_allennlp.corpus.parsing.annotated import read_annotated
from astral_allennlp.corpus.parsing.character_spans import spans_to_write
from astral_allennlp.corpus.parsing.offsets import AnnotatedText
from astral_allennlp.corpus.parsing.opinions import after_another_pass
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import NO_SPANS, find_span_keys, read_text, text_key
from astral_allennlp.errors import quote
from astral_allennlp.text.document import Document, Span

#: Marks the tasks that we write for review, as one with no spans has no score to tell it by.
_SUGGESTION = "astral_suggestion"
#: The `tag_column` with which suggestions are read, and not left out.
SUGGESTIONS_KEY = "spans"
#: The keys of a task that no field of the user's may take.
OWN_KEYS = ("spans", "tokens", "answer")
#: Prodigy adds these to a task. Tasks that share the hashes are taken for one and the same.
TASK_KEYS = ("_input_hash", "_task_hash", "_view_id")


def matches(source: Source, record: FileRecord) -> bool:
    is_answered_task = bool(record.key("_task_hash", "_input_hash") and record.key("answer"))
    has_spans = isinstance(record.get("spans"), list)
    return bool(text_key(source, record)) and (has_spans or is_answered_task)


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    """Prodigy's own `tokens` are not used, since new text must be split as this text is."""
    keys = find_span_keys(source, records, "spans")
    has_suggestions = any(map(_is_suggestion, records))
    by_input: dict[object, list[AnnotatedText]] = {}
    for number, (record, key) in enumerate(zip(records, keys, strict=True)):
        if source.options.unreviewed:
            by_input[number] = [read_text(source, record, [], key)]
        elif has_suggestions and not record.key("answer") and not source.options.tag_column:
            source.warn(
                record.line,
                "suggestions that nobody has answered were left out; to read them as "
                f"predictions, set the `tag_column` option (--tag-column {SUGGESTIONS_KEY})",
            )
        elif _is_accepted(source, record, "records"):
            text = read_text(source, record, _accepted_spans(source, record, key), key)
            fields = {k: v for k, v in text.fields.items() if k.lower() != "answer"}
            # A yes-or-no question is about its own span, and says nothing of the other words.
            is_question = record.get("_view_id") == "ner"
            # Prodigy itself leaves out `spans` where an accepted text has none.
            if is_unlabelled := key is None and not record.key("answer"):
                source.warn(record.line, NO_SPANS)
            text = replace(text, fields=fields, partial=is_question or is_unlabelled)
            input_hash = record.get("_input_hash")
            identity = number if input_hash is None else (str(input_hash), text.text)
            by_input.setdefault(identity, []).append(text)
    texts = [_merged(source, answers) for answers in by_input.values()]
    return read_annotated(
        source, texts, predicted=has_suggestions and bool(source.options.tag_column)
    )


def write(documents: Sequence[Document], scheme: str) -> Iterator[dict[str, Any]]:
    for document in documents:
        spans = spans_to_write(document)
        if document.predicted:
            labels = _suggestion(document, spans)
        else:
            labels = {"spans": list(map(_span, spans)), "answer": "accept"}
        yield {**document.fields, "text": document.text, **labels}


def _span(span: Span) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "label": span.label}


def _suggestion(document: Document, spans: Sequence[Span]) -> dict[str, Any]:
    """Without `tokens`, Prodigy would split the text itself, and refuse a span that cut a word."""
    text, offsets = document.text, document.offsets
    tokens = [
        {"text": text[a:b], "start": a, "end": b, "id": i, "ws": text[b : b + 1].isspace()}
        for i, (a, b) in enumerate(offsets)
    ]
    first, last = ({pair[side]: i for i, pair in enumerate(offsets)} for side in (0, 1))
    written = [
        _span(span)
        | {"token_start": first[span.start], "token_end": last[span.end]}
        | ({} if span.score is None else {"score": span.score})
        for span in spans
    ]
    return {"spans": written, "tokens": tokens, _SUGGESTION: True}


def _is_suggestion(record: FileRecord) -> bool:
    spans = record.get("spans")
    has_scores = isinstance(spans, list) and any(
        isinstance(s, dict) and "score" in s for s in spans
    )
    return not record.key("answer") and bool(has_scores or record.key(_SUGGESTION))


def _is_accepted(source: Source, record: FileRecord, what: str) -> bool:
    answer = str(record.get("answer") or "accept").strip().lower()
    if answer in ("reject", "ignore"):
        source.warn(record.line, f'{what} with the answer "{answer}" were left out')
    elif answer != "accept":
        raise source.error(record.line, f"{quote(answer)} is not accept, reject or ignore")
    return answer == "accept"


def _accepted_spans(source: Source, record: FileRecord, key: str | None) -> Any:
    spans = record.get(key)
    if not isinstance(spans, list):
        return spans
    return [
        span
        for span in spans
        if not isinstance(span, dict)
        or _is_accepted(source, FileRecord(record.line, span), "spans")
    ]


def _merged(source: Source, answers: Sequence[AnnotatedText]) -> AnnotatedText:
    """One text from all the answers about it: the complete ones in turn, and each accepted span."""
    complete = [answer for answer in answers if not answer.partial]
    spans: list[Span] = []
    for answer in complete:
        earlier, spans = spans, after_another_pass(spans, answer.spans)
        if not set(earlier).issubset(spans):
            source.warn(answer.line, "of annotations of a text that disagree, the last was read")
        elif len(spans) > len(answer.spans):
            source.note("passes over one text for different types were merged")
    if questions := [answer for answer in answers if answer.partial]:
        source.note("yes-or-no answers were merged by text; words that none covers are unknown")
    spans = list(dict.fromkeys([*spans, *(span for each in questions for span in each.spans)]))
    quotes = {span: quoted for answer in answers for span, quoted in answer.quotes.items()}
    return replace(complete[-1] if complete else questions[0], spans=spans, quotes=quotes)
