import re
from pathlib import Path

import pytest

from astral_allennlp.analysis.report.runs import RunHistory

TEXT = "[Ana|PER] left"
F1 = "f1-measure-overall"


def charts(page):
    return re.findall(r'role="img" aria-label="(.+?)"', page)


def test_a_chart_is_drawn_only_where_there_is_data_for_it(render):
    assert charts(render(TEXT, {"a": TEXT})) == []
    scored = render(TEXT, {"a": "[Ana|PER|0.9] left"})
    assert charts(scored) == ["Precision and recall", "Calibration"]
    long = "\n".join([TEXT] * 50)
    assert charts(render(long, {"a": long})) == ["Entity density"]


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        (["training_loss"], ["Loss"]),
        (["training_loss", f"validation_{F1}"], ["Loss", "F1"]),
        ([f"training_{F1}", f"validation_{F1}"], ["F1", "Dev against training F1"]),
    ],
)
def test_training_curves_follow_the_metrics_of_the_run(render, metrics, expected):
    run = RunHistory(Path("runs/one"), {1: dict.fromkeys(metrics, 0.5)})
    assert charts(render(TEXT, {"a": TEXT}, runs=[run])) == expected


def test_runs_take_the_models_names_only_if_there_are_as_many(render):
    runs = [RunHistory(Path(name), {1: {"training_loss": 1.0}}) for name in ("seed-1", "seed-2")]
    assert "seed-1" not in render(TEXT, {"a": TEXT, "b": TEXT}, runs=runs)
    assert "seed-1" in render(TEXT, {"a": TEXT}, runs=runs)


def test_the_same_inputs_give_the_same_page(render):
    models = {"a": "[Ana|LOC|0.9] left", "b": TEXT}
    assert render(TEXT, models) == render(TEXT, models)


def test_a_type_that_only_one_model_predicts_has_a_row(render):
    page = render("[a|PER.NAM] b", {"one": "[a|PER.NAM] b", "two": "a [b|LOC.NOM]"})
    rows = re.findall(r'scope="rowgroup">(.+?)<', page)
    assert rows == ["LOC.NOM", "PER.NAM", "All named", "All nominal"]


def test_a_matrix_too_large_to_read_is_replaced_by_a_note(render):
    text = " ".join(f"[w|T{number}]" for number in range(101))
    page = render(text, {"a": text})
    assert "up to 100 types" in page
    assert 'class="confusion' not in page
