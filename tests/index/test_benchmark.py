import json
import runpy

from tests import ROOT


def test_the_benchmark_of_merging_gives_b_cubed_as_worked_by_hand(tmp_path, monkeypatch, capsys):
    person = {"type": "Q215627"}
    labels = [{"span": span, "entity_id": "Q1", **person} for span in ([0, 9], [11, 16])]
    namesake = {"text": "Ana Silva", "labels": [{"span": [0, 9], "entity_id": "Q2", **person}]}
    articles = [{"text": "Ana Silva: Silva", "labels": labels}, namesake]
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, articles)))
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    runpy.run_path(str(ROOT / "benchmarks/merging.py"))["main"]([tmp_path / "set.jsonl"])
    # By spelling, precision is (1/2 + 1 + 1/2) / 3, and recall (1/2 + 1/2 + 1) / 3.
    # Merged, precision is (2/3 + 2/3 + 1/3) / 3, and recall is whole.
    assert "| set, whole | 3 | 66.7, 66.7, 66.7 | 55.6, 100.0, 71.4 |" in capsys.readouterr().out
