"""Pathways as a topic, with its Methods."""

from collections.abc import Iterator

from omitype.analysis.markers.figures import heatmaps
from omitype.analysis.omics import MAX_Z
from omitype.analysis.pathways import figures
from omitype.analysis.pathways.collections import BUNDLED
from omitype.analysis.pathways.section import SECTION
from omitype.analysis.pathways.summary import MAX_MARKERS, find_pathways
from omitype.analysis.topics import Topic
from omitype.report.blocks import Citation, Results
from omitype.report.wording import listed

_GENE_ONTOLOGY = "Ashburner et al. (2000), Gene Ontology, Nature Genetics"
_COLLECTION_REFERENCES = {
    "GO BP": _GENE_ONTOLOGY,
    "GO MF": _GENE_ONTOLOGY,
    "GO CC": _GENE_ONTOLOGY,
    "Hallmark": "Liberzon et al. (2015), The MSigDB hallmark gene set collection, Cell Systems",
    "Reactome": "Gillespie et al. (2022), The Reactome pathway knowledgebase, Nucleic Acids Research",
}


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


PATHWAYS = Topic(
    "pathways",
    [SECTION],
    analyse=lambda context: find_pathways(context.omics, context.gene_sets),
    charts=[figures.charts, heatmaps.score_charts],
    methods=_methods,
)
