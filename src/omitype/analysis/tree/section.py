"""The tree's section of the report."""

from collections.abc import Iterator

import pandas as pd

from omitype.analysis.tree import figures
from omitype.analysis.tree.levels import levels
from omitype.figures.text import DASH, decimal, p_value
from omitype.report.blocks import Block, Finding, Results, Section, Strong, SubtypeCell, Table
from omitype.report.wording import cell_text, count, p_cell_in_full
from omitype.subtyping.subtypes import is_regrouped


def _build(results: Results) -> Iterator[Block]:
    if not results.has("splits"):
        return
    if choice := _choice(results):
        yield Finding(choice, leads=bool(results.summary.get("k_chosen_automatically")))
    for row in results.rows("splits", returned=True):
        if batch := cell_text(row.batch):
            yield Finding(f"The split of {row.second} from {row.first} follows {_names(batch)}.", is_caution=True)
    yield from figures.tree_charts(results.tables)
    yield levels(results)
    yield from _splits_tables(results)
    if results.has("survival_by_level"):
        yield _survival_table(results)
    for omics, rows in results.tables["second_grouping"].groupby("omics") if results.has("second_grouping") else ():
        yield _second_grouping(str(omics), rows, results.tables["subtypes"])
    yield from figures.evidence_charts(results.tables)
    yield _k_table(results)


def _names(joined: object) -> str:
    return cell_text(joined).replace(",", ", ")


def _choice(results: Results) -> str:
    best = min(results.rows("k_evidence"), key=lambda row: row.rank)
    if results.summary.get("k_chosen_automatically"):
        return "The number of groups was chosen from the data; levels.tsv has coarser and finer ones."
    if is_regrouped(results.summary.get("revisions")):
        return f"Before the revision, the data pointed to {best.k} groups."
    return "" if best.chosen else f"The number of groups was given; the data point to {best.k}."


def _splits_tables(results: Results) -> Iterator[Table]:
    splits = results.rows("splits")
    rows = [
        [
            *(Strong(row.k) if row.returned else str(row.k), f"{row.second} from {row.first}", row.grade),
            *(_names(row.omics) or DASH, _names(row.batch) or DASH, decimal(row.stability), p_value(row.gap_p)),
        ]
        for row in splits
    ]
    yield Table(
        "The splits",
        ["k", "Split", "Grade", "Shown by", "Follows batch", "Stability", "Gap p"],
        rows,
        ["splits", "levels"],
        "The splits that lead to this report's subtypes have k in bold. Stability is that of the weaker half.",
        align="lllll",
    )
    markers = [
        [str(row.k), half, _names(names)]
        for row in splits
        for half, names in ((row.first, row.markers_first), (row.second, row.markers_second))
    ]
    note = "The features that are highest in each half, against the other half."
    yield Table("Markers of the splits", ["k", "Half", "Markers"], markers, ["splits"], note, "lll", folded=True)


def _survival_table(results: Results) -> Table:
    tests = results.rows("survival_by_level")
    rows = [
        [
            Strong(test.k) if test.k == results.summary["k"] else str(test.k),
            p_cell_in_full(test),
            p_value(test.p_corrected, bool(test.p_corrected_is_bound)),
        ]
        for test in tests
    ]
    return Table(
        f"{tests[0].title} at each level",
        ["k", "Log-rank p", "Corrected for all levels"],
        rows,
        ["survival_by_level"],
        "This is descriptive: omitype never chooses a level by survival. If it guides your choice, report the "
        "corrected p.",
        folded=True,
    )


def _second_grouping(omics: str, rows: pd.DataFrame, subtypes: pd.DataFrame) -> Table:
    joined = rows.merge(subtypes[["sample", "subtype"]], on="sample")
    counts = pd.crosstab(joined["subtype"], joined["group"])
    batch = _names(rows["batch"].iloc[0])
    cause = f"They follow {batch}." if batch else "They may be biology, or a batch of that assay."
    note = f"{_names(omics)} alone has separated groups that cut across the tree. {cause}"
    cells = [[SubtypeCell(name), *map(count, row)] for name, row in counts.iterrows()]
    return Table(
        f"A second grouping in {_names(omics)}", ["Subtype", *counts.columns], cells, ["second_grouping"], note
    )


def _k_table(results: Results) -> Table:
    rows = []
    for row in sorted(results.rows("k_evidence"), key=lambda row: row.k):
        cells = [str(row.k), *(decimal(getattr(row, name)) for name in figures.MEASURES), count(row.rank)]
        rows.append([Strong(cell) for cell in cells] if row.chosen else cells)
    header = ["k", *(title for title, _ in figures.MEASURES.values()), "Rank"]
    note = "The number that was used is in bold."
    return Table("Evidence for each number of subtypes", header, rows, ["k_evidence"], note, folded=True)


SECTION = Section(
    "tree",
    "The tree",
    "Subtypes are nested. Each split has its own evidence, and another level may suit your question better.",
    _build,
)
