"""Every table of the links between omics."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from omitype.analysis.across import mirna as mirnas
from omitype.analysis.across.links import MIN_SHARED, paired_rows, surest
from omitype.analysis.across.own_gene import copy_number_pairs, methylation_pairs, own_gene_links
from omitype.analysis.context import Context
from omitype.analysis.expression import GeneTable
from omitype.analysis.findings import Findings, all_keyed, stacked
from omitype.analysis.markers.displays import MAX_PATIENTS
from omitype.analysis.omics import LabelledOmics

N_NAMED = 5
N_DRAWN = 4
N_EXPLAINED = 3
ADVICE = (
    f"Supply expression by human gene, and for {MIN_SHARED} or more of the same patients human copy number, "
    "methylation by gene, or miRNAs by name."
)
_TESTS = ["direction", "difference", "difference_cause", "correlation", "p", "fdr", "significant"]
_Tables = dict[str, pd.DataFrame]


def link_omics(context: Context) -> Findings:
    """The tables `linked_genes`, `linked_mirnas` and `link_*`, from the markers of the topic before."""
    expression = context.expression
    if not expression or "markers" not in context.tables:
        return Findings(skipped={"across": ADVICE})
    tables = stacked(_links(context, expression))
    if not tables:
        return Findings(skipped={"across": ADVICE})
    if "link_values" in tables:
        tables["link_values"] = _in_turn(tables["link_values"])
    return Findings(tables)


def _links(context: Context, expression: GeneTable) -> Iterator[_Tables]:
    markers = context.tables["markers"].query("significant")
    own = markers[markers["omics"] == expression.name]
    for cause in context.omics:
        if not cause.comparable or len(paired_rows(expression.omics, cause)[0]) < MIN_SHARED:
            continue
        if cause.layer == "mirna":
            tables = _mirna_tables(expression, cause, markers[markers["omics"] == cause.name])
        elif cause.layer == "methylation":
            tables = _gene_tables(expression, cause, methylation_pairs(expression, cause), own, -1)
        elif context.copy_number and cause is context.copy_number.omics:
            tables = _gene_tables(expression, cause, copy_number_pairs(expression, context.copy_number), own, 1)
            if "linked_genes" in tables:
                links = tables["linked_genes"]
                links.insert(2, "arm", context.copy_number.arms_of(pd.Index(links["gene"])))
        else:
            continue
        yield all_keyed(tables, omics=cause.name, layer=cause.layer)


def _gene_tables(
    expression: GeneTable, cause: LabelledOmics, pairs: pd.Series, markers: pd.DataFrame, sign: int
) -> _Tables:
    if pairs.empty:
        return {}
    links = own_gene_links(expression, cause, pairs, markers, sign)[["subtype", "gene", "cause", *_TESTS]]
    found = links[links["significant"]]
    drawn = found.drop_duplicates("gene").drop_duplicates("subtype").head(N_DRAWN)
    values = expression.values(drawn["gene"])
    return {
        "linked_genes": links,
        "link_coverage": _coverage(expression, cause, pairs.index.nunique(), len(expression.genes), links["gene"]),
        "link_subtypes": _by_subtype(expression, found, "gene", found["direction"]),
        **_values(cause, drawn, "gene", values),
    }


def _mirna_tables(expression: GeneTable, cause: LabelledOmics, markers: pd.DataFrame) -> _Tables:
    pairs, members = mirnas.matched_sets(cause), mirnas.measured_targets(expression)
    pairs = pairs[pairs["term"].isin(members.columns)]
    if pairs.empty:
        return {}
    matched = cause.features[pairs["position"].unique()]
    n_matched = len(matched)
    markers = surest(markers[markers["feature"].isin(matched)], n_matched * len(cause.subtypes))
    pairs = pairs[cause.features[pairs["position"]].isin(markers["feature"])]
    if pairs.empty:
        return {"link_coverage": _coverage(expression, cause, n_matched, len(cause.features), pairs["position"])}
    scores = mirnas.target_scores(expression, members[pairs["term"].unique()])
    links = mirnas.mirna_links(expression, cause, pairs, scores, markers)
    links = links.drop_duplicates(["subtype", "cause"])[["subtype", "cause", "targets", *_TESTS]]
    links.insert(3, "n_targets", members.sum()[links["targets"]].to_numpy())
    found = links[links["significant"]]
    explained = found.drop_duplicates(["subtype", "targets"]).groupby("subtype").head(N_EXPLAINED)
    genes = {row: mirnas.leading_targets(expression, cause, link, members) for row, link in explained.iterrows()}
    drawn = found.drop_duplicates("targets").drop_duplicates("subtype").head(N_DRAWN)
    own_direction = found["direction"].map({"up": "down", "down": "up"})
    return {
        "linked_mirnas": links.assign(leading_targets=pd.Series(genes, dtype=object)),
        "link_coverage": _coverage(expression, cause, n_matched, len(cause.features), links["cause"]),
        "link_subtypes": _by_subtype(expression, found, "cause", own_direction),
        **_values(cause, drawn, "targets", scores),
    }


def _coverage(expression: GeneTable, cause: LabelledOmics, n_matched: int, of: int, tested: pd.Series) -> pd.DataFrame:
    counts = {"n_measured": of, "n_matched": n_matched, "n_tested": tested.nunique()}
    n_patients = len(paired_rows(expression.omics, cause)[0])
    return pd.DataFrame([{"expression": expression.name, "n_patients": n_patients} | counts])


def _by_subtype(expression: GeneTable, found: pd.DataFrame, name: str, direction: pd.Series) -> pd.DataFrame:
    rows = []
    for subtype in expression.omics.subtypes:
        up, down = (found.loc[(found["subtype"] == subtype) & (direction == way), name] for way in ("up", "down"))
        higher, lower = (", ".join(names.head(N_NAMED)) or None for names in (up, down))
        rows.append({"subtype": subtype, "n_up": len(up), "n_down": len(down), "higher": higher, "lower": lower})
    return pd.DataFrame(rows)


def _values(cause: LabelledOmics, drawn: pd.DataFrame, name: str, expressed: pd.DataFrame) -> _Tables:
    """The patients' values behind each of these links, evenly thinned if there are too many to see."""
    samples = cause.groups.index.intersection(expressed.index)
    samples = samples[np.unique(np.linspace(0, len(samples) - 1, MAX_PATIENTS).astype(int))]
    patients = pd.DataFrame({"sample": samples, "subtype": cause.groups[samples].to_numpy(object)})
    pieces = []
    for turn, link in enumerate(drawn.to_dict("records")):
        values: dict[str, Any] = {
            "cause_value": cause.values_of([link["cause"]])[cause.groups.index.get_indexer(samples), 0],
            "expression": expressed.loc[samples, link[name]].to_numpy(),
        }
        keys = {"rank": turn + 1, "cause": link["cause"], "gene": link.get("gene"), "marks": link["subtype"]}
        pieces.append(all_keyed({"link_values": patients.assign(**values).dropna()}, **keys))
    return stacked(pieces)


def _in_turn(values: pd.DataFrame) -> pd.DataFrame:
    """Each omics' best link, then each one's second, until there are enough to draw."""
    links = values[["rank", "omics"]].drop_duplicates().sort_values("rank", kind="stable").head(N_DRAWN)
    return values.merge(links).round({"cause_value": 4, "expression": 4})
