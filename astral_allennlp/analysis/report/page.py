"""Fills in the templates of the pages that `astral report` and `astral curve` write."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, cycle, islice
from pathlib import Path

from astral_allennlp.analysis.learning_curve import LearningCurve, Trials
from astral_allennlp.analysis.report import charts
from astral_allennlp.analysis.report.density import WINDOW_WORDS, density_curve
from astral_allennlp.analysis.report.names import short_names
from astral_allennlp.analysis.report.passages import cell_key, script_data
from astral_allennlp.analysis.report.precision_recall import CurvePoint, precision_recall_curve
from astral_allennlp.analysis.report.runs import RunHistory
from astral_allennlp.analysis.report.templating import render
from astral_allennlp.analysis.scoring.comparison import compare_predictions
from astral_allennlp.analysis.scoring.evaluation import Evaluation
from astral_allennlp.analysis.scoring.mistakes import Cell, Kind, Unpaired, confusion
from astral_allennlp.analysis.scoring.terminal import describe_bootstrap
from astral_allennlp.analysis.scoring.transcript import Transcript
from astral_allennlp.text.direction import is_right_to_left

_COLOURS = "#3b5bdb", "#e8740c", "#0c9488", "#b03cb5", "#74940f", "#d6336c", "#1a9fd9", "#8a5a2b"
_GOLD_COLOUR = "#1d2433"
_TRAIN_COLOUR = "#98a2b3"


@dataclass(frozen=True)
class _Model:
    name: str
    colour: str
    evaluation: Evaluation
    confusion: Counter[Cell]
    curve: Sequence[CurvePoint]

    def best_recall_at(self, precision: float) -> CurvePoint | None:
        return next((each for each in reversed(self.curve) if each.precision >= precision), None)

    @cached_property
    def largest_error_count(self) -> int:
        return max(count for (gold, found), count in self.confusion.items() if gold != found)


def render_page(
    gold: Transcript,
    evaluations: Sequence[Evaluation],
    names: Sequence[str],
    runs: Sequence[RunHistory] = (),
    train: Transcript | None = None,
    warnings: Sequence[str] = (),
) -> str:
    """With as many runs as evaluations, each run takes the name and colour of its evaluation."""
    colours = list(islice(cycle(_COLOURS), len(evaluations) + len(runs)))
    models = [
        _Model(
            name,
            colour,
            evaluation,
            confusion(gold.entities, evaluation.mistakes),
            precision_recall_curve(gold.entities, evaluation.prediction.entities),
        )
        for name, colour, evaluation in zip(names, colours, evaluations, strict=False)
    ]
    model_legend = [(model.colour, model.name) for model in models]
    if len(runs) == len(models):
        run_legend = model_legend
    else:
        run_names = short_names([run.folder.resolve() for run in runs])
        run_legend = list(zip(colours[len(models) :], run_names, strict=True))
    densities = [(m.colour, m.name, gold, m.evaluation.prediction.entities) for m in models]
    densities.append((_GOLD_COLOUR, "Gold", gold, gold.entities))
    if train:
        densities.append((_TRAIN_COLOUR, "Training file", train, train.entities))
    ranked = sorted(models, key=lambda model: -model.evaluation.overall.f1)
    bootstrap = evaluations[0].bootstrap
    compare = partial(compare_predictions, gold, bootstrap=bootstrap)
    pairs = [
        (ahead, behind, compare(ahead.evaluation.prediction, behind.evaluation.prediction))
        for ahead, behind in combinations(ranked, 2)
    ]
    labels = sorted({label for evaluation in evaluations for label in evaluation.types})

    return render(
        "page.html",
        gold=gold,
        gold_name=Path(gold.source).name,
        models=models,
        model_legend=model_legend,
        pairs=pairs,
        several=len(models) > 1,
        labels=labels,
        kinds=list(Kind),
        Unpaired=Unpaired,
        cell_key=partial(cell_key, labels=labels),
        isolated=_isolated,
        gold_types=sorted({entity.label for entity in gold.entities}),
        warnings=warnings,
        bootstrap_note=describe_bootstrap(bootstrap),
        calibration_chart=charts.calibration_chart(
            (m.colour, m.evaluation.calibration) for m in models if m.evaluation.calibration
        ),
        precision_recall_chart=charts.precision_recall_chart((m.colour, m.curve) for m in models),
        window_words=WINDOW_WORDS,
        density_chart=charts.density_chart(
            (colour, density_curve(text, entities)) for colour, _, text, entities in densities
        ),
        density_legend=[(colour, name) for colour, name, _, _ in densities],
        training_charts=charts.training_charts(
            [(colour, run) for (colour, _), run in zip(run_legend, runs, strict=True)]
        ),
        run_legend=run_legend,
        data={
            **script_data(gold, evaluations, labels),
            "names": names,
            "kinds": {kind.value: kind.caption for kind in Kind},
        },
    )


def _isolated(name: str) -> str:
    """Two right-to-left names would otherwise swap places around the arrow between them."""
    return f"\u2068{name}\u2069" if any(map(is_right_to_left, name.split())) else name


def render_curve_page(
    name: str, trials: Trials, overall: LearningCurve, by_type: Sequence[LearningCurve]
) -> str:
    chart = charts.learning_chart("All types", overall, width=5.4)
    drawn = [(curve, charts.learning_chart(curve.label or "", curve)) for curve in by_type]
    return render(
        "curve.html", name=name, trials=trials, overall=overall, overall_chart=chart, by_type=drawn
    )
