from pathlib import Path

import pytest

from astral_allennlp.errors import AstralError
from tests import ROOT

TINY = ROOT / "fixtures/tiny.jsonnet"
HOSTILE = "<script>$x^$"


def test_the_page_and_the_terminal_give_a_curve_for_each_type(astral, corpus, tiny_encoder):
    data = corpus(train=[f"so Ana{n}/B-PER left Lima/B-{HOSTILE}" for n in range(40)])
    settings = (
        f"--set={each}" for each in (f"encoder={tiny_encoder}", "epochs=1", "min_batches=3")
    )
    shown = astral("curve", str(data / "train.conll"), "--config", str(TINY), *settings).stdout
    sizes = [line.split()[0] for line in shown.splitlines() if " to " in line and line[0] == " "]
    assert sizes[:4] == ["4", "8", "16", "32"]
    assert "  PER: " in shown
    page = Path("curve.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 3 and "<script" not in page and "&lt;script&gt;$x^$" in page


def test_too_little_data_or_an_output_that_is_the_input_is_refused(astral, corpus):
    data = str(corpus(train=[f"so Ana{n}/B-PER left" for n in range(5)]) / "train.conll")
    with pytest.raises(AstralError, match="at least 20 different sentences"):
        astral("curve", data, "--config", "lite")
    with pytest.raises(AstralError, match="is not an .html file"):
        astral("curve", data, "-o", data)
