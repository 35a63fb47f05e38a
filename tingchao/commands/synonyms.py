"""Commands for synonym sets."""

from typing import Annotated

import typer

from tingchao.commands.opening import current_store

app = typer.Typer(name="synonyms", help="Keep sets of names for one thing.", no_args_is_help=True)

Words = Annotated[list[str], typer.Argument(help="Two or more.")]
SetId = Annotated[str, typer.Argument(help="From `synonyms list`.")]


@app.command()
def add(words: Words) -> None:
    """Let each of these words find the others too, and print the set's id."""
    from search.query.synonyms.sets import add_set
    from tingchao.audited import audited

    added = add_set(store := current_store(), _split(words))
    audited(store, "synonyms", words=", ".join(added.words))
    print(added.id)


@app.command("list")
def list_all(
    word: Annotated[str, typer.Argument(help="Only sets with a word that holds this.")] = "",
) -> None:
    """Print each set's id and words."""
    from search.query.synonyms.sets import list_sets
    from tingchao.terminal import printable

    for each in list_sets(current_store(), word):
        print(each.id, printable(", ".join(each.words)), sep="\t")


@app.command()
def change(set_id: SetId, words: Words) -> None:
    """Give a set other words."""
    from search.query.synonyms.sets import change_set
    from tingchao.audited import audited

    changed = change_set(store := current_store(), set_id, _split(words))
    audited(store, "synonyms", set_id=set_id, words=", ".join(changed.words))


@app.command()
def remove(set_id: SetId) -> None:
    """Delete a set."""
    from search.query.synonyms.sets import remove_set
    from tingchao.audited import audited

    remove_set(store := current_store(), set_id)
    audited(store, "synonyms_delete", set_id=set_id)


@app.command("import")
def import_file(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="Text, CSV or Excel, with a set on each line.")
    ],
    replace: Annotated[bool, typer.Option(help="Delete the sets that are not in it.")] = False,
) -> None:
    """Load sets from a file."""
    from search.query.synonyms.files import read_sets
    from search.query.synonyms.sets import add_sets
    from tingchao.audited import audited

    sets = read_sets(file)
    loaded = add_sets(store := current_store(), sets, replace)
    audited(store, "synonyms", file=file.name)
    print(f"{loaded.added:,} added, {loaded.unchanged:,} unchanged, {loaded.removed:,} removed.")


def _split(arguments: list[str]) -> list[str]:
    from search.query.synonyms.files import words_in

    return words_in(",".join(arguments))
