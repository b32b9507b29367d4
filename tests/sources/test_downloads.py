"""Maps, art and actors as browsers and zip programs leave them."""

import json
import zipfile
from unicodedata import normalize

import pytest
from PIL import Image

import converter
from converter.art import FloorArt
from converter.files.pictures import art_at
from converter.sources.actors import exported_actors
from tests.sources.packs import lines, names, scenes
from tests.support import FIXTURES, foundry, saved, scene_of


def png(colour, folder, size=(120, 80)):
    Image.new("RGB", size, colour).save(folder / "drawn.png")
    return (folder / "drawn.png").read_bytes()


def colour_of(scene):
    art = FloorArt(scene).whole([])
    return art and art.decoded().getpixel((0, 0))


@pytest.mark.parametrize(("encoding", "form"), [("utf-8", "NFD"), ("cp437", "NFC")], ids=["macOS", "Windows"])
def test_accents_in_a_zip_that_does_not_name_its_encoding(encoding, form, tmp_path):
    name = normalize(form, "Château").encode(encoding)
    stand_in = "x" * len(name)
    with zipfile.ZipFile(path := tmp_path / "maps.zip", "w") as archive:
        archive.writestr("maps/scene.json", json.dumps(foundry(background={"src": "Ch%C3%A2teau.png"})))
        archive.writestr(f"maps/{stand_in}.png", png("red", tmp_path))
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), name))
    assert colour_of(converter.read(path)) == (255, 0, 0)


def test_the_latest_download_of_an_actor_counts(tmp_path):
    for level, name in enumerate(["fvtt-Actor-ash.json", "fvtt-Actor-ash (2).json", "fvtt-actor-ash (10).JSON"]):
        saved(tmp_path / name, {"name": "Ash", "system": {"level": level}})
    scene = saved(tmp_path / "scene.json", foundry(tokens=[{"name": "Ash", "actorId": "ash"}]))
    assert scenes(scene)[0].document().actors["ash"]["system"] == {"level": 2}
    assert exported_actors(tmp_path)[-1]["system"] == {"level": 2}


def test_a_renamed_pack_that_notepad_saved(tmp_path):
    pack = saved(tmp_path / "scenes.txt", "\ufeff" + lines(foundry(_id="a", name="A"), foundry(_id="b", name="B")))
    assert names(pack) == ["A", "B"]


def test_donjons_json_pasted_from_a_chat():
    text = (FIXTURES / "makers" / "donjon.json").read_text("utf-8")
    assert scene_of(f"```json\n{text}\n```").walls == scene_of(text).walls


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif"])
def test_a_photo_on_its_side_has_one_size_however_it_is_read(suffix, tmp_path):
    tags = Image.Exif()
    tags[0x112] = 6
    Image.new("RGB", (80, 120)).save(tmp_path / f"photo.{suffix}", exif=tags)
    art = art_at(tmp_path / f"photo.{suffix}")
    assert art.header.size_px == art.size_px == art.decoded().size == (120, 80)
