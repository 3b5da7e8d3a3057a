import json
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from astral_allennlp.archive.location import (
    AUTO,
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    ModelPair,
    locate,
)
from astral_allennlp.archive.manifest import Manifest, SplitScores, read_manifest
from astral_allennlp.cli.options.model import ModelArgument
from astral_allennlp.tagging.highlighting import printable


def info(
    model: ModelArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole manifest.")] = False,
) -> None:
    """Say what a model finds, what it was trained on and how well it scored."""
    location = locate(model)
    if isinstance(location, ModelPair):
        _print_pair(location, as_json)
    elif as_json:
        typer.echo(json.dumps(read_manifest(location).to_dict(), indent=2))
    else:
        print_rows(_describe(read_manifest(location)))


def _print_pair(pair: ModelPair, as_json: bool) -> None:
    manifests = {
        ENGLISH_MODEL: read_manifest(pair.english),
        MULTILINGUAL_MODEL: read_manifest(pair.other),
    }
    if as_json:
        typer.echo(json.dumps({name: each.to_dict() for name, each in manifests.items()}, indent=2))
        return
    typer.echo(f"{AUTO} gives English to {ENGLISH_MODEL}, and all else to {MULTILINGUAL_MODEL}.")
    for name, manifest in manifests.items():
        typer.echo()
        print_rows([("Model", name), *_describe(manifest)])


def print_rows(rows: Iterable[tuple[str, str]]) -> None:
    rows = list(rows)
    width = max(len(heading) for heading, _ in rows)
    for heading, text in rows:
        typer.echo(printable(f"{heading:<{width}}  {text}"))


def _describe(manifest: Manifest) -> Iterator[tuple[str, str]]:
    yield "Types", ", ".join(manifest.labels)
    if manifest.english_only:
        yield "Language", "English only: it refuses text in another, unless given --language"
    if manifest.depth > 1:
        yield "Nesting", f"learned to a depth of {manifest.depth}"
    for encoder in manifest.encoders:
        revision = f", revision {encoder.revision}" if encoder.revision else ""
        yield "Encoder", encoder.name + revision
    if not manifest.encoders:
        yield "Encoder", "none"
    settings = (f"{name}={value}" for name, value in manifest.tokeniser.settings.items())
    yield "Tokeniser", ", ".join(settings)
    if manifest.version:
        yield "Made with", f"astral_allennlp {manifest.version}, for the {manifest.backend} backend"
    else:
        yield "Made with", "a version or a config that recorded no scores or counts"
    for split, data in manifest.data.items():
        counts = f"{data.sentences:,} sentences, {data.words:,} words, {data.entities:,} entities"
        yield f"Data, {split}", f"{counts} (SHA-256 {data.sha256[:12]})"
    for split, scores in manifest.scores.items():
        caveat = ", without the thresholds" if any(manifest.thresholds.values()) else ""
        yield f"F1, {split}", _describe_scores(scores) + caveat
    yield from describe_calibration(manifest)
    if manifest.card:
        yield "About", manifest.card.description
    elif manifest.inherited_card:
        yield "Began as", "a shipped model, which has this licence and these sources"
    if card := manifest.card or manifest.inherited_card:
        yield "Licence", card.licence
        for source in card.sources:
            yield "Source", f"{source.name}, by {source.credit} ({source.terms})"
    for limit in manifest.card.limits if manifest.card else ():
        yield "Limit", limit


def describe_calibration(manifest: Manifest) -> Iterator[tuple[str, str]]:
    if calibrator := manifest.calibration:
        yield "Calibration", f"fitted on {calibrator.entities:,} entities"
    else:
        yield "Calibration", "none: scores are the network's own probabilities"
    if manifest.thresholds:
        yield "Thresholds", ", ".join(f"{label}={t:g}" for label, t in manifest.thresholds.items())
    if promise := manifest.promise:
        yield "Chosen for", f"a {promise.measure} of at least {100 * promise.minimum:g}"
        for heading, each in ("Precision", promise.precision), ("Recall", promise.recall):
            interval = f"{100 * each.low:.1f} to {100 * each.high:.1f}"
            yield heading, f"{100 * each.value:.1f} (90% interval on new text {interval})"


def _describe_scores(scores: SplitScores) -> str:
    text = f"{100 * scores.f1:.1f}"
    if scores.f1_interval:
        low, high = scores.f1_interval
        text += f" (95% interval {100 * low:.1f} to {100 * high:.1f})"
    return f"{text}; precision {100 * scores.precision:.1f}, recall {100 * scores.recall:.1f}"
