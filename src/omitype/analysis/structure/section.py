"""How many subtypes there are, and how clearly the patients fall into them."""

from collections.abc import Callable, Iterator

import pandas as pd

from omitype.analysis.structure.explorer import explorer
from omitype.analysis.structure.figures import clarity as structure
from omitype.analysis.structure.figures import embedding, selection
from omitype.figures.chart import colours_of
from omitype.figures.text import decimal, p_equals, p_value, percent
from omitype.report.blocks import Block, Finding, Results, Section, Strong, SubtypeCell, Table
from omitype.report.wording import count, counted, listed


def _build(results: Results) -> Iterator[Block]:
    yield Finding(_sizes(results))
    if evidence := _evidence(results):
        yield Finding(evidence)
    yield _subtype_table(results)
    yield from embedding.charts(results.tables)
    if results.has("embedding") and embedding.layouts(results.tables["embedding"]):
        yield explorer(results.tables)
    else:
        yield results.missing("structure", "Supply the omics tables to see the patients in two dimensions.")
    yield from selection.evidence_charts(results.tables)
    if results.has("k_evidence"):
        yield _k_table(results.tables["k_evidence"])
    yield from selection.split_charts(results.tables)
    yield from structure.charts(results.tables)


def _sizes(results: Results) -> str:
    labels = results.tables["subtypes"]["subtype"].dropna().astype(str)
    sizes = labels.value_counts().reindex(list(colours_of(results.tables)))
    parts = listed(f"{name} ({size:,})" for name, size in sizes.items())
    if results.summary.get("subtypes_supported") is False:
        return f"The {len(labels):,} patients were cut into {len(sizes)} groups, called subtypes below: {parts}."
    return f"The {len(labels):,} patients fall into {counted(len(sizes), 'subtype')}: {parts}."


def _evidence(results: Results) -> str:
    summary, parts = results.summary, []
    if summary.get("subtypes_supported") and summary.get("null_p") is not None:
        parts.append(
            "The cohort clusters more distinctly than every simulated cohort without subtypes "
            f"({p_equals(summary['null_p'], bound=True)})."
        )
    ranked = sorted(results.rows("k_evidence"), key=lambda row: row.rank)
    others = [row.k for row in ranked if not row.chosen]
    if others and summary.get("k_chosen_automatically"):
        parts.append(f"The number of groups was chosen from the data; next best were {listed(others[:2])}.")
    elif others and not ranked[0].chosen:
        parts.append(f"The number of groups was given; the evidence is strongest for {ranked[0].k}.")
    if results.has("omics_contribution") and len(results.tables["omics_contribution"]) > 1:
        leading = max(results.rows("omics_contribution"), key=lambda row: row.contribution)
        parts.append(f"Of the omics, {leading.omics} contributes most ({percent(leading.contribution)}).")
    return " ".join(parts)


def _subtype_table(results: Results) -> Table:
    """Each subtype's size, and whichever measures of its soundness there are."""
    order = list(colours_of(results.tables))
    sizes = results.tables["subtypes"]["subtype"].dropna().astype(str).value_counts()
    columns: dict[str, tuple[pd.Series, Callable[[float], str]]] = {"Patients": (sizes, count)}
    for title, name, column, form in (
        ("Share", "subtype_sizes", "share", percent),
        ("Stability", "subtype_stability", "stability", decimal),
        ("Mean confidence", "subtype_stability", "mean_confidence", decimal),
        ("Mean silhouette", "silhouette_means", "silhouette", decimal),
    ):
        if results.has(name):
            columns[title] = results.tables[name].set_index("subtype")[column], form
    note = (
        "Stability is the mean Jaccard index between a subtype and its best match when the patients are resampled: "
        "1 means that it always comes back whole."
    )
    return Table(
        "The subtypes",
        ["Subtype", *columns],
        [
            [SubtypeCell(name), *(form(values.get(name, float("nan"))) for values, form in columns.values())]
            for name in order
        ],
        ["subtypes", "subtype_stability", "silhouette_means"],
        note if "Stability" in columns else "",
    )


def _k_table(evidence: pd.DataFrame) -> Table:
    measures = [name for name in evidence.columns if f"{name}_null" in evidence.columns]
    rows = []
    for row in evidence.sort_values("k").to_dict("records"):
        cells = [str(row["k"]), *(f"{decimal(row[name])} ({decimal(row[f'{name}_null'])})" for name in measures)]
        cells += [decimal(row["score"]), p_value(row["p"]), count(row["rank"])]
        rows.append([Strong(cell) for cell in cells] if row["chosen"] else cells)
    return Table(
        "Evidence for each number of subtypes",
        ["k", *(name.replace("_", " ").capitalize() for name in measures), "Score", "p", "Rank"],
        rows,
        ["k_evidence"],
        "In brackets is the mean of the simulated cohorts without subtypes. The number that was used is in bold. "
        "The p of separation is not corrected for trying each k, and cannot fall below 0.02.",
        folded=True,
    )


SECTION = Section(
    "structure",
    "Structure",
    "Any method divides a cohort when asked; real subtypes stand apart, and come back when patients are resampled.",
    _build,
)
