import pytest

from converter.project.making import NotingMaker
from tests.building.projects import write_project
from tests.support import foundry, saved


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder, with two maps that go to boards and pictures."""
    monkeypatch.chdir(saved(tmp_path / "camp/maps/cave.json", foundry(4, name="Cave")).parent.parent)
    saved(tmp_path / "camp/maps/crypt.json", foundry(5, name="Crypt"))
    write_project()
    return tmp_path / "camp"


@pytest.fixture
def worked_on(monkeypatch):
    """Gives the names of the outputs that have been worked out since it was last called."""
    names, make = [], NotingMaker.make

    def noted(maker, order):
        names.append(order.path.name)
        return make(maker, order)

    def taken():
        found, names[:] = sorted(names), []
        return found

    monkeypatch.setattr(NotingMaker, "make", noted)
    return taken
