import shutil
from contextlib import ExitStack

import pytest

from tests.support import FIXTURES
from tests.workbench.driving import DESKTOP, Gm, serving


@pytest.fixture
def guardhouse(tmp_path):
    (tmp_path / "maps").mkdir()
    return shutil.copy(FIXTURES / "guardhouse.json", tmp_path / "maps/guardhouse.json")


@pytest.fixture
def start(browser, home):
    """A script error, a blocked resource or a request to anywhere else fails the test."""
    trouble = []
    with ExitStack() as stack:

        def opened(*source, device=DESKTOP):
            process = stack.enter_context(serving(home, "open", *source))
            page, site = (
                stack.enter_context(browser.new_context(**device)).new_page(),
                process.address.partition("?")[0],
            )
            page.on("pageerror", trouble.append)
            page.on("console", lambda message: "Failed to load" in message.text or trouble.append(message.text))
            page.on("request", lambda request: request.url.startswith((site, "data:")) or trouble.append(request.url))
            page.goto(process.address)
            gm = Gm(page)
            gm.process, gm.home = process, home
            return gm

        yield opened
    assert trouble == []


@pytest.fixture
def gm(start, guardhouse):
    return start(guardhouse).settle()
