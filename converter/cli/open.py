"""`vttgrid open`: the workbench."""

from contextlib import suppress
from pathlib import Path

import click

from converter.cli.flags import PATH, command
from converter.cli.terminal import answer, say


@command("vttgrid open map.dd2vtt", "vttgrid open", "vttgrid battlemap.jpg")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free one.")
def open(paths: tuple[Path, ...], no_browser: bool, port: int) -> None:
    """Work on maps, folders or modules in the browser, with the mouse."""
    import webbrowser
    from threading import Thread

    from converter.workbench import serve

    def announce(address: str) -> None:
        answer([address])
        say(["The workbench is open at that address. Keep this window open while you work."])
        say(["To stop, close this window or press Ctrl-C."])
        if not no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(paths, port, announce)
