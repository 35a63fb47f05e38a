"""A user's own page: password, API tokens and sessions."""

from fastapi import APIRouter, Request, Response

from corpus.errors import InputError
from search.access import sessions, user_tokens, users
from search.access.digests import digest_of
from search.web.admission import SESSION_COOKIE
from search.web.dependencies import CurrentService, CurrentUser
from search.web.pages.forms import Typed
from search.web.pages.rendering import redirect, render
from search.web.pages.signin import signed_in
from search.web.problems import Problem, problem_of

router = APIRouter(prefix="/account")


@router.get("")
def account(request: Request, user: CurrentUser) -> Response:
    return _page(request, user)


@router.post("/password")
def change_password(
    request: Request, service: CurrentService, user: CurrentUser, old: Typed = "", new: Typed = ""
) -> Response:
    try:
        changed = users.change_password(service.store, user.name, old, new)
    except InputError as error:
        return _page(request, user, problem_of(error))
    return signed_in(request, changed, "/account?done=password")


@router.post("/tokens")
def add_token(
    request: Request, service: CurrentService, user: CurrentUser, label: Typed = ""
) -> Response:
    try:
        _, secret = user_tokens.add_token(service.store, user.name, label)
    except InputError as error:
        return _page(request, user, problem_of(error))
    return _page(request, users.find_user(service.store, user.name), secret=secret)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(service: CurrentService, user: CurrentUser, token_id: str) -> Response:
    if any(each.id == token_id for each in user.tokens):  # Gone already after a double click.
        user_tokens.revoke_token(service.store, user.name, token_id)
    return redirect("/account")


@router.post("/sessions/{session_id}/end")
def end_session(service: CurrentService, user: CurrentUser, session_id: str) -> Response:
    sessions.end_sessions(service.store, user, session_id)
    return redirect("/account")


def _page(
    request: Request, user: users.User, problem: Problem | None = None, secret: str = ""
) -> Response:
    return render(
        request,
        "account.html",
        problem.status if problem else 200,
        user=user,
        sessions=sessions.sessions_of(request.app.state.service.store, user),
        this_session=digest_of(request.cookies.get(SESSION_COOKIE, "")),
        problem=problem,
        secret=secret,
    )
