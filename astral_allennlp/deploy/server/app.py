"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from astral_allennlp.corpus.json_lines import dump_line
from astral_allennlp.deploy.server.schema import REQUEST_BODY, RESPONSES
from astral_allennlp.deploy.server.service import Refusal, Service

if TYPE_CHECKING:
    from fastapi import FastAPI

_JSON = "application/json"
#: By custom, the status of a request whose client has gone. Nobody receives it.
_CLIENT_LEFT = 499


def build_app(service: Service) -> "FastAPI":
    from fastapi import Request, Response
    from fastapi.responses import HTMLResponse
    from fastapi_offline import FastAPIOffline
    from starlette.requests import ClientDisconnect

    @asynccontextmanager
    async def batching(_: object) -> AsyncIterator[None]:
        task = asyncio.create_task(service.batcher.run())
        yield
        task.cancel()

    app = FastAPIOffline(
        title="ASTRAL",
        summary="Finds named entities in text.",
        version=version("astral_allennlp"),
        lifespan=batching,
        redoc_url=None,
    )
    page = files(__package__).joinpath("page.html").read_bytes()

    @app.exception_handler(Refusal)
    async def refuse(_: Request, refusal: Refusal) -> Response:
        headers = {"Retry-After": "1"} if refusal.status == 503 else None
        return Response(dump_line(refusal.body), refusal.status, headers, _JSON)

    @app.exception_handler(ClientDisconnect)
    async def forget(_: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=_CLIENT_LEFT)

    @app.exception_handler(Exception)
    async def own_up(_: Request, error: Exception) -> Response:
        body = {"error": f"tagging failed with {type(error).__name__}; see the server's log"}
        return Response(dump_line(body), 500, media_type=_JSON)

    @app.post("/predict", responses=RESPONSES, openapi_extra={"requestBody": REQUEST_BODY})
    async def predict(request: Request) -> Response:
        """Tags a record, or a list of them."""
        declared = int(request.headers.get("content-length", 0))
        answer = asyncio.create_task(
            service.answer(await service.receive(request.stream(), declared))
        )
        # After the body, the only message left to receive is that the client has hung up.
        hang_up = asyncio.ensure_future(request.receive())
        await asyncio.wait((answer, hang_up), return_when=asyncio.FIRST_COMPLETED)
        hang_up.cancel()
        if answer.cancel():
            raise ClientDisconnect
        return Response(answer.result(), media_type=_JSON)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """The types that the model finds, and how many requests are waiting or being tagged."""
        return {"status": "ok", "labels": list(service.tagger.labels), "queued": service.queued}

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return HTMLResponse(page)

    return app
