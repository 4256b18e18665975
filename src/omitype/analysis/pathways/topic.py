"""The gene sets that the markers point to: the section and its Methods."""

from collections.abc import Iterator

from omitype.analysis.contrasts import MAX_FDR
from omitype.analysis.omics import MAX_Z
from omitype.analysis.pathways import figures
from omitype.analysis.pathways.collections import BUNDLED
from omitype.analysis.pathways.summary import MAX_MARKERS, find_pathways
from omitype.analysis.topics import Topic
from omitype.figures.chart import colours_of, records
from omitype.figures.text import DASH, p_equals, p_value
from omitype.report.blocks import Block, Citation, Results, Section, SubtypeCell, Table, Text
from omitype.report.wording import cell_text, count, listed

_MOST_SUPPLIED = 100
_GENE_ONTOLOGY = "Ashburner et al. (2000), Gene Ontology, Nature Genetics"
_COLLECTION_REFERENCES = {
    "GO BP": _GENE_ONTOLOGY,
    "GO MF": _GENE_ONTOLOGY,
    "GO CC": _GENE_ONTOLOGY,
    "Hallmark": "Liberzon et al. (2015), The MSigDB hallmark gene set collection, Cell Systems",
    "Reactome": "Gillespie et al. (2022), The Reactome pathway knowledgebase, Nucleic Acids Research",
}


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
        yield from figures.charts(results.tables)
    else:
        yield Text(f"No gene set is over-represented among the markers of any subtype at an FDR below {MAX_FDR}.")
    yield from figures.score_charts(results.tables)
    yield from _supplied(results)
    yield Table(
        "Genes and gene sets that could be tested",
        ["Omics", "Collection", "Features", "Matched to a gene", "Genes in the background", "Sets tested"],
        [
            [row.omics, row.collection, *map(count, (row.n_features, row.n_genes, row.n_background, row.n_sets))]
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
    terms = figures.distinct_terms(results.tables["pathways"]).sort_values("p", kind="stable")
    best = {
        (row.subtype, row.direction): f"{figures.term_title(row.term)} ({row.omics}; {p_equals(row.fdr, name='FDR')})"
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


def _methods(results: Results) -> Iterator[str]:
    if results.has("pathway_coverage"):
        omics, collections = (results.tables["pathway_coverage"][key].unique() for key in ("omics", "collection"))
        bundled = [name for name in collections if name in BUNDLED]
        unannotated = ", less the human genes that belong to no set" if bundled else ""
        yield (
            f"In {listed(omics, len(omics))}, over-representation of gene sets ({listed(collections, 50)}) "
            f"among each subtype's strongest higher and lower markers (at most {MAX_MARKERS} of each) was tested by "
            "the hypergeometric distribution. The background was the features that varied and were measured in half "
            f"the patients, each gene once{unannotated}."
        )
        yield from (Citation(_COLLECTION_REFERENCES[name]) for name in bundled)
    if results.has("pathway_scores", "pathway_score_means"):
        omics = results.tables["pathway_score_means"]["omics"].unique()
        yield (
            f"A patient's score for a gene set was the mean z-score, limited to {MAX_Z} either way, of its measured "
            f"genes in {listed(omics, len(omics), 'or')}; a missing value counted as 0."
        )


_SECTION = Section(
    "pathways",
    "Pathways",
    "A gene set is enriched when it holds more of a subtype's markers than chance would: a lead, not a proof.",
    _build,
)
PATHWAYS = Topic(
    "pathways",
    [_SECTION],
    analyse=lambda context: find_pathways(context.omics, context.gene_sets),
    charts=[figures.charts, figures.score_charts],
    methods=_methods,
)
