"""Turns the body of a request into the body of its answer, or refuses it."""

import asyncio
import json
import threading
from collections.abc import AsyncIterable, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from astral_allennlp.deploy.server.batching import Batcher
from astral_allennlp.errors import AstralError
from astral_allennlp.sources.json_lines import dump_line
from astral_allennlp.sources.records import read_record
from astral_allennlp.tagging.backend import ModelUnavailable, Prediction
from astral_allennlp.tagging.batching import network_batches
from astral_allennlp.tagging.onnx.student import StudentNetwork
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document

Result = TypeVar("Result")

#: A body of up to this many bytes is tokenised in less time than handing it to a thread takes.
_TINY_BODY = 1000
#: A body of more bytes than this takes long enough to tokenise that other clients would notice.
_LARGE_BODY = 50_000
#: Seconds to wait before starting on a large body, to see whether its client has already left.
_HANG_UP_DELAY = 0.02


class Refusal(Exception):
    """Becomes a response with this HTTP status, and `{"error": cause}` as its body."""

    def __init__(self, status: int, cause: str, **details: object) -> None:
        super().__init__(cause)
        self.status, self.body = status, {"error": cause, **details}


@dataclass(frozen=True)
class Limits:
    #: The largest request, in bytes.
    body: int
    #: How many requests may be waiting or being tagged.
    queue: int
    #: How long a client may take to send its request's body.
    body_seconds: float
    #: How long the requests in flight may go on once the server is told to stop.
    shutdown_seconds: int


class Service:
    """Runs a `Tagger`'s three steps apart: read, predict, finish.

    Only the network's step is shared between requests. A long text goes through it a chunk at a
    time, so that short requests get their turn and an abandoned text can be dropped part-way.
    """

    def __init__(self, tagger: Tagger, limits: Limits) -> None:
        self.tagger, self.limits = tagger, limits
        is_student = isinstance(getattr(tagger.backend, "network", None), StudentNetwork)
        self.batcher = Batcher(tagger.predict, is_quick=is_student)
        self.queued = 0
        # Large bodies take turns in one thread, so that they cannot crowd out the small ones.
        self._small_requests = ThreadPoolExecutor(4)
        self._large_requests = ThreadPoolExecutor(1)

    async def receive(self, chunks: AsyncIterable[bytes], declared_size: int) -> bytes:
        """The whole body. One that is too large is refused as soon as that is known."""
        self._check_size(declared_size)
        body = bytearray()
        try:
            async with asyncio.timeout(self.limits.body_seconds):
                async for chunk in chunks:
                    body += chunk
                    self._check_size(len(body))
        except TimeoutError as error:
            raise Refusal(
                408,
                f"the body did not arrive within {self.limits.body_seconds:g} s; "
                "send less at once, or raise the server's --body-timeout",
            ) from error
        return bytes(body)

    def is_quick(self, body: bytes) -> bool:
        """Whether this body is answered so fast that it is not worth watching for a hang-up."""
        return self.batcher.is_quick and len(body) <= _TINY_BODY

    async def answer(self, body: bytes) -> bytes:
        """If this is cancelled, the work that has not started is dropped."""
        if self.queued >= self.limits.queue:
            raise Refusal(503, f"the queue is full, at {self.queued:,} requests; try again soon")
        self.queued += 1
        try:
            threads: Executor | None = self._small_requests
            if len(body) > _LARGE_BODY:
                threads = self._large_requests
                await asyncio.sleep(_HANG_UP_DELAY)
            elif len(body) <= _TINY_BODY and not self.tagger.options.rules:  # a regex may be slow
                threads = None
            request = _Request(self.tagger, body)
            chunks = await request.run(threads, request.read)
            predictions = await self.batcher.predict(chunks)
            return await request.run(threads, lambda: request.finish(predictions))
        except ModelUnavailable as error:
            raise Refusal(503, str(error)) from None
        except AstralError as error:  # the network cannot read one of the texts
            raise Refusal(422, str(self.tagger.discreet(error))) from None
        finally:
            self.queued -= 1

    def _check_size(self, size: int) -> None:
        if size > self.limits.body:
            raise Refusal(
                413,
                f"the body is over the limit of {self.limits.body:,} bytes; "
                "send less at once, or raise the server's --max-body",
            )


class _Request:
    """The work on one request's records before the network, and after it."""

    def __init__(self, tagger: Tagger, body: bytes) -> None:
        self._tagger, self._body = tagger, body
        self._is_list = False
        #: Each record, with the texts that the network reads of it.
        self._records: list[tuple[Document, list[Document]]] = []
        self._abandoned = threading.Event()

    async def run(self, threads: Executor | None, step: Callable[[], Result]) -> Result:
        """Runs a step in a thread, since a long text would otherwise hold up every connection."""
        if threads is None:
            return step()
        job = threads.submit(step)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            self._abandoned.set()
            if not job.cancel():
                # A thread cannot be interrupted. The request keeps its place in the queue until
                # the record in hand is done, so that the queue's limit bounds all the work.
                with suppress(Exception):
                    await asyncio.wrap_future(job)
            raise

    def read(self) -> list[Document]:
        """Tokenises the records, and returns them cut into the chunks that the network takes."""

        def read_one(record: Any) -> tuple[Document, list[Document]]:
            document = read_record(record, self._tagger.tokeniser)
            check_redaction(self._tagger, document.fields.get("redact"))
            return document, self._tagger.texts_in(document)

        given = _parse(self._body)
        self._is_list = isinstance(given, list)
        self._records = self._map(read_one, given if self._is_list else [given])
        texts = [text for _, own in self._records for text in own]
        return list(chain.from_iterable(network_batches(texts)))

    def finish(self, chunks: Sequence[Sequence[Prediction]]) -> bytes:
        """The body of the answer, given the predictions for each chunk."""
        predictions = chain.from_iterable(chunks)

        def finish_one(record: tuple[Document, list[Document]]) -> dict[str, Any]:
            document, texts = record
            own = [list(islice(predictions, len(text.sentences))) for text in texts]
            return self._tagger.finish_record(document, texts, own).to_dict()

        results = self._map(finish_one, self._records)
        return dump_line(results if self._is_list else results[0]).encode()

    def _map(self, step: Callable[[Any], Result], records: Sequence[Any]) -> list[Result]:
        """Stops at the first record that fails, or as soon as the client has left."""
        results = []
        for index, record in enumerate(records):
            if self._abandoned.is_set():
                raise ConnectionAbortedError
            try:
                results.append(step(record))
            except AstralError as error:
                place = {"index": index} if self._is_list else {}
                raise Refusal(422, str(self._tagger.discreet(error)), **place) from None
        return results


def check_redaction(tagger: Tagger, asked: object) -> None:
    """A client that asks for redaction would take whatever comes back for redacted text."""
    if asked and str(asked).lower() not in ("false", "0") and not tagger.options.redact:
        raise Refusal(422, "this server does not redact; start one with `astral serve --redact`")


def _parse(body: bytes) -> Any:
    try:
        return json.loads(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Refusal(400, "the body is not UTF-8 text") from error
    except json.JSONDecodeError as error:
        cause = f'the body is not one JSON record, such as {{"text": "…"}}, or list: {error}'
        raise Refusal(400, cause) from error
    except (RecursionError, ValueError) as error:
        raise Refusal(400, "the JSON is nested too deeply, or a number is too long") from error
