"""Batches, and the other factors that subtypes should not merely follow."""

import shlex
from collections.abc import Collection, Sequence

import pandas as pd

from omitype.analysis.association.dependence import hangs_on_depth, hangs_on_site
from omitype.analysis.association.statistics import associate, with_fdr
from omitype.analysis.association.variables import Characteristic, batch_characteristics
from omitype.analysis.omics import LabelledOmics
from omitype.analysis.permutation import ALPHA
from omitype.core.labels import as_groups
from omitype.core.notices import Notice

WORRYING_EFFECT = 0.3  # Cohen's "medium".
_ADVICE = {
    "site": "Hospitals differ in their patients, but also in how they handle samples.",
    "purity": "They may reflect the share of normal cells in the sample rather than the tumour.",
    "sex": "Check whether the markers are sex-linked genes.",
    "depth": "They may reflect how deeply the samples were sequenced, or how they were normalised.",
}


def followed_batches(labels: pd.Series, table: pd.DataFrame | None, seed: int = 0) -> dict[str, float]:
    """The batch and site columns of a clinical table that a labelling follows, with their effects, strongest first.

    `labels` is any grouping of any of the patients, indexed by sample, and `table` is such as `Cohort.clinical`.
    """
    groups = as_groups(labels)
    variables = [] if table is None else batch_characteristics(table, groups.index)
    if not variables:
        return {}
    tests = confounder_table(variables, pd.DataFrame([associate(each, groups, seed) for each in variables]), groups)
    followed = tests[tests["flagged"]].sort_values(["effect", "variable"], ascending=[False, True])
    return dict(zip(followed["variable"], map(float, followed["effect"]), strict=True))


def batch_notice(column: str, effect: float, covariates: Collection[str] = ()) -> Notice:
    """The caution for one of `followed_batches`, given the columns that the fit regressed out."""
    advice = (
        "Its means were regressed out, so the batches differ in more than those. Fit the largest batch alone"
        if column in covariates
        else f"They may be technical. Fit again with --covariate {shlex.quote(column)}"
    )
    return Notice(f"{_follow(column, effect)} {advice} to see whether they remain.", "caution")


def confounder_table(
    variables: Sequence[Characteristic], tests: pd.DataFrame, groups: pd.Series, omics: Sequence[LabelledOmics] = ()
) -> pd.DataFrame:
    """The table `confounders`, from these variables and a row of `associate` for each."""
    table = pd.DataFrame({"factor": [each.factor for each in variables], "variable": [each.name for each in variables]})
    table = table.join(tests)
    # Corrected within a kind, so that a batch is flagged alike whatever else is tested beside it.
    kinds = [(each.factor, each.technical) for each in variables]
    table = pd.concat(with_fdr(table[[each == kind for each in kinds]]) for kind in dict.fromkeys(kinds)).sort_index()
    tied = (table["fdr"] < ALPHA) & (table["effect"] >= WORRYING_EFFECT)
    suspects = {each.source for each, is_tied in zip(variables, tied, strict=True) if is_tied and each.technical}

    def hangs_on(variable: Characteristic) -> bool:
        if not variable.technical:
            return True
        if variable.factor == "site":
            return hangs_on_site(variable, groups, omics)
        return hangs_on_depth(variable, groups, omics, suspects)

    flagged = [is_tied and hangs_on(each) for each, is_tied in zip(variables, tied, strict=True)]
    return table.assign(flagged=flagged)[table["factor"].notna()].reset_index(drop=True)


def confounder_notices(
    table: pd.DataFrame, variables: Sequence[Characteristic], covariates: Collection[str]
) -> list[Notice]:
    """A caution for each flagged row of `confounders`."""
    batches = {each.name for each in variables if each.is_batch}
    return [
        batch_notice(row["variable"], row["effect"], covariates)
        if row["variable"] in batches
        else Notice(f"{_follow(row['variable'], row['effect'])} {_ADVICE[row['factor']]}", "caution")
        for row in table[table["flagged"]].to_dict("records")
    ]


def _follow(variable: str, effect: float) -> str:
    return f"The subtypes follow '{variable}' (effect {effect:.2f} on a scale of 0 to 1)."
