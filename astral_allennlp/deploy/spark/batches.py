"""What an executor does with one Arrow batch of texts."""

from typing import TYPE_CHECKING, Any

from astral_allennlp.deploy.bulk.parquet import result_types
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.redaction.discretion import without_data
from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.tagging.streaming import read_and_tag
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document

if TYPE_CHECKING:
    from pyarrow import Array, DataType


def result_type() -> "DataType":
    """A row has either entities, of the type that Parquet output gives them, or an error."""
    import pyarrow

    return pyarrow.struct([("entities", result_types()["entities"]), ("error", pyarrow.string())])


def tag_texts(tagger: Tagger, texts: "Array", keep_errors: bool) -> "Array":
    """One result for each of `texts`, which are UTF-8 bytes. A null is an empty text."""
    import pyarrow

    def read(content: bytes) -> Document:
        try:
            return tagger.read(content.decode())
        except UnicodeDecodeError as error:
            raise AstralError(f"it is not valid UTF-8, at byte {error.start:,}") from error

    contents = [content or b"" for content in texts.to_pylist()]
    # Spark's batch may hold thousands of long texts, too many to keep as words all at once.
    batches = read_ahead(contents, len)
    outcomes = (each for batch in batches for each in read_and_tag(tagger, read, batch))
    rows: list[dict[str, Any]] = []
    for content, outcome in zip(contents, outcomes, strict=True):
        if isinstance(outcome, TaggedText):
            rows.append({"entities": list(map(vars, outcome.entities))})
        else:
            rows.append(failure(outcome, f"A text of {len(content):,} bytes", keep_errors))
    return pyarrow.array(rows, result_type())


def failure(error: object, subject: str, keep_errors: bool) -> dict[str, Any]:
    """The result of a row that could not be tagged, unless that is to fail the job."""
    if keep_errors:
        return {"error": str(error)}
    # This goes into the cluster's logs, which are no place for the text.
    raise AstralError(
        f"{subject} could not be tagged: {without_data(str(error)).rstrip('.')}. "
        "To find such rows, and go on past them, give add_entities an error_column."
    )
