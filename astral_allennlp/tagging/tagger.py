"""Where every text is tagged, whether it came from Python, a file, spaCy or the server.

record → `read` → Document → `predict` (the Backend) → scored spans → `finish` → TaggedText

A record with several texts, or whose fields are redacted, gives a Document for each: `texts_in`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from more_itertools import flatten, split_into

from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.errors import AstralError
from astral_allennlp.sources.records import TextColumns, read_columns, read_record, texts_of
from astral_allennlp.tagging import inputs
from astral_allennlp.tagging.assembly import assemble, model_entities
from astral_allennlp.tagging.backend import Backend, ModelUnavailable, Prediction
from astral_allennlp.tagging.batching import BATCH_SIZE, characters_in, network_batches, read_ahead
from astral_allennlp.tagging.calibration import calibrated_score
from astral_allennlp.tagging.dataframes import with_entities
from astral_allennlp.tagging.inputs import Input
from astral_allennlp.tagging.languages.refusal import refuse_foreign
from astral_allennlp.tagging.locks import fork_safe_lock
from astral_allennlp.tagging.markup import predict_plain
from astral_allennlp.tagging.n_best import best_combinations
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction.discretion import without_data
from astral_allennlp.tagging.redaction.findings import ModelReading
from astral_allennlp.tagging.redaction.mentions import is_person
from astral_allennlp.tagging.redaction.redactor import Redactor
from astral_allennlp.tagging.results import TaggedColumns, TaggedText
from astral_allennlp.tagging.rules.matching import Rules
from astral_allennlp.tagging.rules.rule_sources import PERSONAL_RULES
from astral_allennlp.text.document import Document, Span

if TYPE_CHECKING:
    from pandas import DataFrame

Result = TypeVar("Result")

#: A score this far under a threshold still meets it, so that a threshold of 1 keeps the entities
#: that are certain as far as float32 can tell.
_THRESHOLD_TOLERANCE = 2**-25


class Tagger:
    """Finds the entities in texts. It is safe across threads, and no text affects another's result.

    `astral_allennlp.load` makes one from a stored model.

    >>> tagger.labels
    ('DATE', 'LOC', 'MISC', 'ORG', 'PER')
    """

    def __init__(
        self,
        backend: Backend,
        options: TaggingOptions | None = None,
        manifest: Manifest | None = None,
    ) -> None:
        """The model's `manifest` supplies its calibration, thresholds and language."""
        self.backend = backend
        self.options = options or TaggingOptions()
        self.tokeniser = backend.tokeniser
        if self.options.line_breaks:
            self.tokeniser = replace(self.tokeniser, line_breaks=self.options.line_breaks)
        always = [PERSONAL_RULES] if self.options.redact else []
        person = next(filter(is_person, backend.labels), "PER")
        self._rules = Rules([*self.options.rules, *always], self.tokeniser, person)
        known = sorted({*backend.labels, *self._rules.labels})
        self.options.check_types(known)
        #: The types of entity that it reports.
        self.labels = tuple(label for label in known if label in (self.options.types or known))
        self._redactor = (
            Redactor(self.labels, self._rules, self.tokeniser, self.options)
            if self.options.redact
            else None
        )
        # Redaction hides the same words however a model was calibrated: a threshold that was
        # stored for the sake of precision would leave doubtful names in the text.
        applied = None if self.options.redact else manifest
        self._calibrator = applied.calibration if applied else None
        stored = applied.thresholds if applied else {}
        #: For each of the model's types, the score under which an entity is left out.
        self.thresholds = {
            label: self.options.threshold_for(label, stored.get(label, 0.0))
            for label in backend.labels
        }
        #: Whether it fails a record in another language than English.
        self.refuses_foreign = (
            bool(manifest and manifest.english_only) and not self.options.language
        )
        #: What the backend is asked for beside the spans.
        self.extras: dict[str, Any] = {
            "probabilities": self.options.probabilities or self.options.redact,
            "n_best": self.options.n_best,
        }
        #: Held while the backend runs.
        self.lock = fork_safe_lock()

    def __call__(self, text: Input) -> TaggedText:
        """Tags one text. A list of strings is one sentence's words: for many texts, use `pipe`.

        >>> [(found.text, found.label) for found in tagger("Ana Silva flew to Oslo.").entities]
        [('Ana Silva', 'PER'), ('Oslo', 'LOC')]
        """
        inputs.check_one_text(text)
        return self.tag([self.read(text)])[0]

    def pipe(self, texts: Iterable[Input], batch_size: int = BATCH_SIZE) -> Iterator[TaggedText]:
        """Tags many texts, in order. It reads at most `batch_size` ahead of what it has yielded.

        >>> records = [{"id": 1, "text": "It rained in Lima."}, {"id": 2, "text": "It is late."}]
        >>> [(result.fields["id"], len(result.entities)) for result in tagger.pipe(records)]
        [(1, 1), (2, 0)]
        """
        inputs.check_many_texts(texts)
        if batch_size < 1:
            raise AstralError(f"batch_size must be at least 1, not {batch_size}")

        def read(text: Input) -> Document:
            inputs.check_text_with_context(text)
            return self.read(text)

        return self._stream(map(read, texts), batch_size, "texts")

    def tag_column(self, frame: "DataFrame", column: str | Sequence[str] = "text") -> "DataFrame":
        """A copy of a pandas DataFrame with an `entities` column, which `to_parquet` can write.

        Given a list of columns, it tags each, and every entity has its `column`.

        >>> import pandas
        >>> frame = pandas.DataFrame({"note": ["It rained in Lima.", None]})
        >>> tagged = tagger.tag_column(frame, "note")
        >>> [[entity["text"] for entity in row] for row in tagged["entities"]]
        [['Lima'], []]
        """

        def tag_rows(rows: Iterable[Any], columns: Sequence[str]) -> Iterator[TaggedColumns]:
            read = partial(read_columns, tokeniser=self.tokeniser, text_keys=columns)
            return self._stream(map(read, rows), BATCH_SIZE, "rows")

        return with_entities(frame, column, tag_rows, self.options)

    def read(self, text: Input) -> Document:
        """Splits a text, or the text of a record, into sentences of words."""
        try:
            return read_record(inputs.as_record(text), self.tokeniser)
        except AstralError as error:
            raise self.discreet(error) from None

    def tag(self, documents: Sequence[Document]) -> list[TaggedText]:
        """Tags a batch of documents that have been `read`."""
        return list(map(_unless_failed, self.try_to_tag(documents)))

    @overload
    def try_to_tag(self, records: Sequence[Document]) -> list[TaggedText | AstralError]: ...
    @overload
    def try_to_tag(
        self, records: Sequence[Document | TextColumns]
    ) -> list[TaggedText | TaggedColumns | AstralError]: ...
    def try_to_tag(self, records: Sequence[Document | TextColumns]) -> Sequence[object]:
        """Like `tag`, but a record of which any part cannot be tagged fails alone, and whole."""
        outcomes: dict[int, object] = {}
        texts: dict[int, list[Document]] = {}
        for position, record in enumerate(records):
            try:
                texts[position] = self.texts_in(record)
            except AstralError as error:
                outcomes[position] = self.discreet(error)
        try:
            # Rows have short values in common, and the network reads each once.
            distinct = {id(each): each for each in flatten(texts.values())}
            predictions = dict(zip(distinct, self.predict(list(distinct.values())), strict=True))
        except ModelUnavailable:
            raise
        except AstralError as error:
            if len(records) == 1:
                return [self.discreet(error)]
            return [self.try_to_tag([record])[0] for record in records]
        for position, own in texts.items():
            try:
                found = [predictions[id(each)] for each in own]
                outcomes[position] = self.finish_record(records[position], own, found)
            except AstralError as error:
                outcomes[position] = self.discreet(error)
        return [outcomes[position] for position in range(len(records))]

    def texts_in(self, record: Document | TextColumns) -> list[Document]:
        """What the network must read of a record. To redact it, that is every field."""
        texts = self._redactor.texts_in(record) if self._redactor else [*texts_of(record).values()]
        if self.refuses_foreign:
            refuse_foreign(texts, self.options.redact)
        return texts

    def predict(self, documents: Sequence[Document]) -> list[list[Prediction]]:
        """Runs the network. For each document, it gives a prediction for each sentence.

        The scores are the network's own, before calibration.
        """
        predictions: list[Prediction] = []
        for batch in network_batches(documents):
            with self.lock:
                predictions += predict_plain(self.backend, batch, **self.extras)
        return list(split_into(predictions, [len(document.sentences) for document in documents]))

    def finish_record(
        self,
        record: Document | TextColumns,
        texts: Sequence[Document],
        predictions: Sequence[Sequence[Prediction]],
    ) -> TaggedText | TaggedColumns:
        """A record's result, from the predictions for each of its `texts_in`."""
        if self._redactor:
            return self._redactor(record, list(map(self._reading, texts, predictions)))
        if isinstance(record, Document):
            return self.finish(record, predictions[0])
        entities = (result.entities for result in map(self.finish, texts, predictions))
        return TaggedColumns(record.fields, dict(zip(record.texts, entities, strict=True)))

    def finish(self, document: Document, predictions: Sequence[Prediction]) -> TaggedText:
        """Applies calibration, thresholds, rules and the choice of types, in that order."""
        options, reading = self.options, self._reading(document, predictions)
        if self._redactor:  # the network has not read its fields, so they cannot be passed on
            return cast(TaggedText, self._redactor(replace(document, fields={}), [reading]))
        alternatives = [each.n_best for each in predictions]
        return assemble(
            document,
            self._rules.apply(document, reading.entities, self.labels, self.backend.is_nested),
            self.labels,
            reading.probabilities if options.probabilities else None,
            best_combinations(alternatives, options.n_best) if options.n_best else None,
        )

    def discreet(self, error: AstralError) -> AstralError:
        """An error to show or to log. If this tagger redacts, that quotes nothing of a record."""
        if self.options.redact and not isinstance(error, ModelUnavailable):
            return AstralError(without_data(str(error)))
        return error

    def _reading(self, document: Document, predictions: Sequence[Prediction]) -> ModelReading:
        entities = model_entities(document, map(self._confident, predictions))
        probabilities = [word for each in predictions for word in each.probabilities]
        return ModelReading(document, entities, probabilities)

    def _confident(self, prediction: Prediction) -> Iterator[Span]:
        """The spans that meet their type's threshold, with their calibrated scores."""
        calibrator = None if self.options.redact else prediction.calibrator or self._calibrator
        for span in prediction.spans:
            if calibrator:
                span = replace(span, score=calibrated_score(calibrator, span))
            if (span.score or 0) + _THRESHOLD_TOLERANCE >= self.thresholds[span.label]:
                yield span

    def _stream(
        self, records: Iterable[Document | TextColumns], batch_size: int, name: str
    ) -> Iterator[Any]:
        position = 0
        try:
            for batch in read_ahead(records, characters_in, batch_size):
                for outcome in self.try_to_tag(batch):
                    yield _unless_failed(outcome)
                    position += 1
        except ModelUnavailable:
            raise
        except AstralError as error:
            cause = None if self.options.redact else error
            raise AstralError(f"{name}[{position}]: {self.discreet(error)}") from cause


def _unless_failed(outcome: Result | AstralError) -> Result:
    if isinstance(outcome, AstralError):
        raise outcome
    return outcome
