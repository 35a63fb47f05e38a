"""Signing in with a token, and out again."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from search.access.tokens import SESSION_SECONDS
from search.web.admission import SESSION_COOKIE
from search.web.dependencies import CurrentService
from search.web.pages.addresses import local
from search.web.pages.rendering import redirect, render, set_cookie

router = APIRouter()

Target = Annotated[str, Query(alias="next")]


@router.get("/signin")
def form(request: Request, service: CurrentService, target: Target = "/") -> Response:
    if not service.access.api_token:
        return redirect(local(target))
    return render(request, "signin.html", target=local(target), wrong=False)


@router.post("/signin")
def sign_in(
    request: Request,
    service: CurrentService,
    token: Annotated[str, Form()] = "",
    target: Target = "/",
) -> Response:
    if (session := service.access.sign_in(token.strip())) is None:
        return render(request, "signin.html", 401, target=local(target), wrong=True)
    response = redirect(local(target))
    set_cookie(request, response, SESSION_COOKIE, session, SESSION_SECONDS)
    return response


@router.post("/signout")
def sign_out() -> Response:
    response = redirect("/signin")
    response.delete_cookie(SESSION_COOKIE)
    return response
