import json

import pytest

from astral_allennlp.analysis.report.runs import read_run
from astral_allennlp.errors import AstralError


def test_epochs_are_read_in_numeric_order_without_the_values_that_cannot_be_drawn(tmp_path):
    for epoch, loss in {10: 1.0, 2: 3.0, 3: float("nan")}.items():
        metrics = {"training_loss": loss, "validation_loss": epoch, "training_duration": "0:01"}
        (tmp_path / f"metrics_epoch_{epoch}.json").write_text(json.dumps(metrics))
    run = read_run(tmp_path)
    assert run.curve("training_loss") == [(3, 3.0), (11, 1.0)]
    assert run.curve("validation_loss", x="training_loss") == [(3.0, 2), (1.0, 10)]


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(AstralError, match="holds no metrics_epoch_N.json"):
        read_run(tmp_path)


@pytest.mark.parametrize("content", [b'{"training_loss": ', b"[1]", b"\xff\xfe\xfd"])
def test_a_damaged_metrics_file_is_named(tmp_path, content):
    (tmp_path / "metrics_epoch_0.json").write_bytes(content)
    with pytest.raises(AstralError, match="metrics_epoch_0.json"):
        read_run(tmp_path)
