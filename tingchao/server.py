"""Running the service under uvicorn, in one process or several."""

import ipaddress
import os
import socket
import sys
import tempfile
from contextlib import ExitStack
from typing import TYPE_CHECKING

import uvicorn

from corpus.errors import InputError
from tingchao.settings import Settings, revealed
from tingchao.wiring import open_store

if TYPE_CHECKING:
    from fastapi import FastAPI

    from search.service import Service

_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        "tingchao": {"handlers": ["stderr"], "level": "INFO"},
        "uvicorn": {"handlers": ["stderr"], "level": "WARNING"},
    },
}


def open_service(settings: Settings) -> "Service":
    from search.access.tokens import Access
    from search.service import Service

    access = Access(
        revealed(settings.api_token),
        revealed(settings.read_token),
        tuple(settings.allowed_hosts.lower().replace(",", " ").split()),
    )
    return Service(open_store(settings), settings.time_zone, settings.recommend, access)


def create_app(settings: Settings | None = None) -> "FastAPI":
    from search.web.app import create_app

    return create_app(open_service(settings or Settings()))


def run(settings: Settings, host: str, port: int, workers: int) -> None:
    if not settings.api_token and (settings.read_token or not _is_loopback(host)):
        need = "TINGCHAO_READ_TOKEN" if settings.read_token else f"Listening on {host}"
        raise InputError(
            f"{need} needs TINGCHAO_API_TOKEN. Set it to a long random secret, "
            "such as the output of `openssl rand -hex 24`."
        )
    _check_port(host, port)
    with ExitStack() as stack:
        app: FastAPI | str
        if workers == 1:
            app = create_app(settings)
        else:
            open_store(settings)  # Start the embedded node here, where its progress shows.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tingchao-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            app = f"{__name__}:create_app"
        shown_host = f"[{host}]" if ":" in host else host
        print(f"Tingchao is at http://{shown_host}:{port}/ (Ctrl-C stops it).", file=sys.stderr)
        uvicorn.run(
            app,
            factory=workers > 1,
            host=host,
            port=port,
            workers=workers,
            log_config=_LOGGING,
            access_log=False,
        )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _check_port(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --host or --port."
        ) from error
