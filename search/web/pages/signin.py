"""Signing in, with a password or a shared token, and out again."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from search.access.passwords import TooManyAttempts
from search.access.sessions import start_session
from search.access.tokens import SESSION_SECONDS
from search.access.users import User, user_with_password
from search.web.admission import SESSION_COOKIE
from search.web.dependencies import CurrentService
from search.web.pages.addresses import local
from search.web.pages.forms import Typed
from search.web.pages.rendering import redirect, render, set_cookie

router = APIRouter()

Target = Annotated[str, Query(alias="next")]


@router.get("/signin")
def form(request: Request, service: CurrentService, target: Target = "/") -> Response:
    if service.door.is_open():
        return redirect(local(target))
    return _form(request, 200, target)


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
        if (cookie := service.access.sign_in(token.strip())) is None:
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
