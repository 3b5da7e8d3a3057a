"""`add_entities`, the only code that calls PySpark. It runs on the driver."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from more_itertools import duplicates_everseen

from astral_allennlp.archive.location import DEFAULT_MODEL
from astral_allennlp.deploy.spark.batches import result_type, tag_texts
from astral_allennlp.deploy.spark.redacting import redact_rows
from astral_allennlp.deploy.spark.shipping import Shipment, load_once
from astral_allennlp.errors import AstralError, did_you_mean, import_extra
from astral_allennlp.files import AnyPath
from astral_allennlp.tagging.options import TaggingOptions

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

#: Spark's names for its types of text. `void` is the type of a column that has only nulls.
_TEXT_TYPE = re.compile("string|varchar|char|void")
#: Arrow gives these as bytes or as bare structs, which redacting would corrupt.
_OPAQUE_TYPE = re.compile(r"\b(?:variant|geometry|geography|vector|matrix|udt)\b(?!:)")


def add_entities(
    frame: "DataFrame",
    model: AnyPath = DEFAULT_MODEL,
    column: str = "text",
    *,
    output_column: str = "entities",
    error_column: str | None = None,
    **options: Any,
) -> "DataFrame":
    """The same rows and columns, with one more that holds the entities in `column`.

    The model and the rules are checked and copied at once. The tagging waits for an action.

    Args:
        model: A shipped model's name, an archive or a run's folder, on the driver's disk.
        error_column: Adds a column that says why a row could not be tagged. That row's entities
            are then null. Without it, such a row fails the job.
        options: Those of `load`, except `n_best` and `probabilities`. With `redact`, every column
            that `keep` does not name is redacted, and a hidden number or date becomes null.
    """
    functions = import_extra("pyspark.sql.functions", "spark")
    if not hasattr(functions, "arrow_udf"):
        raise AstralError("add_entities needs PySpark 4.1 or later.")
    from pyarrow import Array
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructType

    if not hasattr(type(frame), "sparkSession"):
        raise AstralError("add_entities takes a Spark DataFrame. For pandas, use tag_column.")
    check_columns(frame.dtypes, column, [output_column, *filter(None, [error_column])])
    shipment = Shipment.pack(model, **options)
    column = next(name for name in frame.columns if name.lower() == column.lower())
    redacted = columns_to_redact(frame.dtypes, column, options)
    frame.sparkSession.addArtifacts(*map(str, shipment.files_on_driver), file=True)

    def tag(values: Array) -> Array:
        from pyspark import SparkFiles

        tagger = load_once(shipment, SparkFiles.getRootDirectory())
        if redacted:
            return redact_rows(tagger, values, column, keep_errors=bool(error_column))
        return tag_texts(tagger, values, keep_errors=bool(error_column))

    returned = from_arrow_type(result_type())
    if redacted:
        row_type = StructType([frame.schema[name] for name in redacted]).toNullable()
        sent = functions.struct(*(frame[_quoted(name)] for name in redacted)).cast(row_type)
        returned.add("cells", row_type)
    else:
        # Spark's strings need not be valid UTF-8. As bytes, one that is not spoils no other row.
        sent = frame[_quoted(column)].cast("binary")
    # Spark may copy a deterministic function into a later filter, and so tag each row twice.
    udf = functions.arrow_udf(tag, returned).asNondeterministic()
    tagged = frame.withColumn(output_column, udf(sent))
    result = tagged[_quoted(output_column)]
    cells = {name: result["cells"][name] for name in redacted}
    errors = {error_column: result["error"]} if error_column else {}
    return tagged.withColumns({**cells, output_column: result["entities"], **errors})


def columns_to_redact(
    dtypes: Sequence[tuple[str, str]], column: str, options: Mapping[str, Any]
) -> list[str]:
    """The text's column and each that is not kept. There are none without `redact`."""
    if not options.get("redact"):
        return []
    keeps = TaggingOptions.from_keywords(redact=True, keep=options.get("keep")).keeps
    wanted = [(name, dtype) for name, dtype in dtypes if name == column or not keeps(name)]
    for name in duplicates_everseen(name.lower() for name, _ in wanted):
        raise AstralError(f"There are two columns called {name}. Rename one, to redact them.")
    for name, dtype in wanted:
        if _OPAQUE_TYPE.search(dtype):
            raise AstralError(
                f"The column {name} cannot be redacted, as its type is {dtype}. "
                "Cast it to a string, drop it, or name it in keep."
            )
    return [name for name, _ in wanted]


def check_columns(dtypes: Sequence[tuple[str, str]], column: str, added: Sequence[str]) -> None:
    """`dtypes` has the name and type of each column. Like Spark, this ignores letter case."""
    if not isinstance(column, str):
        raise AstralError(
            "column is the name of one column. For several, call add_entities on each, with its "
            "own output_column."
        )
    names = [name for name, _ in dtypes]
    types = [dtype for name, dtype in dtypes if name.lower() == column.lower()]
    if len(types) != 1:
        advice = "" if types else did_you_mean(column, names)
        raise AstralError(
            f"The DataFrame needs one column called {column}.{advice} It has {', '.join(names)}."
        )
    if not _TEXT_TYPE.match(types[0]):
        raise AstralError(f"The column {column} must hold strings, but its type is {types[0]}.")
    for name in added:
        if name.lower() in map(str.lower, names):
            raise AstralError(
                f"There would be two columns called {name}. "
                "Choose another name with output_column or error_column."
            )
        names.append(name)


def _quoted(name: str) -> str:
    """Spark would read a dot in a bare name as a step into a struct."""
    return f"`{name.replace('`', '``')}`"
