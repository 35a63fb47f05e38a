"""`python timed_check.py NOTES [PLANS]` notes what a check of the monitors costs, or makes them.

It is run as a script, so that it times whichever version of the code is on the path.
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

from engine.connection import Connection
from engine.records import Records
from search.service import Service
from tingchao.settings import Settings
from tingchao.wiring import open_store


def store_monitors(service: Service, saved: Any, stated: list[Any]) -> None:
    plan, *plans = map(saved.Plan.model_validate, stated)
    first = saved.create_monitor(service, plan)
    others = (first.but(id=f"{number:x}", plan=plan) for number, plan in enumerate(plans))
    Records(service.store, saved.Monitor).put(*others)


def timed_check(service: Service, alerts: Any) -> dict[str, float]:
    cost, send = {"requests": 0.0, "stories": 0.0}, Connection.request

    def counted(*arguments: Any, **options: Any) -> Any:
        cost["requests"] += 1
        return send(*arguments, **options)

    with patch.object(Connection, "request", counted):
        started, used = time.perf_counter(), time.process_time()
        for report in alerts.check_monitors(service):
            if report.failure:
                raise report.failure
            cost["stories"] += len(report.stories)
    return cost | {"seconds": time.perf_counter() - started, "cpu": time.process_time() - used}


def _module(today: str, released: str) -> Any:
    """The release is told by its own package: today's may be installed, and found in any case."""
    try:
        return import_module(released)
    except ModuleNotFoundError:
        return import_module(today)


if __name__ == "__main__":
    notes, *plans = map(Path, sys.argv[1:])
    service = Service(open_store(Settings()))
    if plans:
        saved = _module("monitoring.monitors", "search.monitors.saved")
        store_monitors(service, saved, json.loads(plans[0].read_bytes()))
    else:
        alerts = _module("monitoring.alerts", "search.monitors.alerts")
        notes.write_text(json.dumps(timed_check(service, alerts)))
