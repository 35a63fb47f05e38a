"""`make screenshots` retakes the pictures of the READMEs and the Chinese guide from the demo.

For a new picture, add two lines to `take_all`: one that opens the page, and one that shoots it.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import Page, sync_playwright

from benchmarks.workbench import empty, store_named

DOCS = Path(__file__).parent
PORT = 8642
SITE = f"http://127.0.0.1:{PORT}"


def take_all(page: Page) -> None:
    page.goto("/search?q=云溪 (停水|断水) -招聘&sort=copies")
    shoot(page, "guide/search.png")
    page.get_by_text("篇相似").first.click()
    page.get_by_role("link", name="传播溯源").first.click()
    shoot(page, "guide/story.png")
    page.goto("/subjects")
    page.get_by_role("link", name="星驰汽车").click()
    page.locator("summary", has_text="最新优先").click()
    page.get_by_role("link", name="风险最高").click()
    shoot(page, "guide/subject.png")
    page.goto("/")
    shoot(page, "guide/home.png")
    page.get_by_role("link", name="云溪供水", exact=True).click()
    shoot(page, "guide/monitor.png")
    page.get_by_role("link", name="简报", exact=True).click()
    shoot(page, "guide/briefing.png")


def shoot(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)  # A click's navigation may not have begun yet.
    page.wait_for_load_state("networkidle")
    page.screenshot(path=DOCS / name, animations="disabled")
    print(name)


@contextmanager
def fresh_demo() -> Iterator[None]:
    """The demo, in indexes of its own, so that nobody's clicks are in the pictures."""
    store = empty(store_named("pictures-demo"))
    demo = subprocess.Popen(
        [sys.executable, "-m", "tingchao", "demo", "--port", str(PORT)],
        env=os.environ | {"TINGCHAO_INDEX": store.prefix.removesuffix("-demo")},
    )
    try:
        while not is_up():
            if demo.poll() is not None:
                sys.exit("The demo did not start.")
            time.sleep(0.5)
        yield
    finally:
        demo.terminate()
        demo.wait()
        empty(store)


def is_up() -> bool:
    try:
        with urlopen(f"{SITE}/healthz"):
            return True
    except OSError:
        return False


if __name__ == "__main__":
    with fresh_demo(), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        window = {"width": 1120, "height": 680}
        take_all(browser.new_page(base_url=SITE, locale="zh-CN", viewport=window))
