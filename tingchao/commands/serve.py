"""The command that runs the service."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tingchao.settings import Settings

app = typer.Typer()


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


def run_service(settings: "Settings", host: str, port: int, workers: int = 1) -> None:
    from tingchao import server

    server.run(settings, host, port, workers)
