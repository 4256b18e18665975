"""The options that commands share, and the decorator that gathers them into `Settings`."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from omitype.core.errors import InputError
from omitype.methods.registry import DEFAULT_METHOD, METHODS

Command = Callable[..., None]

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT", help="A folder of tables, a file, or name=FILE.", show_default=False)
]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="The folder for the result.", show_default=False)]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", metavar="", help="Replace an earlier result of this command in OUT.")
]


def _option(flags: str, metavar: str, panel: str, text: str, kind: Any = str) -> Any:
    """Every option defaults to None, so that one which is not given leaves the --config file's value alone."""
    info = typer.Option(*flags.split(), metavar=metavar, help=text, rich_help_panel=panel, show_default=False)
    return Annotated[kind | None, info]


_OPTIONS = {
    "clinical": _option("--clinical", "FILE", "Reading", "The clinical table, if it is not among the inputs.", Path),
    "orientation": _option(
        "--orientation",
        "WHERE",
        "Reading",
        "Where the patients are: rows or columns, or OMICS=rows for one omics. Recognised by default.",
        list[str],
    ),
    "sample_map": _option("--sample-map", "FILE", "Reading", "A table that translates sample IDs between files.", Path),
    "headerless": _option("--headerless", "", "Reading", "The matrices have no IDs: match patients by position.", bool),
    "method": _option("--method", "NAME", "Fitting", f"{', '.join(METHODS)}. Default: {DEFAULT_METHOD}."),
    "k": _option("-k --k", "N|auto", "Fitting", "The number of subtypes. Default: auto."),
    "preset": _option("--preset", "NAME", "Fitting", "For mocss and dilcr: fast (default), or paper, as published."),
    "missing": _option(
        "--missing", "HOW", "Fitting", "Missing values: mask (default), mean, median, mode, zero, knn or complete."
    ),
    "covariates": _option(
        "--covariate", "COLUMN", "Fitting", "A clinical column to regress out, such as batch. Repeatable.", list[str]
    ),
    "signature": _option("--signature", "", "Fitting", "Also find about 50 features that classify patients.", bool),
    "signature_omics": _option("--signature-omics", "NAME", "Fitting", "Find that signature in this omics."),
    "truth": _option("--truth", "COLUMN", "Clinical", "Known subtypes to compare with. Never used in fitting."),
    "time": _option("--time", "COLUMN", "Clinical", "Survival time: COLUMN[,COLUMN][-START][:UNIT], or none."),
    "event": _option(
        "--event", "COLUMN", "Clinical", "Survival event: COLUMN[=VALUE,...][:blank=censored|event|unknown]."
    ),
    "gene_sets": _option("--gene-sets", "FILE", "Report", "A GMT file of your own gene sets. Repeatable.", list[str]),
    "umap": _option("--umap", "", "Report", "Add a UMAP of the patients (needs the 'umap' extra).", bool),
    "seed": _option("--seed", "N", "Running", "Seed of all random choices. Default: 0.", int),
    "jobs": _option("--jobs", "N", "Running", "Cores to use, which changes no result. Default: all.", int),
    "device": _option("--device", "NAME", "Running", "Where networks are trained, if any: auto (default), cpu, cuda."),
    "scheduler": _option("--scheduler", "ADDRESS", "Running", "Resample on this Dask cluster (the 'cluster' extra)."),
    "config": _option("--config", "FILE", "Running", "Settings in a TOML file. The command line wins.", Path),
    "assignments": _option(
        "--set", "KEY=VALUE", "Running", "Any setting, such as omics.mrna.kind=counts. Repeatable.", list[str]
    ),
}

READING = ("clinical", "orientation", "sample_map", "headerless")
FITTING = ("method", "k", "preset", "missing", "covariates", "omics", "parameters")
SIGNATURE = ("signature", "signature_omics")
CLINICAL = ("truth", "time", "event")
REPORTING = ("gene_sets", "umap", "omics")
# Every command takes these, so that a script can pass them to all.
RUNNING = ("seed", "jobs", "device")


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command the options for these settings and for running, and pass it one argument, `settings`."""
    offered = [name for name in _OPTIONS if name in (*names, *RUNNING, "config", "assignments")]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> None:
            from omitype.workflows.settings import load_settings

            given = {name: value for name in offered if (value := arguments.pop(name)) not in (None, [])}
            if "orientation" in given:
                given["orientation"] = _orientation(given["orientation"])
            # One file can serve several commands: each takes only the settings that it uses.
            settings = load_settings(**given).only(*names)
            command(**arguments, settings=settings)

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "settings"]
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [inspect.Parameter(name, keyword, default=None, annotation=_OPTIONS[name]) for name in offered]
        vars(gather)["__signature__"] = inspect.Signature([*own, *shared])
        gather.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
        return gather

    return decorate


def _orientation(words: list[str]) -> str | dict[str, str]:
    if len(words) == 1 and "=" not in words[0]:
        return words[0]
    if not all("=" in word for word in words):
        raise InputError("Give --orientation once for all omics, or as OMICS=rows or OMICS=columns for each.")
    return {omics: side for omics, _, side in (word.rpartition("=") for word in words)}
