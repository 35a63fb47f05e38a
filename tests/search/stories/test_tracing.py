"""Tracing on the engine, against a comparison of every article."""

import csv
import io
import json
import random
from datetime import timedelta

import pytest
from more_itertools import chunked
from selectolax.lexbor import LexborHTMLParser

from corpus.article import Article, key_of
from search.service import Service
from search.stories import candidates
from search.stories.tracing import MAX_TRACED_CHARS, trace, traced_article, traced_paste
from tests.planting import plant, planted
from tests.searching import NOON
from tests.stored import documents_in
from tests.tracing import reworded, sentences

PARAGRAPHS = [sentences(f"report {n}", 4) for n in range(8)]
FOOTER = (
    "想看更多本地消息，请在应用商店下载北岭客户端，"
    "每天清晨准时为您送上最新鲜的城市生活指南和出行提醒。"
)
STATEMENT = (
    "云溪水务集团表示，将逐户排查受影响的居民楼，并在三天之内公布赔偿办法，同时接受社会各界的监督。"
)
LIFTERS = 12


def article(name, *parts, hours=0, title=None, **fields):
    fields = {"published_at": NOON + timedelta(hours=hours), "source": "北岭晚报"} | fields
    title = sentences(f"title {name}", 1)[:14] if title is None else title
    return Article(id=name, title=title, content="\n".join(parts), **fields)


def around(name, *parts, **fields):
    return article(name, sentences(name, 8), *parts, sentences(f"end {name}", 8), **fields)


def lifter(n):
    chance, text = random.Random(n), "".join(PARAGRAPHS[2:])
    start = chance.randrange(len(text) - 200)
    return around(f"lifter-{n}", text[start : start + chance.randrange(10, 200)], hours=n + 1)


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    source = around("source", PARAGRAPHS[0], hours=-5)
    later = {"id": "source-copy", "published_at": NOON + timedelta(hours=9)}
    articles = [
        article("report", *PARAGRAPHS, STATEMENT, FOOTER),
        article("report-copy", *PARAGRAPHS, STATEMENT, FOOTER, hours=1),
        source,
        source.model_copy(update=later | {"content": source.content + PARAGRAPHS[1][:14]}),
        around("rewrite", reworded(PARAGRAPHS[1], every=12), hours=2, title="=1+1 <b>改写</b>"),
        around("that-day", PARAGRAPHS[0], hours=-12, date_only=True),
        around("undated", PARAGRAPHS[0], published_at=None),
        article("tiny", "城东停水。"),
        *map(lifter, range(LIFTERS)),
        *(article(f"other-{n}", sentences(n, 8), FOOTER) for n in range(12)),
        *(
            article(f"quoting-{n}", sentences(-n, 8), STATEMENT, title=f"云溪水务回应之{n}")
            for n in range(1, 13)
        ),
    ]
    plant(store, [planted(each, key_of(each.id.removesuffix("-copy")), 0) for each in articles])
    return store


@pytest.fixture(scope="module")
def service(store):
    return Service(store)


@pytest.fixture(scope="module")
def found(service):
    return trace(service, traced_article(service, "report"), 100)


@pytest.fixture(scope="module")
def hits(found):
    return {hit.id: hit for hit in found.hits}


def characters_in_common(text, other, run=12):
    text, other = ("".join(filter(str.isalnum, each)) for each in (text, other))
    starts = (at for at in range(len(text) - run + 1) if text[at : at + run] in other)
    return len({at + n for at in starts for n in range(run)})


def test_the_lifted_passages_are_those_that_a_comparison_with_every_article_finds(store, hits):
    common = {
        each["id"]: characters_in_common("".join(PARAGRAPHS), each["content"])
        for each in documents_in(store, "articles").values()
        if each["id"].startswith("lifter")
    }
    expected = {name for name, shared in common.items() if shared >= 30}
    assert 5 < len(expected) < LIFTERS
    assert hits.keys() & common.keys() == expected
    for name in expected:
        assert sum(map(str.isalnum, "".join(p.text for p in hits[name].passages))) == common[name]


