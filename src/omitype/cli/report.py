"""`omitype report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from omitype.cli.options import Inputs, Out, Overwrite, with_settings
from omitype.cli.outcome import save_and_show, show_subtypes
from omitype.results.output import Destination
from omitype.settings.options import ReportOptions

if TYPE_CHECKING:
    from omitype.settings.values import Settings

Subtypes = Annotated[
    Path,
    typer.Option("--subtypes", metavar="FILE", help="Sample IDs and their labels, from any tool.", show_default=False),
]


@with_settings(ReportOptions)
def report(inputs: Inputs, subtypes: Subtypes, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Write the report on any labelling: a fit's, or another tool's."""
    destination = Destination(out, "report", overwrite, [*inputs, subtypes, *settings.files])
    from omitype.workflows.report import report_command

    save_and_show(report_command(inputs, subtypes, settings, destination.folder), destination, show_subtypes)
