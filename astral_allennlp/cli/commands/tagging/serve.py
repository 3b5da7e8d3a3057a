import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from astral_allennlp.archive.location import DEFAULT_MODEL, locate, paths_of
from astral_allennlp.cli.options import model as model_options
from astral_allennlp.errors import import_extra
from astral_allennlp.messages import log


@model_options.with_tagger_options
def serve(
    model: model_options.TaggingArgument = DEFAULT_MODEL,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    max_body: Annotated[
        int, typer.Option(min=1, metavar="BYTES", help="A larger request gets 413.")
    ] = 1_000_000,
    max_queue: Annotated[
        int, typer.Option(min=1, metavar="REQUESTS", help="With this many waiting, more get 503.")
    ] = 256,
    body_timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="A slower upload gets 408.")
    ] = 15,
    shutdown_timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="On SIGTERM, wait this long for requests.")
    ] = 25,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log each request.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Serve a model over HTTP: POST /predict, GET /health, a page at / and API docs at /docs."""
    from astral_allennlp.archive.manifest import stored_manifest
    from astral_allennlp.deploy.server.listener import build_server, listen, url_of
    from astral_allennlp.deploy.server.service import Limits, Service
    from astral_allennlp.loading import load, needs_torch

    for library in ("fastapi", "fastapi_offline", "uvicorn"):
        import_extra(library, "serve")
    location = locate(model)
    # Listen before loading the model, so that a port in use is reported at once.
    with listen(host, port) as listener:
        # uvicorn catches SIGTERM, finishes the requests in flight, then passes the signal on.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        log.info(f"Loading {model}")
        manifests = map(stored_manifest, paths_of(location))
        uses_torch = find_spec("torch") and any(
            needs_torch(m, options["device"]) for m in manifests
        )
        with _one_torch_thread() if uses_torch else nullcontext():
            tagger = load(location, **options)
        limits = Limits(max_body, max_queue, body_timeout, shutdown_timeout)
        server = build_server(Service(tagger, limits), access_log)
        typer.echo(f"Serving at {url_of(listener)}")
        server.run([listener])


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """For loading a model, so that only the batcher's thread starts a team of OpenMP threads."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
