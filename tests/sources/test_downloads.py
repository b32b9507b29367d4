"""Maps, art and actors as browsers and zip programs leave them."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pytest
from PIL import Image

import converter
from converter.art import FloorArt
from converter.files.pictures import art_at
from converter.sources.actors import exported_actors
from tests.building.projects import PICTURES, build, write_project
from tests.sources.packs import lines, names, scenes, zipped
from tests.support import FIXTURES, foundry, saved, scene_of, uvtt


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


SIDECAR = "<root><gridsize>20,20</gridsize><occluders><occluder><points>0,0,20,0</points></occluder></occluders></root>"


@pytest.mark.parametrize(
    ("name", "source"),
    [("Inn.XML", SIDECAR), ("Inn.uvtt", uvtt(6, 4)), ("scene.json", foundry(6, 4, background={"src": "w/Inn.png"}))],
    ids=["sidecar", "uvtt", "foundry"],
)
def test_each_map_of_a_zip_has_the_picture_beside_it(name, source, tmp_path):
    members = {f"./Maps/{time}/{name}": source for time in ("Day", "Night")}
    members |= {"./Maps/Day/inn.PNG": png("red", tmp_path), "./Maps/Night/inn.PNG": png("blue", tmp_path)}
    day, night = converter.read_all(zipped(tmp_path / "maps.zip", members))
    assert (colour_of(day), colour_of(night)) == ((255, 0, 0), (0, 0, 255))
    assert (night.extent.width, night.extent.height) == (6, 4)


@pytest.mark.parametrize("has_players_map", [False, True])
def test_donjons_picture_for_the_gm_is_never_the_players(has_players_map, tmp_path):
    members = {"Player's Doom.json": (FIXTURES / "makers" / "donjon.json").read_bytes()}
    members |= {"Player's Doom.png": png("red", tmp_path)}
    members |= {"Player's Doom (player).png": png("blue", tmp_path)} if has_players_map else {}
    scene = converter.read(zipped(tmp_path / "dungeon.zip", members))
    for_players = replace(scene, origin=replace(scene.origin, for_players=True))
    assert colour_of(scene) == ((0, 0, 255) if has_players_map else (255, 0, 0))
    assert colour_of(for_players) == ((0, 0, 255) if has_players_map else None)


def test_a_build_sees_a_picture_come_and_change_in_a_zip(tmp_path, monkeypatch):
    def built(members):
        zipped(Path("maps.zip"), {"maps/inn.uvtt": uvtt(6, 4), **members})
        build()
        return Path("pictures/inn.svg").read_bytes()

    monkeypatch.chdir(tmp_path)
    write_project(PICTURES, sources='"maps.zip"')
    pictures = [{}, *({"maps/inn.png": png(colour, tmp_path)} for colour in ("red", "blue"))]
    assert len(set(map(built, pictures))) == 3
