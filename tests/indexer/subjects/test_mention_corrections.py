"""A correction of a mention holds for one subject, and lasts as one of tone does."""

import pytest

from corpus.mentions import Names
from indexer.stories import reach
from indexer.stories.decisions import split_article
from indexer.subjects.correcting import correct_mention, take_back_mention
from indexer.subjects.saving import change_subject
from indexer.upkeep.backup import back_up
from indexer.upkeep.rebuild import rebuild
from indexer.upkeep.restore import Backup
from indexer.writing.writer import delete_article, write_articles
from search.service import Service
from search.subjects.judging import judge_waiting
from tests.searching import hits_of, ids_of, story
from tests.subjects import MOTORS, WATER, judged_subject, report, stamped

pytestmark = pytest.mark.slow

BOTH = "{}与北岭汽车将于下周召开例行会议"


@pytest.fixture
def subject(store):
    write_articles(store, report("a", BOTH, copies=3))
    return judged_subject(store)


def at_risk(store, subject, risk="legal"):
    return ids_of(Service(store), subject=subject.id, risk=[risk])


def test_a_correction_is_for_one_subject_and_one_aspect(store, subject, client):
    rival, service = judged_subject(store, MOTORS), Service(store)
    write_articles(store, story("plain"))
    guesses, rivals = stamped(service, subject), stamped(service, rival)
    path = f"/api/subjects/{subject.id}/mentions/a-0"

    def put(**choice):
        answer = client.put(path, json=choice).json()
        assert (answer["by"], answer["articles"]) == ("person", 3)
        assert stamped(service, subject)["a-0"][:3] == (*map(answer.get, ("role", "tone", "risk")),)
        return answer["role"], answer["tone"], answer["risk"]

    assert put(role="passing", risk="data") == ("passing", "negative", "data")
    assert put(role="section", scope="story") == ("section", "negative", "data")
    assert put(tone="positive") == ("section", "positive", None)
    assert put(role="other") == ("other", "neutral", None)
    for refused in ({}, {"tone": "negative"}, {"role": "main", "tone": "neutral", "risk": "data"}):
        assert client.put(path, json=refused).status_code == 400
    assert client.put(path.replace("a-0", "plain-0"), json={"role": "main"}).status_code == 404
    assert stamped(service, rival) == rivals
    assert {hit.tone_by for hit in hits_of(service, dedup="off")} == {"model"}
    mentions = client.get("/api/articles/a-0/mentions").json()["mentions"]
    assert {m["name"]: m["scope"] for m in mentions} == {WATER.name: "article", MOTORS.name: None}

    assert client.delete(path).json()["role"] == "section"
    assert client.delete(path, params={"scope": "story"}).json()["by"] == "model"
    assert stamped(service, subject) == guesses


def test_a_storys_correction_reaches_later_copies_and_passes_to_an_heir(
    store, subject, monkeypatch
):
    monkeypatch.setattr(reach, "MAX_NAMED", 2)
    correct_mention(store, subject.id, "a-0", risk="legal", scope="story")
    write_articles(store, report("a", BOTH, copies=5))
    assert at_risk(store, subject) == {f"a-{n}" for n in range(5)}

    for gone in ("a-0", "a-1", "a-2"):
        delete_article(store, gone)
    assert at_risk(store, subject) == {"a-3", "a-4"}

    take_back_mention(store, subject.id, "a-4", "story")
    assert at_risk(store, subject) == set()


def test_what_was_split_off_keeps_its_correction(store, subject):
    correct_mention(store, subject.id, "a-0", risk="legal", scope="story")
    split_article(store, "a-2")
    correct_mention(store, subject.id, "a-0", risk="data", scope="story")

    assert (at_risk(store, subject), at_risk(store, subject, "data")) == ({"a-2"}, {"a-0", "a-1"})


def test_corrections_outlast_new_names_a_rebuild_and_a_restore(store, subject, tmp_path):
    back_up(store, uncorrected := tmp_path / "uncorrected")
    correct_mention(store, subject.id, "a-1", risk="legal")
    change_subject(store, subject.id, Names("云水集团", (WATER.name,)))
    judge_waiting(store)
    rebuild(store)
    assert at_risk(store, subject) == {"a-1"}
    back_up(store, corrected := tmp_path / "corrected")

    for file, wanted in ((uncorrected, set()), (corrected, {"a-1"})):
        Backup(file).restore(store, replace=True)
        assert (at_risk(store, subject), judge_waiting(store)) == (wanted, 0)
