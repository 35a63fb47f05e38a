"""What a team would have made of the sample: monitors, flags and a surge."""

from engine.records import Records
from search.access.callers import LOCAL
from search.monitors.plans import Plan
from search.monitors.rules import Alerts
from search.monitors.saved import Monitor, create_monitor, list_monitors
from search.monitors.spikes import Spike, spikes_of
from search.monitors.triage import Flagging, flag_stories
from search.monitors.watching import Watch
from search.service import Service

_PLANS = (
    Plan(name="云溪供水", regions=("云溪",), events=("停水", "断水", "供水", "自来水", "水务")),
    Plan(name="星驰汽车", subjects=("星驰",)),
)
_FLAGGINGS = (
    Flagging(ids=["complaint-01"], flag="important", note="已转水务集团，要求今晚公布检测结果。"),
    Flagging(ids=["water-1"], flag="handled", note="已恢复供水，并减免当月水费。"),
    Flagging(ids=["job"], flag="irrelevant"),
)


def sample_monitors(service: Service) -> list[Monitor]:
    """Made before the articles arrive, so that those are new to them."""
    made = {each.plan.name: each for each in list_monitors(service)}
    return [
        made.get(each.name) or create_monitor(service, each, Alerts(surge=20)) for each in _PLANS
    ]


def work_through(service: Service, water: Monitor) -> None:
    for flagging in _FLAGGINGS:
        flag_stories(service, water.id, LOCAL, flagging)
    # Each run dates the sample anew, so its surge is looked for anew.
    Records(service.store, Spike).remove(*(each.id for each in spikes_of(service.store, water.id)))
    Watch.of(service, water.model_copy(update={"watched": 0}), now=None)
