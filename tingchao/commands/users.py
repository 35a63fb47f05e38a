"""Commands for users and the audit log."""

import sys
from typing import Annotated, Literal

import typer

from tingchao.commands.opening import current_store

app = typer.Typer()
users_app = typer.Typer(name="users", help="Manage who may sign in.", no_args_is_help=True)
app.add_typer(users_app)


Role = Literal["viewer", "analyst", "administrator"]
Name = Annotated[str, typer.Argument(help="The user's name.")]


@users_app.command()
def add(
    name: Name,
    role: Annotated[Role, typer.Option(help="What they may do.")] = "analyst",
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    from search.access.users import add_user
    from tingchao.audited import audited

    user = add_user(store := current_store(), name, role, _password())
    audited(store, "user_add", name=user.name, role=user.role)
    print(f"Added {user.name} as {user.role}.")


@users_app.command("list")
def list_all() -> None:
    """Print each user's name, role and the labels of their API tokens."""
    from search.access.users import list_users
    from tingchao.terminal import printable

    for user in list_users(current_store()):
        print(user.name, user.role, *(printable(each.label) for each in user.tokens), sep="\t")


@users_app.command("role")
def change_role(name: Name, role: Role) -> None:
    """Change a user's role."""
    from search.access.users import set_role
    from tingchao.audited import audited

    set_role(store := current_store(), name, role)
    audited(store, "user_role", name=name, role=role)


@users_app.command("password")
def reset_password(name: Name) -> None:
    """Set a new password, which ends the user's sessions and any wait after wrong ones."""
    from search.access.users import find_user, set_password
    from tingchao.audited import audited

    set_password(store := current_store(), find_user(store, name).name, _password())
    audited(store, "user_password", name=name)


@users_app.command()
def token(name: Name, label: Annotated[str, typer.Argument(help="What it is for.")]) -> None:
    """Make an API token for a user, and print it this once."""
    from search.access.user_tokens import add_token
    from tingchao.audited import audited

    print(add_token(store := current_store(), name, label)[1])
    audited(store, "token_add", name=name, label=label)


@users_app.command()
def revoke(name: Name) -> None:
    """End a user's sessions and revoke all of their API tokens."""
    from search.access.sessions import end_sessions
    from search.access.user_tokens import revoke_token
    from search.access.users import find_user
    from tingchao.audited import audited

    user = find_user(store := current_store(), name)
    end_sessions(store, user)
    audited(store, "user_sign_out", name=name)
    for each in user.tokens:
        revoke_token(store, name, each.id)
        audited(store, "token_revoke", name=name, label=each.label)


@users_app.command()
def remove(name: Name) -> None:
    """Remove a user, with their tokens, bookmarks and reading history."""
    from search.access.users import remove_user
    from tingchao.audited import audited

    remove_user(store := current_store(), name, even_the_last=True)
    audited(store, "user_remove", name=name)


@app.command("audit")
def audit_log(
    by: Annotated[str, typer.Option(help="Only this user's changes.")] = "",
    action: Annotated[str, typer.Option(help="Only this kind, such as import or split.")] = "",
    size: Annotated[int, typer.Option(min=1, max=10_000, help="How many to print.")] = 50,
) -> None:
    """Print who changed what, newest first."""
    from search.access.audit import entries
    from tingchao.settings import Settings
    from tingchao.terminal import printable

    zone = Settings().time_zone
    for entry in entries(current_store(), size, by, action):
        details = (printable(f"{name}={value}") for name, value in entry.details.items())
        at = f"{entry.at.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        print(at, entry.by, entry.action, *details, sep="\t")


def _password() -> str:
    """Never an argument, which every user of the machine could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
