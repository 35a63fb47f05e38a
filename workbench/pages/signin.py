"""Signing in, with a password or a shared token, and out again."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from accounts.callers import LOCAL, SIGN_IN_LINK
from accounts.passwords import TooManyAttempts
from accounts.sessions import start_session
from accounts.tokens import SESSION_SECONDS
from accounts.users import User, user_with_password
from workbench.admission import SESSION_COOKIE
from workbench.dependencies import CurrentService
from workbench.pages.reading import carry_bookmarks_over
from workbench.pages.shared.addresses import local
from workbench.pages.shared.forms import Typed
from workbench.pages.shared.rendering import redirect, render, set_cookie

router = APIRouter()

Target = Annotated[str, Query(alias="next")]


@router.get("/signin")
def form(
    request: Request, service: CurrentService, target: Target = "/", token: str = ""
) -> Response:
    """With a token, this is the link that the service prints. No lasting token is taken here."""
    if request.state.caller in (LOCAL, SIGN_IN_LINK):
        return redirect(local(target))
    is_link = service.access.holder_of_token(token) == SIGN_IN_LINK
    if is_link and (cookie := service.door.sign_in(token)):
        return _with_cookie(request, cookie, target)
    if token and request.state.caller:  # A bookmark of the link outlives it.
        return redirect(local(target))
    return _form(request, 401 if token else 200, target, wrong="link" if token else "")


@router.post("/signin")
def sign_in(
    request: Request,
    service: CurrentService,
    token: Typed = "",
    target: Target = "/",
    name: Typed = "",
    password: Typed = "",
) -> Response:
    if not name.strip():
        if (cookie := service.door.sign_in(token.strip())) is None:
            return _form(request, 401, target, wrong="token")
        return _with_cookie(request, cookie, target)
    try:
        user = user_with_password(service.store, name, password)
    except TooManyAttempts as refusal:
        return _form(request, 429, target, name=name, wait=refusal.seconds)
    if user is None:
        return _form(request, 401, target, name=name, wrong="password")
    return signed_in(request, user, target)


def _end_session(request: Request, service: CurrentService) -> None:
    service.door.sign_out(request.cookies.get(SESSION_COOKIE, ""))


@router.post("/signout", dependencies=[Depends(_end_session)])
def sign_out() -> Response:
    response = redirect("/signin")
    response.delete_cookie(SESSION_COOKIE)
    return response


def signed_in(request: Request, user: User, target: str) -> Response:
    # Until this process knew of any user, it would take the session's requests for its owner's.
    request.app.state.service.door.note_user()
    carry_bookmarks_over(request, user)
    client = request.headers.get("user-agent", "")
    return _with_cookie(
        request, start_session(request.app.state.service.store, user, client), target
    )


def _with_cookie(request: Request, cookie: str, target: str) -> Response:
    response = redirect(local(target))
    set_cookie(request, response, SESSION_COOKIE, cookie, SESSION_SECONDS)
    return response


def _form(
    request: Request, status: int, target: str, name: str = "", wrong: str = "", wait: int = 0
) -> Response:
    return render(
        request, "signin.html", status, target=local(target), name=name, wrong=wrong, wait=wait
    )
