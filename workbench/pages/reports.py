"""The parts of a review's page, the drafts of special reports, and the letterhead."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Path, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field, ValidationError

from corpus.errors import InputError
from engine.connection import Json
from engine.editing import Stale
from monitoring.documents import letterhead
from monitoring.documents.letterhead import Imprint
from monitoring.reports import contents, drafts
from monitoring.reports.contents import SECTIONS, Report, ReportEdits, edited
from monitoring.reports.drafts import MAX_SKIPPED, ReportDraft
from monitoring.reports.gathering import ReportRequest, make_report
from phrases import Language, say, translate
from search.analysis.entities import entities
from search.paging.hits import SearchHit, hits_of_stories
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.service import Service
from workbench.api.reports import answer_with
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import FormAsRead
from workbench.pages.shared.language import language_of
from workbench.pages.shared.rendering import redirect, render
from workbench.pages.shared.view import CurrentView, View
from workbench.problems import Problem, problem_of

router = APIRouter()

_NAMES_A_KIND = 10
_DRAFTS_A_PAGE = 30


@router.get("/parts/entities")
def names(request: Request, view: CurrentView) -> Response:
    found = on_latest(view.service, view.search, lambda ranking: entities(ranking, _NAMES_A_KIND))
    return render(request, "parts/entities.html", view=view, found=found)


@router.get("/parts/stories/{story_ids}")
def stories(
    request: Request,
    view: CurrentView,
    story_ids: Annotated[str, Path(pattern="^([0-7][0-9a-f]{15}-?){1,50}$")],
) -> Response:
    """A milestone's stories, as far as they still match."""
    asked = [int(each[:16], 16) for each in story_ids.split("-") if each]

    def read(ranking: Ranking) -> list[SearchHit]:
        matching = ranking.sizes("story", asked)
        return [*hits_of_stories(ranking, [each for each in asked if each in matching])]

    return render(request, "parts/stories.html", view=view, hits=view.read(read))


@router.get("/search/report/{format}")
def unedited(request: Request, view: CurrentView, format: Literal["docx", "html"]) -> Response:
    return answer_with(view.service, _report_of(request, view), format)


@router.post("/reports")
def add_draft(request: Request, view: CurrentView) -> Response:
    draft = drafts.keep_draft(view.service.store, _report_of(request, view), view.caller)
    return redirect(f"/reports/{draft.id}")


def _report_of(request: Request, view: View) -> Report:
    asked = ReportRequest(**dict(view.search), language=language_of(request))
    return make_report(view.service, asked)


@router.get("/reports")
def listing(
    request: Request, service: CurrentService, skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0
) -> Response:
    found = drafts.list_drafts(service.store, _DRAFTS_A_PAGE + 1, skip)
    return render(
        request,
        "reports.html",
        drafts=found[:_DRAFTS_A_PAGE],
        newer=max(0, skip - _DRAFTS_A_PAGE) if skip else None,
        older=skip + _DRAFTS_A_PAGE if len(found) > _DRAFTS_A_PAGE else None,
    )


class DraftForm(BaseModel):
    """Each item sends a `place`, a `label` and a `text`, in the order of the page."""

    title: str = ""
    issue: str = ""
    place: list[str] = Field(default=[], description="Its section, a colon and its key.")
    label: list[str] = []
    text: list[str] = []
    keep: list[str] = Field(default=[], description="The keys of the ticked items.")
    then: Literal["", "docx", "html", "preview"] = ""

    def edits(self) -> ReportEdits:
        if not len(self.place) == len(self.label) == len(self.text):
            raise InputError(say("request_error.damaged_form"))
        sections: dict[str, list[Json]] = {}
        for place, label, text in zip(self.place, self.label, self.text, strict=True):
            section, _, key = place.partition(":")
            item = {"key": key, "label": label, "text": text, "dropped": key not in self.keep}
            sections.setdefault(section, []).append(item)
        stated = {"title": self.title.strip() or None, "issue": self.issue, "sections": sections}
        try:
            return ReportEdits.model_validate(stated)
        except ValidationError:  # The page's own fields keep within every limit.
            raise InputError(say("request_error.damaged_form")) from None


@router.get("/reports/{report_id}")
def editor(request: Request, service: CurrentService, report_id: str) -> Response:
    draft = drafts.find_draft(service.store, report_id)
    if not request.state.caller.is_at_least("analyst"):
        return answer_with(service, draft.report, "html")
    return _editor(request, draft, draft.report)


