"""`omitype revise`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from omitype.cli.options import Inputs, Out, Overwrite, with_settings
from omitype.cli.outcome import save_and_show, show_subtypes
from omitype.results.output import Destination
from omitype.settings.options import ReviseOptions

if TYPE_CHECKING:
    from omitype.settings.values import Settings


def _change(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Changes", show_default=False)


FitFolder = Annotated[
    Path, typer.Argument(metavar="FIT", help="The folder of a run, fit, training or revision.", show_default=False)
]
Level = Annotated[int | None, _change("--level", "K", "Take the K groups at this level of the tree.")]
Split = Annotated[
    list[str] | None,
    _change("--split", "NAME[=K]", "Look afresh within a subtype, at what --use and --features choose. Repeatable."),
]
Merge = Annotated[list[str] | None, _change("--merge", "NAME,NAME", "Join subtypes. Repeatable.")]
Rename = Annotated[list[str] | None, _change("--rename", "OLD=NEW", "Give a subtype another name. Repeatable.")]


@with_settings(ReviseOptions)
def revise(
    fit: FitFolder,
    inputs: Inputs,
    out: Out,
    settings: "Settings",
    level: Level = None,
    split: Split = None,
    merge: Merge = None,
    rename: Rename = None,
    overwrite: Overwrite = False,
) -> None:
    """Split, merge or rename a fit's subtypes, and write a new model and report. The fit's settings apply again."""
    destination = Destination(out, "revise", overwrite, [fit, *inputs, *settings.files])
    from omitype.workflows.revise import revise_command
    from omitype.workflows.revise.requests import Requests

    requests = Requests.of(level, split, [[names] for names in merge or ()], rename)
    save_and_show(revise_command(fit, inputs, requests, settings), destination, show_subtypes)
