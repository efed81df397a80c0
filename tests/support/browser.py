"""Real Chromium, found on PATH or named by FABLEWIRE_TEST_CHROMIUM.

    page = await visit(game.url + "/studio", width=375, expecting=["422"])

A test fails if any page logs an error, throws, or asks another host for anything. Chromium itself
logs each request that is refused or cut, so a test names those that it means to cause.
"""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.async_api import async_playwright, expect

# The headless shell is the same engine without the browser round it, at two thirds of the cost.
_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
_PATIENCE_MS = 45_000
_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"),
    # Two processes fewer to pass each frame and each request through.
    *("--in-process-gpu", "--enable-features=NetworkServiceInProcess2"),
    "--disable-software-rasterizer",
)


def _program():
    named = os.environ.get("FABLEWIRE_TEST_CHROMIUM")
    if found := next(filter(None, map(shutil.which, [named] if named else _PROGRAMS)), None):
        return found
    if named:
        pytest.fail(f"FABLEWIRE_TEST_CHROMIUM names {named}, which is not a program")
    reason = "Chromium is not on PATH: install it, or set FABLEWIRE_TEST_CHROMIUM"
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
async def browser(bundles):
    program = _program()
    expect.set_options(timeout=_PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
async def visit(browser, launch):
    """Opens an address in a browser profile of its own.

    It asks for `launch` so that the pages are closed before the servers that they talk to.
    """
    faults = []

    async def open_page(url, *, width=1280, expecting=(), **options):
        def heard(message):
            meant = any(words in message.text for words in expecting)
            if message.type == "error" and not meant:
                faults.append(f"{message.text} ({message.location['url']})")

        def asked(request):
            if urlsplit(request.url).hostname not in ("127.0.0.1", None):
                faults.append(f"A request went to {request.url}")

        size = {"width": width, "height": 800}
        context = await browser.new_context(viewport=size, reduced_motion="reduce", **options)
        context.set_default_timeout(_PATIENCE_MS)
        context.on("console", heard)
        context.on("request", asked)
        context.on("weberror", lambda thrown: faults.append(thrown.error.stack or thrown.error))
        page = await context.new_page()
        await page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        await context.close()
    assert not faults
