import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from astral_allennlp.cli.options import corpus as corpus_options
from astral_allennlp.corpus.options import ReadOptions
from astral_allennlp.corpus.parsing.source import Notice
from astral_allennlp.text.spacy_import import without_torch

_LINES_SHOWN = 20


@corpus_options.with_read_options
@without_torch()
def check(
    path: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file, or a folder of splits or of files.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Count what a corpus holds, and show how it was read and what had to be repaired."""
    from astral_allennlp.corpus.reading import read_corpus
    from astral_allennlp.corpus.splits import find_splits, split_candidates
    from astral_allennlp.corpus.summary import CorpusSize, abridge, compare_splits, summarise

    splits = find_splits(path) if path.is_dir() and split_candidates(path)["train"] else None
    paths = splits.by_name if splits else {"all": path}
    corpora = {name: read_corpus(each, options) for name, each in paths.items()}
    parts = {name: {"path": str(paths[name]), **summarise(c)} for name, c in corpora.items()}
    documents = {name: corpus.documents for name, corpus in corpora.items()}
    across_splits: list[str] = []
    if splits:
        across_splits += compare_splits(documents)
        across_splits += [f"{each} is in no split, so it was not read" for each in splits.unused]

    if not as_json:
        for name, part in parts.items():
            _show(part, str(CorpusSize.of(documents[name])), abridge(corpora[name].warnings))
        for warning in across_splits:
            typer.echo(f"warning: {warning}")
    elif splits:
        total = CorpusSize.of(document for own in documents.values() for document in own)
        warnings = [each for part in parts.values() for each in part["warnings"]] + across_splits
        typer.echo(json.dumps({**asdict(total), "warnings": warnings, "splits": parts}, indent=2))
    else:
        typer.echo(json.dumps(parts["all"], indent=2))


def _show(summary: Mapping[str, Any], counts: str, warnings: Sequence[Notice | str]) -> None:
    chosen = [summary["format"]]
    if summary["scheme"]:
        chosen.append(f"{summary['scheme']} tags")
    if summary["word_column"]:
        place = "column " if isinstance(summary["word_column"], int) else ""
        chosen.append(f"words in {place}{summary['word_column']!r}")
        chosen.append(f"tags in {place}{summary['tag_column']!r}")
    lines = [f"{summary['path']}: {counts}", f"  read as {', '.join(chosen)}"]
    for key, remark in ("types", ""), ("nested_types", ", nested"):
        for label, count in summary[key].items():
            lines.append(f"  {count:>9,}  {label if label.isprintable() else repr(label)}{remark}")
    lines += [f"note: {note}" for note in summary["notes"]]
    for warning in warnings:
        lines.append(f"warning: {warning}")
        if isinstance(warning, Notice):
            lines += _where(sorted(set(warning.lines)), warning.by_record)
    lines += [] if summary["entities"] else ["warning: there are no entities"]
    typer.echo("\n".join(lines))


def _where(lines: list[int], by_record: bool) -> list[str]:
    more = f" and {len(lines) - _LINES_SHOWN:,} more, which --json lists"
    shown = ", ".join(map(str, lines[:_LINES_SHOWN])) + more * (len(lines) > _LINES_SHOWN)
    return [f"  {'in records' if by_record else 'on lines'} {shown}"] if len(lines) > 1 else []
