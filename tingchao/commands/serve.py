"""The commands that run the service: on a team's data, on a sample, or for an assistant."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tingchao.settings import Settings

app = typer.Typer()


@app.command()
def demo(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Import a sample of invented articles, apart from your own data, and serve it."""
    from datetime import datetime

    from indexer.writing.writer import write_articles
    from tingchao.sample import sample_articles
    from tingchao.sample.desk import sample_monitors, work_through
    from tingchao.settings import Settings
    from tingchao.wiring import open_service

    own = Settings()
    # The demo neither collects real articles nor sends invented ones to a real group.
    apart = {"index": f"{own.index}-demo", "webhook_url": None, "watch_folder": None}
    settings = own.model_copy(update=apart | {"kafka_articles_topic": "", "kafka_events_topic": ""})
    articles = sample_articles(datetime.now(settings.time_zone))
    service = open_service(settings)
    water, *_ = sample_monitors(service)
    write_articles(service.store, articles)
    work_through(service, water)
    typer.echo(
        f"{len(articles)} invented articles are ready. Open 星驰汽车, or 云溪供水 and 简报.\n"
        f"They are kept apart from your own data; TINGCHAO_INDEX={settings.index} points other "
        "commands at them."
    )
    if not settings.es_url:
        typer.echo("The engine stays up after Ctrl-C; `tingchao engine stop` ends it.")
    run_service(settings, host, port)


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs a user or TINGCHAO_API_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Processes that serve requests.")] = 1,
) -> None:
    """Serve the web pages and the JSON API."""
    from tingchao.settings import Settings

    run_service(Settings(), host, port, workers)


@app.command()
def mcp() -> None:
    """Serve an AI assistant over standard input and output, as TINGCHAO_MCP_TOKEN's user."""
    from tingchao.commands.opening import current_service
    from tingchao.settings import Settings, revealed
    from workbench.assistant.protocol import serve_stdio

    serve_stdio(current_service(), revealed(Settings().mcp_token))


def run_service(settings: "Settings", host: str, port: int, workers: int = 1) -> None:
    from tingchao import server

    server.run(settings, host, port, workers)
