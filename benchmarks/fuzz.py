"""Fuzzes one of our parsers with atheris. Anything but a corpus or an `AstralError` is a finding.

    pip install atheris
    python benchmarks/fuzz.py columns runs/fuzz --seconds 600

A finding is saved in the folder. A second run goes on from the inputs that the first one kept.
"""

import json
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import atheris
import typer

with atheris.instrument_imports(include=["astral_allennlp.corpus"]):
    from astral_allennlp.core.vectors.word_file import read_word_vectors
    from astral_allennlp.corpus import json_lines, records
    from astral_allennlp.corpus.reading import ReadOptions, read_corpus
    from astral_allennlp.corpus.schemes import write_tags
    from astral_allennlp.corpus.writing import write_corpus
    from astral_allennlp.errors import AstralError
    from astral_allennlp.tagging.assembly import assemble, model_entities
    from astral_allennlp.text.document import Document
    from astral_allennlp.text.tokeniser import Tokeniser

SAMPLE = Path(__file__).parent.parent / "fixtures/sample"
#: The formats whose files each parser starts from.
FORMATS = {
    "columns": ("columns", "csv"),
    "json": ("tokens", "doccano", "prodigy", "label-studio"),
    "iob": ("iob",),
    "spacy": ("spacy",),
    "ontonotes": (),
    "records": (),
    "vectors": (),
}
ONTONOTES = b"#begin document (nw/x); part 000\n" + b"".join(
    b"nw/x 0 0 Ana NN * - - - - %s -\n" % cell for cell in (b"(ORG*", b"*)", b"*", b"(GPE)")
)
VECTORS = b"2 3\nthe 0.5 -1 2e-1\n. . 1 2 3\n"
RECORDS = {"text": "Ana left. 北京", "id": 1}, {"tokens": ["Ana"]}, {"sentences": [["Ana"], []]}


def as_prediction(document: Document) -> dict[str, object]:
    entities = model_entities(document, (sentence.spans for sentence in document.sentences))
    return assemble(document, entities, ()).to_dict()


def check(document: Document) -> None:
    for sentence in document.sentences:
        assert sentence.words == tuple(document.text[a:b] for a, b in sentence.offsets)
        assert len(write_tags(sentence)) == len(sentence.words) > 0


def read_file(parser: str, path: Path, content: bytes) -> None:
    # Mutations of compressed bytes would never get past zlib.
    path.write_bytes(zlib.compress(content) if parser == "spacy" else content)
    options = ReadOptions(format=None if parser in ("columns", "json") else parser)
    with suppress(AstralError):
        for document in read_corpus(path, options).documents:
            check(document)


def read_record(tokeniser: Tokeniser, content: bytes) -> None:
    with suppress(AstralError):
        record = json_lines.parse_line(content.decode(errors="surrogateescape"))
        check(document := records.read_record(record, tokeniser))
        json_lines.dump_line(as_prediction(document)).encode()


def read_vectors(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    with suppress(AstralError):
        assert len({len(row) for row in read_word_vectors(path, 100).values()}) == 1


def first_inputs(parser: str, scratch: Path) -> list[bytes]:
    (first, *_) = read_corpus(SAMPLE / "dev.conll").documents
    documents = [Document.from_sentences([sentence]) for sentence in first.sentences[:2]]
    contents = {"ontonotes": [ONTONOTES], "vectors": [VECTORS]}.get(parser, [])
    if parser == "records":
        contents += [json.dumps(record, ensure_ascii=False).encode() for record in RECORDS]
    if parser == "json":
        predictions = (as_prediction(d) for d in documents)
        contents.append("".join(map(json_lines.dump_line, predictions)).encode())
    for format in FORMATS[parser]:
        write_corpus(documents, scratch, format)
        content = scratch.read_bytes()
        contents.append(zlib.decompress(content) if format == "spacy" else content)
    return contents


def main(
    parser: Annotated[str, typer.Argument(help=", ".join(FORMATS))],
    out: Annotated[Path, typer.Argument(help="For inputs and findings.")],
    seconds: Annotated[int, typer.Option(min=1)] = 600,
) -> None:
    """Fuzz one of our parsers."""
    if parser not in FORMATS:
        sys.exit(f"error: choose a parser from {', '.join(FORMATS)}")
    kept, scratch = out / parser, out / f"{parser}.input"
    kept.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(first_inputs(parser, scratch)):
        (kept / str(number)).write_bytes(content)
    target: Callable[[bytes], None] = partial(read_file, parser, scratch)
    if parser == "records":
        target = partial(read_record, Tokeniser())
    if parser == "vectors":
        target = partial(read_vectors, scratch)
    limits = f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=4000", "-seed=1"
    atheris.Setup([sys.argv[0], str(kept), f"-artifact_prefix={kept}-", *limits], target)
    atheris.Fuzz()


if __name__ == "__main__":
    typer.run(main)
