"""The story page: the first publisher, the spread, each copy's changes, splitting and merging."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from engine.records import Records
from indexer.decision_records import Decision
from indexer.decisions import merge_stories, size_of, split_articles
from recommend.recommender import Recommender
from search.paging.results import search_page
from search.query.criteria import Search
from search.stories.articles import find_article, view_of
from search.stories.copies import copies_of
from search.stories.decisions import summary_of
from search.stories.differences import differences_of
from search.stories.spread import spread_of
from search.web.dependencies import CurrentService
from search.web.pages.addresses import ArticleId, PostedId, PostedIds, address
from search.web.pages.changes import stretches
from search.web.pages.rendering import redirect, render
from search.web.pages.view import Asked, View

router = APIRouter()

_COPIES_A_PAGE = 50
_MERGE_CANDIDATES = 6


@router.get("/story")
def story(
    request: Request,
    service: CurrentService,
    article_id: ArticleId,
    cursor: str = "",
    find: str = "",
    done: Literal["", "split", "apart", "merge"] = "",
    other: str = "",
    decision: str = "",
) -> Response:
    spread = spread_of(service, article_id)
    made = Records(service.store, Decision).get(decision)
    return render(
        request,
        "story.html",
        article_id=article_id,
        spread=spread,
        copies=copies_of(service.store, article_id, _COPIES_A_PAGE, cursor, service.zone),
        view=View(service, Asked(story_id=spread.story_id, dedup="off", sort="oldest")),
        cursor=cursor,
        find=find,
        done="undo" if made and made.undone else done,
        other=other,
        decision=made,
    )


@router.get("/parts/differences")
def differences(request: Request, service: CurrentService, article_id: ArticleId) -> Response:
    found = differences_of(service, article_id)
    title, content = stretches(found.title), stretches(found.content)
    return render(
        request, "parts/differences.html", title=title, content=content, whole=found.whole
    )


@router.get("/parts/mergeable")
def mergeable(
    request: Request, service: CurrentService, article_id: ArticleId, find: str = ""
) -> Response:
    if find.strip():
        own = find_article(service, article_id).story_id
        hits = search_page(service, Search(q=find), _MERGE_CANDIDATES + 1).hits
        others = [find_article(service, hit.id) for hit in hits if hit.story_id != own]
    else:
        recommender = Recommender(service.store, service.recommend)
        alike = recommender.related(article_id, "mlt", size=_MERGE_CANDIDATES)
        others = [view_of(service, each.stored) for each in alike]
    sized = [(each, size_of(service.store, int(each.story_id, 16))) for each in others]
    return render(request, "parts/mergeable.html", article_id=article_id, others=sized)


@router.post("/story/split")
def split(service: CurrentService, article_id: PostedId) -> Response:
    return split_chosen(service, [article_id])


@router.post("/story/split-chosen")
def split_chosen(service: CurrentService, ids: PostedIds) -> Response:
    if not (decision := split_articles(service.store, ids)):
        return redirect(address("/story", id=ids[0], done="apart"))
    stays = decision.layer.stayed[0]
    return redirect(address("/story", id=stays, done="split", other=ids[0], decision=decision.id))


@router.get("/story/merge")
def confirm_merge(
    request: Request, service: CurrentService, article_id: ArticleId, other: str
) -> Response:
    stories = [summary_of(service, each) for each in (article_id, other)]
    return render(request, "merge.html", article_id=article_id, other_id=other, stories=stories)


@router.post("/story/merge")
def merge(service: CurrentService, article_id: PostedId, other_id: PostedId) -> Response:
    made = merge_stories(service.store, article_id, other_id)
    return redirect(address("/story", id=article_id, done="merge", decision=made and made.id))
