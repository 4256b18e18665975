"""The gene sets that the markers point to."""

from collections.abc import Iterator

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.markers.figures import heatmaps
from omitype.analysis.pathways import figures as pathways
from omitype.figures.chart import colours_of, records
from omitype.figures.terms import term_title
from omitype.figures.text import DASH, p_equals, p_value
from omitype.report.blocks import Block, Results, Section, SubtypeCell, Table, Text
from omitype.report.wording import cell_text, count, listed

_MOST_SUPPLIED = 100


def _build(results: Results) -> Iterator[Block]:
    if not results.has("pathway_coverage"):
        yield results.missing("pathways", "Supply an omics whose features are human genes.")
        yield from _supplied(results)
        return
    coverage = results.tables["pathway_coverage"].drop_duplicates("omics")
    matched = listed(f"{count(row.n_genes)} of {count(row.n_features)} in {row.omics}" for row in records(coverage))
    yield Text(
        f"Features were matched to human genes: {matched}. Each subtype's markers are set against the genes that were "
        "measured and could have been markers, not against the whole genome."
    )
    if results.has("pathways"):
        yield _leading(results)
        yield from pathways.charts(results.tables)
    else:
        yield Text(f"No gene set is over-represented among the markers of any subtype at an FDR below {MAX_FDR}.")
    yield from heatmaps.score_charts(results.tables)
    yield from _supplied(results)
    yield Table(
        "Genes and gene sets that could be tested",
        ["Omics", "Collection", "Features", "Matched to a gene", "Genes in the background", "Sets tested"],
        [
            [
                row.omics,
                row.collection,
                *map(count, (row.n_features, row.n_genes, row.n_background, row.n_sets)),
            ]
            for row in results.rows("pathway_coverage")
        ],
        ["pathway_coverage"],
        align="ll",
        folded=True,
    )


def _supplied(results: Results) -> Iterator[Table]:
    if sets := results.rows("pathway_supplied"):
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
            + (f" The file has all {len(sets):,} sets." if len(sets) > _MOST_SUPPLIED else ""),
            align="llll",
            folded=len(sets) > 20,
        )


def _leading(results: Results) -> Table:
    terms = pathways.distinct_terms(results.tables["pathways"]).sort_values("p", kind="stable")
    best = {
        (row.subtype, row.direction): f"{term_title(row.term)} ({row.omics}; {p_equals(row.fdr, name='FDR')})"
        for row in records(terms.drop_duplicates(["subtype", "direction"]))
    }
    return Table(
        "The most enriched gene set of each subtype",
        ["Subtype", "Among its higher markers", "Among its lower markers"],
        [
            [SubtypeCell(name), best.get((name, "up"), DASH), best.get((name, "down"), DASH)]
            for name in colours_of(results.tables)
        ],
        ["pathways"],
        "The file lists the other enriched sets, with their genes.",
        align="lll",
    )


SECTION = Section(
    "pathways",
    "Pathways",
    "A gene set is enriched when it holds more of a subtype's markers than chance would: a lead, not a proof.",
    _build,
)
