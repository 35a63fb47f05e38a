from datetime import UTC, datetime

import pytest

from corpus.statements import Reported, Statement, by_speaker

SAID = "城东的供水将在3天内全部恢复，受影响的居民可以申请补偿。"


def report(origin, text=SAID, speaker="云溪市水务局", day=None):
    at = datetime(2026, 3, day, tzinfo=UTC) if day else None
    return Reported(Statement(speaker, "organisation", text, 0), at, origin)


def test_a_reprinted_statement_is_listed_once_at_its_earliest():
    [speaker] = by_speaker(
        [
            report("undated"),
            report(
                "reworded", "城东供水将在3天内全部恢复，受影响居民可申请补偿", "云溪水务局", day=4
            ),
            report("first", day=2),
            report("first", day=2),
            report("trimmed", "城東的供水將在3天內全部恢復。", day=3),
            report("earlier", "爆管的原因还在调查。", day=1),
        ]
    )
    assert (speaker.name, speaker.forms) == ("云溪市水务局", ["云溪市水务局", "云溪水务局"])
    assert [(each.text, each.at.day, each.origins) for each in speaker.sayings] == [
        ("爆管的原因还在调查。", 1, ["earlier"]),
        (SAID, 2, ["first", "trimmed", "reworded", "undated"]),
    ]


@pytest.mark.parametrize("other", [SAID.replace("3天", "5天"), SAID.replace("可以", "不可以")])
@pytest.mark.parametrize("day", [1, 3])
def test_another_figure_or_a_denial_is_another_statement(other, day):
    [speaker] = by_speaker([report("a", day=2), report("b", other, day=day)])
    assert {each.text for each in speaker.sayings} == {SAID, other}


def test_speakers_keep_their_own_words_and_the_most_cited_leads():
    speakers = by_speaker([report("a", speaker="星澜科技", day=1), report("b"), report("c")])
    assert [(each.name, each.sayings[0].origins) for each in speakers] == [
        ("云溪市水务局", ["b", "c"]),
        ("星澜科技", ["a"]),
    ]
    assert by_speaker([]) == []


def test_a_speaker_whose_name_was_cut_short_is_listed_once():
    cut = Statement("星澜协", "organisation", "供水今晚恢复。", 0, after_speaker="和")
    whole = Statement("星澜协和", "organisation", "水费本月减半。", 0, after_speaker="称")
    [speaker] = by_speaker([Reported(cut, None, "a"), Reported(whole, None, "b")])
    assert (speaker.forms, len(speaker.sayings)) == (["星澜协和"], 2)
