"""`omitype run`, `fit` and `demo`."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING

from omitype.cli.options import Inputs, Out, Overwrite, with_settings
from omitype.cli.outcome import save_and_show, show_subtypes
from omitype.results.output import Destination
from omitype.settings.options import FitOptions, Reading, RunOptions

if TYPE_CHECKING:
    from omitype.settings.values import Settings


@with_settings(RunOptions, without=Reading)
def demo(out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Run on the bundled cohort: 92 adrenocortical tumours with five omics."""
    settings = settings.model_copy(update={"truth": settings.truth or "subtype"})
    with as_file(files("omitype") / "data" / "demo") as folder:
        _fit_and_save(
            "demo", [str(file) for file in sorted(folder.iterdir()) if file.suffix != ".md"], out, settings, overwrite
        )


@with_settings(RunOptions)
def run(inputs: Inputs, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Find subtypes, then write the report on them."""
    _fit_and_save("run", inputs, out, settings, overwrite)


@with_settings(FitOptions)
def fit(inputs: Inputs, out: Out, settings: "Settings", overwrite: Overwrite = False) -> None:
    """Find subtypes and save the model, without a report."""
    _fit_and_save("fit", inputs, out, settings, overwrite)


def _fit_and_save(command: str, inputs: list[str], out: Path, settings: "Settings", overwrite: bool) -> None:
    destination = Destination(out, command, overwrite, [*inputs, *settings.files])
    from omitype.workflows.run import fit_command

    save_and_show(fit_command(command, inputs, settings, destination.checkpoint), destination, show_subtypes)
