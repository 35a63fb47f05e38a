"""The story page: the first publisher, the spread, each copy's changes, splitting and merging."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from engine.records import Records
from indexer.stories.decision_records import Decision
from indexer.stories.decisions import merge_stories, size_of, split_articles, undo_decision
from recommend.recommender import Recommender
from search.paging.results import search_page
from search.query.criteria import Search
from search.stories.articles import find_article, view_of
from search.stories.copies import copies_of, spread_of
from search.stories.decisions import MAX_SKIPPED, past_decisions, summary_of
from search.stories.differences import Passage, differences_of
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import ArticleId, PostedId, PostedIds, address, local
from workbench.pages.shared.forms import Typed
from workbench.pages.shared.rendering import redirect, render
from workbench.pages.shared.view import Asked, CurrentView, View

router = APIRouter()


_CONTEXT_CHARS = 30
_LEAST_COLLAPSED_CHARS = 40


@dataclass(frozen=True)
class Stretch:
    """Unchanged text, whose middle is collapsed, and the change that follows it, if any."""

    opening: str
    collapsed: str
    closing: str
    change: Sequence[Passage]


def stretches(passages: Sequence[Passage]) -> list[Stretch]:
    found: list[Stretch] = []
    same = ""
    for is_same, run in groupby(passages, lambda each: each.change == "same"):
        if is_same:
            same = "".join(each.text for each in run)
        else:
            found.append(_stretch(same, bool(found), list(run)))
            same = ""
    return [*found, _stretch(same, bool(found), [])] if same else found


def _stretch(same: str, follows_change: bool, change: Sequence[Passage]) -> Stretch:
    start = _CONTEXT_CHARS if follows_change else 0
    end = len(same) - (_CONTEXT_CHARS if change else 0)
    if end - start < _LEAST_COLLAPSED_CHARS:
        return Stretch(same, "", "", change)
    return Stretch(same[:start], same[start:end], same[end:], change)


_COPIES_A_PAGE = 50
_MERGE_CANDIDATES = 6


@router.get("/story")
def story(
    request: Request,
    service: CurrentService,
    came_from: CurrentView,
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
        came_from=came_from,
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
def split(service: CurrentService, change: CurrentChange, article_id: PostedId) -> Response:
    return split_chosen(service, change, [article_id])


@router.post("/story/split-chosen")
def split_chosen(service: CurrentService, change: CurrentChange, ids: PostedIds) -> Response:
    if not (decision := change.made(split_articles(service.store, ids))):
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
def merge(
    service: CurrentService, change: CurrentChange, article_id: PostedId, other_id: PostedId
) -> Response:
    made = change.made(merge_stories(service.store, article_id, other_id))
    return redirect(address("/story", id=article_id, done="merge", decision=made and made.id))


_DECISIONS_A_PAGE = 20


@router.get("/decisions")
def decisions(
    request: Request,
    service: CurrentService,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> Response:
    past = past_decisions(service, _DECISIONS_A_PAGE, skip)
    return render(request, "decisions.html", past=past, skip=skip, size=_DECISIONS_A_PAGE)


@router.post("/decisions/undo")
def undo(
    service: CurrentService,
    decision_id: Typed,
    back: Typed = "/decisions",
) -> Response:
    undo_decision(service.store, decision_id)
    return redirect(local(back))
