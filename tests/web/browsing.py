"""Driving Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from web.serving import missing

expect.set_options(timeout=60_000)  # for busy machines


@contextmanager
def chromium():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or missing("chromium is not on PATH")
    )
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


@contextmanager
def tab(browser, **options):
    """Open a page, and fail if a script breaks or anything is fetched from elsewhere."""
    with browser.new_context(**options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on(
            "request",
            lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url),
        )
        yield page
        assert faults == []


def press(place, name):
    place.get_by_role("button", name=name).first.click()


def serious_findings(page):
    """Return what axe-core, which must be loaded, finds wrong with a page's accessibility."""
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((all) => all.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
