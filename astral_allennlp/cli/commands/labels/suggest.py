from typing import Annotated

import typer

from astral_allennlp.archive.location import DEFAULT_MODEL
from astral_allennlp.cli.options import model as model_options
from astral_allennlp.cli.options import text as text_options
from astral_allennlp.cli.outputs import Force, Output

_TO_HELP = (
    "label-studio, prodigy, doccano, or a corpus format. "
    "The default is label-studio for .json, and prodigy for .jsonl."
)
_EXCLUDE_HELP = "Labelled data or earlier suggestions, whose sentences to leave out. Repeatable."
_MAX_WORDS_HELP = (
    "Rank a sample of this many words. The default is 50,000 for a model with a transformer, "
    "and a million for any other."
)


def suggest(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT", help=text_options.TEXT_HELP)],
    output: Output,
    model: model_options.Model = DEFAULT_MODEL,
    count: Annotated[
        int, typer.Option("--count", "-n", min=1, metavar="N", help="How many sentences.")
    ] = 100,
    to: Annotated[str | None, typer.Option(metavar="FORMAT", help=_TO_HELP)] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="DATA", help=_EXCLUDE_HELP)] = None,
    max_words: Annotated[int | None, typer.Option(min=1, help=_MAX_WORDS_HELP)] = None,
    seed: Annotated[int, typer.Option(help="Seeds the random part of the ranking.")] = 0,
    text_column: text_options.TextColumn = None,
    format: text_options.Format = None,
    encoding: text_options.Encoding = None,
    types: model_options.Types = None,
    rules: model_options.RuleFiles = None,
    line_breaks: model_options.LineBreaks = None,
    language: model_options.Language = None,
    device: model_options.Device = "cpu",
    force: Force = False,
) -> None:
    """Choose the sentences most worth labelling, and pre-annotate them for a labelling tool."""
    from astral_allennlp.labelling.suggestions import suggest_sentences
    from astral_allennlp.sources.texts import TextOptions

    suggest_sentences(
        texts,
        output.expanduser(),
        count,
        model=model,
        to=to,
        exclude=exclude or (),
        max_words=max_words,
        seed=seed,
        force=force,
        reading=TextOptions(text_column, encoding, format),
        types=model_options.joined(types),
        rules=rules or (),
        line_breaks=line_breaks,
        language=language,
        device=device,
    )
