"""Routes with which an administrator manages users and reads the audit log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from accounts import audit, sessions, users
from accounts.callers import Role
from monitoring.changes import read_log
from workbench.dependencies import CurrentService, VersionRead

router = APIRouter(prefix="/api", tags=["accounts"])


class UserView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str
    role: Role
    created_at: datetime
    version: str = Field(description="A change of the role may send it.")


class UserList(BaseModel):
    users: list[UserView]


class NewUser(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    role: Role
    password: str


class RoleChange(BaseModel):
    role: Role


class PasswordReset(BaseModel):
    password: str


class AuditPage(BaseModel):
    entries: list[audit.Entry] = Field(description="For older ones, send the last id as `before`.")


@router.get("/users")
def list_users(service: CurrentService) -> UserList:
    return UserList(users=[*map(UserView.model_validate, users.list_users(service.store))])


@router.post("/users", status_code=201)
def add_user(service: CurrentService, new: NewUser) -> UserView:
    """From the first user on, everyone signs in."""
    user = users.add_user(service.store, new.name, new.role, new.password)
    service.door.note_user()
    return UserView.model_validate(user)


@router.put("/users/{name}/role")
def set_role(
    service: CurrentService, name: str, change: RoleChange, as_read: VersionRead
) -> UserView:
    return UserView.model_validate(users.set_role(service.store, name, change.role, as_read))


@router.put("/users/{name}/password", status_code=204)
def reset_password(service: CurrentService, name: str, reset: PasswordReset) -> None:
    """Ends the user's sessions, and revokes their API tokens."""
    users.reset_password(service.store, name, reset.password)


@router.delete("/users/{name}/sessions", status_code=204)
def sign_out_everywhere(service: CurrentService, name: str) -> None:
    sessions.end_sessions(service.store, users.find_user(service.store, name))


@router.delete("/users/{name}", status_code=204)
def remove_user(service: CurrentService, name: str) -> None:
    """With their sessions, tokens, bookmarks and reading history."""
    users.remove_user(service.store, name)


@router.get("/audit")
def read_audit_log(
    service: CurrentService,
    by: str = "",
    action: str = "",
    before: Annotated[str, Query(max_length=64)] = "",
    size: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> AuditPage:
    """Who changed what and how that ended, newest first. `by` ignores case and width."""
    return AuditPage(entries=read_log(service.store, size, by, action, before))
