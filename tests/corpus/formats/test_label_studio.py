import csv
import io
import json

import pytest

from astral_allennlp.corpus.reading import ReadOptions, read_corpus
from astral_allennlp.errors import AstralError
from tests import ROOT

TEXT = "Ana left Lima."
ANA = {"start": 0, "end": 3, "text": "Ana", "labels": ["PER"]}
LIMA = {"start": 9, "end": 13, "text": "Lima", "labels": ["LOC"]}


def result(value, to_name="text", type="labels"):
    return {"type": type, "to_name": to_name, "value": value}


def task(*results, **data):
    return {"data": data or {"text": TEXT}, "annotations": [{"result": list(results)}]}


@pytest.mark.parametrize(
    "link", ["/data/upload/7/my letter.txt", "s3://box/a.txt", "https://example.org/a.txt"]
)
def test_a_link_in_place_of_the_text_is_refused(read, link):
    with pytest.raises(AstralError, match="data:1: the export holds a link"):
        read([task(result({"start": 0, "end": 3, "labels": ["PER"]}), text=link)])


FLAT = [
    {"id": 1, "text": TEXT, "label": [ANA, LIMA], "annotation_id": 3, "updated_at": "2024-02-01"},
    {"id": 1, "text": TEXT, "label": [ANA], "annotation_id": 4, "updated_at": "2024-01-01"},
    {"id": 2, "text": "Bo came.", "annotation_id": None},
    {"id": 3, "text": "Nobody came.", "annotation_id": 5},
]


def as_table(rows, separator):
    table = io.StringIO()
    names = ["annotation_id", "annotator", "id", "label", "text", "updated_at"]
    writer = csv.DictWriter(table, names, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({**r, "label": json.dumps(r["label"]) if "label" in r else ""} for r in rows)
    return table.getvalue()


@pytest.mark.parametrize(
    "content", [json.dumps(FLAT), as_table(FLAT, ","), as_table(FLAT, "\t")], ids=str.__len__
)
def test_a_flat_export_gives_each_annotated_task_once(read, shown, warned, content):
    corpus = read(content)
    assert shown(corpus) == ["[PER Ana] left [LOC Lima] .", "Nobody came ."]
    assert (warned(corpus, "never annotated"), warned(corpus, "the newest")) == (1, 1)


def test_a_tasks_rows_are_one_task_though_their_other_answers_differ(read, entities):
    rows = [row | {"mood": mood} for row, mood in zip(FLAT, ["good", "bad"], strict=False)]
    assert entities(read(rows)) == ["PER:Ana", "LOC:Lima"]


def test_a_taxonomy_labels_a_region_that_has_no_other_label(read, entities):
    def taxonomy(region, *path):
        return result(
            {"start": region["start"], "end": region["end"], "taxonomy": [path]}, type="taxonomy"
        )

    results = [result(ANA), taxonomy(ANA, "Adult"), taxonomy(LIMA, "Place", "City")]
    results += [result({**LIMA, "labels": []}), result({"taxonomy": [["News"]]}, type="taxonomy")]
    corpus = read([task(*results)])
    assert (entities(corpus), corpus.warnings) == (["PER:Ana", "Place/City:Lima"], ())


def test_a_region_with_no_label_is_left_out_and_counted(read, entities, warned):
    corpus = read([task(result(ANA), result({**LIMA, "labels": []}))])
    assert (entities(corpus), warned(corpus, "no label")) == (["PER:Ana"], 1)


@pytest.mark.parametrize(("to_name", "quoted"), [("title", {}), ("heading", {"text": "Oslo"})])
def test_regions_of_a_second_text_are_counted_or_chosen(read, entities, warned, to_name, quoted):
    oslo = result({"start": 0, "end": 4, "labels": ["LOC"], **quoted}, to_name)
    records = [task(result(ANA), oslo, text=TEXT, title="Oslo news")]
    corpus = read(records)
    assert (entities(corpus), warned(corpus, "other texts")) == (["PER:Ana"], 1)
    assert entities(read(records, word_column="title")) == ["LOC:Oslo"]


@pytest.mark.parametrize(
    "record",
    [
        {"content": TEXT, "label": [ANA], "id": 1, "annotator": "a@b.org", "created_at": "2024"},
        task(result(ANA), content=TEXT, source="web"),
        task(result(ANA, "content"), content=TEXT, text="A summary"),
    ],
)
def test_the_text_is_the_string_that_the_regions_lie_in(read, shown, record):
    for content in (json.dumps(record), json.dumps([record])):
        assert shown(read(content)) == ["[PER Ana] left Lima ."]


def test_a_task_with_regions_in_html_is_not_read_as_having_none(read, shown, warned):
    region = {"start": "/p[1]", "end": "/p[1]", "startOffset": 0, "hypertextlabels": ["PER"]}
    corpus = read([task(result(region, type="hypertextlabels"), html="<p>Bo</p>"), task()])
    assert (shown(corpus), warned(corpus, "HTML")) == (["Ana left Lima ."], 1)


@pytest.mark.parametrize(("name", "tasks"), [("export.json", 8), ("export.csv", 7)])
def test_only_the_reviewed_tasks_of_a_real_export_are_gold(shown, name, tasks):
    """The CSV has no row for the task that was skipped."""
    path = ROOT / "fixtures/label_studio" / name
    corpus = read_corpus(path)
    assert sorted(shown(corpus)) == [
        "Budget carrier [ORG Kestrel Air] will fly from [LOC Bristol] to [LOC Tunis] "
        "three times a week from April .",
        "The airline has leased five more jets from [ORG Airbus] .",
        "[ORG KESTREL AIR] ADDS FLIGHTS TO [LOC TUNISIA]",
        "🚀 [PER Zoë Ortiz] left [LOC Lima] today .",
    ]
    assert "--tag-column" not in str(corpus.warnings)
    assert len(read_corpus(path, ReadOptions(unreviewed=True)).documents) == tasks


def test_rows_that_share_the_users_id_and_a_long_field_are_not_one_task(read):
    shared = {"id": "note-1", "url": "https://example.org/notes/the-first-one", "label": []}
    rows = [{"text": text, "annotation_id": 1, **shared} for text in ("Ana left.", "Bo came.")]
    assert len(read(rows).documents) == 2
