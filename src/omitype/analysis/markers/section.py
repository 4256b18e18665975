"""The features that tell the subtypes apart."""

from collections.abc import Iterator

import pandas as pd

from omitype.analysis.contrasts import MAX_FDR, MIN_AUC
from omitype.analysis.markers.figures import heatmaps, volcano
from omitype.analysis.pathways.figures import expression_omics
from omitype.analysis.survival import figures as survival
from omitype.figures.chart import colours_of, records, where
from omitype.figures.text import DASH, decimal, number, p_value, percent
from omitype.report.blocks import Block, Finding, Results, Section, SubtypeCell, Table, Text
from omitype.report.wording import count, listed

_NAMED, _MOST_ROWS, _MOST_MUTATIONS = 5, 120, 15
_ARROWS = {"up": "higher", "down": "lower"}


def _build(results: Results) -> Iterator[Block]:
    if not results.has("marker_omics"):
        yield results.missing("markers", "Supply the omics tables to find markers.")
        return
    yield Text(
        "Where the same data defined the subtypes, these p-values describe and do not prove. Markers are ranked by "
        "AUC: the chance that a patient of the subtype has a higher value than one of the rest."
    )
    if results.has("markers"):
        if finding := _finding(results):
            yield Finding(finding)
        yield _leading(results)
    yield from heatmaps.marker_charts(results.tables)
    yield from volcano.charts(results.tables)
    if results.has("markers_pairwise"):
        yield _pairwise(results.tables["markers_pairwise"])
    if results.has("markers_nmi"):
        yield _by_nmi(results.tables["markers_nmi"])
    if results.rows("marker_omics", binary=True):
        yield Text("Mutations and other alterations", "heading")
        yield from heatmaps.mutation_charts(results.tables)
        if results.has("mutations"):
            yield _mutations(results.tables["mutations"])
        else:
            yield Text("No alteration is common enough to be tested.")
    for chart in survival.marker_charts(results.tables):
        yield Text("Markers and survival", "heading")
        yield chart


def _best(markers: pd.DataFrame, limit: int) -> dict[tuple[str, ...], list[str]]:
    """The names of the first significant markers of each omics, subtype and direction."""
    best = markers[markers["significant"].astype(bool)].sort_values("rank", kind="stable")
    lists = best.groupby(["omics", "subtype", "direction"], observed=True)["feature"]
    return {tuple(map(str, key)): [str(name) for name in names.head(limit)] for key, names in lists}


def _finding(results: Results) -> str:
    markers = results.tables["markers"]
    marked = markers.loc[markers["significant"].astype(bool), "omics"].value_counts()
    if not marked.any():
        return "No feature marks a subtype clearly."
    # Expressed genes tell a reader more than probes or copy numbers do.
    omics = next((name for name in expression_omics(results.tables) if marked.get(name, 0)), marked.index[0])
    best = _best(where(results.tables, "markers", omics=omics), 2)
    parts = [
        f"{listed(names)} in {subtype}"
        for subtype in colours_of(results.tables)
        if (names := best.get((omics, subtype, "up")))
    ]
    return f"Among the strongest markers in {omics} are high {'; '.join(parts[:8])}." if parts else ""


def _leading(results: Results) -> Table:
    best, rows, previous = _best(results.tables["markers"], _NAMED), [], None
    continuous = set(results.tables["markers"]["omics"])
    for row in results.rows("marker_counts"):
        if row.omics in continuous:
            up, down = (", ".join(best.get((row.omics, row.subtype, way), [DASH])) for way in _ARROWS)
            rows.append(
                [
                    "" if row.omics == previous else row.omics,
                    SubtypeCell(row.subtype),
                    up,
                    down,
                    count(row.n_up),
                    count(row.n_down),
                ]
            )
            previous = row.omics
    return Table(
        "The leading markers of each subtype against the rest",
        ["Omics", "Subtype", "Higher", "Lower", "Up", "Down"],
        rows[:_MOST_ROWS],
        ["markers", "marker_counts"],
        f"Up and Down count the markers: features with an FDR below {MAX_FDR} and an AUC of at least {MIN_AUC} or at "
        f"most {1 - MIN_AUC:g}, whose effect is the subtype's own and large enough (see Methods). "
        "The file has the leading ones' difference in means, AUC, Welch's t and FDR"
        + (", and the rows that are left out here." if len(rows) > _MOST_ROWS else "."),
        align="llll",
    )


def _pairwise(pairwise: pd.DataFrame) -> Table:
    best = pairwise.sort_values("rank", kind="stable").drop_duplicates(["omics", "subtype_a", "subtype_b"]).sort_index()
    return Table(
        "The strongest marker of each pair of subtypes",
        ["Omics", "Subtype", "Against", "Feature", "Difference", "AUC", "FDR"],
        [
            [
                *(row.omics, SubtypeCell(row.subtype_a), SubtypeCell(row.subtype_b), row.feature),
                *(decimal(row.difference), decimal(row.auc), p_value(row.fdr)),
            ]
            for row in records(best.head(_MOST_ROWS))
        ],
        ["markers_pairwise"],
        "The file has more markers" + (" and more pairs." if len(best) > _MOST_ROWS else " for each pair."),
        align="llll",
        folded=True,
    )


def _by_nmi(ranking: pd.DataFrame) -> Table:
    return Table(
        "Features by their mutual information with the subtypes",
        ["Omics", "Features (NMI)"],
        [
            [
                str(omics),
                ", ".join(f"{row.feature} ({decimal(row.nmi)})" for row in records(rows.nsmallest(8, "rank"))),
            ]
            for omics, rows in ranking.groupby("omics", sort=False, observed=True)
        ],
        ["markers_nmi"],
        "The ranking of the MOCSS paper. It favours features that tell all the subtypes apart at once.",
        align="ll",
        folded=True,
    )


def _mutations(mutations: pd.DataFrame) -> Table | Text:
    significant = mutations[mutations["significant"].astype(bool)].sort_values("fdr", kind="stable")
    if significant.empty:
        return Text("No alteration marks a subtype clearly.")
    return Table(
        "Alterations that are more or less common in a subtype",
        ["Feature", "Omics", "Subtype", "In the subtype", "In the rest", "Odds ratio", "FDR"],
        [
            [
                *(row.feature, row.omics, SubtypeCell(row.subtype)),
                f"{count(row.n_altered)} of {count(row.n_patients)} ({percent(row.share)})",
                *(percent(row.share_rest), number(row.odds_ratio, 2), p_value(row.fdr)),
            ]
            for row in records(significant.head(_MOST_MUTATIONS))
        ],
        ["mutations"],
        "Fisher's exact test; a difference that one other subtype accounts for is not listed. "
        "Where a count is 0, the odds ratio adds a half to each."
        + (f" The {_MOST_MUTATIONS} with the smallest FDR are shown." if len(significant) > _MOST_MUTATIONS else ""),
        align="lll",
    )


SECTION = Section(
    "markers",
    "Markers",
    "A good marker is high or low in nearly every patient of one subtype, and not in the rest.",
    _build,
)
