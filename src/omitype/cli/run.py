"""`omitype demo`, `run`, `fit` and `report`."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from omitype.cli.options import Inputs, Out, Overwrite, with_settings
from omitype.cli.outcome import save_and_show, show_subtypes
from omitype.results.output import Destination
from omitype.settings.options import FitOptions, Reading, ReportOptions, RunOptions

if TYPE_CHECKING:
    from omitype.settings.values import Settings

Subtypes = Annotated[
    Path,
    typer.Option("--subtypes", metavar="FILE", help="Sample IDs and their labels, from any tool.", show_default=False),
]


@with_settings(RunOptions, without=Reading)
def demo(out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Run on the bundled cohort: 92 adrenocortical tumours with five omics."""
    settings = settings.model_copy(update={"truth": settings.truth or "subtype"})
    with as_file(files("omitype") / "data" / "demo") as folder:
        inputs = [str(file) for file in sorted(folder.iterdir()) if file.suffix != ".md"]
        _fit_and_save("demo", inputs, out, settings, overwrite)


@with_settings(RunOptions)
def run(inputs: Inputs, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Find subtypes, then write the report on them."""
    _fit_and_save("run", inputs, out, settings, overwrite)


@with_settings(FitOptions)
def fit(inputs: Inputs, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Find subtypes and save the model, without a report."""
    _fit_and_save("fit", inputs, out, settings, overwrite)


@with_settings(ReportOptions)
def report(inputs: Inputs, subtypes: Subtypes, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Write the report on any labelling: a fit's, or another tool's."""
    destination = Destination(out, "report", overwrite, [*inputs, subtypes, *settings.files])
    from omitype.workflows.reading_ahead import reading_ahead

    with reading_ahead("report", inputs, settings) as cohort:
        from omitype.workflows.report import report_command

        result = report_command(cohort, subtypes, settings, destination.folder)
    save_and_show(result, destination, show_subtypes)


def _fit_and_save(command: str, inputs: list[str], out: Path, settings: "Settings", overwrite: bool) -> None:
    destination = Destination(out, command, overwrite, [*inputs, *settings.files])
    from omitype.workflows.reading_ahead import reading_ahead

    with reading_ahead(command, inputs, settings) as cohort:
        from omitype.workflows.run import fit_command

        result = fit_command(command, cohort, settings, destination.checkpoint)
    save_and_show(result, destination, show_subtypes)
