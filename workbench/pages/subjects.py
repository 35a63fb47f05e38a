"""The list of subjects and their form, what a search by subject leaves out, and corrections."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel

from corpus.errors import InputError
from corpus.mentions import Names, Risk, Role
from corpus.tone import Tone
from engine.connection import Json
from engine.editing import Stale
from indexer.stories.reach import Scope
from indexer.subjects.correcting import correct_mention, take_back_mention
from indexer.subjects.records import find_subject, list_subjects
from monitoring.monitors import delete_subject
from search.paging.counting import count, count_and_coverage
from search.paging.highlight import Highlighter
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.subjects import any_name
from search.query.word_lists import text_of, words_of
from search.subjects.keeping import SubjectView, change_subject, create_subject
from search.subjects.mentions import explain_mention
from search.subjects.previews import preview_subject
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import ArticleId, address
from workbench.pages.shared.forms import FormAsRead
from workbench.pages.shared.rendering import kind_of, redirect, render, render_form
from workbench.pages.shared.view import CurrentView, after_correction
from workbench.problems import problem_of

router = APIRouter()


class SubjectDraft(BaseModel):
    """A subject as it stands in the form's fields."""

    name: str = ""
    aliases: str = ""
    excluded: str = ""

    @classmethod
    def of(cls, fields: Json) -> "SubjectDraft":
        lists = {name: text_of(fields[name]) for name in ("aliases", "excluded")}
        return cls(name=fields["name"], **lists)

    @property
    def names(self) -> Names:
        return Names(self.name, tuple(words_of(self.aliases)), tuple(words_of(self.excluded)))


PostedDraft = Annotated[SubjectDraft, Form()]


@router.get("/subjects")
def listing(request: Request, service: CurrentService) -> Response:
    return render(request, "subjects.html", subjects=list_subjects(service.store))


@router.get("/parts/subjects")
def choices(request: Request, view: CurrentView) -> Response:
    subjects = list_subjects(view.service.store)
    return render(request, "parts/subject_choices.html", view=view, subjects=subjects)


@router.get("/parts/subjects/{subject_id}")
def figures(request: Request, service: CurrentService, subject_id: str) -> Response:
    listed, negative = on_latest(
        service,
        Search(subject=subject_id),
        lambda each: (count_and_coverage(each), count(each.changed(tone=("negative",)))),
    )
    shown = {"subject_id": subject_id, "listed": listed, "negative": negative}
    return render(request, "parts/subject_figures.html", **shown)


@router.get("/parts/coverage/{waited}")
def coverage(request: Request, view: CurrentView, waited: int) -> Response:
    """`waited` is how many articles were still to be judged when the page's results were read."""
    found = on_latest(view.service, view.search, count_and_coverage)
    return render(request, "parts/coverage.html", view=view, found=found, waited=waited)


@router.get("/subjects/new")
def new_form(
    request: Request, name: str = "", alias: Annotated[tuple[str, ...], Query()] = ()
) -> Response:
    return _form(request, SubjectDraft(name=name, aliases=text_of(alias)))


@router.post("/parts/subject-preview")
def preview(request: Request, service: CurrentService, draft: PostedDraft) -> Response:
    show, names = partial(render, request, "parts/subject_preview.html"), draft.names
    if not names.name.strip():
        return show(preview=None, problem=None)
    try:
        found = preview_subject(service, names)
    except InputError as error:
        problem = problem_of(error)
        return show(problem.status, problem=problem, kind=kind_of(problem))
    marked = Highlighter(any_name(names)).body
    return show(preview=found, problem=None, names=names, marked=marked, typed=text_of)


@router.post("/subjects/new")
def create(request: Request, service: CurrentService, draft: PostedDraft) -> Response:
    try:
        return _after_saving(create_subject(service, draft.names))
    except InputError as error:
        return _form(request, draft, error=error)


@router.get("/subjects/{subject_id}/edit")
def edit_form(request: Request, service: CurrentService, subject_id: str) -> Response:
    fields = find_subject(service.store, subject_id).editable()
    return _form(request, SubjectDraft.of(fields), subject_id, shown=fields)


@router.post("/subjects/{subject_id}/edit")
def change(
    request: Request,
    service: CurrentService,
    subject_id: str,
    draft: PostedDraft,
    as_read: FormAsRead,
) -> Response:
    try:
        return _after_saving(change_subject(service, subject_id, draft.names, as_read))
    except Stale as stale:
        return _form(request, SubjectDraft.of(stale.merged), subject_id, stale, stale.now)
    except InputError as error:
        return _form(request, draft, subject_id, error, as_read.fields)


@router.post("/subjects/{subject_id}/delete")
def delete(
    request: Request,
    service: CurrentService,
    subject_id: str,
    draft: PostedDraft,
    as_read: FormAsRead,
) -> Response:
    try:
        delete_subject(service, subject_id)
    except InputError as error:
        return _form(request, draft, subject_id, error, as_read.fields)
    return redirect("/subjects")


def _after_saving(subject: SubjectView) -> Response:
    """To its articles or, so that a warning is seen, back to its preview."""
    if subject.warnings:
        return redirect(f"/subjects/{subject.id}/edit?done=subject")
    return redirect(address("/search", subject=subject.id, sort="newest"))


def _form(
    request: Request,
    draft: SubjectDraft,
    subject_id: str = "",
    error: Exception | None = None,
    shown: Json | None = None,
) -> Response:
    return render_form(
        request, "subject_form.html", error, draft=draft, subject_id=subject_id, shown=shown
    )


class Correction(BaseModel):
    role: Role | None = None
    tone: Tone | None = None
    risk: Risk | None = None
    # A lone article is corrected as a story, so that its later copies follow.
    scope: Scope = "story"
    take_back: Scope | None = None


@router.get("/parts/subjects/{subject_id}/mention")
def panel(
    request: Request, service: CurrentService, subject_id: str, article_id: ArticleId
) -> Response:
    mention = explain_mention(service.store, subject_id, article_id)
    return render(request, "parts/mention.html", mention=mention, article_id=article_id)


@router.post("/parts/subjects/{subject_id}/mention")
def correct(
    request: Request,
    service: CurrentService,
    subject_id: str,
    article_id: ArticleId,
    asked: Annotated[Correction, Form()],
) -> Response:
    if asked.take_back:
        take_back_mention(service.store, subject_id, article_id, asked.take_back)
    else:
        stated = asked.model_dump(exclude={"take_back"})
        correct_mention(service.store, subject_id, article_id, **stated)
    return after_correction(request, service, panel(request, service, subject_id, article_id))
