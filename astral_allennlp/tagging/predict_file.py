"""The job of `allennlp predict`: JSON Lines in, and JSON Lines out."""

import sys
from contextlib import ExitStack
from typing import Any

from tqdm import tqdm

from astral_allennlp.corpus.json_lines import open_bytes, open_lines
from astral_allennlp.corpus.streams.texts import TextRecord, json_records
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.batching import read_ahead
from astral_allennlp.tagging.streaming import Failures, tag_batch
from astral_allennlp.tagging.tagger import Tagger


def tag_json_lines(
    tagger: Tagger, source: str, target: str | None, echo: bool, batch_size: int
) -> None:
    if batch_size < 1:
        raise AstralError(f"--batch-size must be at least 1, not {batch_size}")
    failures = Failures()
    with ExitStack() as stack:
        records = json_records(source, stack.enter_context(open_lines(source)))
        outputs = [stack.enter_context(open_bytes(target, "wb"))] if target else []
        outputs += [sys.stdout.buffer] if echo else []
        bar = stack.enter_context(
            progress_bar(hidden=echo and sys.stdout.isatty(), unit=" records")
        )
        for batch in read_ahead(records, TextRecord.characters, batch_size):
            tagged = tag_batch(tagger, batch, with_paths=False)
            for output in outputs:
                output.write(b"".join(tagged.lines))
                output.flush()
            failures += tagged.failures_from(0)
            bar.update(len(batch))
    failures.raise_if_any()


def progress_bar(hidden: bool, **options: Any) -> tqdm:
    """Into a log file, it draws seldom, and only for work that turns out to be long."""
    seconds = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc="tagging", disable=hidden, leave=False, delay=seconds, mininterval=seconds, **options
    )
