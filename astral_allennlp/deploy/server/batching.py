"""Gathers concurrent requests into batches."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from astral_allennlp.tagging.backend import Prediction
from astral_allennlp.tagging.batching import isolating_failures
from astral_allennlp.text.document import Document

#: Enough to keep the network efficient, and few enough that a long list delays others little.
_WORDS_PER_BATCH = 2000
#: After a batch, wait for its clients to come back for this share of the time that it took.
_WAIT_SHARE = 0.1
_MIN_WAIT_SECONDS, _MAX_WAIT_SECONDS = 0.005, 0.05
#: A batch of up to this many characters takes a student a few milliseconds.
_MAX_QUICK_CHARACTERS = 10_000

#: A prediction for each sentence of one document.
_Predictions = list[Prediction]
_Job = tuple[Document, "asyncio.Future[_Predictions]"]


class Batcher:
    """Runs the network on one batch at a time, in a thread, while the next batch gathers.

    Clients that each wait for their answer would settle into two groups that take turns, and pay
    a batch's fixed cost twice. So after a batch it waits a moment for as many requests as it has
    just seen. A lone client never waits, nor does a request to an idle server.

    If the network `is_quick`, a small batch runs in the event loop instead. A student's work is
    many short calls, after each of which a thread would have to win Python's lock back.
    """

    def __init__(
        self, predict: Callable[[Sequence[Document]], list[_Predictions]], is_quick: bool = False
    ) -> None:
        self._predict, self.is_quick = predict, is_quick
        #: For each request, its documents that have not been started.
        self._requests: deque[deque[_Job]] = deque()
        self._arrival = asyncio.Event()
        # The network always runs in the same thread. Each thread that runs torch gets its own team
        # of OpenMP threads, and once those outnumber the cores they sleep and are slow to wake.
        self._thread = ThreadPoolExecutor(1)

    async def predict(self, documents: Sequence[Document]) -> list[_Predictions]:
        """If this fails or is cancelled, the documents that have not been started are dropped."""
        loop = asyncio.get_running_loop()
        futures = [loop.create_future() for _ in documents]
        if documents:
            self._requests.append(deque(zip(documents, futures, strict=True)))
            self._arrival.set()
        try:
            return [await future for future in futures]
        finally:
            for future in futures:
                future.cancel()

    async def run(self) -> None:
        while True:
            await self._wait_for(1)
            started, served = time.monotonic(), len(self._requests)
            batch = self._take_batch()
            served -= len(self._requests)
            documents = [document for document, _ in batch]
            outcomes = await self._outcomes(documents)
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
            expected = served + len(self._requests)
            share = _WAIT_SHARE * (time.monotonic() - started)
            seconds = min(max(share, _MIN_WAIT_SECONDS), _MAX_WAIT_SECONDS)
            await asyncio.sleep(0)  # so that the answers go out, even if more work is waiting
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._wait_for(expected)

    async def _outcomes(self, documents: list[Document]) -> Sequence[_Predictions | Exception]:
        if self.is_quick and sum(len(each.text) for each in documents) <= _MAX_QUICK_CHARACTERS:
            return isolating_failures(self._predict, documents)
        job = self._thread.submit(isolating_failures, self._predict, documents)
        return await asyncio.wrap_future(job)

    async def _wait_for(self, requests: int) -> None:
        while len(self._requests) < requests:
            self._arrival.clear()
            await self._arrival.wait()

    def _take_batch(self) -> list[_Job]:
        """Takes a document from each request in turn, until the batch is full."""
        batch, words = [], 0
        while self._requests and words < _WORDS_PER_BATCH:
            jobs = self._requests.popleft()
            document, future = jobs.popleft()
            if not future.cancelled():
                batch.append((document, future))
                words += len(document.words) or 1
                if jobs:
                    self._requests.append(jobs)
        return batch
