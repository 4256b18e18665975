"""A cohort with all that the settings say about it, checked before any long work begins."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from omitype import io
from omitype.analysis import known_subtypes
from omitype.analysis.association.factors import GROUPINGS, factor_of
from omitype.clinical import interpret
from omitype.clinical.cells import tidy
from omitype.clinical.options import no_such_column, possible_columns
from omitype.clinical.outcomes import outcome_columns, refuse_outcome
from omitype.clinical.variables import Clinical
from omitype.cohort import Cohort
from omitype.core.errors import InputError, import_extra
from omitype.core.notices import Notice
from omitype.io import sources
from omitype.settings.values import Settings
from omitype.subtyping.fingerprint import fingerprint
from omitype.workflows.choosing import Choice, choose
from omitype.workflows.describing import require_describable
from omitype.workflows.references import References, load_references

COVARIATES = "(covariates)"
# A Cohort, one input of `omitype.read`, or a list of them. Any stands for AnnData and MuData, which are optional.
CohortInput: TypeAlias = Cohort | str | Path | Sequence[Any] | Any


@dataclass(frozen=True)
class Study:
    """What `load_study` found.

    Attributes
    ----------
    inputs
        The folders and files as the user gave them; empty for a cohort that was already in memory.
    covariates
        The clinical columns to regress out: the only ones that fitting may see.
    gene_sets
        The user's own collections, by file name.
    view_options
        By omics, the fields of `ViewOptions` that the user changed.
    choice
        How `cohort` was chosen from the input.
    """

    cohort: Cohort
    inputs: tuple[str, ...]
    checksums: dict[str, str]
    clinical: Clinical | None
    covariates: pd.DataFrame | None
    gene_sets: Mapping[str, Mapping[str, Sequence[str]]]
    view_options: Mapping[str, Mapping[str, Any]]
    choice: Choice
    references: References

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What reading the files and interpreting the clinical table dropped or assumed."""
        return (*self.cohort.notices, *(self.clinical.notices if self.clinical else ()))

    @property
    def fingerprints(self) -> dict[str, str]:
        """A digest of all that fitting sees: each omics, and the covariates."""
        digests = {name: fingerprint(view) for name, view in self.cohort.views.items()}
        if self.covariates is not None:
            cells = self.covariates.astype(object).map(lambda cell: zlib.crc32(str(cell).encode()))
            digests[COVARIATES] = fingerprint(cells)
        return digests

    def of(self, samples: pd.Index) -> "Study":
        """The part that a classifier for these patients' labels sees."""
        covariates = None if self.covariates is None else self.covariates[self.covariates.index.isin(samples)]
        return replace(self, cohort=self.cohort.subset(samples), covariates=covariates)


def load_study(source: CohortInput, settings: Settings, features: Mapping[str, Sequence[str]] | None = None) -> Study:
    """Read the inputs, unless they are a cohort already, and check every setting that refers to them.

    `features` are a model's, by omics, as for `omitype.read`.
    """
    if settings.umap:
        import_extra("umap", "umap", "--umap")
    gene_sets = _read_gene_sets(settings.gene_sets)
    outcomes = possible_columns(settings.time, settings.event) | set(filter(None, [settings.truth]))
    if isinstance(source, Cohort):
        if settings.reading:
            raise InputError(f"'{next(iter(settings.reading))}' is for reading files. Pass it to omitype.read instead.")
        inputs, cohort = [], source.with_outcomes(outcomes)
    else:
        entries = source if isinstance(source, list | tuple) else [source]
        inputs = [str(entry) for entry in entries if isinstance(entry, str | Path)]
        cohort = io.read(*entries, **settings.reading, features=features, outcomes=outcomes)
    changed = settings.view_options(cohort)
    cohort, choice = choose(cohort, settings)
    if settings.truth is not None:
        known_subtypes(cohort, settings.truth)
    clinical = None
    if cohort.clinical is not None or settings.time not in (None, "none") or settings.event:
        clinical = interpret(
            _clinical_table(cohort, "--time and --event"), settings.time, settings.event, settings.time_limit
        )
    require_describable(cohort, clinical, settings)
    covariates = _covariates(cohort, settings)
    checksums = cohort.checksums | {file.name: checksum(file) for file in settings.gene_sets}
    checksums |= {file.name: checksum(file) for file in settings.features.values() if isinstance(file, Path)}
    checksums |= {file.name: checksum(file) for file in [settings.genes] if isinstance(file, Path)}
    options = view_options(cohort, changed, choice.features)
    references = load_references(cohort, options, settings)
    checksums |= references.checksums
    return Study(cohort, tuple(inputs), checksums, clinical, covariates, gene_sets, options, choice, references)


def view_options(
    cohort: Cohort, changed: Mapping[str, Mapping[str, Any]], features: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, Any]]:
    """The changes for this cohort's omics, with lists of features. A list is kept whole, unless a limit was set."""
    options = {name: dict(changes) for name, changes in changed.items()}
    for name, listed in features.items():
        options[name] = {"max_features": 0} | options.get(name, {}) | {"features": tuple(listed)}
    return {name: changes for name, changes in options.items() if name in cohort.views}


def checksum(path: Path) -> str:
    """A file's SHA-256, as in `Cohort.checksums`."""
    return sources.Source.given(path).checksum()


def _read_gene_sets(files: Sequence[Path]) -> dict[str, Mapping[str, Sequence[str]]]:
    names = [file.name.removesuffix(".gz").removesuffix(".gmt") for file in files]
    if len(set(names)) < len(names):
        raise InputError("--gene-sets: two files have the same name, which the report calls them by. Rename one.")
    return {name: io.read_gene_sets(file) for name, file in zip(names, files, strict=True)}


def _clinical_table(cohort: Cohort, needed_by: str) -> pd.DataFrame:
    if cohort.clinical is None:
        raise InputError(f"There is no clinical table for {needed_by}. Give one with --clinical.")
    return cohort.clinical


def _covariates(cohort: Cohort, settings: Settings) -> pd.DataFrame | None:
    if not settings.covariates:
        return None
    table = _clinical_table(cohort, "--covariate")
    table = pd.DataFrame({name: tidy(column) for name, column in table.items()}, index=table.index)
    outcomes = outcome_columns(table, possible_columns(settings.time, settings.event))
    advice = (
        "The subtypes are judged against it, so it must not shape them. Regress out technical factors only, such as "
        "batch."
    )
    for name in settings.covariates:
        if name not in table:
            raise no_such_column(table, "--covariate", name)
        if name == settings.truth:
            raise InputError(f"--covariate: '{name}' is the --truth column. {advice}")
        refuse_outcome("--covariate", table[name], outcomes, advice)
    columns = pd.DataFrame({name: table[name] for name in settings.covariates})
    batches = [name for name, column in columns.items() if factor_of(name, column.dropna()) in GROUPINGS]
    return columns.astype(dict.fromkeys(batches, "category"))
