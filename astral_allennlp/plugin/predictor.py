import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Dict, List, Optional

from allennlp.common import Tqdm
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from astral_allennlp.corpus.document import Document
from astral_allennlp.corpus.json_lines import dump_line, open_bytes, open_lines, parse_line
from astral_allennlp.corpus.records import Tagging, read_record, write_record
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.decoding import Decoder, document_size, gather
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder
from astral_allennlp.plugin.models.base import ChainTagger
from astral_allennlp.plugin.reader import NerReader, stored_tokeniser

Record = Dict[str, Any]

_MOST_RECORDS = 1000


@Predictor.register("astral_ner")
class NerPredictor(Predictor):
    """Registered as `astral_ner`, the default predictor of our taggers. Safe across threads.

    Entities that score under `threshold` are left out. `n_best` adds that many whole taggings,
    and `probabilities` adds each word's probability of each type. A `precision` of `int8` makes
    the model's frozen encoder faster on a CPU, and slightly less exact.
    """

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        threshold: float = 0.0,
        n_best: int = 0,
        probabilities: bool = False,
        precision: str = "auto",
        **unknown: Any,
    ) -> None:
        if unknown:
            raise AstralError(
                f"The predictor has no option called {', '.join(unknown)}. "
                "Its options are threshold, n_best, probabilities and precision."
            )
        if not isinstance(model, ChainTagger) or not isinstance(dataset_reader, NerReader):
            raise AstralError("The astral_ner predictor needs one of our taggers, and our reader.")
        if precision not in ("auto", "int8"):
            raise AstralError(f"precision must be auto or int8, not {precision!r}")
        super().__init__(model, dataset_reader, frozen)
        for module in model.modules() if precision == "int8" else ():
            if isinstance(module, DocumentEmbedder):
                module.use_int8()
        self.tokeniser = stored_tokeniser(model.vocab)
        self.labels = model.tags.types
        self._decoder = Decoder(model, dataset_reader, threshold, n_best, probabilities)
        self._lock = threading.Lock()

    def tag(self, documents: Sequence[Document]) -> list[Tagging]:
        with self._lock:
            return self._decoder(documents)

    def predict_json(self, inputs: Record) -> Record:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: List[Record]) -> List[Record]:
        documents = [read_record(record, self.tokeniser) for record in inputs]
        return list(map(write_record, inputs, self.tag(documents)))

    def predict_instance(self, instance: Instance) -> Record:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: List[Instance]) -> List[Record]:
        with self._lock:
            taggings = self._decoder.tag_instances(instances)
        return [write_record({"tokens": each.document.words}, each) for each in taggings]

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
        if batch_size is not None and batch_size < 1:
            raise AstralError(f"--batch-size must be at least 1, not {batch_size}")
        failures, first_failure = 0, ""
        with ExitStack() as stack:
            lines = stack.enter_context(open_lines(source))
            outputs = [stack.enter_context(open_bytes(target, "wb"))] if target else []
            outputs += [sys.stdout.buffer] if echo else []
            bar = stack.enter_context(
                Tqdm.tqdm(desc="tagging", unit=" records", disable=echo and sys.stdout.isatty())
            )
            for batch in gather(
                (self._read_line(*line) for line in lines),
                lambda read: document_size(read[1]) if read[1] else 0,
                batch_size or _MOST_RECORDS,
            ):
                taggings = iter(self.tag([document for _, document in batch if document]))
                results = [write_record(r, next(taggings)) if read else r for r, read in batch]
                for output in outputs:
                    output.write("".join(map(dump_line, results)).encode())
                    output.flush()
                bar.update(len(batch))
                for error in (record for record, document in batch if not document):
                    failures += 1
                    first_failure = first_failure or f"{source}:{error['line']}: {error['error']}"
        if failures:
            raise AstralError(
                f"{first_failure}. Lines that could not be read: {failures:,}. "
                "Each has an error record in its place, and the rest were tagged."
            )

    def _read_line(self, number: int, line: str) -> tuple[Record, Optional[Document]]:
        """A record and its document, or an error record and None."""
        try:
            record = parse_line(line)
            return record, read_record(record, self.tokeniser)
        except AstralError as error:
            return {"error": str(error), "line": number}, None
