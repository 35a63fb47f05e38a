"""A node, two services and an importer as real processes, each of which can be hurt."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import httpx

from engine.backoff import backoff
from engine.node import Node
from tests.fault_proxy import FaultProxy
from tests.nodes import temporary_node

PATIENCE = 300
"""Seconds. Whatever takes longer is taken to hang."""


class Program:
    """One `tingchao` process at a time. It reaches the node through a proxy of its own."""

    def __init__(self, name, proxy, folder, settings):
        self.name, self.proxy, self.process = name, proxy, None
        self.log = folder / f"{name}.log"
        others = {key: value for key, value in os.environ.items() if "TINGCHAO" not in key}
        own = settings | {"es_url": proxy.url}
        self._environment = others | {f"TINGCHAO_{key.upper()}": str(own[key]) for key in own}

    def start(self, *arguments):
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", "tingchao", *map(str, arguments)]
            self.process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)

    def run(self, *arguments):
        self.start(*arguments)
        return self.process.wait(PATIENCE)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Service(Program):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        url = f"http://127.0.0.1:{self._port}"
        self._client = httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)
        self.server_errors = []

    def serve(self):
        self.start("serve", "--port", self._port)

    def ask(self, method, path, *, accepting=(), **options):
        """Until it is acknowledged, as a caller should: 503 and no answer mean try again."""
        for _ in backoff(PATIENCE, first=0.3, longest=1):
            try:
                answer = self._client.request(method, path, **options)
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                continue
            if not answer.is_server_error:
                assert answer.is_success or answer.status_code in accepting, (path, answer.text)
                return answer
            if answer.status_code != 503:
                self.server_errors.append((method, path, answer.status_code, answer.text))
        raise TimeoutError(f"{self.name} did not serve {method} {path}.")


@dataclass(frozen=True)
class Installation:
    node: Node
    services: list[Service]
    importer: Program


@contextmanager
def installed(folder, **settings):
    with ExitStack() as stack:
        node = stack.enter_context(temporary_node(heap="512m"))
        url = node.start()

        def program(kind, name):
            made = kind(name, stack.enter_context(FaultProxy(url)), folder, settings)
            stack.callback(made.kill)
            return made

        services = [program(Service, name) for name in ("east", "west")]
        for service in services:
            service.serve()
        at_the_same_port = replace(node, port=urlsplit(url).port)
        yield Installation(at_the_same_port, services, program(Program, "importer"))
