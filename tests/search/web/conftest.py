"""Chromium, on a service of the test's own."""

import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from search.service import Service
from search.web.app import create_app

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def visit(browser, store):
    """Serves a store and opens a page on it. No script may fail, or break the policy."""
    endings, faults = [], []

    def visit(path, store=store, width=1280, **options):
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(
            uvicorn.Config(create_app(Service(store, **options)), log_config=None)
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        context = browser.new_context(
            base_url=f"http://127.0.0.1:{listener.getsockname()[1]}",
            viewport={"width": width, "height": 800},
        )
        endings.append((context, server, thread))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("dialog", lambda it: it.accept() if it.type == "confirm" else faults.append(it))
        page.goto(path)
        return page

    yield visit
    for context, server, thread in endings:
        context.close()
        server.should_exit = True
        thread.join()
    assert faults == []
