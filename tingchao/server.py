"""Running the service under uvicorn, in one process or several."""

import ipaddress
import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from logging.config import dictConfig
from typing import TYPE_CHECKING

import uvicorn

from corpus.errors import InputError
from engine.errors import EngineError
from engine.jobs import Runner
from engine.node.process import kept_alive
from tingchao.logs import SERVICE_FORMAT, log_config
from tingchao.settings import Settings
from tingchao.wiring import embedded_node, note_address, open_service, open_store

if TYPE_CHECKING:
    from fastapi import FastAPI

    from search.service import Service

# Not a setting: it is how worker processes come to share this run's token.
_LINK_TOKEN = "_TINGCHAO_LINK_TOKEN"
_WAIT_FOR_CLUSTER = 5.0

_log = logging.getLogger("tingchao.service")


def create_app(settings: Settings | None = None) -> "FastAPI":
    from workbench.app import create_app

    return create_app(open_service(settings or Settings(), os.environ.get(_LINK_TOKEN)))


def run(settings: Settings, host: str, port: int, workers: int) -> None:
    if settings.read_token and not settings.api_token:
        raise InputError(
            "TINGCHAO_READ_TOKEN needs TINGCHAO_API_TOKEN. Set it to a long random secret, "
            "such as the output of `openssl rand -hex 24`."
        )
    if not settings.api_token and not _is_loopback(host):
        settings = _behind_sign_in(settings, host)
    _check_port(host, port)
    shown_host = f"[{host}]" if ":" in host else host
    if not settings.public_url:
        name = socket.gethostname() if host in ("0.0.0.0", "::") else shown_host
        settings = _with(settings, public_url=f"http://{name}:{port}")
    from tingchao.jobs import jobs_of

    # uvicorn passes the signal on once it has shut down, and the jobs are still to be stopped.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with ExitStack() as stack:
        if not settings.es_url:
            stack.enter_context(kept_alive(embedded_node(settings)))
        service = open_service(settings)
        threading.Thread(target=_keep_noting_address, args=(service,), daemon=True).start()
        link = _new_sign_in_link(service)
        app: FastAPI | str
        if workers == 1:
            app = create_app(settings)
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tingchao-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            app = f"{__name__}:create_app"
        _log.info("Tingchao is at http://%s:%d/ (Ctrl-C stops it).", shown_host, port)
        if link:
            _log.info(
                "There is no user yet. If you are asked to sign in, open this link, which gives "
                "an administrator's rights until the first user is added:\n%s",
                link,
            )
        dictConfig(logs := log_config(SERVICE_FORMAT, settings.log_level))
        stack.enter_context(Runner(service.store, jobs_of(settings, service)))
        uvicorn.run(
            app,
            factory=workers > 1,
            host=host,
            port=port,
            workers=workers,
            log_config=logs,
            access_log=False,
        )


def _keep_noting_address(service: "Service") -> None:
    while True:
        with suppress(EngineError):  # The service starts while its cluster is away.
            return note_address(service)
        time.sleep(_WAIT_FOR_CLUSTER)


def _new_sign_in_link(service: "Service") -> str | None:
    """None where there is another way to sign in."""
    with suppress(EngineError):  # The service starts while its cluster is away.
        if service.access.api_token or service.door.has_users():
            return None
    os.environ[_LINK_TOKEN] = token = secrets.token_urlsafe(32)
    return f"{service.public_url}/signin?token={token}"


def _behind_sign_in(settings: Settings, host: str) -> Settings:
    """On a network the service stays closed, even if its last user is removed."""
    from accounts.users import has_users

    if not has_users(open_store(settings)):
        raise InputError(
            f"Listening on {host} needs TINGCHAO_API_TOKEN or a user. Add one with "
            "`tingchao users add NAME --role administrator`."
        )
    return _with(settings, always_sign_in=True)


def _with(settings: Settings, **changes: object) -> Settings:
    # Worker processes read their own settings.
    os.environ.update({f"TINGCHAO_{name.upper()}": str(each) for name, each in changes.items()})
    return settings.model_copy(update=changes)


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
