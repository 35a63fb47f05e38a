"""A monitor's alerts: its rules, its channels and the log of deliveries."""

import re
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, ValidationError

from corpus.errors import InputError, NotFound
from engine.upgrade import UpgradePending
from search.monitors import channels, deliveries, trying
from search.monitors.rules import Alerts
from search.monitors.saved import change_alerts, find_monitor
from search.web.dependencies import CurrentService
from search.web.pages.addresses import address
from search.web.pages.forms import Typed
from search.web.pages.rendering import redirect, render
from search.web.problems import problem_of

router = APIRouter(prefix="/monitors/{monitor_id}")

_BETWEEN_MAILBOXES = re.compile(r"[\s,，、;；]+")


class RulesDraft(BaseModel):
    """The rules as they stand in the form. An empty field turns its rule off."""

    new_stories: bool = False
    only_negative: bool = False
    only_sources: str = ""
    surge: str = ""
    surge_minutes: str = ""
    volume: str = ""
    quiet_from: str = ""
    quiet_until: str = ""
    spikes_break_quiet: bool = False
    digest_minutes: str = ""

    @classmethod
    def of(cls, alerts: Alerts) -> "RulesDraft":
        fields = alerts.model_dump(mode="json", exclude_none=True)
        typed = {
            name: each if isinstance(each, bool) else str(each) for name, each in fields.items()
        }
        return cls.model_validate(typed | {"only_sources": "\n".join(alerts.only_sources)})

    def alerts(self) -> Alerts:
        sources = [*filter(None, map(str.strip, self.only_sources.splitlines()))]
        filled = {name: each for name, each in self if each != ""}
        return Alerts.model_validate(filled | {"only_sources": sources})


@router.get("/alerts")
def alerts_page(request: Request, monitor_id: str) -> Response:
    return _page(request, monitor_id)


@router.post("/alerts")
def change_rules(
    request: Request, service: CurrentService, monitor_id: str, draft: Annotated[RulesDraft, Form()]
) -> Response:
    try:
        change_alerts(service, monitor_id, draft.alerts())
    except (UpgradePending, ValidationError) as error:
        return _page(request, monitor_id, error, draft)
    return _back(monitor_id, "rules")


@router.post("/channels")
def add_channel(
    request: Request,
    service: CurrentService,
    monitor_id: str,
    kind: Typed = "",
    url: Typed = "",
    secret: Typed = "",
    recipients: Typed = "",
) -> Response:
    monitor = find_monitor(service, monitor_id)
    mailboxes = [*dict.fromkeys(filter(None, _BETWEEN_MAILBOXES.split(recipients)))]
    fields = {"recipients": mailboxes} if kind == "email" else {"url": url, "secret": secret}
    try:
        place = channels.Address.model_validate({"kind": kind, **fields})
        channels.add_channel(service, monitor.id, place, monitor.delivered)
    except (InputError, ValidationError) as error:
        return _page(request, monitor_id, error, kind=kind, recipients=recipients)
    return _back(monitor_id, "channel")


@router.post("/channels/{channel_id}/test")
def send_test(
    request: Request, service: CurrentService, monitor_id: str, channel_id: str
) -> Response:
    tested = trying.send_test(service, find_monitor(service, monitor_id), channel_id)
    if tested.sent:
        return _back(monitor_id, "test")
    return _page(request, monitor_id, failed_test=tested.error)


@router.post("/channels/{channel_id}/remove")
def remove_channel(service: CurrentService, monitor_id: str, channel_id: str) -> Response:
    with suppress(NotFound):  # In another tab.
        channels.remove_channel(service.store, monitor_id, channel_id)
    return _back(monitor_id)


def _back(monitor_id: str, done: str = "") -> Response:
    return redirect(address(f"/monitors/{monitor_id}/alerts", done=done))


def _page(
    request: Request,
    monitor_id: str,
    error: Exception | None = None,
    draft: RulesDraft | None = None,
    **typed: str | None,
) -> Response:
    service = request.app.state.service
    monitor, problem = find_monitor(service, monitor_id), problem_of(error) if error else None
    own = channels.channels_of(service.store, [monitor.id])
    return render(
        request,
        "alerts.html",
        problem.status if problem else 200,
        monitor=monitor,
        draft=draft or RulesDraft.of(monitor.alerts),
        destinations=deliveries.destinations(service, monitor, own, service.webhook),
        deliveries=deliveries.deliveries_of(service.store, monitor.id),
        problem=problem,
        **{"kind": "wecom", "recipients": "", "failed_test": None} | typed,
    )
