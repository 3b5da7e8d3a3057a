"""Says what a file is when it is in none of the formats, and what to do about it."""

import re
from collections import Counter
from collections.abc import Sequence

from astral_allennlp.corpus.format_table import READABLE
from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import is_clear_tag, prefix_first
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.errors import AstralError, quote

# A line with more cells than this is more likely prose than a word with its tags.
_MAX_COLUMNS = 5
_UNLABELLED = "To find the entities in text that has no labels, use `astral tag`"
_CONVERT = 'convert it to records such as {"text": "Ana left", "entities": [[0, 3, "PER"]]}'

# Each pattern is matched at the start of the file's bytes.
_BINARY_FILES = {
    rb"PK\x03\x04.*(\[Content_Types\]|_rels/|docProps/|xl/|opendocument)": (
        "an office workbook or document; save its table as CSV"
    ),
    rb"PK\x03\x04": "a zip archive; unpack it, and name the file or folder inside",
    rb"\xd0\xcf\x11\xe0": "an office workbook or document; save its table as CSV",
    rb"(?=.{257}ustar).*(astral\.json|config\.json|weights\.th)\x00": (
        "a model archive, not labelled text; `astral info` describes it"
    ),
    rb".{257}ustar {0,2}\x00": "a tar archive; unpack it, or if it is a model, see `astral info`",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not by gzip; unpack it",
    rb"ARROW1\x00|\xff\xff\xff\xff": "an Arrow file; save the dataset with `to_parquet`",
    rb"PAR1[\x00-\x1f]": "a Parquet file that is cut short",
    rb"%PDF-": "a PDF, which holds no labels",
    rb"\x80[\x02-\x05]": "a pickle, which is never opened; save its records as JSON",
}
_TEXT_FILES = {
    r"(?m)^(nlu:|- intent:|## intent:)": f"Rasa's training data; {_CONVERT}",
    r"\A\s*# ?(webanno|de\.tudarmstadt)|\A#FORMAT=WebAnno": (
        "an old WebAnno TSV; export it as WebAnno TSV 3"
    ),
    r"\A\s*<(\?xml|!DOCTYPE)|</[A-Za-z][\w:.-]*>": f"XML, or text with inline XML tags; {_CONVERT}",
    r"\[[^\[\]\n]{1,100}\]\([A-Za-z_]+\)": f"text with inline [name](type) marks; {_CONVERT}",
    r"\[[^\[\]\n]{1,100}\][A-Z]{2}": (
        "text with [name]TYPE marks; save the texts alone, one on each line, and read that with "
        "--format inline"
    ),
    r"\S/O \S+/[A-Z]": f"text with inline word/TAG marks; {_CONVERT}",
}
_RECORD_KEYS = {
    "rasa_nlu_data": "Rasa's training data",
    "common_examples": "Rasa's training data",
    "vertexSet": "DocRED's JSON",
    "paragraphs": "spaCy 2's training JSON",
    "passages": "BioC JSON",
}


def refuse_binary(source: Source) -> None:
    """Raises if the file is of a binary kind that is not read."""
    for pattern, what in _BINARY_FILES.items():
        if re.match(pattern, source.head, re.DOTALL):
            raise _refusal(source, None, f"this is {what}")


def refuse_other_text(source: Source) -> None:
    """For text that could not be read as columns: raises unless it does have a tag on each line."""
    lines = [line[:1000] for line in source.first_lines if not line.startswith("# ")]
    rows = [re.split(r'[\s,;|"]+', line.strip(' \t"')) for line in lines]
    tagged = sum(map(_has_tag, rows))
    numbered = sum(row[-1].isdigit() and len(row) <= _MAX_COLUMNS for row in rows)
    # Most words are outside any entity, whatever their tag is called.
    endings = Counter(row[-1] for row in rows if 1 < len(row) <= _MAX_COLUMNS)
    alike = max(endings.values(), default=0)
    is_labelled = (
        4 * tagged >= len(rows) or numbered > 0.8 * len(rows) or 2 * alike >= len(rows) > 2
    )
    if is_labelled or source.options.tag_column or source.options.outside:
        return
    for pattern, what in _TEXT_FILES.items():
        if re.search(pattern, "\n".join(line[:1000] for line in source.first_lines)):
            raise _refusal(source, None, f"this is {what}")
    # Short rows of one width may hold tags of a kind that is not recognised.
    advice = ""
    widths = {len(row) for row in rows}
    if len(widths) == 1 and 2 <= min(widths) <= _MAX_COLUMNS:
        advice = ". If a column does hold tags, name it with the `tag_column` option (--tag-column)"
    cause = "no column holds tags such as O and B-PER, so this seems to be unlabelled text"
    raise _refusal(source, 1, f"{cause}{advice}. {_UNLABELLED}")


def _has_tag(row: list[str]) -> bool:
    typed = (cell for cell in row if cell != "O" or len(row) <= _MAX_COLUMNS)
    return any(is_clear_tag(prefix_first(cell)) for cell in typed)


def refuse_other_records(source: Source, records: Sequence[FileRecord]) -> None:
    """Raises if the records are those of a tool whose format is not read."""
    for record in records[:100]:
        first = record.first_item("entities")
        has_entity_key = isinstance(first, dict) and "entity" in first
        if has_entity_key and (FileRecord(0, first).key("value") or record.key("intent")):
            raise _refusal(source, None, f"this is Rasa's training data; {_CONVERT}")


def unknown_records(source: Source, first: FileRecord) -> AstralError:
    for key, what in _RECORD_KEYS.items():
        if first.key(key):
            return _refusal(source, None, f"this is {what}; {_CONVERT}")
    return _refusal(
        source,
        first.line,
        f"no labels were found among the keys {quote(list(first.values))}; expected lists of "
        "`tokens` and `ner_tags`, or `text` with `spans`, `label` or `entities`. "
        f"The `word_column` and `tag_column` options name other keys. {_UNLABELLED}",
    )


def _refusal(source: Source, line: int | None, cause: str) -> AstralError:
    return source.error(line, f"{cause}. The formats that are read are {', '.join(READABLE)}")
