import csv
import json

import astral_allennlp
from tests import ROOT

FIXTURES = ROOT / "fixtures"


def test_a_table_of_text_and_no_gold_give_a_student(astral, tmp_path):
    lines = (FIXTURES / "sample/unlabelled.jsonl").read_text(encoding="utf-8").splitlines()
    with (tmp_path / "notes.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((number, json.loads(line)["text"]) for number, line in enumerate(lines))
        csv.writer(file).writerows([("id", "body"), *rows, (99, "")])
    teacher = str(FIXTURES / "archives/student.tar.gz")
    options = "--text-column=body", "--max-words=80", "--set=epochs=1", "--set=min_batches=3"
    output = astral("distill", teacher, "notes.csv", "-o", "run", *options).output
    for part in "a sample of", "The teacher will tag", "Words a second", "agrees with the teacher":
        assert part in output
    assert "F1 on" not in output
    student = astral_allennlp.load(tmp_path / "run")
    assert set(student.labels) <= set(astral_allennlp.load(teacher).labels)
