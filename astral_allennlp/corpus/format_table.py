"""Every format that is read. This table drives detection, `--format`, `--to` and the docs.

A format's module has `read`, and `matches` if its content can be recognised. Both take the
`Source`. For a format of records they also take the records, or one record, of a JSON, Parquet or
CSV file. Its `write` takes documents and a tag scheme, and gives records, pieces of text or bytes.
Its `OWN_KEYS` are the keys that `write` uses, and a user's field of such a name is renamed. Its
`SUGGESTIONS_KEY` is the `tag_column` that reads a model's suggestions, if it keeps those apart.
A new format also needs a sample in `fixtures/formats` and a row in `docs/formats.md`.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from types import ModuleType
from typing import Any

from astral_allennlp.corpus.formats import (
    brat,
    cluener,
    columns,
    conllu,
    docbin,
    doccano,
    gliner,
    hipe,
    inline,
    iob,
    label_studio,
    ontonotes,
    predictions,
    prodigy,
    pubtator,
    sentence_rows,
    spans,
    stanza,
    tokens,
    webanno,
)
from astral_allennlp.text.document import Document


@dataclass(frozen=True)
class Format:
    name: str
    module: ModuleType
    _: KW_ONLY
    #: Whether it gives meaning to the keys of records, as opposed to parsing the file itself.
    of_records: bool = False
    #: Whether overlapping entities are read from it.
    nests: bool = False
    #: The suffixes of an output file that choose it.
    suffixes: tuple[str, ...] = ()
    #: The suffix that `astral split` gives its files, if there are no `suffixes`.
    usual_suffix: str = ".jsonl"
    #: The format that `astral split` writes instead, if it cannot write all that this one holds.
    nearest: str | None = None
    #: Which of the module's functions writes it.
    writer: str = "write"

    @property
    def write(self) -> Callable[[Sequence[Document], str], Any] | None:
        return getattr(self.module, self.writer, None)

    @property
    def suggestions_key(self) -> str | None:
        return getattr(self.module, "SUGGESTIONS_KEY", None)


#: In the order in which they are tried. A prediction may hold any other format's keys as well.
TABLE = {
    format.name: format
    for format in (
        Format("spacy", docbin, nests=True, suffixes=(".spacy",)),
        Format("brat", brat, nests=True, nearest="spans"),
        Format("webanno", webanno, nests=True, nearest="columns"),
        Format("pubtator", pubtator, nests=True, nearest="spans"),
        Format("ontonotes", ontonotes, nearest="columns"),
        Format("hipe", hipe, nests=True, nearest="columns"),
        Format("conllu", conllu, nests=True, suffixes=(".conllu",), nearest="columns"),
        Format("iob", iob, suffixes=(".iob",)),
        Format("inline", inline, nests=True, nearest="spans"),
        Format("predictions", predictions, of_records=True, nests=True, nearest="tokens"),
        Format("tokens", tokens, of_records=True, suffixes=(".jsonl", ".json", ".ndjson")),
        Format("stanza", stanza, of_records=True, nearest="tokens"),
        Format("gliner", gliner, of_records=True, nests=True, usual_suffix=".json"),
        Format("label-studio", label_studio, of_records=True, nests=True, usual_suffix=".json"),
        Format("cluener", cluener, of_records=True, nests=True, nearest="spans"),
        Format("spans", spans, of_records=True, nests=True),
        Format("prodigy", prodigy, of_records=True, nests=True),
        Format("rows", sentence_rows, of_records=True, nearest="tokens"),
        Format("doccano", doccano, of_records=True, nests=True),
        Format(
            "columns",
            columns,
            nests=True,
            suffixes=(".conll", ".tsv", ".txt", ".bio", ".iob2", ".bmes"),
        ),
        Format("csv", columns, nests=True, writer="write_csv", suffixes=(".csv",)),
    )
}
READABLE = tuple(sorted(TABLE))
WRITABLE = tuple(name for name in READABLE if TABLE[name].write)
