"""Routes for the caller's own account."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from accounts import sessions, user_tokens, users
from accounts.callers import Role
from engine.consents import recording_chosen_by
from recommend.events import choose_recording
from workbench.dependencies import CurrentCaller, CurrentService, CurrentUser

router = APIRouter(prefix="/api/account", tags=["accounts"])


class Account(BaseModel):
    name: str
    role: Role
    reader_id: str | None = Field(description="The `user_id` of one's own bookmarks and feed.")


class PasswordChange(BaseModel):
    old: str
    new: str


class Recording(BaseModel):
    on: bool = Field(description="Whether one's views and bookmarks may be recorded.")


class TokenRequest(BaseModel):
    label: str = Field(description="What the token is for.")


class TokenView(TokenRequest):
    id: str
    created_at: datetime


class NewToken(TokenView):
    token: str = Field(description="Shown this once.")


class TokenList(BaseModel):
    tokens: list[TokenView]


class SessionView(BaseModel):
    id: str
    client: str
    started_at: datetime
    expires_at: datetime


class SessionList(BaseModel):
    sessions: list[SessionView]


@router.get("")
def who_am_i(caller: CurrentCaller) -> Account:
    return Account(name=caller.name, role=caller.role, reader_id=caller.reader_id)


@router.put("/password", status_code=204)
def change_password(service: CurrentService, user: CurrentUser, change: PasswordChange) -> None:
    """Ends every session. API tokens stay."""
    users.change_password(service.store, user.name, change.old, change.new)


@router.get("/recording")
def get_recording(service: CurrentService, user: CurrentUser) -> Recording:
    return Recording(on=recording_chosen_by(service.store, str(user.caller.reader_id)) is not False)


@router.put("/recording", status_code=204)
def set_recording(service: CurrentService, user: CurrentUser, chosen: Recording) -> None:
    """Turning it off also deletes one's reading history and bookmarks."""
    choose_recording(service.store, str(user.caller.reader_id), on=chosen.on)


@router.get("/tokens")
def list_tokens(user: CurrentUser) -> TokenList:
    return TokenList(tokens=[TokenView(**dict(each)) for each in user.tokens])


@router.post("/tokens", status_code=201)
def add_token(service: CurrentService, user: CurrentUser, asked: TokenRequest) -> NewToken:
    """A token that acts as this user, with whatever role they have when it is used."""
    token, secret = user_tokens.add_token(service.store, user.name, asked.label)
    return NewToken(**dict(token), token=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(service: CurrentService, user: CurrentUser, token_id: str) -> None:
    user_tokens.revoke_token(service.store, user.name, token_id)


@router.get("/sessions")
def list_sessions(service: CurrentService, user: CurrentUser) -> SessionList:
    found = sessions.sessions_of(service.store, user)
    return SessionList(sessions=[SessionView(**dict(each)) for each in found])


@router.delete("/sessions/{session_id}", status_code=204)
def end_session(service: CurrentService, user: CurrentUser, session_id: str) -> None:
    sessions.end_sessions(service.store, user, session_id)
