"""Fuzzes one of our parsers with atheris. Anything but a corpus or an `AstralError` is a finding.

    pip install atheris
    python benchmarks/fuzz.py columns runs/fuzz --seconds 600

A finding is saved in the folder. A second run continues from the inputs that the first one kept.
"""

import json
import random
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import atheris
import typer

with atheris.instrument_imports(include=["astral_allennlp.corpus", "astral_allennlp.sources"]):
    from astral_allennlp.core.word_vectors import read_word_vectors
    from astral_allennlp.corpus.reading import FORMATS, ReadOptions, read_corpus
    from astral_allennlp.corpus.schemes import write_tags
    from astral_allennlp.corpus.writing import write_corpus
    from astral_allennlp.errors import AstralError
    from astral_allennlp.sources import json_lines, records
    from astral_allennlp.tagging.assembly import assemble, model_entities
    from astral_allennlp.text.document import Document
    from astral_allennlp.text.tokeniser import Tokeniser

SAMPLES = Path(__file__).parent.parent / "fixtures/formats"
#: Each format is a target. `json` is all the JSON formats, and `table` all the CSV ones.
TARGETS = (*FORMATS, "json", "table", "parquet", "records", "vectors")
#: Each of these may take the place of any value in a JSON input.
ODD_VALUES = (
    None,
    True,
    -1,
    0,
    2,
    10**30,
    0.5,
    "",
    " ",
    "?",
    "O",
    "😀\r\n",
    [],
    [[]],
    [1],
    {},
    [{}],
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
        assert all(0 <= span.start < span.end <= len(sentence.words) for span in sentence.all_spans)


def read_file(parser: str, path: Path, content: bytes) -> None:
    # Mutations of compressed bytes would never get past zlib.
    path.write_bytes(zlib.compress(content) if parser == "spacy" else content)
    # Half of the inputs go through the detection of the format.
    options = ReadOptions(format=parser if parser in FORMATS and len(content) % 2 else None)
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


def mutate(content: bytes, max_size: int, seed: int) -> bytes:
    """Changes one value of a JSON input half of the time, since changed bytes mostly break it."""
    rng = random.Random(seed)
    with suppress(ValueError, RecursionError):
        if rng.random() < 0.5:
            return json.dumps(with_odd_value(json.loads(content), rng)).encode()[:max_size]
    return atheris.Mutate(content, max_size)


def with_odd_value(value: Any, rng: random.Random) -> Any:
    if not isinstance(value, list | dict) or not value or rng.random() < 0.15:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_odd_value(value[key], rng)
    return value


def first_inputs(parser: str, scratch: Path) -> list[bytes]:
    if parser == "vectors":
        return [VECTORS]
    if parser == "records":
        return [json.dumps(record, ensure_ascii=False).encode() for record in RECORDS]
    if parser == "spacy":
        write_corpus(read_corpus(SAMPLES / "columns.tsv").documents, scratch, "spacy")
        return [zlib.decompress(scratch.read_bytes())]
    if parser == "parquet":
        return [parquet_sample(scratch)]
    pattern = {"json": "*.json*", "table": "*.csv"}.get(parser, f"{parser}.*")
    paths = sorted(SAMPLES.glob(pattern))
    # JSON Lines are given as arrays too, which `mutate` can parse.
    lines = (path.read_bytes().splitlines() for path in paths if path.suffix == ".jsonl")
    return [path.read_bytes() for path in paths] + [b"[%s]" % b",".join(each) for each in lines]


def parquet_sample(scratch: Path) -> bytes:
    import pyarrow.parquet

    features = {"ner_tags": {"feature": {"names": ["O", "B-PER"], "_type": "ClassLabel"}}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table({"tokens": [["Ana", "left"]], "ner_tags": [[1, 0]]}, metadata=metadata)
    pyarrow.parquet.write_table(table, scratch, compression="none")
    return scratch.read_bytes()


def main(
    parser: Annotated[str, typer.Argument(help=", ".join(TARGETS))],
    out: Annotated[Path, typer.Argument(help="For inputs and findings.")],
    seconds: Annotated[int, typer.Option(min=1)] = 600,
) -> None:
    """Fuzz one of our parsers."""
    if parser not in TARGETS:
        sys.exit(f"error: choose a parser from {', '.join(TARGETS)}")
    kept, scratch = out / parser, out / f"{parser}.input"
    kept.mkdir(parents=True, exist_ok=True)
    if parser == "brat":
        scratch = out / "brat.ann"
        (out / "brat.txt").write_bytes((SAMPLES / "brat.txt").read_bytes())
    for number, content in enumerate(first_inputs(parser, scratch)):
        (kept / str(number)).write_bytes(content)
    target: Callable[[bytes], None] = partial(read_file, parser, scratch)
    if parser == "records":
        target = partial(read_record, Tokeniser())
    if parser == "vectors":
        target = partial(read_vectors, scratch)
    for content in first_inputs(parser, scratch):
        target(content)  # or importing spaCy would count against the first input's time limit
    limits = f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=4000", "-seed=1"
    atheris.Setup(
        [sys.argv[0], str(kept), f"-artifact_prefix={kept}-", *limits],
        target,
        custom_mutator=mutate,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    typer.run(main)
