"""The steps of an export for Foundry, followed to the letter with the files that were written."""

import json
import re
import shutil
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

import converter
from tests.support import FIXTURES, foundry, run, uvtt
from tests.writers.exporting import embedded, picture

ART = picture(400, 400)
OWN_PATH = "worlds/w/old%20inn.png"
SECRET_ROOM = {
    "walls": [{"c": [200, 0, 200, 100], "door": 2}, {"c": [200, 100, 200, 400]}],
    "tokens": [{"name": "Ash", "x": 0, "y": 0, "disposition": 1}],
}
MAPS = {
    "embedded": {"Old inn.dd2vtt": uvtt(image=embedded(ART))},
    "beside": {"Old inn.dd2vtt": uvtt(), "Old inn.png": ART},
    "bare": {"Old inn.dd2vtt": uvtt()},
    "picture": {"Old inn 4x4.png": ART},
    "foundry": {"inn.json": foundry(background={"src": OWN_PATH}, **SECRET_ROOM), "old inn.png": ART},
}


def written(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return file


def follow(steps, downloads, data):
    """Gives the scene's record, as Foundry then has it."""
    record = None
    for step in steps:
        if found := re.match(r"Unzip (.+\.zip) into a folder of its own", step):
            with ZipFile(downloads / found[1]) as archive:
                archive.extractall(downloads / found[1].removesuffix(".zip"))  # as Extract All does
        elif found := re.match(r"Rename the folder (.+) to (\S+)\.$", step):
            (downloads / found[1]).rename(downloads / found[2])
        elif found := re.match(r"Move the folder (\S+) into Foundry's Data/modules, .* file Data/(\S+)\. ", step):
            shutil.move(downloads / found[1], data / "modules")
            assert (data / found[2]).is_file()
        elif found := re.search(r"tick (.+) under Manage Modules", step):
            [file] = data.glob("modules/*/module.json")
            manifest = json.loads(file.read_bytes())
            assert (manifest["id"], manifest["title"]) == (file.parent.name, found[1])
            record = converter.read(file.parent).origin.foundry
        elif found := re.match(r"Upload (.+\.png) .*to the folder (.+), which", step):
            (data / found[2]).mkdir(parents=True, exist_ok=True)
            shutil.copy(downloads / found[1], data / found[2])
        else:
            assert step.endswith("choose Import Data and pick the .json file.")
            [file] = downloads.glob("*.json")
            record = json.loads(file.read_bytes())
    return record


def shows_its_picture(record, data):
    return (data / unquote(record["background"]["src"])).is_file()


def new_foundry(folder):
    """Its Data folder, with the picture of the scene that was exported from it."""
    (folder / "Data/modules").mkdir(parents=True)
    written(folder / "Data" / unquote(OWN_PATH), ART)
    return folder / "Data"


@pytest.mark.parametrize("is_dropped", [True, False])
@pytest.mark.parametrize("kind", MAPS)
def test_the_pages_steps_work_with_its_downloads(kind, is_dropped, start, tmp_path):
    files = [written(tmp_path / "mine" / name, content) for name, content in MAPS[kind].items()]
    gm = start() if is_dropped else start(files[0])
    if is_dropped:
        gm.page.locator("#files").set_input_files(files)
    gm.settle().tab("Export")
    for number, (to, for_players, folder) in enumerate(
        [
            ("foundry", False, ""),
            ("foundry", True, ""),
            ("foundry", False, r"C:\Foundry\Data\my maps"),
            ("foundry-module", False, None),
            ("foundry-module", True, None),
        ]
    ):
        gm.pick("Format", to)
        gm.page.get_by_label("For the players").set_checked(for_players)
        if folder is not None:
            gm.fill("Picture's folder", folder)
        gm.press("Prepare the export")
        downloads, data = tmp_path / f"{number}/Downloads", new_foundry(tmp_path / str(number))
        gm.page.locator(".download").first.wait_for()
        for link in gm.page.locator(".download").all():
            with gm.page.expect_download() as download:
                link.click()
            download.value.save_as(downloads / download.value.suggested_filename)
        steps = gm.page.locator("#panel ol li").all_inner_texts()
        assert not re.search(rf"\s--?[a-z]|vttgrid maps|{re.escape(tmp_path.name)}", " ".join(steps))
        assert shows_its_picture(follow(steps, downloads, data), data), steps
        assert not folder or list((data / "my maps").iterdir())


@pytest.mark.parametrize("output", ["maps.zip", "My Maps.zip", "maps/", "My Maps/", "../Data/modules/My Maps/"])
def test_the_commands_steps_install_the_module_that_it_wrote(output, tmp_path):
    data, downloads = new_foundry(tmp_path), tmp_path / "out"
    downloads.mkdir()
    said = run("convert", FIXTURES / "ford.yaml", "--to", "foundry-module", "-o", f"{downloads}/{output}").stderr
    steps = re.findall(r"(?m)^(?:Unzip|Rename|Move|Restart) .*", said)
    assert shows_its_picture(follow(steps, (downloads / output).parent, data), data)


def test_the_commands_steps_import_the_scene_in_the_folder_that_it_wrote(tmp_path):
    source, data = written(tmp_path / "inn.dd2vtt", uvtt(image=embedded(ART))), new_foundry(tmp_path)
    said = run("convert", source, "--to", "foundry", "--foundry-path", "maps", "-o", f"{tmp_path}/out/").stderr
    steps = re.findall(r"(?:Upload|In Foundry) .*", said)
    assert shows_its_picture(follow(steps, tmp_path / "out", data), data)


def test_a_folder_outside_foundry_is_refused(tmp_path):
    result = run("convert", FIXTURES / "ford.yaml", "--to", "foundry", "--foundry-path", r"C:\Users\gm\Pictures")
    assert result.exit_code and "is not inside Foundry's Data folder" in result.stderr
