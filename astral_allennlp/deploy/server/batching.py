"""Gathers concurrent requests into batches."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.text.document import Document

#: Enough to keep the network efficient, and few enough that a long list delays others little.
_WORDS_IN_BATCH = 2000
#: How long to wait for the last batch's clients to come back: this share of that batch's time,
#: and at most this many seconds.
_PATIENCE, _LONGEST_WAIT = 0.1, 0.05

_Job = tuple[Document, "asyncio.Future[TaggedText]"]


class Batcher:
    """Tags one batch at a time, in a thread. The next gathers meanwhile.

    Left at that, clients that each wait for their answer would settle into two halves that take
    turns, and pay a batch's fixed cost twice. After a batch it therefore waits a moment for as
    many requests as it has just seen. A lone client never waits, nor does a request to an idle
    server.
    """

    def __init__(self, tag: Callable[[Sequence[Document]], list[TaggedText]]) -> None:
        self._tag = tag
        #: For each request, its documents that have not been started.
        self._requests: deque[deque[_Job]] = deque()
        self._arrival = asyncio.Event()
        # Always the same one: each thread that runs torch gets a team of OpenMP threads, and once
        # those outnumber the cores they sleep between operations and are slow to wake.
        self._thread = ThreadPoolExecutor(1)

    async def tag(self, documents: Sequence[Document]) -> list[TaggedText]:
        """If this is cancelled, the documents that have not been started never are."""
        loop = asyncio.get_running_loop()
        jobs = deque((document, loop.create_future()) for document in documents)
        if jobs:
            self._requests.append(jobs)
            self._arrival.set()
        return await asyncio.gather(*(future for _, future in jobs))

    async def run(self) -> None:
        while True:
            await self._wait_for(1)
            started, served = time.monotonic(), len(self._requests)
            batch = self._take()
            served -= len(self._requests)
            documents = [document for document, _ in batch]
            outcomes = await asyncio.wrap_future(self._thread.submit(self._tag_safely, documents))
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
            patience = min(_PATIENCE * (time.monotonic() - started), _LONGEST_WAIT)
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._wait_for(served + len(self._requests)), patience)

    async def _wait_for(self, requests: int) -> None:
        while len(self._requests) < requests:
            self._arrival.clear()
            await self._arrival.wait()

    def _take(self) -> list[_Job]:
        """A document from each request in turn."""
        batch, words = [], 0
        while self._requests and words < _WORDS_IN_BATCH:
            jobs = self._requests.popleft()
            document, future = jobs.popleft()
            if not future.cancelled():
                batch.append((document, future))
                words += len(document.words) or 1
                if jobs:
                    self._requests.append(jobs)
        return batch

    def _tag_safely(self, documents: list[Document]) -> Sequence[TaggedText | Exception]:
        """A document that fails, by running out of memory for one, fails no other."""
        try:
            return self._tag(documents)
        except Exception as error:
            if len(documents) == 1:
                return [error]
        return [self._tag_safely([document])[0] for document in documents]
