"""Kills and pauses at seeded moments.

A moment on the clock would mostly find a program idle or starting. So its moment is one of its
requests to the node, which then arrives after the kill, or at the end of the pause.
"""

import random
import signal
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, cycle, islice
from threading import Event

from engine.lease import LIFETIME
from tests.soak.installation import PATIENCE

# Repeated as often as needed. A restart is costly, the node's most of all.
_MIX = [
    *(("importer", "stall"), ("service", "stall"), ("importer", "kill"), ("service", "kill")),
    *(("node", "kill"), ("importer", "pause"), ("service", "pause"), ("importer", "kill")),
    *(("node", "pause"), ("importer", "stall"), ("service", "stall"), ("importer", "kill")),
    *(("service", "kill"), ("importer", "pause"), ("service", "pause"), ("importer", "kill")),
    ("node", "stall"),
]
_SECONDS = {"kill": (0, 0), "pause": (0.5, 6), "stall": (LIFETIME + 1, LIFETIME + 5)}
# In a request's path or body, with how many such requests may pass first.
_SIGNS = {b"/_bulk": 3, b'"external_gte"': 1, b"/_refresh": 2, b"/_mget": 4, b"-lease": 15}


@dataclass(frozen=True)
class Fault:
    victim: str
    kind: str
    """A stall is a pause that outlasts a lease."""
    seconds: float
    after: float
    sign: bytes
    passing: int
    service: int


def planned(seed, number):
    chance, faults = random.Random(seed), []
    for victim, kind in islice(cycle(_MIX), number):
        seconds, after = chance.uniform(*_SECONDS[kind]), chance.uniform(0.5, 3)
        sign = chance.choice([*_SIGNS])
        passing, service = chance.randrange(_SIGNS[sign]), chance.randrange(2)
        faults.append(
            Fault(victim, kind, round(seconds, 1), round(after, 1), sign, passing, service)
        )
    chance.shuffle(faults)
    return faults


def inflict(fault, installation):
    time.sleep(fault.after)
    if fault.victim == "node":
        _hurt(installation.node.process(), fault)
        installation.node.start()  # Unless it is running.
    elif fault.victim == "importer":
        with _held_request(installation.importer.proxy, fault):
            _hurt(installation.importer.process, fault)
    else:
        service = installation.services[fault.service]
        with _held_request(service.proxy, fault):
            _hurt(service.process, fault)
        if fault.kind == "kill":
            service.serve()


def _hurt(process, fault):
    print(time.strftime("%X"), fault)
    if fault.kind == "kill":
        process.kill()
        process.wait(PATIENCE)
        return
    process.send_signal(signal.SIGSTOP)
    try:
        time.sleep(fault.seconds)
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def _held_request(proxy, fault):
    seen, reached, released = count(), Event(), Event()

    def intercept(request):
        if fault.sign in request.path.encode() + request.body and next(seen) == fault.passing:
            reached.set()
            released.wait()

    proxy.requests.clear()
    proxy.intercept = intercept
    try:
        assert reached.wait(PATIENCE), f"The work never came to the moment of {fault}."
        yield
    finally:
        released.set()
