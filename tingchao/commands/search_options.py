"""The options that state a search, for every command that takes one."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from search.query.criteria import Search

Query = Annotated[
    str, typer.Argument(help='Such as "云溪+(停水|断水) -招聘". Put -- before a leading minus.')
]
Sources = Annotated[list[str] | None, typer.Option(help="Only this source; may be repeated.")]
Categories = Annotated[list[str] | None, typer.Option(help="Only this category; may be repeated.")]
Authors = Annotated[list[str] | None, typer.Option(help="Only this author; may be repeated.")]
Tags = Annotated[list[str] | None, typer.Option(help="Only this tag; may be repeated.")]
Excluded = Annotated[list[str] | None, typer.Option(help="Leave this one out; may be repeated.")]
Tones = Annotated[
    list[str] | None, typer.Option(help="Only negative, neutral or positive; may be repeated.")
]
Topic = Annotated[str, typer.Option(help="Only this topic's stories; see `tingchao topics`.")]
Since = Annotated[str, typer.Option(help="A date, an ISO 8601 time, or an age such as 24h or 7d.")]
Until = Annotated[str, typer.Option(help="Likewise; a date includes its whole day.")]
Sort = Annotated[
    Literal["relevance", "newest", "oldest", "copies", "engagement"],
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


def search_from(options: dict[str, Any]) -> "Search":
    from corpus.errors import InputError
    from search.query.criteria import Search, distance_for

    stated = {name: value for name, value in options.items() if value is not None}
    if "similarity" in stated:
        if "max_distance" in stated:
            raise InputError("Give --similarity or --max-distance, not both.")
        stated["max_distance"] = distance_for(stated["similarity"])
    if "max_distance" in stated and stated.setdefault("dedup", "simhash") != "simhash":
        raise InputError("--similarity and --max-distance go with --dedup simhash.")
    return Search.model_validate(stated | {"q": stated["query"]})
