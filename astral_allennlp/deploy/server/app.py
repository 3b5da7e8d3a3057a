"""The server's routes.

Every link that it hands out is relative, so it works behind a proxy that adds a path prefix.
FastAPI is imported inside the functions because it is an optional dependency.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated, Any

from astral_allennlp import __version__
from astral_allennlp.deploy.server.schema import EXAMPLES, RESPONSES, Health, Record, described
from astral_allennlp.deploy.server.service import Refusal, Service, check_redaction
from astral_allennlp.sources.json_lines import dump_line

if TYPE_CHECKING:
    from fastapi import FastAPI, Request, Response

_JSON = "application/json"
_STATIC_FILES = "static-offline-docs"
#: By custom, the status of a request whose client has gone. Nobody receives it.
_CLIENT_LEFT = 499
_REFUSAL_HEADERS = {408: {"Connection": "close"}, 503: {"Retry-After": "1"}}


def build_app(service: Service) -> "FastAPI":
    from fastapi_offline import FastAPIOffline

    @asynccontextmanager
    async def run_batcher(_: object) -> AsyncIterator[None]:
        task = asyncio.create_task(service.batcher.run())
        yield
        task.cancel()

    app = FastAPIOffline(
        title="ASTRAL",
        summary="Finds named entities in text.",
        version=__version__,
        servers=[{"url": "."}],
        lifespan=run_batcher,
        static_url=f"/{_STATIC_FILES}",
        # The built-in docs and redirects use absolute paths.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    _add_api(app, service)
    _add_pages(app)
    _add_error_handlers(app)
    generate = app.openapi
    app.openapi = lambda: described(generate())  # type: ignore[method-assign]
    return app


def _add_api(app: "FastAPI", service: Service) -> None:
    from fastapi import Body
    from fastapi.routing import APIRoute

    class PredictRoute(APIRoute):
        """Documents the endpoint's signature, but hands the unread request to the service."""

        def get_route_handler(self) -> Callable[..., Any]:
            return partial(_predict, service)

    def predict(records: Annotated[Record | list[Record], Body(openapi_examples=EXAMPLES)]) -> None:
        """Tags a record, or a list of them."""

    app.router.add_api_route(
        "/predict",
        predict,
        methods=["POST"],
        responses=RESPONSES,
        route_class_override=PredictRoute,
    )

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> Health:
        """Answers once the model has loaded."""
        return Health("ok", list(service.tagger.labels), service.queued)


async def _predict(service: Service, request: "Request") -> "Response":
    from fastapi import Response
    from starlette.requests import ClientDisconnect

    check_redaction(service.tagger, request.query_params.get("redact"))
    tasks: list[asyncio.Future[Any]] = []
    try:
        declared_size = int(request.headers.get("content-length", 0))
        body = await service.receive(request.stream(), declared_size)
        if service.is_quick(body):
            return Response(await service.answer(body), media_type=_JSON)
        answer = asyncio.create_task(service.answer(body))
        # After the body, the only message left to receive is that the client has hung up.
        tasks = [answer, asyncio.ensure_future(request.receive())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    except asyncio.CancelledError as error:
        # uvicorn cancels the requests that are left when the time allowed for stopping is up.
        raise Refusal(503, "the server is stopping; send the request again") from error
    finally:
        for task in tasks:
            task.cancel()
    if not answer.done():
        raise ClientDisconnect
    return Response(answer.result(), media_type=_JSON)


def _add_pages(app: "FastAPI") -> None:
    from fastapi.openapi.docs import get_swagger_ui_html
    from fastapi.responses import HTMLResponse, RedirectResponse

    home = files(__package__).joinpath("page.html").read_bytes()
    docs = get_swagger_ui_html(
        title=f"{app.title} API",
        openapi_url="openapi.json",
        swagger_js_url=f"{_STATIC_FILES}/swagger-ui-bundle.js",
        swagger_css_url=f"{_STATIC_FILES}/swagger-ui.css",
        swagger_favicon_url=f"{_STATIC_FILES}/favicon.png",
    ).body
    app.add_route("/", lambda _: HTMLResponse(home))
    app.add_route("/docs", lambda _: HTMLResponse(docs))
    for name in ("predict", "health", "docs", "openapi.json"):
        app.add_route(f"/{name}/", RedirectResponse(f"../{name}"))  # type: ignore[arg-type]


def _add_error_handlers(app: "FastAPI") -> None:
    """Whatever goes wrong, the body is `{"error": cause}`."""
    from fastapi import Request, Response
    from starlette.exceptions import HTTPException
    from starlette.requests import ClientDisconnect

    def respond(status: int, body: object, headers: Mapping[str, str] | None = None) -> Response:
        return Response(dump_line(body), status, headers, _JSON)

    @app.exception_handler(Refusal)
    async def on_refusal(_: Request, refusal: Refusal) -> Response:
        return respond(refusal.status, refusal.body, _REFUSAL_HEADERS.get(refusal.status))

    @app.exception_handler(HTTPException)
    async def on_wrong_route(request: Request, error: HTTPException) -> Response:
        cause = (
            f"{error.detail.lower()}: {request.method} {request.url.path}; "
            "the routes are POST /predict, GET /health, GET / and GET /docs"
        )
        return respond(error.status_code, {"error": cause}, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def on_hang_up(_: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=_CLIENT_LEFT)

    @app.exception_handler(Exception)
    async def on_failure(_: Request, error: Exception) -> Response:
        cause = f"tagging failed with {type(error).__name__}; see the server's log"
        return respond(500, {"error": cause})
