"""A picture on disk is not held in memory, and is shrunk without a second copy of its pixels."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image

import converter
from converter.art.find import find_art
from converter.art.pixels import backed, in_colour, shrunk
from converter.files.pictures import art_at


def noise(width, height):
    """Of middling values, since a filter clips the others differently in each order of its two passes."""
    return Image.fromarray(np.random.default_rng(0).integers(64, 192, (height, width, 4), dtype=np.uint8))


def test_reading_a_picture_and_shrinking_its_art_never_holds_the_file(tmp_path):
    noise(2000, 1500).save(file := tmp_path / "hall 20x15.png", compress_level=0)
    converter.read(file)  # so that imports are not counted
    tracemalloc.start()
    try:
        shrunk(find_art(converter.read(file), None), 100, "white")
        assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "L", "I;16"])
def test_strips_leave_no_seams(mode, tmp_path):
    image = noise(30, 90).resize((300, 900)).convert("L" if mode == "I;16" else mode).convert(mode)
    image.save(file := tmp_path / "hall.png")
    whole = backed(in_colour(image).resize((210, 630)), "white")
    misses = np.abs(np.subtract(shrunk(art_at(file), 630, "white").convert("L"), whole.convert("L"), dtype=int))
    assert misses.mean(axis=1).max() < 2.5  # a JPEG's own, in the worst row


def test_a_jpeg_is_decoded_no_larger_than_it_need_be_and_upright(tmp_path):
    tags = Image.Exif()
    tags[0x112] = 6
    noise(1600, 800).convert("RGB").save(file := tmp_path / "photo.jpg", exif=tags)
    art = art_at(file)
    assert (art.decoded().size, art.decoded(0.2).size) == ((800, 1600), (200, 400))
    assert shrunk(art, 320, "white").size == (160, 320)
