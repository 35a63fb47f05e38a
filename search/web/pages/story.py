"""The story page: the first publisher, the spread, each copy's changes, splitting and merging."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from indexer.decisions import merge_stories, split_article
from recommend.recommender import Recommender
from search.paging.results import search_page
from search.query.criteria import Search
from search.stories.articles import find_article, view_of
from search.stories.copies import copies_of
from search.stories.differences import differences_of
from search.stories.spread import spread_of
from search.web.dependencies import CurrentService
from search.web.pages.addresses import ArticleId, PostedId, address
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
    done: Literal["", "split", "merge"] = "",
    other: str = "",
) -> Response:
    spread = spread_of(service, article_id)
    return render(
        request,
        "story.html",
        article_id=article_id,
        spread=spread,
        copies=copies_of(service.store, article_id, _COPIES_A_PAGE, cursor, service.zone),
        view=View(service, Asked(story_id=spread.story_id, dedup="off", sort="oldest")),
        cursor=cursor,
        find=find,
        done=done,
        other=other,
    )


@router.get("/parts/differences")
def differences(request: Request, service: CurrentService, article_id: ArticleId) -> Response:
    found = differences_of(service, article_id)
    return render(request, "parts/differences.html", differences=found)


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
    return render(request, "parts/mergeable.html", article_id=article_id, others=others)


@router.post("/story/split")
def split(service: CurrentService, article_id: PostedId) -> Response:
    rest = [each.id for each in copies_of(service.store, article_id, size=2).hits]
    split_article(service.store, article_id)
    stays = next((each for each in rest if each != article_id), article_id)
    return redirect(address("/story", id=stays, done="split", other=article_id))


@router.post("/story/merge")
def merge(service: CurrentService, article_id: PostedId, other_id: PostedId) -> Response:
    merge_stories(service.store, article_id, other_id)
    return redirect(address("/story", id=article_id, done="merge"))
