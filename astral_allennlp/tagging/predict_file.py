"""The job of `allennlp predict`: JSON Lines in, and JSON Lines out."""

import sys
from contextlib import ExitStack
from pathlib import Path

from more_itertools import peekable

from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress
from astral_allennlp.sources.text_files import open_bytes
from astral_allennlp.sources.texts import TextRecord, json_records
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
        records = peekable(json_records(Path(source)))
        records.peek(None)  # an input that cannot be opened must not empty the output
        outputs = [stack.enter_context(open_bytes(target, "wb"))] if target else []
        outputs += [sys.stdout.buffer] if echo else []
        bar = stack.enter_context(
            progress("tagging", "records", hidden=echo and sys.stdout.isatty())
        )
        for batch in read_ahead(records, TextRecord.characters, batch_size):
            tagged = tag_batch(tagger, batch, with_paths=False)
            for output in outputs:
                output.write(b"".join(tagged.lines))
                output.flush()
            failures += tagged.failures_from(0)
            bar.update(len(batch))
    failures.raise_if_any()
