"""Tags batches in this process or in several others, and yields the results in order."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from astral_allennlp.errors import AstralError
from astral_allennlp.processes import exit_when_closed, usable_cores
from astral_allennlp.sources.texts import TextRecord
from astral_allennlp.tagging.streaming import TaggedBatch, tag_batch
from astral_allennlp.tagging.tagger import Tagger

Batch = Sequence[TextRecord]
TagInOrder = Callable[[Iterable[Batch]], Iterator[TaggedBatch]]

#: How many batches may be waiting for each worker. It bounds the memory that a job takes.
_BATCHES_IN_HAND = 3
#: In a worker process, the model that it has loaded.
_worker_tagger: Tagger | None = None


@contextmanager
def start_workers(load: Callable[[], Tagger], workers: int) -> Iterator[TagInOrder]:
    """The model has loaded by the time this returns, so a bad one is refused before any writing."""
    if workers == 1:
        tagger = load()
        yield lambda batches: (tag_batch(tagger, batch, with_paths=True) for batch in batches)
        return
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    with our_end, ProcessPoolExecutor(workers, context, _start, (lifeline, workers)) as pool:

        def tag_in_order(batches: Iterable[Batch]) -> Iterator[TaggedBatch]:
            pending: deque[Future[TaggedBatch]] = deque()
            for batch in batches:
                pending.append(pool.submit(_tag_in_worker, load, batch))
                if len(pending) >= _BATCHES_IN_HAND * workers:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

        try:
            list(tag_in_order([[]] * workers))
            yield tag_in_order
        except BrokenExecutor as error:
            raise AstralError(
                "A worker process died, perhaps for lack of memory. Try fewer --workers."
            ) from error
        except BaseException:
            our_end.close()  # so that nobody waits for batches that are no longer wanted
            raise


def _start(lifeline: Any, workers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    exit_when_closed(lifeline)  # when the parent gives up, or is killed
    threads = os.environ.setdefault("OMP_NUM_THREADS", str(max(1, usable_cores() // workers)))
    if torch := sys.modules.get("torch"):  # the caller's script imported it before that was set
        torch.set_num_threads(int(threads))


def _tag_in_worker(load: Callable[[], Tagger], batch: Batch) -> TaggedBatch:
    global _worker_tagger
    _worker_tagger = _worker_tagger or load()
    return tag_batch(_worker_tagger, batch, with_paths=True)
