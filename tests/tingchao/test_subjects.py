"""`tingchao subjects`, and subjects in the other commands."""

import csv
import json

import pytest

from corpus.mentions import Names
from indexer.subjects.correcting import correct_mention
from indexer.subjects.saving import add_subject
from indexer.writing.writer import write_articles
from search.service import Service
from search.subjects import keeping
from tests.searching import prose
from tests.subjects import HAPPENINGS, MOTORS, WATER, judged_subject, report, stamped

HOMONYM = report("word", title="评论", content=f"治理须正本清源。{prose(1)}")


def test_a_subject_is_made_searched_corrected_changed_and_deleted(
    tingchao, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(keeping, "JUDGED_AT_ONCE", 1)
    write_articles(store, [*report("blast"), *report("prize", HAPPENINGS[4]), *HOMONYM])
    added = tingchao("subjects", "add", WATER.name, "--alias", "清源", "--exclude", "正本清源")
    subject_id = added.stdout.strip()
    assert tingchao("subjects", "list").stdout == f"{subject_id}\t云溪水务\t清源\t0\n"
    assert "2 main, 0 section, 0 passing, 1 other" in tingchao("subjects", "show", "清源").stdout

    found = tingchao("search", "--subject", "雲溪水務", "--sort", "risk").stdout
    assert "main, negative, safety (guessed)" in found.split("\n\n")[0]
    assert "Homonyms left out: 1. --role other" in found

    correct = ("subjects", "correct", subject_id, "prize-0")
    assert "main, negative, data (corrected)" in tingchao(*correct, "--risk", "data").stdout
    tingchao("export", "--subject", WATER.name, "--risk", "data", "-o", str(tmp_path / "a.csv"))
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["role"], row["risk"]) == ("prize-0", "main", "data")
    assert "荣获年度大奖" in row["evidence"]
    assert "positive (guessed)" in tingchao(*correct, "--undo").stdout

    tingchao("subjects", "change", WATER.name, "--drop", "清源", "--alias", "云水集团")
    shown = json.loads(tingchao("subjects", "show", subject_id, "--json").stdout)
    assert (shown["aliases"], shown["excluded"]) == (["云水集团"], ["正本清源"])
    assert tingchao("subjects", "change", WATER.name, "--drop", "清源").exit_code
    assert tingchao("subjects", "delete", WATER.name).exit_code == 0
    assert json.loads(tingchao("subjects", "list", "--json").stdout) == {"subjects": []}


def test_a_name_must_tell_one_subject_and_partial_figures_say_so(tingchao, store):
    write_articles(store, [*report("ours"), *report("theirs", name=MOTORS.name)])
    for names in (WATER, Names(WATER.name), MOTORS):
        add_subject(store, names)
    assert "Several subjects" in str(tingchao("search", "--subject", WATER.name).exception)
    assert "No subject is called" in str(tingchao("search", "--subject", "云溪").exception)
    assert tingchao("delete", "", "--subject", "", "--yes").exit_code == 2
    for command in ("search", "topics", "voices"):
        assert "Partial: 1 articles" in tingchao(command, "--subject", MOTORS.name).stderr
    assert tingchao("subjects", "show", MOTORS.name, "--wait").stderr == ""
    compared = tingchao("voices", "--subject", MOTORS.name, "--subject", "清源").stdout
    assert compared.startswith("北岭汽车\t50.0%\t1 articles\t1 stories\t1 negative")


def test_about_makes_a_monitors_subject_and_a_query_stays_keywords(tingchao, store):
    tingchao("monitor", "add", "主体", "--about", WATER.name, "--about", "云水", "--risk", "safety")
    words = tingchao("monitor", "add", "词", WATER.name).stdout.strip()
    listed = [line.split("\t")[2] for line in tingchao("monitor", "list").stdout.splitlines()]
    assert listed == ["(云溪水务|云水)", "云溪水务"]
    write_articles(store, [*report("blast"), *report("prize", HAPPENINGS[4])])
    printed = tingchao("monitor", "check").stdout
    assert "主体: 1 new" in printed
    assert "词: 2 new" in printed
    assert "monitor has no subject words" in str(tingchao("monitor", "convert", words).exception)
    assert "watched by" in str(tingchao("subjects", "delete", WATER.name).exception)


@pytest.mark.slow
def test_training_learns_from_corrected_mentions_and_alerts_on_no_old_story(
    tingchao, store, tmp_path
):
    def alike(seed, happening="{}调整门店营业时间"):
        return report(seed, content=f"{happening.format(WATER.name)}。{prose(seed)}", title="")

    def tones():
        found = stamped(Service(store), subject)
        return [found[f"{seed}-0"][1] for seed in ("unseen", 20)]

    others = [each for seed in range(20, 44) for each in alike(seed, HAPPENINGS[5])]
    write_articles(store, [*others, *(e for seed in (*range(10), "unseen") for e in alike(seed))])
    subject = judged_subject(store)
    for seed in range(10):
        if seed == 9:
            assert "under 10" in tingchao("tone", "train", "--switch").stdout
        correct_mention(store, subject.id, f"{seed}-0", risk="quality")
    tingchao("monitor", "add", "负面", "--subject", WATER.name, "--tone", "negative")
    assert "Right: 0 as shipped, 10 new" in tingchao("tone", "train").stdout
    assert tones() == ["neutral", "neutral"]

    assert "Switched" in tingchao("tone", "train", "--switch").stdout
    assert tones() == ["negative", "neutral"]
    assert tingchao("monitor", "check").stdout == ""
    tingchao("backup", str(tmp_path / "saved"))
    tingchao("tone", "reset")
    assert tones() == ["neutral", "neutral"]

    tingchao("restore", str(tmp_path / "saved"), "--replace")
    assert tones() == ["negative", "neutral"]
    write_articles(store, alike("later"))
    assert "负面: 1 new" in tingchao("monitor", "check").stdout
