from typing import Any, Dict, List, Optional

from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.backend import AllenNlpBackend
from astral_allennlp.sources.records import read_record
from astral_allennlp.tagging.batching import BATCH_SIZE
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.streaming import tag_json_lines
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document

Record = Dict[str, Any]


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
        precision: str = "auto",
        **options: Any,
    ) -> None:
        chosen = TaggingOptions.from_keywords(**options)
        self._backend = AllenNlpBackend(model, dataset_reader, precision)
        super().__init__(model, dataset_reader, frozen)
        self.tagger = Tagger(self._backend, chosen, self._backend.model.manifest)
        self.tokeniser, self.labels = self.tagger.tokeniser, list(self.tagger.labels)

    def predict_json(self, inputs: Record) -> Record:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: List[Record]) -> List[Record]:
        try:
            documents = [read_record(record, self.tokeniser) for record in inputs]
        except AstralError as error:
            raise self.tagger.discreet(error) from None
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
