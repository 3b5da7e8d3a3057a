"""Runs the app under uvicorn."""

import socket
from functools import partial
from typing import TYPE_CHECKING

from astral_allennlp.deploy.server.app import build_app
from astral_allennlp.deploy.server.service import Service
from astral_allennlp.errors import AstralError

if TYPE_CHECKING:
    from uvicorn import Server


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise AstralError(
            f"cannot listen on port {port} of {host}: {error}. Choose another --port or --host."
        ) from error
    # Connections inherit this option. Without it, each body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def build_server(service: Service, access_log: bool = False) -> "Server":
    from uvicorn import Config, Server

    from astral_allennlp.deploy.server.connections import TimedConnection

    config = Config(
        build_app(service),
        log_level="info" if access_log else "warning",
        access_log=access_log,
        http=partial(TimedConnection, service.limits.body_seconds),  # type: ignore[arg-type]
        ws="none",
        timeout_graceful_shutdown=service.limits.shutdown_seconds,
    )
    return Server(config)
