"""A monitor's alerts: its rules, its channels and the log of deliveries."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, ValidationError

from corpus.errors import InputError, NotFound
from engine.connection import Json
from engine.editing import Stale
from engine.upgrade import UpgradePending
from monitoring import channels, deliveries, trying
from monitoring.monitors import change_monitor, find_monitor
from monitoring.rules import Alerts
from search.query.word_lists import parted, text_of, words_of
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import FormAsRead, Typed
from workbench.pages.shared.rendering import redirect, render_form

router = APIRouter(prefix="/monitors/{monitor_id}")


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
    def of(cls, rules: Json) -> "RulesDraft":
        typed = {
            name: each if isinstance(each, bool) else str(each)
            for name, each in rules.items()
            if each is not None
        }
        return cls.model_validate(typed | {"only_sources": text_of(rules["only_sources"])})

    def alerts(self) -> Alerts:
        filled = {name: each for name, each in self if each != ""}
        return Alerts.model_validate(filled | {"only_sources": words_of(self.only_sources)})


@router.get("/alerts")
def alerts_page(request: Request, monitor_id: str) -> Response:
    return _page(request, monitor_id)


@router.post("/alerts")
def change_rules(
    request: Request,
    service: CurrentService,
    monitor_id: str,
    draft: Annotated[RulesDraft, Form()],
    as_read: FormAsRead,
) -> Response:
    try:
        change_monitor(service, monitor_id, alerts=draft.alerts(), as_read=as_read)
    except Stale as stale:
        return _page(request, monitor_id, stale, RulesDraft.of(stale.merged), stale.now)
    except (UpgradePending, ValidationError) as error:
        return _page(request, monitor_id, error, draft, as_read.fields)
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
    mailboxes = [*dict.fromkeys(" ".join(parted(recipients)).split())]
    fields = {"recipients": mailboxes} if kind == "email" else {"url": url, "secret": secret}
    try:
        place = channels.Address.model_validate({"kind": kind, **fields})
        channels.add_channel(service, monitor.id, place, monitor.delivered)
    except (InputError, ValidationError) as error:
        return _page(request, monitor_id, error, chosen=kind, recipients=recipients)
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
def remove_channel(
    service: CurrentService, change: CurrentChange, monitor_id: str, channel_id: str
) -> Response:
    try:
        channels.remove_channel(service.store, monitor_id, channel_id)
    except NotFound:  # In another tab.
        change.changed_nothing()
    return _back(monitor_id)


def _back(monitor_id: str, done: str = "") -> Response:
    return redirect(address(f"/monitors/{quote(monitor_id)}/alerts", done=done))


def _page(
    request: Request,
    monitor_id: str,
    error: Exception | None = None,
    draft: RulesDraft | None = None,
    shown: Json | None = None,
    **typed: str | None,
) -> Response:
    service = request.app.state.service
    monitor = find_monitor(service, monitor_id)
    own = channels.channels_of(service.store, [monitor.id])
    rules = monitor.alerts.model_dump(mode="json")
    return render_form(
        request,
        "alerts.html",
        error,
        monitor=monitor,
        draft=draft or RulesDraft.of(rules),
        shown=shown or rules,
        destinations=deliveries.destinations(service, monitor, own, service.webhook),
        deliveries=deliveries.deliveries_of(service.store, monitor.id),
        **{"chosen": "wecom", "recipients": "", "failed_test": None} | typed,
    )
