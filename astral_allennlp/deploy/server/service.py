"""From the bytes of a request to those of its answer, or to a refusal."""

import asyncio
import json
from collections.abc import AsyncIterable
from dataclasses import dataclass
from typing import Any

from astral_allennlp.corpus.json_lines import dump_line
from astral_allennlp.corpus.records import read_record
from astral_allennlp.deploy.server.batching import Batcher
from astral_allennlp.errors import AstralError
from astral_allennlp.tagging.results import TaggedText
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document


class Refusal(Exception):
    def __init__(self, status: int, cause: str, **details: object) -> None:
        super().__init__(cause)
        self.status, self.body = status, {"error": cause, **details}


@dataclass(frozen=True)
class Limits:
    #: In bytes.
    body: int
    #: How many requests may be waiting or being tagged.
    queue: int


class Service:
    def __init__(self, tagger: Tagger, limits: Limits) -> None:
        self.tagger, self.limits = tagger, limits
        self.batcher = Batcher(tagger.tag)
        self.queued = 0

    async def receive(self, chunks: AsyncIterable[bytes], declared: int) -> bytes:
        """The body. One over the limit is refused unread, or as soon as that shows."""
        body = bytearray()
        self._check_size(declared)
        async for chunk in chunks:
            body += chunk
            self._check_size(len(body))
        return bytes(body)

    async def answer(self, body: bytes) -> bytes:
        if self.queued >= self.limits.queue:
            raise Refusal(503, f"the queue is full, at {self.queued:,} requests; try again soon")
        self.queued += 1
        try:
            # In threads, since a long text would otherwise hold up every connection.
            given, documents = await asyncio.to_thread(self._read, body)
            return await asyncio.to_thread(_write, given, await self.batcher.tag(documents))
        finally:
            self.queued -= 1

    def _check_size(self, size: int) -> None:
        if size > self.limits.body:
            raise Refusal(
                413,
                f"the body is over the limit of {self.limits.body:,} bytes; "
                "send less at once, or raise the server's --max-body",
            )

    def _read(self, body: bytes) -> tuple[Any, list[Document]]:
        given, documents = _parse(body), []
        for index, record in enumerate(given if isinstance(given, list) else [given]):
            try:
                documents.append(read_record(record, self.tagger.tokeniser))
            except AstralError as error:
                place = {"index": index} if isinstance(given, list) else {}
                raise Refusal(422, str(error), **place) from error
        return given, documents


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


def _write(given: Any, results: list[TaggedText]) -> bytes:
    records = [result.to_dict() for result in results]
    return dump_line(records if isinstance(given, list) else records[0]).encode()