def test_each_other_story_is_listed_once_and_most_shared_first(found, hits):
    assert len({hit.story_id for hit in found.hits}) == len(found.hits) == found.total
    assert not {"report", "report-copy"} & hits.keys()
    shared = [hit.shared for hit in found.hits]
    assert shared == sorted(shared, reverse=True)
    assert found.complete


def test_a_story_is_shown_by_its_earliest_article_that_has_the_passage(found, hits):
    source = hits["source"]
    assert (source.earlier, source.copies, source.shared) == (True, 2, len(PARAGRAPHS[0]))
    assert source.share_of_this == round(len(PARAGRAPHS[0]) / found.characters, 3)


def test_the_order_is_told_only_where_the_times_tell_it(hits):
    assert hits["rewrite"].earlier is False
    assert hits["that-day"].earlier is hits["undated"].earlier is None


def test_a_reworded_paragraph_is_one_passage(hits):
    (passage,) = hits["rewrite"].passages
    assert passage.reworded
    assert passage.text in PARAGRAPHS[1]
    assert len(passage.text) > 0.9 * len(PARAGRAPHS[1])


def test_a_footer_of_unrelated_stories_is_left_out_but_not_a_much_quoted_statement(found, hits):
    assert found.boilerplate == [FOOTER.rstrip("。")]
    assert not [name for name in hits if name.startswith("other")]
    assert len([name for name in hits if name.startswith("quoting")]) == 12


def test_boilerplate_does_not_crowd_out_a_story_that_shares_less(service, monkeypatch):
    monkeypatch.setattr(candidates, "_STORIES_BY_ROUND", (11, 11))
    found = trace(service, traced_paste(f"{PARAGRAPHS[1][:36]}\n{FOOTER}"))
    assert ([hit.id for hit in found.hits][:1], found.complete) == (["report"], True)


def test_a_trace_says_when_it_left_stories_unread(service, monkeypatch):
    monkeypatch.setattr(candidates, "_STORIES_BY_ROUND", (4, 2))
    found = trace(service, traced_paste(STATEMENT))
    assert (found.total, found.complete) == (6, False)


def test_the_end_of_the_longest_text_is_traced_too(service):
    text = sentences("long", 2_000)[: MAX_TRACED_CHARS - 60] + PARAGRAPHS[0][:60]
    assert "source" in [hit.id for hit in trace(service, traced_paste(text)).hits]


def test_a_pasted_text_may_differ_in_script_and_punctuation(client):
    text = "雲溪水務集團表示 將逐戶排查受影響的居民樓,並在三天之內公布賠償辦法"
    answer = client.post("/api/trace", json={"text": text, "size": 3}).json()
    assert (len(answer["hits"]), answer["total"]) == (3, 13)
    assert {(hit["share_of_this"], hit["earlier"]) for hit in answer["hits"]} == {(1, None)}
    assert len(client.post("/api/trace?size=2", json={"text": text}).json()["hits"]) == 2


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ("", 400, "too short"),
        ("城东停水" + "！" * 50, 400, "it has 4 "),
        ("水" * (MAX_TRACED_CHARS + 1), 413, "the limit is 30,000"),
    ],
    ids=["empty", "signs", "long"],
)
def test_a_text_of_the_wrong_length_is_refused(client, text, status, said):
    answer = client.post("/api/trace", json={"text": text})
    assert answer.status_code == status
    assert said in answer.json()["detail"]


def test_an_article_that_cannot_be_traced_says_why(client):
    assert "too short" in client.get("/api/articles/tiny/trace").json()["detail"]
    assert client.get("/api/articles/missing/trace").status_code == 404


