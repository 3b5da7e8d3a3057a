import pytest
from allennlp.common import Tqdm
from allennlp.training.util import description_from_metrics

from astral_allennlp import messages


@pytest.mark.parametrize(("total", "activity"), [(3, "training"), (None, "scoring")])
def test_with_no_terminal_a_long_pass_logs_what_it_does_and_its_loss(
    caplog, monkeypatch, total, activity
):
    monkeypatch.setattr(messages, "_LINE_INTERVAL", 0)
    metrics = {"f1-measure-overall": 0.33, "batch_loss": 0.71, "loss": 7.702}
    for _ in (bar := Tqdm.tqdm("abc", total=total)):
        bar.set_description(description_from_metrics(metrics), refresh=False)
    assert any(line.startswith(f"{activity}, loss 7.7020:  67% 2/3") for line in caplog.messages)
    assert "||" not in caplog.text
