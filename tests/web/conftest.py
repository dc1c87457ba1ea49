import os
import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.web.visiting import CHROMIUM_FLAGS

expect.set_options(timeout=30_000)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH.")
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        await chromium.close()


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser):
    """It fails the test on a script's error, a breach of the policy, or a request elsewhere."""
    page, faults = await browser.new_page(reduced_motion="reduce"), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    own = ("http://127.0.0.1:", "file:")
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    yield page
    await page.close()
    assert faults == []
