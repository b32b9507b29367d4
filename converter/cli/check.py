"""`vttgrid check`."""

import click


@click.command()
def check() -> None:
    """Find gaps, sealed passages and other faults of maps."""
