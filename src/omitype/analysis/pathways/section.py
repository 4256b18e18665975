"""The section on pathways: a finding and a table, then the detail folded away."""

from collections.abc import Iterator
from typing import Any

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.pathways import figures, grids
from omitype.analysis.pathways.activities import MIN_RESPONSIVE, N_RESPONSIVE
from omitype.analysis.pathways.digest import N_NAMED, SEPARATOR
from omitype.analysis.pathways.terms import METHYLATION_NOTE, change_of, term_title
from omitype.figures.chart import colours_of, records
from omitype.figures.text import DASH, p_equals, p_value
from omitype.report.blocks import Block, DataTable, Details, Finding, Results, SubtypeCell, Table, Text
from omitype.report.wording import cell_text, count, listed

_MOST_SUPPLIED = 100
_MOST_SUBTYPES_NAMED = 6
_SET_COLUMNS = {"term": "Gene set", "collection": "Collection", "omics": "Omics", "subtype": "Subtype"}
_SET_COLUMNS |= {"change": "Change", "nes": "NES", "fold_enrichment": "Fold enrichment", "fdr": "FDR"}


def build(results: Results) -> Iterator[Block]:
    if not results.has("pathway_coverage"):
        yield results.missing("pathways", "Supply an omics whose features are human genes.")
        yield from _supplied(results)
        return
    if results.has("pathway_subtypes"):
        yield from _by_subtype(results)
    coverage = results.tables["pathway_coverage"].drop_duplicates("omics")
    matched = listed(f"{count(row.n_genes)} of {count(row.n_features)} in {row.omics}" for row in records(coverage))
    note = f" {METHYLATION_NOTE}" if "methylation" in figures.layers(results.tables).values() else ""
    yield Text(f"Features were matched to human genes: {matched}.{note}")
    yield from _supplied(results)
    if results.has("gsea"):
        note = "Open a set to see its leading edge: the genes that carry its enrichment."
        yield DataTable("Search the gene sets (GSEA)", "gsea", _SET_COLUMNS, note, opens="leading_edge")
    if results.has("pathways"):
        note = "Open a set to see the markers that are in it."
        yield DataTable("Search the gene sets among the markers", "pathways", _SET_COLUMNS, note, opens="genes")
    yield Details("Ranked enrichment (GSEA)", list(grids.gsea_charts(results.tables)))
    yield Details("Signalling pathways (PROGENy)", list(_activities(results)))
    yield Details("Gene sets among the markers", list(_over_representation(results)))
    yield Details("Each patient's scores", list(figures.score_charts(results.tables)))
    yield Details("What could be tested", [_coverage(results)])


def _by_subtype(results: Results) -> Iterator[Block]:
    subtypes, counts = results.rows("pathway_subtypes"), results.tables["gsea_counts"]
    several = len({row.omics for row in subtypes}) > 1
    if leading := [phrase for row in subtypes if (phrase := _leading_set(row, several))]:
        more = f"; and sets in {len(leading) - _MOST_SUBTYPES_NAMED} more" * (len(leading) > _MOST_SUBTYPES_NAMED)
        where = "" if several else f" in {subtypes[0].omics}"
        yield Finding(
            f"Gene sets that stand out{where}: {'; '.join(leading[:_MOST_SUBTYPES_NAMED])}{more}.", leads=True
        )
    else:
        yield Text(
            f"By ranked enrichment, no gene set sets one subtype apart at an FDR below {MAX_FDR} "
            f"({count(counts['n_sets'].sum())} tests)."
        )
    titles = {"up": "Higher", "down": "Lower", "more_active": "More active", "less_active": "Less active"}
    if all(row.layer == "methylation" for row in subtypes):
        titles |= {direction: change_of("methylation", direction).capitalize() for direction in ("up", "down")}
    if not (shown := [column for column in titles if any(cell_text(getattr(row, column)) for row in subtypes)]):
        return

    def cell(row: Any, column: str) -> str:
        if not (text := cell_text(getattr(row, column))):
            return DASH
        return (
            f"{text} ({change_of(row.layer, column)} in {row.omics})" if several and column in ("up", "down") else text
        )

    notes = {
        "up": f"Up to {N_NAMED} gene sets each way by GSEA, hallmarks first, and none owed to one other subtype.",
        "more_active": "The activities are PROGENy's.",
    }
    yield Table(
        "The pathways of each subtype",
        ["Subtype", *(titles[column] for column in shown)],
        [[SubtypeCell(row.subtype), *(cell(row, column) for column in shown)] for row in subtypes],
        ["pathway_subtypes", "gsea"],
        " ".join(
            [
                f"Against the other subtypes, at an FDR below {MAX_FDR}.",
                *([notes["up"]] if {"up", "down"} & set(shown) else []),
                *([notes["more_active"]] if {"more_active", "less_active"} & set(shown) else []),
            ]
        ),
        align="lllll",
    )


