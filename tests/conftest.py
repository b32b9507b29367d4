import os

import pytest
from hypothesis import settings

from tests.browser import browser, firefox  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The workbench's own folder is under the user's home, and so is the bin."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    return folder


def pytest_terminal_summary(terminalreporter):
    """Say what was not tested, in one line for each reason."""
    reasons = {report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())}
    for reason in sorted(reasons):
        terminalreporter.write_line(reason)
    if _browser_tests_skipped(terminalreporter):
        terminalreporter.write_line(
            "The browser tests were skipped; CONTRIBUTING.md says how to run them.", yellow=True
        )


def pytest_sessionfinish(session):
    """CI must not pass without them."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if "VTTGRID_NEEDS_BROWSERS" in os.environ and _browser_tests_skipped(reporter):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _browser_tests_skipped(reporter):
    return any("the browser tests need" in report.longrepr[2] for report in reporter.stats.get("skipped", ()))
