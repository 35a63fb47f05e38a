"""The options that state a search, for every command that takes one."""

from functools import cache
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand
from typer.main import get_command

from tingchao.commands.opening import current_store
from tingchao.commands.subjects import subject_called

if TYPE_CHECKING:
    from search.query.criteria import Search

Query = Annotated[
    str, typer.Argument(help='Such as "云溪+(停水|断水) -招聘". Put -- before a leading minus.')
]
Topic = Annotated[str, typer.Option(help="Only this topic's stories; see `tingchao topics`.")]
Since = Annotated[str, typer.Option(help="A date, an ISO 8601 time, or an age such as 24h or 7d.")]
Until = Annotated[str, typer.Option(help="Likewise; a date includes its whole day.")]
Sort = Annotated[
    Literal["relevance", "newest", "oldest", "copies", "engagement", "risk"],
    typer.Option(help="The order."),
]
Dedup = Annotated[
    Literal["story", "simhash", "exact", "off"] | None,
    typer.Option(help="What to fold into one result.", show_default="story"),
]
MaxDistance = Annotated[
    int | None, typer.Option(min=0, max=9, help="Fold simhashes this many bits apart.")
]
Similarity = Annotated[
    float | None, typer.Option(help="The same as a share of equal bits, 0.85 to 1.")
]
Headers = Annotated[Literal["en", "zh"], typer.Option(help="The language of a table's first row.")]


class WithFilters(TyperCommand):
    """A command with an option for each filter. `filters_in` has what was given.

    They are made when first read, since the model takes longer to load than all the commands.
    """

    @property
    def params(self) -> list[Any]:
        self._params += [each for each in _filter_options() if each not in self._params]
        return self._params

    @params.setter
    def params(self, declared: list[Any]) -> None:
        self._params = declared

    def invoke(self, ctx: Any) -> Any:
        given = {each.name: ctx.params.pop(each.name) for each in _filter_options()}
        if given["subject"] == "":  # Such as an unset variable. It must not mean every article.
            raise typer.BadParameter("Give a subject's name or id.", param_hint="--subject")
        ctx.meta["filters"] = {name: values for name, values in given.items() if values}
        return super().invoke(ctx)


@cache
def _filter_options() -> list[Any]:
    from search.query.criteria import CHOICES, FILTERS

    def parameter(name: str) -> Parameter:
        is_list = FILTERS[name].annotation is not str
        values = f" Any of {', '.join(CHOICES[name])}." if name in CHOICES else ""
        said = f"{FILTERS[name].description}{values}{' May be repeated.' * is_list}"
        said = said.replace("subject's id", "subject's name or id")
        option = typer.Option(None, help=said, rich_help_panel="Filters")
        kind = list[str] if is_list else str
        return Parameter(name, Parameter.KEYWORD_ONLY, default=option, annotation=kind)

    # Typer makes options only from a function's signature.
    def with_filters() -> None: ...

    with_filters.__signature__ = Signature([*map(parameter, FILTERS)])  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(with_filters)
    return get_command(app).params


def filters_in(context: typer.Context) -> dict[str, Any]:
    filters = dict(context.meta["filters"])
    if "subject" in filters:
        filters["subject"] = subject_called(current_store(), filters["subject"]).id
    return filters


def warned_search_from(context: typer.Context) -> "Search":
    """For a command whose answer has no place for doubts about the query."""
    from search.query.doubts import warnings_about
    from tingchao.terminal import printable

    search = search_from(context)
    for warning in warnings_about(search.q):
        typer.echo(printable(f"Warning: {warning}"), err=True)
    return search


def search_from(context: typer.Context) -> "Search":
    from corpus.errors import InputError
    from search.query.criteria import Search, distance_for

    options = context.params | filters_in(context)
    stated = {name: value for name, value in options.items() if value is not None}
    if "similarity" in stated:
        if "max_distance" in stated:
            raise InputError("Give --similarity or --max-distance, not both.")
        stated["max_distance"] = distance_for(stated["similarity"])
    if "max_distance" in stated and stated.setdefault("dedup", "simhash") != "simhash":
        raise InputError("--similarity and --max-distance go with --dedup simhash.")
    return Search.model_validate(stated | {"q": stated["query"]})
