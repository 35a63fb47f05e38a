"""The review of an affair, through the API."""

from collections import Counter
from datetime import timedelta

import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.analysis import review
from search.query import topic_stories
from tests.affairs import START, TURNS, UNRELATED, affair

AFFAIR = affair()
REPRINTS = [
    AFFAIR[2].model_copy(update={"id": f"recall/copy{n}", "source": "转载"}) for n in (1, 2)
]
OTHERS = [
    Article(id=f"{kind}/{n}", title=title, content=content, category=kind, published_at=at)
    for n, (title, content) in enumerate(UNRELATED[1:])
    for kind, at in (("unrelated", START + timedelta(n)), ("undated", None))
]
DIGEST = Article(
    id="digest",
    title="今日要闻",
    category="digest",
    content="北岭今天有三件事值得一看。\n周明远称水厂即将完工；北岭开通夜间公交\n"
    "陈晓岚表示，“新馆（一期的工程已经通过验收。”\n陈晓岚还说，图书馆将在下个月重新开放。",
)
ARTICLES = {each.id: each for each in (*AFFAIR, *REPRINTS, *OTHERS, DIGEST)}


@pytest.fixture(scope="module")
def client(new_store, client_of):
    store = new_store(shards=2)
    write_articles(store, list(ARTICLES.values()))
    with client_of(store) as client:
        yield client


def review_of(client, **parameters):
    response = client.get("/api/search/review", params={"category": "affair"} | parameters)
    assert response.status_code == 200, response.text
    return response.json()


def turns_in(milestones):
    return [each["lead"]["id"].partition("/")[0] for each in milestones]


def test_each_turn_is_one_milestone_and_commentary_is_none(client):
    found = review_of(client)
    assert (found["finding"], turns_in(found["milestones"])) == ("affair", list(TURNS))
    assert [each["opening"] for each in found["milestones"]] == [True, False, False, False]
    assert [each["articles"] for each in found["milestones"]] == [2, 6, 2, 3]
    figures = [found[name] for name in ("articles", "stories", "covered", "earlier", "undated")]
    assert figures == [17, 15, 15, 1, 0]


def test_a_milestone_is_one_clean_sentence_of_its_lead(client):
    for each in review_of(client)["milestones"]:
        article = ARTICLES[each["lead"]["id"]]
        assert each["sentence"] in article.content
        assert each["sentence"].count("。") == 1
        assert not {"记者", "作者"} & {each["sentence"][at : at + 2] for at in range(30)}
        assert (each["at"], each["lead"]["title"]) == (
            article.published_at.isoformat(),
            article.title,
        )
        assert each["story_ids"][0] == each["lead"]["story_id"]


def test_a_short_list_keeps_the_opening_and_the_weightiest(client):
    assert turns_in(review_of(client, size=2)["milestones"]) == ["opening", "recall"]
    assert client.get("/api/search/review", params={"size": 0}).status_code == 422


def test_stages_count_what_a_search_of_their_days_finds_and_peaks_name_their_cause(client):
    stages = review_of(client)["stages"]
    assert [each["kind"] for each in stages] == ["outbreak", "peak", "decline", "revival"]
    days = Counter(each.published_at.date().isoformat() for each in (*AFFAIR, *REPRINTS))
    for stage in stages:
        own = [n for day, n in days.items() if stage["since"] <= day <= stage["until"]]
        assert stage["articles"] == sum(own)
    peaks = [each["peak"] for each in stages if each["peak"]]
    assert [(each["day"], each["articles"]) for each in peaks] == [
        ("2025-03-05", 6),
        ("2025-06-01", 3),
    ]
    assert turns_in(each["cause"] for each in peaks) == ["recall", "verdict"]


def test_a_statement_is_listed_once_however_often_it_was_reported(client):
    (party,) = [each for each in review_of(client)["statements"] if each["speaker"] == "周明远"]
    (said,) = party["statements"]
    assert (said["text"], said["articles"], len(said["story_ids"])) == (
        "公司将承担全部医疗费用。",
        4,
        2,
    )
    assert said["sentence"] == "青禾乳业董事长周明远表示，公司将承担全部医疗费用。"
    assert said["sentence"] in ARTICLES[said["article_id"]].content


def test_a_heading_or_a_fragment_is_no_statement(client):
    parties = review_of(client, category="digest")["statements"]
    assert [e["text"] for p in parties for e in p["statements"]] == ["图书馆将在下个月重新开放。"]


@pytest.mark.parametrize(
    ("search", "finding"),
    [
        ({"q": "没有这句话"}, "nothing"),
        ({"q": "马拉松"}, "one_story"),
        ({"category": "undated"}, "no_dates"),
        ({"category": "unrelated"}, "no_affair"),
    ],
)
def test_what_is_no_affair_gets_a_short_answer(client, search, finding):
    found = review_of(client, **search)
    assert (found["finding"], found["milestones"], found["stages"]) == (finding, [], [])


def test_a_topic_can_be_reviewed(client):
    topic = client.get("/api/search/topics", params={"q": "召回"}).json()["topics"][0]
    found = review_of(client, topic=topic["id"])
    assert (turns_in(found["milestones"]), found["stories"]) == (["recall"], topic["stories"])


def test_a_large_search_says_how_much_was_read(client, monkeypatch):
    for module in (review, topic_stories):
        monkeypatch.setattr(module, "MAX_STORIES", 10)
    assert review_of(client)["note"] == "Read from 10 of 15 stories, in 17 articles."


def test_a_page_shows_clean_text_and_the_api_the_title_as_it_came(client):
    (hit,) = client.get("/api/search", params={"q": "送检"}).json()["hits"]
    assert hit["title"] == AFFAIR[0].title
    assert hit["snippet"].startswith("3月2日，云溪市多名家长举报")
    page = client.get("/search", params={"q": "送检"}).text
    assert "致多名婴儿腹泻</a>" in page
    assert "远山图库" not in page


@pytest.mark.parametrize("keyword", ["远山图库", "云溪新闻网"])
def test_a_credit_or_a_tail_stays_where_it_alone_matched(client, keyword):
    assert f"<mark>{keyword}</mark>" in client.get("/search", params={"q": keyword}).text
