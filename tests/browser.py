"""Chromium and Firefox, for the tests of the pages. Without them those skip and say why."""

import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need the playwright package")
    if not CHROMIUM:
        pytest.skip("the browser tests need chromium on the PATH")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Through Marionette, since Playwright cannot drive it as Debian builds it."""
    driver = pytest.importorskip(
        "marionette_driver.marionette", reason="the browser tests need the marionette_driver package"
    )
    if not FIREFOX:
        pytest.skip("the browser tests need firefox on the PATH")
    folder = tmp_path_factory.mktemp("firefox")
    browser = driver.Marionette(
        bin=FIREFOX, headless=True, port=0, workspace=str(folder), gecko_log=str(folder / "log")
    )
    browser.start_session()
    browser.set_window_rect(width=1300, height=800)
    yield browser
    browser.quit()
    browser.cleanup()
