"""Nearest-template calls: the user's own classes, patient by patient."""

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MAX_FDR, correlation_p, fisher_p
from omitype.analysis.expression import GeneTable
from omitype.analysis.findings import Findings, keyed
from omitype.analysis.permutation import fdr, never_zero
from omitype.core.errors import InputError
from omitype.core.labels import UNCLASSIFIED, patient_table
from omitype.core.notices import examples

MIN_PER_CLASS = 5
# The templates need half their genes, or this many.
_ENOUGH_GENES = 20


def measured_templates(templates: pd.DataFrame, expression: GeneTable) -> pd.DataFrame:
    """The rows of the measured genes. Raises InputError if a class is left too few, or cannot be told apart."""
    measured = templates.loc[expression.measured(templates.index)]
    sizes = (measured != 0).sum()
    if sizes.min() < MIN_PER_CLASS:
        name = sizes.idxmin()
        listed = templates.index[templates[name] != 0]
        raise InputError(
            f"--templates: {expression.name} has {sizes.min()} of the {len(listed)} genes of '{name}' "
            f"({examples(listed)}), and a class needs {MIN_PER_CLASS}. Name human genes by symbol, Entrez ID or "
            "Ensembl ID, or leave that class out."
        )
    if len(measured) < min(_ENOUGH_GENES, len(templates) / 2):
        raise InputError(
            f"--templates: {expression.name} has only {len(measured)} of their {len(templates)} genes, too few to "
            "call a patient by. Supply more of the transcriptome."
        )
    if len(alike := measured.columns[measured.T.duplicated(keep=False) | (measured.nunique() == 1)]):
        raise InputError(
            f"--templates: the measured genes do not set {examples(alike)} apart. Give each its own markers."
        )
    return measured


def call_templates(templates: pd.DataFrame, expression: GeneTable) -> Findings:
    """The tables `template_*`."""
    measured = measured_templates(templates, expression)
    z = expression.z(measured.index).to_numpy(float)
    r, n = _correlations(z, measured.to_numpy(float)), np.count_nonzero(~np.isnan(z), axis=1)
    best = r.max(axis=1)
    one_class = correlation_p(best, np.maximum(n - 2, 1))
    p = never_zero(np.where(n >= MIN_PER_CLASS, np.minimum(one_class * r.shape[1], 1), 1))
    nearest, adjusted = measured.columns.to_numpy(dtype=object)[r.argmax(axis=1)], fdr(p)
    calls = pd.DataFrame(
        {"call": np.where(adjusted < MAX_FDR, nearest, UNCLASSIFIED), "nearest": nearest, "r": best, "p": p},
        index=expression.groups.index,
    ).assign(fdr=adjusted, **{f"r:{name}": column.round(4) for name, column in zip(measured, r.T, strict=True)})
    coverage = pd.DataFrame({"n_genes": (templates != 0).sum(), "n_measured": (measured != 0).sum()})
    counts = _counts(calls["call"], expression.groups, [*measured.columns, UNCLASSIFIED])
    commonest = counts[counts["call"] != UNCLASSIFIED].sort_values("share", ascending=False, kind="stable")
    commonest = commonest.drop_duplicates("subtype").sort_index(ignore_index=True)
    tables = {
        "template_calls": patient_table(expression.groups, calls),
        "template_coverage": keyed(coverage.rename_axis("template").reset_index(), omics=expression.name),
        "template_counts": counts,
        "template_subtypes": commonest.assign(call=commonest["call"].where(commonest["n_patients"] > 0)),
    }
    return Findings(tables)


def _correlations(z: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Patients x classes: Pearson's r over the genes that each patient has, and 0 where there is none."""
    known, values = (~np.isnan(z)).astype(float), np.nan_to_num(z)
    n = np.maximum(known.sum(axis=1, keepdims=True), 1)
    values = (values - values.sum(axis=1, keepdims=True) / n) * known
    spread = known @ templates**2 - (known @ templates) ** 2 / n
    return values @ templates / np.sqrt(np.maximum(spread * np.square(values).sum(axis=1, keepdims=True), 1e-12))


def _counts(calls: pd.Series, groups: pd.Series, classes: list[str]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([list(groups.cat.categories), classes], names=["subtype", "call"])
    pairs = pd.DataFrame({"subtype": groups.astype(object), "call": calls})
    table = pairs.value_counts().reindex(index, fill_value=0).reset_index(name="n_patients")
    n = table["n_patients"].to_numpy()
    size, called = (table.groupby(key)["n_patients"].transform("sum").to_numpy() for key in index.names)
    p = np.where(table["call"] == UNCLASSIFIED, np.nan, fisher_p(n, size, called, np.full(len(n), len(calls))))
    table = table.assign(share=n / size, share_rest=(called - n) / (len(calls) - size), p=p, fdr=fdr(p))
    return table.assign(enriched=(table["fdr"] < MAX_FDR) & (table["share"] > table["share_rest"]))
