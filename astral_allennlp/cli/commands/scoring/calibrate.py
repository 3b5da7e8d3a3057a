from typing import Annotated

import typer

from astral_allennlp.cli.commands.models.info import describe_calibration, print_rows
from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.cli.options import model as model_options
from astral_allennlp.cli.outputs import ARCHIVE, Force, Output, check_output
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.errors import AstralError

_GOLD_HELP = (
    "Labelled text that the model was not trained on. PATH=A,B says that it labels only those "
    "types. Of a folder of splits, the dev set is used."
)


@corpus_options.with_read_options
def calibrate(
    model: model_options.ModelArgument,
    gold: Annotated[str, typer.Argument(metavar="GOLD", help=_GOLD_HELP)],
    output: Output,
    min_precision: Annotated[
        float | None, typer.Option(metavar="P", help="Hold this precision, such as 0.95.")
    ] = None,
    min_recall: Annotated[
        float | None, typer.Option(metavar="R", help="Or hold this recall.")
    ] = None,
    reviewed: corpus_options.Reviewed = False,
    device: model_options.Device = "cpu",
    precision: model_options.Precision = "auto",
    force: Force = False,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="GOLD is new to the model, however well it scores.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Fit a model's scores to gold data, and store thresholds that hold on new text."""
    from astral_allennlp.archive.location import find_model
    from astral_allennlp.archive.manifest import read_manifest
    from astral_allennlp.corpus.datasets import parse_datasets
    from astral_allennlp.labelling import calibrating
    from astral_allennlp.loading import load

    measure, minimum = _target(min_precision, min_recall)
    source, datasets = find_model(model), parse_datasets(gold)
    check_output(output, ARCHIVE, [source, *(dataset.path for dataset in datasets)], force)
    before = read_manifest(source)
    documents = calibrating.read_gold(datasets, before, options, reviewed)
    tagged = calibrating.TaggedGold.by(load(source, device=device, precision=precision), documents)
    if not unseen:
        calibrating.refuse_a_suspicious_score(tagged, before)
    manifest = calibrating.calibrated_manifest(before, tagged, measure, minimum)
    calibrating.copy_with_manifest(source, output, manifest)
    print_rows(describe_calibration(manifest))
    if before.thresholds and not manifest.thresholds:
        typer.echo(f"The thresholds of {model} were chosen for its own scores, so they are gone.")
    typer.echo(f"Wrote {output}")


def _target(min_precision: float | None, min_recall: float | None) -> tuple[str | None, float]:
    if min_precision is not None and min_recall is not None:
        raise AstralError("One threshold holds one minimum: give --min-precision or --min-recall.")
    for measure, minimum in ("precision", min_precision), ("recall", min_recall):
        if minimum is not None:
            if not 0 < minimum < 1:
                raise AstralError(
                    f"--min-{measure} must be above 0 and below 1, such as 0.95, not {minimum:g}."
                )
            return measure, minimum
    return None, 0.0
