"""`vttgrid convert`."""

from pathlib import Path
from typing import Any

import click

from converter.cli import flags as shared
from converter.cli.terminal import emit, say, showing_progress
from converter.errors import UsageError

_EXAMPLE = """\b
Example:
  vttgrid convert map.dd2vtt -o map.board.json --token Ash@F7
"""


@click.command(epilog=_EXAMPLE)
@click.argument("source", metavar="INPUT", type=shared.PATH)
@click.option("-o", "--output", metavar="OUT", help="A file or a folder. Default: standard output.")
@click.option("--to", metavar="FORMAT", help="A format that `vttgrid formats` lists. Default: from OUT's name.")
@shared.rules_flag
@shared.setup_flags
@shared.reading_flags
@shared.writing_flags
@click.option("--force", is_flag=True, help="Replace an output that exists.")
@click.option("--strict", is_flag=True, help="Fail, and write nothing, if there is any warning.")
@click.option("-q", "--quiet", is_flag=True, help="Print no summary.")
def convert(source: Path, output: str | None, **flags: Any) -> None:
    """Put maps on a grid and write boards, VTT scenes or pictures."""
    from converter.files.document import Document
    from converter.pipeline import conversion
    from converter.writers.registry import writer_for

    document = Document.at(source)
    target = Path(output) if output and output != "-" else None
    in_folder = target and (target.is_dir() or str(output).endswith(("/", "\\")))
    writer = writer_for(flags["to"], None if in_folder else target)
    if target and in_folder:
        target /= document.stem + writer.suffixes[0]
    if writer.needs_file and not target:
        raise UsageError(f"--to {writer.name} writes a file; name it with -o")
    options = shared.read_options(flags), shared.setup_from(flags), shared.write_options(flags)
    job = conversion.Job(writer, *options, flags["force"], flags["strict"])
    with showing_progress(not flags["quiet"]):
        converted = conversion.convert(document, job, target)
    if not target:
        emit(converted.rendered.data)
    if not flags["quiet"]:
        say([*converted.summary.lines, *([f"Wrote {target}"] if target else [])])
