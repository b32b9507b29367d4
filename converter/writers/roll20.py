"""Roll20: a picture to upload, and the Universal VTT text that its UniversalVTTImporter script reads from GM notes.

This follows version 0.1.13 of the script, which cannot change the page's own settings.
"""

import json

from converter.files.replacing import receipt_for
from converter.model.hex_grid import Hexes
from converter.model.notices import Notice
from converter.writers import Rendered, Request
from converter.writers.losses import ROLL20
from converter.writers.uvtt import document_and_art, light_step


def render(request: Request) -> Rendered:
    warnings: list[Notice] = []
    document, art = document_and_art(request, ROLL20, warnings)
    scene, size = request.scene, "{x} by {y} cells".format(**document["resolution"]["map_size"])
    picture_name = f"{request.stem}.roll20{art.suffix}"
    steps = [
        "In your Roll20 game's Mod Scripts, which need a Pro subscription, add UniversalVTTImporter.",
        f"Make a page of {size}, drop {picture_name} on its map layer, and size the picture to fill it.",
        *([_hex_step(scene.hexes)] if scene.hexes else []),
        "Double-click the picture, paste all the text of the .txt file into its GM Notes, and save.",
        "With the picture selected, type !uvtt in the chat.",
        "In the page's settings, turn on Dynamic Lighting and tick that its barriers restrict movement.",
        light_step(scene, ROLL20),
    ]
    if document["objects_line_of_sight"] and request.options.objects_as:
        steps.append("Pillars and furniture stop only movement, until you turn off Object Transparent in !uvtt-config.")
    # The notes are rich text, in which line ends and runs of spaces turn into markup.
    text = json.dumps(document | {"picture": receipt_for(art.data)}, separators=(",", ":"))
    return Rendered(text.encode(), {picture_name: art.data}, tuple(warnings), tuple(steps))


def _hex_step(hexes: Hexes) -> str:
    """The script fits the walls to the picture as it then lies, and a hex is not always one unit of the page."""
    name = "Hex (V)" if hexes.in_rows else "Hex (H)"
    return f"Set the page's grid to {name}, and stretch the picture until its hexes lie on the page's."
