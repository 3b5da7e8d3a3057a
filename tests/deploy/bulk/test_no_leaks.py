"""Identifiers are planted in every place of every kind of input, and sought in every byte out."""

import csv
import gzip
import io
import json
import random
import traceback
import zipfile
from pathlib import Path

import pandas
import pyarrow
import pytest
from pyarrow import parquet

from astral_allennlp import AstralError, tag_files
from astral_allennlp.tagging.streaming import tag_json_lines
from tests.deploy.conftest import NAMES, ListBackend
from tests.sources.documents.samples import SCAN, deck, mail, pdf, word, workbook

UNREADABLE = "ᚠᚢᚦ"


class Planter:
    """Gives a new identifier each time, so that each must be found in its own place."""

    def __init__(self, seed, monkeypatch):
        self._random, self._monkeypatch, self.planted = random.Random(seed), monkeypatch, []

    def _word(self):
        self.planted.append("".join(self._random.choices("bcdfgklmnprstvz", k=7)))
        return self.planted[-1]

    def name(self):
        words = self._word().capitalize(), self._word().capitalize()
        self._monkeypatch.setitem(NAMES, words, ("PER", 0.9))
        return " ".join(words)

    def number(self):
        self.planted.append(str(self._random.randrange(2 * 10**9, 10**10)))
        return int(self.planted[-1])

    def any(self):
        makers = self.name, lambda: f"{self._word()}@example.org", lambda: str(self.number())
        return self._random.choice(makers)()

    def text(self):
        return f"Please write to {self.any()} today."

    def path(self, suffix):
        folder = Path("in", self.name())
        folder.mkdir(parents=True)
        return folder / f"{self.name().lower().replace(' ', '_')}{suffix}"

    def nested(self, depth=3):
        if not depth:
            return self._random.choice([self.any, self.text, self.number])()
        return {self.any(): [self.nested(depth - 1)], "inner": self.nested(depth - 1)}

    def records(self):
        return [
            {"text": self.text(), "meta": self.nested(), self.name(): self.number()},
            {"tokens": ["The", "scan"], "text": f"{self.name()}: The scan"},
            {"text": "Hi", "words": self.name().split()},
            {"text": self.text(), "note": f"{self.name()} {UNREADABLE}"},
            {"text": [self.name()]},
            {"text": self.number()},
            {self.name(): "no text"},
        ]

    def frame(self):
        def some(make):
            return [make() for _ in range(3)]

        frame = pandas.DataFrame(
            {
                "text": [self.text(), None, UNREADABLE],
                self.name(): some(self.any),
                "tel": some(self.number),
                "float": [float(self.number()), None, float(self.number())],
                "kind": pandas.Categorical(["a"] * 3, categories=["a", self.name()]),
                "raw": [self.text().encode(), self.name().encode("utf-16"), None],
                "list": some(lambda: [self.any()]),
                "object": some(lambda: {"by": self.any(), "n": self.number()}),
                "tokens": some(lambda: self.name().split()),
            },
            pandas.MultiIndex.from_arrays([some(self.name), some(self.number)], names=[None, "n"]),
        )
        frame.attrs = {"source": self.any()}
        return frame

    def check(self, *outputs):
        content = b"\n".join(each if isinstance(each, bytes) else each.encode() for each in outputs)
        content = content.replace(b"\0", b"").lower()
        assert self.planted and [each for each in self.planted if each.encode() in content] == []


@pytest.fixture(params=range(2))
def plant(request, monkeypatch):
    predict = ListBackend.predict

    def predict_or_refuse(self, documents, **extras):
        if refused := [each.text for each in documents if UNREADABLE in each.text]:
            raise AstralError(f"the model cannot read {refused[0]!r}")
        return predict(self, documents, **extras)

    monkeypatch.setattr(ListBackend, "predict", predict_or_refuse)
    return Planter(request.param, monkeypatch)


def write_texts(plant):
    plant.path(".txt").write_text(plant.text())
    plant.path(".md.gz").write_bytes(gzip.compress(plant.text().encode()))
    plant.path(".txt").write_bytes(plant.text().encode("utf-16"))
    plant.path(".png").touch()
    plant.path(".json").write_text(json.dumps(plant.records()))
    plant.path(".jsonl").write_text("\n".join([*map(json.dumps, plant.records()), plant.name()]))
    plant.path(".csv").write_text(f"{plant.name()},{plant.any()}\n1,2\n")
    for suffix, separator in (".csv", ","), (".tsv", "\t"):
        with plant.path(suffix).open("w", newline="") as file:
            rows = [[plant.any(), plant.text(), plant.any()], [plant.any()] * 4]
            csv.writer(file, delimiter=separator).writerows([["id", "text", plant.name()], *rows])


