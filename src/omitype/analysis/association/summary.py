"""The clinical tables, the count of enriched parameters, and the flags for confounders."""

from collections.abc import Collection, Sequence

import pandas as pd

from omitype.analysis.association.confounders import confounder_notices, confounder_table
from omitype.analysis.association.description import summary_table, table_one, values_table
from omitype.analysis.association.statistics import associate, with_fdr
from omitype.analysis.association.variables import (
    clinical_characteristics,
    standard_characteristics,
    technical_characteristics,
)
from omitype.analysis.findings import Findings, stacked
from omitype.analysis.omics import LabelledOmics
from omitype.analysis.permutation import ALPHA
from omitype.clinical.variables import Clinical
from omitype.core.labels import as_groups


def count_enriched(labels: pd.Series, clinical: Clinical, seed: int = 0) -> int:
    """How many of age, sex, T, N, M and stage differ between subtypes, after Bonferroni's correction.

    `labels` holds each patient's subtype, indexed by sample.
    """
    groups = as_groups(labels)
    variables = standard_characteristics(clinical, groups.index)
    p = [associate(variable, groups, seed)["p"] for variable in variables if variable.standard]
    return int(_enriched(pd.Series(p, dtype=float)).sum())


def compare_clinical(
    labels: pd.Series,
    clinical: Clinical | None,
    seed: int = 0,
    omics: Sequence[LabelledOmics] = (),
    covariates: Collection[str] = (),
    known: Collection[str] = (),
) -> Findings:
    """Describe and test the clinical variables: the tables `clinical_*`, `table_one` and `confounders`.

    Parameters
    ----------
    labels
        Each patient's subtype, indexed by sample.
    omics
        From `labelled_omics`, to check the subtypes against sequencing depth.
    covariates
        The columns that the fit regressed out, which a caution then does not advise again.
    known
        Columns of known subtypes. That they go with the subtypes is no clinical finding, so they are not tested,
        unless they are standard variables or possible confounders.
    """
    groups = as_groups(labels)
    described, untested, notices = clinical_characteristics(clinical, groups.index) if clinical else ([], [], [])
    classes = {each.name: each for each in described if each.source in known and not (each.standard or each.factor)}
    described, untested = [each for each in described if each.name not in classes], [*classes.values(), *untested]
    taken = {variable.name for variable in described}
    variables = described + [each for each in technical_characteristics(groups.index, omics) if each.name not in taken]
    advice = "Give a clinical table with columns such as age, sex or stage, as clinical.tsv or with --clinical."
    skipped = {} if described else {"clinical": advice}
    values = [
        {"clinical_values": values_table(each, groups)}
        for each in variables + [each for each in untested if each.name not in taken]
    ]
    if not variables:
        return Findings(stacked(values), tuple(notices), skipped=skipped)

    tests = pd.DataFrame([associate(variable, groups, seed) for variable in variables])
    about = pd.DataFrame(
        [(each.name, each.source, each.kind, each.standard, each.technical) for each in variables],
        columns=["variable", "source", "kind", "standard", "technical"],
    )
    clinical_tests = with_fdr(about[["variable", "source", "kind"]].join(tests)[~about["technical"]])
    clinical_tests["standard"] = about["standard"][~about["technical"]]
    clinical_tests["enriched"] = _enriched(clinical_tests["p"].where(clinical_tests["standard"]))
    confounders = confounder_table(variables, tests, groups, omics)
    notices += confounder_notices(confounders, variables, covariates)

    tables = {
        "clinical_tests": clinical_tests,
        "table_one": table_one(described, groups, clinical_tests),
        "confounders": confounders,
    }
    summaries = ({"clinical_summary": summary_table(each, groups)} for each in variables)
    return Findings(stacked([tables, *summaries, *values]), tuple(notices), skipped=skipped)


def _enriched(p: pd.Series) -> pd.Series:
    return p * p.count() < ALPHA
