from pathlib import Path

import pytest

from astral_allennlp.analysis.report.names import short_names


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["out/basic.jsonl", "out/full.conll"], ["basic", "full"]),
        (["runs/basic/test.jsonl", "runs/full/test.jsonl"], ["basic", "full"]),
        (["out/a.jsonl", "out/a.conll"], ["a.jsonl", "a.conll"]),
        (["a.jsonl", "a.jsonl"], ["a.jsonl (1)", "a.jsonl (2)"]),
    ],
)
def test_files_are_named_by_what_tells_them_apart(paths, names):
    assert short_names([Path(path) for path in paths]) == names
