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
    from accounts.users import add_user
    from monitoring.changes import changing

    store, password = current_store(), _password()
    with changing(store, "user_add", name=name, role=role):
        user = add_user(store, name, role, password)
    print(f"Added {user.name} as {user.role}.")


@users_app.command("list")
def list_all() -> None:
    """Print each user's name, role and the labels of their API tokens."""
    from accounts.users import list_users
    from tingchao.terminal import printable

    for user in list_users(current_store()):
        print(user.name, user.role, *(printable(each.label) for each in user.tokens), sep="\t")


@users_app.command("role")
def change_role(name: Name, role: Role) -> None:
    """Change a user's role."""
    from accounts.users import set_role
    from monitoring.changes import changing

    with changing(store := current_store(), "user_role", name=name, role=role):
        set_role(store, name, role)


@users_app.command("password")
def new_password(name: Name) -> None:
    """Reset a password. It ends the user's sessions, API tokens and wait after wrong ones."""
    from accounts.users import find_user, reset_password
    from monitoring.changes import changing

    user, password = find_user(store := current_store(), name), _password()
    with changing(store, "user_password", name=user.name):
        reset_password(store, user.name, password)


@users_app.command()
def token(name: Name, label: Annotated[str, typer.Argument(help="What it is for.")]) -> None:
    """Make an API token for a user, and print it this once."""
    from accounts.user_tokens import add_token
    from monitoring.changes import changing

    with changing(store := current_store(), "token_add", name=name, label=label):
        _, secret = add_token(store, name, label)
    print(secret)


@users_app.command()
def revoke(name: Name) -> None:
    """End a user's sessions and revoke all of their API tokens."""
    from accounts.sessions import end_sessions
    from accounts.user_tokens import revoke_token
    from accounts.users import find_user
    from monitoring.changes import changing

    user = find_user(store := current_store(), name)
    with changing(store, "user_sign_out", name=user.name):
        end_sessions(store, user)
    for each in user.tokens:
        with changing(store, "token_revoke", name=user.name, label=each.label):
            revoke_token(store, name, each.id)


@users_app.command()
def remove(name: Name) -> None:
    """Remove a user, with their tokens, bookmarks and reading history."""
    from accounts.users import remove_user
    from monitoring.changes import changing

    with changing(store := current_store(), "user_remove", name=name):
        remove_user(store, name, even_the_last=True)


@app.command("audit")
def audit_log(
    by: Annotated[str, typer.Option(help="Only this user's changes.")] = "",
    action: Annotated[str, typer.Option(help="Only this kind, such as import or split.")] = "",
    size: Annotated[int, typer.Option(min=1, max=10_000, help="How many to print.")] = 50,
) -> None:
    """Print who changed what and how that ended, newest first."""
    from monitoring.changes import read_log
    from tingchao.settings import Settings
    from tingchao.terminal import printable

    zone = Settings().time_zone
    for entry in read_log(current_store(), size, by, action):
        ending = {"outcome": entry.outcome} | entry.counts | {"error": entry.error}
        told = [*entry.details.items(), *ending.items()]
        details = (printable(f"{name}={value}") for name, value in told if value is not None)
        at = f"{entry.at.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        print(at, entry.by, entry.action, *details, sep="\t")


def _password() -> str:
    """Never an argument, which every user of the machine could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