def write_parquet(plant):
    table = pyarrow.Table.from_pandas(plant.frame())
    pairs = pyarrow.array([[(plant.any(), plant.any())]] * 3, pyarrow.map_("string", "string"))
    table = table.append_column(
        pyarrow.field("map", pairs.type, metadata={"a": plant.any()}), pairs
    )
    inner = pyarrow.struct([pyarrow.field("n", "int8", metadata={"comment": plant.any()})])
    table = table.append_column("inner", pyarrow.array([{"n": 1}] * 3, inner))
    metadata = {**table.schema.metadata, "author": plant.name()}
    (folder := Path("in", f"by={plant.name()}")).mkdir(parents=True)
    parquet.write_table(table.replace_schema_metadata(metadata), folder / "part-0.parquet")


def write_documents(plant):
    attached = {f"{plant.name()}_pdf": pdf([SCAN]), f"{plant.name()}_txt": plant.text().encode()}
    message = bytes(mail(plant.text(), plant.text(), **attached))
    table = [["text", plant.name()], [plant.text(), plant.number()]]
    contents = {
        ".pdf": pdf([plant.text()]),
        ".docx": word(plant.text()),
        ".pptx": deck(plant.text()),
        ".xlsx": workbook(**{plant.name(): table, plant.name(): [[plant.any()]]}),
        ".html": f"<title>{plant.name()}</title><p>{plant.text()}".encode(),
        ".srt": f"1\n00:00:01,000 --> 00:00:02,000\n{plant.text()}\n".encode(),
        ".vtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v {plant.name()}>{plant.text()}\n".encode(),
        ".eml": message,
        ".mbox": b"From a Mon Jan  1 00:00:00 2024\n" + message,
    }
    for suffix, content in contents.items():
        plant.path(suffix).write_bytes(content)


def unpacked(path):
    """Its bytes, and those of whatever is compressed or encoded in it."""
    content = path.read_bytes()
    if path.suffix == ".gz":
        return gzip.decompress(content)
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as members:
            return b"".join(map(members.read, members.namelist()))
    if path.suffix == ".parquet":
        with pyarrow.ipc.new_stream(
            plain := io.BytesIO(), (table := parquet.read_table(path)).schema
        ) as stream:
            stream.write_table(table)
        return content + plain.getvalue() + str(table.to_pylist()).encode()
    return content


@pytest.mark.parametrize(
    ("write", "outputs"),
    [
        (write_texts, ["jsonl.gz", "json", "csv", "xlsx", "parquet", "txt", "conll"]),
        (write_parquet, ["parquet", "jsonl", "tsv"]),
        (write_documents, ["jsonl"]),
    ],
)
def test_a_job_leaves_none_in_its_output_or_its_messages(tag, plant, caplog, write, outputs):
    write(plant)
    for suffix in outputs:
        with pytest.raises(AstralError, match="could not be tagged") as raised:
            tag_files("in", f"out.{suffix}", text_column="text", redact=True)
        written = unpacked(Path(f"out.{suffix}"))
        assert b"Please" in written and "Hid " in caplog.text
        plant.check(written, caplog.text, *traceback.format_exception(raised.value))


def test_a_table_with_no_header_is_refused_without_its_first_row(tag, plant):
    plant.path(".csv").write_text(f"1,{plant.name()},{plant.text()}\n")
    with pytest.raises(AstralError, match="no column 'note'") as raised:
        tag("in --text-column note --redact")
    plant.check(*traceback.format_exception(raised.value))


def test_python_allennlp_predict_and_the_server_leave_none(plant, list_tagger, serve, tmp_path):
    tagger, records, seen = list_tagger(redact=True), plant.records(), []
    client = serve(tagger)
    for record in records:
        for call in tagger, lambda record: next(tagger.pipe([record])):
            try:
                seen.append(str(call(record).to_dict()))
            except AstralError as error:
                seen += traceback.format_exception(error)
    answers = [client.post("/predict", json=record) for record in records]
    assert [answer.status_code for answer in answers] == [200] * 3 + [422] * 4
    source, target = tmp_path / f"{plant.name()}.jsonl", tmp_path / "out.jsonl"
    source.write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(AstralError, match="tagged: 4") as raised:
        tag_json_lines(tagger, str(source), str(target), False, 100)
    plant.check(*seen, *(each.text for each in answers), target.read_bytes(), str(raised.value))


@pytest.mark.parametrize("backend", [{}, {"dtype_backend": "pyarrow"}])
def test_a_dataframe_leaves_none(plant, list_tagger, tmp_path, backend):
    plant.frame().to_parquet(path := tmp_path / "a.parquet")
    frame, tagger = pandas.read_parquet(path, **backend), list_tagger(redact=True)
    with pytest.raises(AstralError, match=r"rows\[2\]") as raised:
        tagger.tag_column(frame)
    tagged = tagger.tag_column(frame[:2])
    tagged.to_parquet(path)
    assert "Please" in tagged["text"].iloc[0] and tagged.shape == (2, frame.shape[1] + 1)
    plant.check(unpacked(path), str(tagged.attrs), str(tagged.index.levels), str(raised.value))
