import os
import shutil

import pytest

FLAGS = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in FLAGS.split())]
        yield (browser := playwright.chromium.launch(executable_path=path, args=flags))
        browser.close()


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything, throws, or asks for any other address."""
    context, trouble = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True), []

    context.set_default_timeout(15_000)

    def open_page(path):
        page, address = context.new_page(), path.resolve().as_uri()
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        return page

    open_page.trouble = trouble
    yield open_page
    context.close()
    assert not trouble
