"""Chromium, on a service of the test's own."""

import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from search.service import Service
from workbench.app import create_app

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", "--disable-gpu"]
        )


@pytest.fixture
def serve():
    """Serves an app on loopback, and gives its URL."""
    running = []

    def serve(app):
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        running.append((server, thread))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield serve
    for server, thread in running:
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(browser, serve, store):
    """Serves a store and opens a page on it. No script may fail, or break the policy."""
    contexts, faults = [], []

    def visit(path, store=store, width=1280, **options):
        context = browser.new_context(
            base_url=serve(create_app(Service(store, **options))),
            viewport={"width": width, "height": 800},
        )
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("dialog", lambda it: it.accept() if it.type == "confirm" else faults.append(it))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
