import resource
import sys
from pathlib import Path

import pytest

from astral_allennlp.errors import AstralError
from tests import run_astral

TEXT = "李 B-PER\n来 O\n"


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "gold", "one.conll", "two.html":
        Path(name).write_text(TEXT, encoding="utf-8")

    def run(arguments):
        result = run_astral(f"report gold {arguments}")
        assert result.exit_code == 0, result.output

    return run


def test_the_page_holds_the_text_the_names_and_the_curves(report):
    Path("run").mkdir()
    Path("run/metrics_epoch_0.json").write_text('{"training_loss": 2.5}')
    report("one.conll one.conll --name first --name second --run run -o new/page.html")
    page = Path("new/page.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("李", '"names":["first","second"]', 'aria-label="Loss"'))


def test_an_earlier_report_is_replaced_only_on_request(report):
    Path("report.html").write_text("stale")
    with pytest.raises(AstralError, match="report.html exists.*--force"):
        report("one.conll")
    report("one.conll --force")
    assert Path("report.html").read_bytes().startswith(b"<!doctype html>")


def test_a_failure_while_writing_keeps_the_earlier_report_and_names_it(report):
    report("one.conll")
    earlier, limits = Path("report.html").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) // 2, limits[1]))  # as a full disk does
    try:
        with pytest.raises(OSError) as failure:
            report("one.conll --name another --force")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.filename == "report.html"
    assert Path("report.html").read_bytes() == earlier
    assert len(list(Path().iterdir())) == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("two.html -o ./two.html", "an input"),
        ("one.conll --train two.html -o two.html", "an input"),
        ("-o one.conll two.html", "not an .html file"),
        ("one.conll -o .", "is a folder"),
        ("one.conll two.html --name only", "one --name for each"),
        ("one.conll --run nowhere", "nowhere holds no metrics"),
    ],
)
def test_a_mistaken_command_changes_no_file(report, arguments, cause):
    with pytest.raises(AstralError, match=cause):
        report(arguments)
    assert [path.read_text(encoding="utf-8") for path in Path().iterdir()] == [TEXT] * 3


def test_a_missing_library_names_the_extra(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    with pytest.raises(AstralError, match="`report` extra"):
        report("one.conll")
