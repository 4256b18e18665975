"""What commands print."""

import re
from collections.abc import Iterable, Mapping

import typer

from omitype.core.notices import Notice


def without_controls(text: str) -> str:
    """Text from users' files, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def say(text: str = "", colour: str | None = None, bold: bool = False) -> None:
    """Print a line as it is, with no markup. Colour shows only on a terminal."""
    typer.secho(without_controls(text), fg=colour, bold=bold or None)


def show_cautions(notices: Iterable[Notice], bold: bool = False) -> None:
    """Print the notices that may change how a result should be read."""
    for notice in notices:
        if notice.level == "caution":
            say(f"Caution: {notice.message}", "yellow", bold=bold)


def exit_if_failed(failed: Mapping[str, str]) -> None:
    """End with status 1 if a part of the analysis or the report failed; the rest has been written."""
    for part, message in failed.items():
        typer.echo(without_controls(f"Failed ({part}): {message}"), err=True)
    if failed:
        typer.echo("This is a fault in omitype. Everything else was written.", err=True)
        raise typer.Exit(1)
