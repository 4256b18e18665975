"""Score the labellings of a comparison against the clinical table and against each other."""

from collections.abc import Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from omitype import analysis
from omitype.analysis.agreement.summary import normalised_mutual_information, scores
from omitype.analysis.comparison.integration import integration_gains
from omitype.analysis.survival import logrank_best_of
from omitype.core.parallel import map_tasks
from omitype.methods.partitions import adjusted_rand, cross_table
from omitype.settings.values import Settings
from omitype.workflows.compare.candidates import Candidate, Clustering
from omitype.workflows.study import Study


def score_tables(
    candidates: list[Candidate], clusterings: Mapping[str, Clustering], study: Study, settings: Settings
) -> dict[str, pd.DataFrame]:
    """The tables that docs/compare.md describes."""
    labellings = {name: clustering.labels for name, clustering in clusterings.items() if clustering.labels is not None}
    rows, not_run = [], []
    for candidate in candidates:
        row, clustering = {"method": candidate.name, "title": candidate.title}, clusterings[candidate.name]
        if clustering.measures is None:
            not_run.append(row | {"reason": clustering.reason})
        else:
            rows.append({**row, "kind": "method" if candidate.omics is None else "omics", **clustering.measures})
    tables = {
        "comparison": pd.DataFrame(rows).join(_clinical_scores(labellings, study, settings), on="method"),
        "comparison_agreement": _agreement(labellings),
        "comparison_labels": pd.DataFrame(labellings).rename_axis("sample").reset_index(),
    }
    if settings.truth is not None:
        truth = analysis.known_subtypes(study.cohort, settings.truth)
        alone = [each.name for each in candidates if each.omics is not None and each.name in labellings]
        if len(gains := integration_gains(truth, labellings, alone, settings.seed)):
            tables["comparison_integration"] = gains
    return tables | ({"comparison_not_run": pd.DataFrame(not_run)} if not_run else {})


def _clinical_scores(labellings: Mapping[str, pd.Series], study: Study, settings: Settings) -> pd.DataFrame:
    """By labelling, the columns for which the clinical table has what it takes."""
    table, clinical = pd.DataFrame(index=list(labellings)), study.clinical
    if clinical is not None and clinical.endpoints:
        tests = logrank_best_of(clinical.endpoints[0], labellings, settings.seed)
        if tests["p"].notna().any():
            columns = ["p", "p_is_bound", "p_chi2", "p_corrected", "p_corrected_is_bound"]
            table = table.join(tests[columns].add_prefix("survival_"))
    if clinical is not None and len(clinical.standard.columns):
        count = partial(analysis.count_enriched, clinical=clinical, seed=settings.seed)
        table["n_enriched"] = map_tasks(count, list(labellings.values()), "Testing clinical variables")
    if settings.truth is not None:
        truth = analysis.known_subtypes(study.cohort, settings.truth)
        table = table.join(pd.DataFrame([scores(truth, labels) for labels in labellings.values()], index=table.index))
    return table


def _agreement(labellings: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Every ordered pair of labellings, on the patients whom both cover."""
    codes = {name: pd.factorize(labels)[0] for name, labels in pd.DataFrame(labellings).items()}
    rows = []
    for first, second in product(labellings, repeat=2):
        shared = (codes[first] >= 0) & (codes[second] >= 0)
        row = {"first": first, "second": second, "n_patients": shared.sum(), "ari": np.nan, "nmi": np.nan}
        if shared.sum() > 1:
            pair = codes[first][shared], codes[second][shared]
            row["ari"] = adjusted_rand(*pair)
            row["nmi"] = float(normalised_mutual_information(cross_table(*pair, int(np.max(pair)) + 1)))
        rows.append(row)
    return pd.DataFrame(rows)
