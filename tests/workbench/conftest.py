import shutil

import pytest

from tests.support import FIXTURES


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The workbench's own folder is under the user's home."""
    (folder := tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture
def guardhouse(tmp_path):
    (tmp_path / "maps").mkdir()
    return shutil.copy(FIXTURES / "guardhouse.json", tmp_path / "maps/guardhouse.json")
