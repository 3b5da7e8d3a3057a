import json


def test_marks_entities_in_the_original_text_and_passes_on_no_escape_code(astral, tmp_path):
    record = {"text": "Ana Silva left Lima. \x1b[2J", "label": [[0, 9, "PER"], [15, 19, "LOC"]]}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    assert astral("show", "in.jsonl").stdout == "[Ana Silva]PER left [Lima]LOC. \ufffd[2J\n\n"
