from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from corpus.review.happenings import happenings_in
from corpus.review.leads import lead_of
from corpus.text.words import segmenter_for
from tests.affairs import START, TURNS, UNRELATED, affair


def told(articles):
    """Each happening with its lead's article."""
    leads = [lead_of(a.title, a.content, a.published_at, 1, segmenter_for()) for a in articles]
    return [(each, articles[each.members[0]]) for each in happenings_in(leads)]


def test_a_response_that_came_out_first_is_not_the_opening():
    response = Article(
        title="青禾乳业回应婴儿腹泻：高度重视",
        content="今天，青禾乳业针对云溪市家长举报奶粉一事作出回应，称公司高度重视。",
        published_at=START - timedelta(hours=1),
    )
    (opening, lead), *_ = told([response, *affair()])
    assert opening.is_opening
    assert lead.id.startswith("opening/")


def test_an_event_that_the_first_report_only_recalls_is_the_opening():
    death = "2月12日，云溪市一名婴儿食用青禾乳业奶粉后病逝。"
    reply = Article(
        title="青禾乳业再度回应婴儿食用奶粉事件",
        content=f"青禾乳业3日再度回应云溪市婴儿食用奶粉事件，称已申请调查。{death}",
        published_at=START,
    )
    later = [each for each in affair() if not each.id.startswith("opening/")]
    assert told([reply, *later])[0][0].sentence == death


def test_an_opinion_is_no_turn():
    opinions = [
        Article(
            title=f"{name}：青禾乳业奶粉事件不应拖累羊奶牧场",
            content=f"羊奶牧场不应被青禾乳业拖累。长期研究羊奶牧场的{name}告诉云溪日报记者。",
            published_at=START + timedelta(300),
        )
        for name in ("周明远委员", "周明远")
    ]
    assert {lead.id.partition("/")[0] for _, lead in told([*affair(), *opinions])} == set(TURNS)


def test_posts_tell_an_affair_too():
    posts = [
        each.model_copy(update={"title": "", "content": f"【{each.title}】{each.content}"})
        for each in affair()
    ]
    assert {lead.id.partition("/")[0] for _, lead in told(posts)} == set(TURNS)


def test_among_unrelated_stories_only_what_was_retold_is_listed():
    texts = [*TURNS["fine"][1], *UNRELATED[1:]]
    texts += [(word, word) for word in ("风筝", "陶艺", "围棋", "滑冰", "插花", "剪纸")]
    found = told([Article(title=t, content=c, published_at=START) for t, c in texts])
    assert [(sorted(each.members), each.is_opening) for each, _ in found] == [([0, 1], False)]


PIECES = st.sampled_from(
    [
        "青禾乳业",
        "宣布召回",
        "奶粉",
        "3月3日",
        "2月31日",
        "。",
        "“",
        "\n",
        " ",
        "|",
        "【",
        "】",
        "ok",
    ]
)
TEXTS = st.lists(PIECES, max_size=12).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS.filter(str.strip), st.integers(0, 900)), max_size=6))
def test_whatever_the_text_a_sentence_is_quoted_and_a_story_told_once(rows):
    articles = [
        Article(title=title, content=content, published_at=START + timedelta(hours=hours))
        for title, content, hours in rows
    ]
    found = told(articles)
    for each, lead in found:
        assert each.sentence.strip()
        assert each.sentence in lead.content or each.sentence in lead.title
    members = [place for each, _ in found for place in each.members]
    assert len(members) == len(set(members))
