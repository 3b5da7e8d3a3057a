from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Dict, List, Optional

from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from astral_allennlp.corpus.records import read_record
from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.tagging.batching import BATCH_SIZE
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.predict_file import tag_json_lines
from astral_allennlp.tagging.results import Candidate, TaggedText
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document, Span

Record = Dict[str, Any]


@dataclass(frozen=True)
class Tagging:
    """A result in the shape of a corpus's document, for scoring it or writing it as one."""

    document: Document
    probabilities: Optional[tuple[Mapping[str, float], ...]]
    n_best: Optional[tuple[Candidate, ...]]

    @classmethod
    def of(cls, document: Document, result: TaggedText) -> "Tagging":
        sentences, entities, first = [], deque(result.entities), 0
        for sentence in document.sentences:
            spans, length = [], len(sentence.words)
            while entities and entities[0].token_start < first + length:
                found = entities.popleft()
                start, end = found.token_start - first, min(found.token_end - first, length)
                spans.append(Span(start, end, found.label, found.score))
            sentences.append(sentence.with_spans(spans))
            first += length
        tagged = replace(document, sentences=tuple(sentences))
        return cls(tagged, result.probabilities, result.n_best)


@Predictor.register("astral_ner")
class NerPredictor(Predictor):
    """Registered as `astral_ner`: AllenNLP's interface to a `Tagger`. It is safe across threads.

    `--predictor-args` takes the options of `astral_allennlp.load`.
    """

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        threshold: Optional[float] = None,
        n_best: int = 0,
        probabilities: bool = False,
        precision: str = "auto",
        **unknown: Any,
    ) -> None:
        """`unknown` holds any others of the `TaggingOptions`, such as `types` and `rules`."""
        options = TaggingOptions.from_keywords(
            threshold=threshold, n_best=n_best, probabilities=probabilities, **unknown
        )
        self._backend = AllenNlpBackend(model, dataset_reader, precision)
        super().__init__(model, dataset_reader, frozen)
        self.tagger = Tagger(self._backend, options, self._backend.model.manifest)
        self.tokeniser, self.labels = self.tagger.tokeniser, list(self.tagger.labels)

    def tag(self, documents: Sequence[Document]) -> list[Tagging]:
        """Each document, with the entities that were found in it as its spans."""
        return list(map(Tagging.of, documents, self.tagger.tag(documents)))

    def predict_json(self, inputs: Record) -> Record:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: List[Record]) -> List[Record]:
        documents = [read_record(record, self.tokeniser) for record in inputs]
        return [result.to_dict() for result in self.tagger.tag(documents)]

    def predict_instance(self, instance: Instance) -> Record:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: List[Instance]) -> List[Record]:
        """Each instance is tagged in its document's context, and returned as one sentence."""
        with self.tagger.lock:
            predictions = self._backend.predict_instances(instances, **self.tagger.extras)
        sentences = (Document.from_words([each["metadata"]["words"]]) for each in instances)
        pairs = zip(sentences, predictions, strict=True)
        return [self.tagger.finish(sentence, [found]).to_dict() for sentence, found in pairs]

    def predict_file(
        self,
        source: str,
        target: Optional[str] = None,
        echo: bool = False,
        batch_size: Optional[int] = None,
    ) -> None:
        """Streams JSON Lines from `source` (`-` is standard input) to `target`, or echoes them.

        A line that cannot be read gets an error record. If there was one, this raises at the end.
        """
        size = BATCH_SIZE if batch_size is None else batch_size
        tag_json_lines(self.tagger, source, target, echo, size)
