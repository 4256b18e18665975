"""`omitype simulate`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from omitype.cli.options import Out, Overwrite, with_settings
from omitype.cli.terminal import say
from omitype.core.errors import InputError
from omitype.core.progress import show_progress, step
from omitype.results.output import Destination
from omitype.settings.options import Configured

if TYPE_CHECKING:
    from omitype.settings.values import Settings

_REALISTIC, _DILCR = "The realistic cohort", "The DILCR paper's simulation"


def _option(metavar: str, text: str, *flags: str, panel: str = _REALISTIC) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@with_settings(Configured)
def simulate(
    out: Out,
    settings: "Settings",
    patients: Annotated[int | None, _option("N", "Default: 300.")] = None,
    subtypes: Annotated[int | None, _option("N", "1 gives no subtypes. Default: 4.", "--subtypes", "-k", "--k")] = None,
    omics: Annotated[
        list[str] | None,
        _option(
            "NAME=N",
            "An omics and its number of features: mrna, mirna, methylation, mutation, cnv or protein. Repeatable. "
            "Default: mrna=1000, methylation=1000, mirna=200.",
        ),
    ] = None,
    separation: Annotated[float | None, _option("SD", "Between subtypes: 3 overlaps, 8 is easy. Default: 6.")] = None,
    size_ratio: Annotated[float | None, _option("RATIO", "Largest over smallest subtype. Default: 2.")] = None,
    hazard_ratio: Annotated[float | None, _option("RATIO", "Smallest over largest subtype. Default: 3.")] = None,
    batches: Annotated[int | None, _option("N", "Default: 1.")] = None,
    batch_effect: Annotated[float | None, _option("SD", "A batch's shift of each feature. Default: 0.5.")] = None,
    missing_omics: Annotated[float | None, _option("SHARE", "The chance of lacking each omics. Default: 0.")] = None,
    missing_values: Annotated[float | None, _option("SHARE", "The chance of each gap. Default: 0.")] = None,
    dilcr: Annotated[
        bool,
        typer.Option(
            "--dilcr", help="400 patients in four groups that no one omics separates.", rich_help_panel=_DILCR
        ),
    ] = False,
    noise: Annotated[float | None, _option("SHARE", "The paper uses 0 (default), 0.2 and 0.3.", panel=_DILCR)] = None,
    template: Annotated[
        list[str] | None, _option("INPUT", "Three real omics that lend their covariance. Repeatable.", panel=_DILCR)
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a cohort with planted subtypes, or with none, as a folder that the other commands read."""
    realistic = _given(
        patients=patients,
        subtypes=subtypes,
        omics=omics,
        separation=separation,
        size_ratio=size_ratio,
        hazard_ratio=hazard_ratio,
        batches=batches,
        batch_effect=batch_effect,
        missing_omics=missing_omics,
        missing_values=missing_values,
    )
    of_paper = _given(noise=noise, template=template)
    if misplaced := realistic if dilcr else of_paper:
        raise InputError(f"{_flag(next(iter(misplaced)))} {'has no effect with' if dilcr else 'needs'} --dilcr.")
    destination = Destination(out, "simulate", overwrite, template or ())

    from omitype.io import read
    from omitype.results.parts import MainFindings, Provenance
    from omitype.results.result import Result
    from omitype.simulate import cohort, dilcr_cohort
    from omitype.simulate.files import write_cohort

    seed = settings.seed
    with show_progress():
        with step("Simulating"):
            if dilcr:
                made = dilcr_cohort(noise or 0, templates=read(*template).views if template else None, seed=seed)
            else:
                counted = ("patients", "subtypes", "batches")
                keywords = {f"n_{name}" if name in counted else name: value for name, value in realistic.items()}
                keywords["omics"] = _widths(omics) if omics else None
                made = cohort(**keywords, seed=seed)
        assert made.clinical is not None
        k, n = made.clinical["subtype"].nunique(), len(made.samples)
        words = [*(["--dilcr"] if dilcr else []), *_words(realistic | of_paper)]
        record = Result(Provenance.of("simulate", words, settings, {}), MainFindings(k, n))
        with destination.staged(record.summary) as folder:
            write_cohort(made, folder)
    say(f"{n:,} patients {f'in {k} subtypes' if k > 1 else 'without subtypes'}, in {destination.folder}", bold=True)
    for name, table in made.views.items():
        say(f"  {name}.tsv: {len(table):,} patients x {table.shape[1]:,} features")
    say("  clinical.tsv: its column 'subtype' holds the truth, for --truth subtype")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _words(options: dict[str, Any]) -> list[str]:
    listed = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    return [word for name, values in listed.items() for value in values for word in (_flag(name), str(value))]


def _widths(entries: list[str]) -> dict[str, int]:
    from omitype.simulate.files import require_file_name

    widths = {}
    for entry in (entry for listed in entries for entry in listed.replace(",", " ").split()):
        name, _, width = entry.lower().partition("=")
        if not width.isdecimal() or len(width) > 18:
            raise InputError(f"--omics {entry}: expected a name and a number of features, such as mrna=1000.")
        if name in widths:
            raise InputError(f"--omics names '{name}' twice. Give the second a suffix, as in {name}_2.")
        require_file_name(name)
        widths[name] = int(width)
    return widths