@router.post("/reports/{report_id}")
def save(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    report_id: str,
    form: Annotated[DraftForm, Form()],
    as_read: FormAsRead,
) -> Response:
    try:
        drafts.change_draft(service.store, report_id, form.edits(), caller, as_read)
    except Stale as stale:
        return _with_both_edits(request, service, report_id, stale)
    if form.then == "preview":
        return redirect(f"/api/reports/{report_id}?format=html")
    # A file as the answer would leave the form as it was read before this change.
    return redirect(address(f"/reports/{report_id}", done="report", download=form.then))


@router.post("/reports/{report_id}/accept/{key}")
def accept(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    report_id: str,
    key: str,
    form: Annotated[DraftForm, Form()],
    as_read: FormAsRead,
) -> Response:
    """The form is saved first, so that what is accepted is what the page showed."""
    try:
        saved = drafts.change_draft(service.store, report_id, form.edits(), caller, as_read)
    except Stale as stale:
        return _with_both_edits(request, service, report_id, stale)
    drafts.accept_items(service.store, report_id, [key], caller, saved.version)
    return redirect(f"/reports/{report_id}?done=accepted#item-{key}")


@router.post("/reports/{report_id}/delete")
def delete(service: CurrentService, report_id: str) -> Response:
    drafts.delete_draft(service.store, report_id)
    return redirect("/reports")


def _with_both_edits(request: Request, service: Service, report_id: str, stale: Stale) -> Response:
    draft = drafts.find_draft(service.store, report_id)
    return _editor(request, draft, edited(draft.report, drafts.joined_edits(stale)), stale)


def _editor(
    request: Request, draft: ReportDraft, shown: Report, stale: Stale | None = None
) -> Response:
    response = render(
        request,
        "report.html",
        409 if stale else 200,
        draft=draft,
        report=shown,
        stale=stale and _in_words(stale, language_of(request)),
        limits=contents,
    )
    if not stale:  # The back button would show older text. An answer to a form cannot be refetched.
        response.headers["cache-control"] = "no-store"
    return response


def _in_words(stale: Stale, language: Language) -> Stale:
    """With each section as the list of what its items say, since keys tell a person nothing."""

    def said(item: Json) -> str:
        text = f"{item.get('label', '')} {item.get('text', '')}".strip()
        if text and item.get("by_assistant"):
            return translate("report_text.assisted", language, text=text)
        return text

    def worded(fields: Json) -> Json:
        words: Json = {name: fields[name] for name in ("title", "issue") if name in fields}
        for name in SECTIONS:
            keys = [f"#{key}" for key in str(fields.get(name, "")).split()]
            items = [
                each for each in map((stale.wanted | fields).get, keys) if isinstance(each, dict)
            ]
            kept = (each for each in items if not each.get("dropped"))
            words[name] = [*filter(None, map(said, kept))]
        return words

    return Stale(worded(stale.read), worded(stale.now), worded(stale.wanted))


@router.get("/letterhead")
def letterhead_form(request: Request, service: CurrentService) -> Response:
    return _letterhead_page(request, service)


@router.post("/letterhead")
def save_letterhead(
    request: Request, service: CurrentService, form: Annotated[Imprint, Form()], as_read: FormAsRead
) -> Response:
    try:
        letterhead.set_imprint(service.store, Imprint(**dict(form)), as_read)
    except Stale as stale:
        return _letterhead_page(request, service, stale=stale)
    return redirect("/letterhead?done=letterhead")


@router.post("/letterhead/template")
def upload_template(request: Request, service: CurrentService, file: UploadFile) -> Response:
    try:
        letterhead.set_template(service.store, file.filename or "", file.file)
    except InputError as error:
        return _letterhead_page(request, service, problem=problem_of(error))
    return redirect("/letterhead?done=letterhead")


@router.post("/letterhead/template/remove")
def remove_template(service: CurrentService) -> Response:
    letterhead.remove_template(service.store)
    return redirect("/letterhead?done=letterhead")


def _letterhead_page(
    request: Request, service: Service, stale: Stale | None = None, problem: Problem | None = None
) -> Response:
    status = 409 if stale else problem.status if problem else 200
    stored = letterhead.letterhead_of(service.store)
    return render(request, "letterhead.html", status, stored=stored, stale=stale, problem=problem)
