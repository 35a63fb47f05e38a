"""The commands that import articles from files and from Kafka."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tingchao.commands.file_options import DateOrder, Encoding, Paths, TimeZone

app = typer.Typer()


@app.command()
def index(
    paths: Paths,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Print the articles as read, one JSON object a line."),
    ] = False,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="COLUMN=FIELD",
            help="Read a column, or SHEET!COLUMN, as a field. Repeatable, and remembered.",
        ),
    ] = None,
    encoding: Encoding = None,
    file_format: Annotated[
        Literal["csv", "html", "json", "jsonl", "text", "lines"] | None,
        typer.Option("--format", help="Detected if not given. lines: one article on each line."),
    ] = None,
    time_zone: TimeZone = None,
    date_order: DateOrder = None,
    crawl_date: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the file was crawled. Completes 1月15日 and 昨天."),
    ] = None,
    keep_html: Annotated[
        bool, typer.Option("--keep-html", help="Leave HTML tags and entities in the text.")
    ] = False,
    rejects: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False,
            help="Where rejected rows go; .xlsx for a table. Default: NAME.rejects.jsonl.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, help="The most processes that prepare articles.", show_default="one a core"
        ),
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header", help="Whether tables have one. Detected if not given."
        ),
    ] = None,
    skip_sheet: Annotated[
        list[str] | None, typer.Option(metavar="SHEET", help="Leave a sheet out. Repeatable.")
    ] = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Drop the choices remembered for these headers.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Go on importing a folder's new and growing files.")
    ] = False,
) -> None:
    """Import articles from CSV, Excel, JSON, JSON Lines, RSS, Atom or text files.

    Exit status: 0 on success, 3 if some rows or files were rejected, 1 on failure.
    """
    from dataclasses import replace

    from indexer.files import ReadOptions, column_map_of, parse_time
    from indexer.files.options import zone_named
    from tingchao.import_run import run_import
    from tingchao.settings import Settings

    settings = Settings()
    options = ReadOptions(
        zone=zone_named(time_zone) if time_zone else settings.time_zone,
        encoding=encoding,
        format=file_format,
        columns=column_map_of(columns or ()),
        date_order=date_order,
        keep_html=keep_html,
        header=header,
        skipped_sheets=tuple(skip_sheet or ()),
        forget=forget,
    )
    options = replace(options, crawled_at=parse_time(crawl_date, options))
    if watch:
        from tingchao.collect_run import run_watch

        if dry_run or rejects:
            raise typer.BadParameter("--watch goes with neither --dry-run nor --rejects.")
        raise typer.Exit(run_watch(settings, paths, options))
    raise typer.Exit(run_import(settings, paths, options, rejects, workers, dry_run=dry_run))


@app.command()
def consume(
    topic: Annotated[str, typer.Argument(help="Its messages are JSON objects, or arrays of them.")],
    brokers: Annotated[
        str, typer.Option(help="host:port, with commas. Default: TINGCHAO_KAFKA_BROKERS.")
    ] = "",
    group: Annotated[
        str, typer.Option(help="The consumer group. Default: this installation's own.")
    ] = "",
    events: Annotated[
        bool, typer.Option("--events", help="The messages are readers' events, not articles.")
    ] = False,
    columns: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="KEY=FIELD", help="Read an article's key as a field."),
    ] = None,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Stop at the end of the topic.")
    ] = False,
) -> None:
    """Read articles or readers' events from a Kafka topic. It can be killed and run again."""
    from indexer.files import ReadOptions, column_map_of
    from tingchao.collect_run import run_consume
    from tingchao.collecting import topic_of
    from tingchao.settings import Settings

    settings = Settings()
    options = ReadOptions(zone=settings.time_zone, columns=column_map_of(columns or ()))
    read = topic_of(settings, topic, brokers, group)
    raise typer.Exit(run_consume(settings, read, options, of_events=events, until_idle=until_idle))