def _leading_set(row: Any, name_omics: bool) -> str:
    for direction in ("up", "down"):
        if terms := cell_text(getattr(row, direction)):
            where = f" ({row.omics})" if name_omics else ""
            return f"{terms.split(SEPARATOR)[0]}, {change_of(row.layer, direction)} in {row.subtype}{where}"
    return ""


def _activities(results: Results) -> Iterator[Block]:
    if results.has("pathway_activity_tests"):
        yield from grids.activity_charts(results.tables)
    elif results.has("gsea"):
        yield Text(
            f"An activity needs {MIN_RESPONSIVE} of its pathway's {N_RESPONSIVE} responsive genes in an mRNA or "
            "protein table, and none has them.",
            "missing",
        )


def _over_representation(results: Results) -> Iterator[Block]:
    if not results.has("pathways"):
        yield Text(f"No gene set is over-represented among the markers of any subtype at an FDR below {MAX_FDR}.")
        return
    yield Text(
        "Each subtype's markers are set against the genes that were measured and could have been markers, not "
        "against the whole genome."
    )
    layers = figures.layers(results.tables)
    terms = figures.distinct_terms(results.tables["pathways"])
    terms = terms.assign(last=terms["omics"].map(layers) == "methylation").sort_values(["last", "p"], kind="stable")

    def described(row: Any) -> str:
        where = f"{change_of('methylation', row.direction)} in {row.omics}" if row.last else row.omics
        return f"{term_title(row.term)} ({where}; {p_equals(row.fdr, name='FDR')})"

    best = {
        (row.subtype, row.direction): described(row) for row in records(terms.drop_duplicates(["subtype", "direction"]))
    }
    yield Table(
        "The most over-represented gene set of each subtype",
        ["Subtype", "Among its higher markers", "Among its lower markers"],
        [
            [SubtypeCell(name), best.get((name, "up"), DASH), best.get((name, "down"), DASH)]
            for name in colours_of(results.tables)
        ],
        ["pathways"],
        "The file lists the other sets, with their genes.",
        align="lll",
    )
    yield from figures.charts(results.tables)


def _coverage(results: Results) -> Table:
    ranked = {(row.omics, row.collection): row.n_sets for row in results.rows("gsea_counts")}
    return Table(
        "Genes and gene sets that could be tested",
        [
            "Omics",
            "Collection",
            "Features",
            "Matched to a gene",
            "Genes in the background",
            "Sets tested among markers",
            "Sets tested by GSEA",
        ],
        [
            [
                *(row.omics, row.collection, *map(count, (row.n_features, row.n_genes, row.n_background, row.n_sets))),
                count(ranked.get((row.omics, row.collection))),
            ]
            for row in results.rows("pathway_coverage")
        ],
        ["pathway_coverage", "gsea_counts"],
        align="ll",
    )


def _supplied(results: Results) -> Iterator[Table]:
    if sets := results.rows("pathway_supplied"):
        layers = figures.layers(results.tables)
        in_methylation = any(layers.get(row.omics) == "methylation" for row in sets)
        yield Table(
            "The gene sets that you supplied",
            ["Set", "Collection", "Scored in", "Highest in", "Genes", "Scored", "FDR"],
            [
                [
                    *(row.term, row.collection, cell_text(row.omics) or f"Not scored: {row.note}"),
                    SubtypeCell(row.highest_in) if cell_text(row.highest_in) else DASH,
                    *(count(row.n_genes), count(row.n_scored), p_value(row.fdr)),
                ]
                for row in sets[:_MOST_SUPPLIED]
            ],
            ["pathway_supplied"],
            "The FDR is of a Kruskal-Wallis test of the score between subtypes."
            + (" A score in methylation is highest where the genes are most methylated." if in_methylation else "")
            + (f" The file has all {len(sets):,} sets." if len(sets) > _MOST_SUPPLIED else ""),
            align="llll",
            folded=len(sets) > 20,
        )
