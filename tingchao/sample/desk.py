"""What a team would have made of the sample: subjects, monitors, flags and a surge."""

from accounts.callers import LOCAL
from corpus.mentions import Names
from engine.records import Records
from indexer.subjects.records import list_subjects
from indexer.subjects.saving import add_subject
from monitoring.monitors import Monitor, create_monitor, list_monitors
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.spikes import Spike, spikes_of
from monitoring.triage import Flagging, flag_stories
from monitoring.watching import Watch
from search.service import Service

_WATER = Plan(name="云溪供水", regions=("云溪",), events=("停水", "断水", "供水", "自来水", "水务"))
_SUBJECTS = (Names("星驰汽车", ("星驰",), ("俊采星驰",)), Names("澄光能源"))
_FLAGGINGS = (
    Flagging(ids=["complaint-01"], flag="important", note="已转水务集团，要求今晚公布检测结果。"),
    Flagging(ids=["water-1"], flag="handled", note="已恢复供水，并减免当月水费。"),
    Flagging(ids=["job"], flag="irrelevant"),
)


def sample_monitors(service: Service) -> list[Monitor]:
    """Made before the articles arrive, so that those are new to them."""
    made = {each.plan.name: each for each in list_monitors(service)}
    known = {each.name: each for each in list_subjects(service.store)}
    subjects = [known.get(each.name) or add_subject(service.store, each) for each in _SUBJECTS]
    plans = [_WATER, *(Plan(name=each.name, subject=each.id) for each in subjects)]
    return [
        made.get(each.name) or create_monitor(service, each, Alerts(surge=20)) for each in plans
    ]


def work_through(service: Service, water: Monitor) -> None:
    for flagging in _FLAGGINGS:
        flag_stories(service, water.id, LOCAL, flagging)
    # Each run dates the sample anew, so its surge is looked for anew.
    Records(service.store, Spike).remove(*(each.id for each in spikes_of(service.store, water.id)))
    Watch.of(service, water.model_copy(update={"watched": 0}), now=None)
