"""A user's own page: password, API tokens and sessions."""

from fastapi import APIRouter, Request, Response

from accounts import sessions, user_tokens, users
from accounts.digests import digest_of
from corpus.errors import InputError
from workbench.admission import SESSION_COOKIE
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService, CurrentUser
from workbench.pages.shared.forms import Typed, confirmed
from workbench.pages.shared.rendering import redirect, render_form
from workbench.pages.signin import signed_in

router = APIRouter(prefix="/account")


@router.get("")
def account(request: Request, user: CurrentUser) -> Response:
    return _page(request, user)


@router.post("/password")
def change_password(
    request: Request,
    service: CurrentService,
    user: CurrentUser,
    old: Typed = "",
    new: Typed = "",
    again: Typed = "",
) -> Response:
    try:
        changed = users.change_password(service.store, user.name, old, confirmed(new, again))
    except InputError as error:
        return _page(request, user, error)
    return signed_in(request, changed, "/account?done=password")


@router.post("/tokens")
def add_token(
    request: Request, service: CurrentService, user: CurrentUser, label: Typed = ""
) -> Response:
    try:
        _, secret = user_tokens.add_token(service.store, user.name, label)
    except InputError as error:
        return _page(request, user, error)
    return _page(request, users.find_user(service.store, user.name), secret=secret)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(
    service: CurrentService, change: CurrentChange, user: CurrentUser, token_id: str
) -> Response:
    if any(each.id == token_id for each in user.tokens):
        user_tokens.revoke_token(service.store, user.name, token_id)
    else:  # Gone already after a double click.
        change.changed_nothing()
    return redirect("/account")


@router.post("/sessions/{session_id}/end")
def end_session(service: CurrentService, user: CurrentUser, session_id: str) -> Response:
    sessions.end_sessions(service.store, user, session_id)
    return redirect("/account")


def _page(
    request: Request, user: users.User, error: InputError | None = None, secret: str = ""
) -> Response:
    return render_form(
        request,
        "account.html",
        error,
        user=user,
        sessions=sessions.sessions_of(request.app.state.service.store, user),
        this_session=digest_of(request.cookies.get(SESSION_COOKIE, "")),
        secret=secret,
    )
