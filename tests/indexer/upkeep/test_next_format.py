"""Nothing that worked before an upgrade stops while it is due."""

import orjson

import es_mappings
from engine.formats import NEWEST_FORMAT
from engine.upgrade import pending_upgrade
from indexer.tones.correcting import correct_tone
from indexer.writing.writer import write_articles
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.rules import Alerts
from search.service import Service
from tests.searching import hits_of, ids_of, story
from tests.stored import mark_as


def install_the_next_release(monkeypatch):
    files, newer = es_mappings._file_of, es_mappings.definition_of("articles")
    newer["mappings"]["_meta"]["format"] += 1
    monkeypatch.setattr(
        es_mappings,
        "_file_of",
        lambda kind: orjson.dumps(newer) if kind == "articles" else files(kind),
    )
    monkeypatch.setitem(vars(NEWEST_FORMAT), "number", NEWEST_FORMAT.number + 1)


def test_an_index_of_format_2_keeps_its_features_under_a_newer_release(store, client, monkeypatch):
    write_articles(store, story("old", source="Yunxi Daily", extra={"情感": "负面", "点赞": "7"}))
    mark_as(store, "articles", format=2)
    install_the_next_release(monkeypatch)
    write_articles(store, story("new", words="北岭", extra={"情感": "正面", "点赞": "9"}))
    correct_tone(store, "new-0", "neutral")
    service = Service(store)

    assert pending_upgrade(store)
    hits = hits_of(service, sort="engagement")
    assert [(each.tone, each.likes) for each in hits] == [("neutral", 9), ("negative", 7)]
    assert ids_of(service, tone=["negative"]) == {"old-0"}
    for query in ("tone:负面", "source:ｙｕｎｘｉ*", "云 NEAR/1 溪"):
        assert ids_of(service, q=query) == {"old-0"}
    assert ids_of(service, q="content:北岭") == {"new-0"}

    monitor = create_monitor(service, Plan(name="云溪", q="云溪"), Alerts(only_negative=True))
    day = {"since": "2025-03-01", "until": "2025-03-01"}
    briefing = client.get(f"/api/monitors/{monitor.id}/briefing", params=day).json()
    assert briefing["tones"]["negative"]["articles"] == 1
