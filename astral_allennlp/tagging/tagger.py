"""Where every text is tagged, whether it came from Python, a file, spaCy or the server.

record → `read` → Document → `predict` (the Backend) → scored spans → `finish` → TaggedText
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from more_itertools import split_into

from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.errors import AstralError
from astral_allennlp.sources.records import read_record
from astral_allennlp.tagging import inputs
from astral_allennlp.tagging.assembly import assemble, model_entities
from astral_allennlp.tagging.backend import Backend, Prediction
from astral_allennlp.tagging.batching import BATCH_SIZE, characters_in, network_batches, read_ahead
from astral_allennlp.tagging.calibration import calibrated_score
from astral_allennlp.tagging.dataframes import with_entities
from astral_allennlp.tagging.inputs import Input
from astral_allennlp.tagging.locks import fork_safe_lock
from astral_allennlp.tagging.markup import predict_plain
from astral_allennlp.tagging.n_best import best_combinations
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.redaction.redactor import Redactor
from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.tagging.rules.matching import Rules
from astral_allennlp.tagging.rules.rule_sources import PERSONAL_RULES
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.escapes import with_escapes_read

if TYPE_CHECKING:
    from pandas import DataFrame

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
        """The model's `manifest` supplies its calibration and its thresholds."""
        self.backend = backend
        self.options = options or TaggingOptions()
        self.tokeniser = backend.tokeniser
        if self.options.line_breaks:
            self.tokeniser = replace(self.tokeniser, line_breaks=self.options.line_breaks)
        always = [PERSONAL_RULES] if self.options.redact else []
        self._rules = Rules([*self.options.rules, *always], self.tokeniser)
        known = sorted({*backend.labels, *self._rules.labels})
        self.options.check_types(known)
        #: The types of entity that it reports.
        self.labels = tuple(label for label in known if label in (self.options.types or known))
        self._redactor = (
            Redactor(self.labels, self._rules, self.options) if self.options.redact else None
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
        inputs.warn_of_many_texts(text)
        return self.tag([self.read(text)])[0]

    def pipe(self, texts: Iterable[Input], batch_size: int = BATCH_SIZE) -> Iterator[TaggedText]:
        """Tags many texts, in order. It reads at most `batch_size` ahead of what it has yielded.

        >>> records = [{"id": 1, "text": "It rained in Lima."}, {"id": 2, "text": "It is late."}]
        >>> [(result.fields["id"], len(result.entities)) for result in tagger.pipe(records)]
        [(1, 1), (2, 0)]
        """
        if isinstance(texts, str | Mapping):
            raise AstralError("pipe takes many texts. For one, call the tagger itself.")
        if batch_size < 1:
            raise AstralError(f"batch_size must be at least 1, not {batch_size}")
        inputs.warn_of_a_table(texts)
        return self._stream(texts, batch_size)

    def tag_column(self, frame: "DataFrame", column: str = "text") -> "DataFrame":
        """A copy of a pandas DataFrame with an `entities` column, which `to_parquet` can write.

        >>> import pandas
        >>> frame = pandas.DataFrame({"note": ["It rained in Lima.", None]})
        >>> tagged = tagger.tag_column(frame, "note")
        >>> [[entity["text"] for entity in row] for row in tagged["entities"]]
        [['Lima'], []]
        """
        return with_entities(frame, column, self.pipe, redacted=self.options.redact)

    def read(self, text: Input) -> Document:
        """Splits a text, or the text of a record, into sentences of words."""
        return read_record(inputs.as_record(text), self.tokeniser)

    def tag(self, documents: Sequence[Document]) -> list[TaggedText]:
        """Tags a batch of documents that have been `read`."""
        documents = self._unescaped(documents)
        return list(map(self.finish, documents, self.predict(documents)))

    def try_to_tag(self, documents: Sequence[Document]) -> list[TaggedText | AstralError]:
        """Like `tag`, but a document on which a rule runs out of time fails no other."""
        documents = self._unescaped(documents)
        outcomes: list[TaggedText | AstralError] = []
        for document, predictions in zip(documents, self.predict(documents), strict=True):
            try:
                outcomes.append(self.finish(document, predictions))
            except AstralError as error:
                outcomes.append(error)
        return outcomes

    def predict(self, documents: Sequence[Document]) -> list[list[Prediction]]:
        """Runs the network. For each document, it gives a prediction for each sentence.

        The scores are the network's own, before calibration.
        """
        predictions: list[Prediction] = []
        for batch in network_batches(documents):
            with self.lock:
                predictions += predict_plain(self.backend, batch, **self.extras)
        return list(split_into(predictions, [len(document.sentences) for document in documents]))

    def finish(self, document: Document, predictions: Sequence[Prediction]) -> TaggedText:
        """Applies calibration, thresholds, rules and the choice of types, in that order."""
        options = self.options
        entities = model_entities(document, (self._confident(each.spans) for each in predictions))
        probabilities = [word for each in predictions for word in each.probabilities]
        if self._redactor:
            return self._redactor(document, entities, probabilities)
        entities = self._rules.apply(document, entities, self.labels, self.backend.is_nested)
        alternatives = [each.n_best for each in predictions]
        return assemble(
            document,
            entities,
            self.labels,
            probabilities if options.probabilities else None,
            best_combinations(alternatives, options.n_best) if options.n_best else None,
        )

    def _unescaped(self, documents: Sequence[Document]) -> Sequence[Document]:
        """Redaction must find a name however it is spelt, as in `Ana%20Silva`."""
        if not self._redactor:
            return documents
        return [with_escapes_read(document, self.tokeniser) for document in documents]

    def _confident(self, spans: Iterable[Span]) -> Iterator[Span]:
        """The spans that meet their type's threshold, with their calibrated scores."""
        for span in spans:
            if self._calibrator:
                span = replace(span, score=calibrated_score(self._calibrator, span))
            if (span.score or 0) + _THRESHOLD_TOLERANCE >= self.thresholds[span.label]:
                yield span

    def _stream(self, texts: Iterable[Input], batch_size: int) -> Iterator[TaggedText]:
        def read(text: Input) -> Document:
            inputs.check_text_with_context(text)
            return self.read(text)

        position = 0
        try:
            for batch in read_ahead(map(read, texts), characters_in, batch_size):
                for result in map(self.finish, batch, self.predict(batch)):
                    yield result
                    position += 1
        except AstralError as error:
            raise AstralError(f"texts[{position}]: {error}") from error