def test_any_two_articles_are_compared_as_the_list_compares_them(client, hits):
    def shared_with(other):
        return client.get("/api/articles/report/passages", params={"other": other}).json()

    assert shared_with("source").items() <= hits["source"].model_dump().items()
    assert shared_with("other-1")["passages"] == []
    assert shared_with("report-copy")["share_of_this"] > 0.9


def test_the_export_has_every_story(client, found, hits):
    answer = client.get("/api/articles/report/trace/export?format=csv&headers=zh")
    rows = {row["文章ID"]: row for row in csv.DictReader(io.StringIO(answer.text[1:]))}
    assert list(rows) == list(hits)
    assert (rows["source"]["先后"], rows["undated"]["先后"]) == ("更早", "")
    assert rows["source"]["相同段落"] == PARAGRAPHS[0].rstrip("。")
    assert rows["rewrite"]["标题"].startswith("'=")
    lines = client.post("/api/trace/export?format=jsonl", json={"text": STATEMENT}).text
    assert len(lines.splitlines()) == 13


def test_the_command_traces_an_article_a_text_and_a_file(tingchao, tmp_path, hits):
    listed = tingchao("trace", "report", "--size", "100").output
    assert listed.index("Earlier") < listed.index(" · source\n") < listed.index("Later")
    (file := tmp_path / "draft.txt").write_bytes(STATEMENT.encode("gb18030"))
    for given in (("--text", STATEMENT), ("--file", str(file))):
        assert json.loads(tingchao("trace", *given, "--json").output)["total"] == 13
    tingchao("trace", "report", "-o", str(output := tmp_path / "found.jsonl"))
    assert len(output.read_text().splitlines()) == len(hits)
    assert "one thing" in str(tingchao("trace", "report", "--text", STATEMENT).exception)


def shown(answer, selector):
    return [each.text().strip() for each in LexborHTMLParser(answer.text).css(selector)]


def test_the_page_lists_earlier_stories_apart_from_later_ones(client, hits):
    page = client.get("/trace?id=report&lang=en")
    earlier, later, unknown = shown(page, "section:has(ol)")
    assert hits["source"].title in earlier
    assert "=1+1 <b>改写</b>" in later
    assert hits["undated"].title in unknown
    assert "not its story" not in page.text
    assert shown(client.get("/trace?id=report-copy"), ".traced .notice")


def test_a_refused_text_stays_in_its_box(client):
    page = client.post("/trace", data={"text": "</textarea>停水"})
    assert (page.status_code, shown(page, "textarea")) == (400, ["</textarea>停水"])
    assert shown(page, "[role=alert]")


def test_the_markup_of_a_pasted_text_is_not_counted_and_moves_no_passage(service):
    tag = '&nbsp;</span><span style="font-size: 16px; color: rgb(0, 0, 0); letter-spacing: 1px">'
    marked_up = f"<p>{tag.join(map(''.join, chunked(PARAGRAPHS[0], 20)))}</p>"
    plain, found = (trace(service, traced_paste(each)).hits for each in (PARAGRAPHS[0], marked_up))
    assert [(hit.id, hit.share_of_this) for hit in found] == [(hit.id, 1) for hit in plain] != []
    (passage,) = found[0].passages
    assert marked_up.index(passage.text) == passage.start == len("<p>")


def test_a_mistyped_id_to_compare_with_is_told_above_the_list(client):
    page = client.get("/trace/compare?id=report&other=rewrit")
    assert page.status_code == 404
    assert "rewrit" in shown(page, "[role=alert]")[0]
    assert shown(page, ".hit h2") == shown(client.get("/trace?id=report"), ".hit h2") != []


def test_side_by_side_shows_both_texts_whole_with_the_changes_marked(client, store):
    page = client.get("/trace/compare?id=report&other=rewrite")
    documents = documents_in(store, "articles")
    assert shown(page, ".prose") == [documents[each]["content"] for each in ("report", "rewrite")]
    assert len(shown(page, ".prose mark")) == 2
    assert "已经" in shown(page, ".side:last-child .changed")
