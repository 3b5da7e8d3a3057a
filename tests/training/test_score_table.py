from rich.console import Console

from astral_allennlp.plugin.taggers.metric import SpanF1
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.training.score_table import score_tables


def test_a_long_name_of_a_type_is_shown_whole():
    spans = (Span(0, 1, "z" * 40),)
    metric = SpanF1()
    metric([spans], [Sentence(("rash",), spans=spans)], documents=[0])
    metrics = {f"test_{key}": score for key, score in metric.get_metric(reset=True).items()}
    console = Console(width=80)
    with console.capture() as shown:
        console.print(*score_tables(metrics))
    assert shown.get().count("z") == 40
