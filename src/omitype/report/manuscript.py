"""The methods paragraph of a manuscript, from the settings that were used and the tables that came of them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from omitype.analysis.markers.rule import MIN_BETA_DIFFERENCE, MIN_LOG_DIFFERENCE
from omitype.analysis.structure.figures.embedding import layouts
from omitype.figures.text import p_equals
from omitype.methods.registry import METHODS
from omitype.report.blocks import Results
from omitype.report.preparation import clustered_omics, has_gaps, on_preprocessing
from omitype.report.wording import count, counted, covariates, listed

_FLOORS = {
    "counts": f"{MIN_LOG_DIFFERENCE} on the log scale",
    "logged": f"{MIN_LOG_DIFFERENCE} on the log scale",
    "beta": f"{MIN_BETA_DIFFERENCE:.0%} of the highest mean of any feature",
}
_GENE_ONTOLOGY = "Ashburner et al. (2000), Gene Ontology, Nature Genetics"
_COLLECTION_REFERENCES = {
    "GO BP": _GENE_ONTOLOGY,
    "GO MF": _GENE_ONTOLOGY,
    "GO CC": _GENE_ONTOLOGY,
    "Hallmark": "Liberzon et al. (2015), The MSigDB hallmark gene set collection, Cell Systems",
    "Reactome": "Gillespie et al. (2022), The Reactome pathway knowledgebase, Nucleic Acids Research",
}
_LAYOUT_REFERENCES = {
    "tsne": "van der Maaten and Hinton (2008), Visualizing data using t-SNE, Journal of Machine Learning Research",
    "umap": "McInnes, Healy and Melville (2018), UMAP, arXiv:1802.03426",
}


def software(results: Results, of_fit: bool = False) -> str:
    """The version and seed of this run, or of the earlier fit that it describes."""
    record = results.summary.get("fit_software", results.summary) if of_fit else results.summary
    version = record.get("versions", {}).get("omitype")
    return f"omitype{f' {version}' if version else ''} (seed {record.get('seed', 0)})"


def on_fitting(results: Results) -> Iterator[str]:
    """Sentences on where the subtypes came from."""
    summary, patients = results.summary, counted(len(results.tables["subtypes"]), "patient")
    if not summary.get("method_description"):
        yield f"Subtype labels of {patients} were supplied, and were characterised with {software(results)}."
        return
    yield f"Subtypes were sought in {patients} with {software(results, of_fit=True)}."
    if software(results) != software(results, of_fit=True):
        yield f"They were characterised with {software(results)}."
    yield from on_preprocessing(results)
    settings = summary.get("settings", {})
    if changed := settings.get("parameters"):
        yield f"The method ran with {listed((f'{k} = {v}' for k, v in changed.items()), len(changed))}."
        yield f"Where those settings do not say otherwise, it was as follows. {summary['method_description']}"
    else:
        yield summary["method_description"]
    if len(clustered := clustered_omics(results)) == 1:
        yield f"As only {clustered[0].omics} was clustered, any step that compares or joins omics had no effect."
    preset = summary.get("parameters", {}).get("preset")
    if preset:
        yield f"The '{preset}' preset was used."
    if settings.get("missing", "mask") == "mask" and has_gaps(results) and summary["method"] in METHODS:
        # Results of omitype 0.1 lack this sentence.
        yield summary.get("method_on_missing_omics") or METHODS[summary["method"]].load()().describe().missing_omics
    yield from _on_selection(results)
    if results.has("subtype_stability"):
        repeated = " patients and repeating only the clustering of their embedding" * (preset == "paper")
        yield f"Each subtype's stability and each patient's confidence were estimated by resampling{repeated}."
    exception = ", apart from the covariates that were regressed out" * bool(settings.get("covariates"))
    yield f"No outcome, known label or clinical variable had any part in grouping these patients{exception}."


def _on_selection(results: Results) -> Iterator[str]:
    summary, tried = results.summary, [row.k for row in results.rows("k_evidence")]
    if summary.get("k_chosen_automatically") and tried:
        yield (
            f"The number of subtypes, {summary['k']}, was chosen from {min(tried)} to {max(tried)} by how far the "
            "separation, stability and share of ambiguous pairs of k-means clusters on the omics' shared factors "
            "stood from those of simulated cohorts without subtypes; a tie within chance went to the smaller number."
        )
    elif not summary.get("k_chosen_automatically"):
        yield f"The number of subtypes was set to {summary['k']}."
    if summary.get("null_p") is not None:
        supported = bool(summary["subtypes_supported"])
        yield (
            "Subtypes count as discrete if, at their best number, clusters are better separated than in every "
            "cohort simulated from a single-peaked distribution with the data's covariance and skewness; here they "
            f"were{'' if supported else ' not'} ({p_equals(summary['null_p'], bound=supported)})."
        )


def _on_survival(results: Results) -> Iterator[str]:
    def titles(tests: list[Any]) -> str:
        names = [
            test.title.lower() if place and test.title[1:].islower() else test.title for place, test in enumerate(tests)
        ]
        return f"{listed(names, len(names))} {'was' if len(names) == 1 else 'were'}"

    if endpoints := results.rows("survival_tests"):
        tested = [test for test in endpoints if pd.notna(test.p)]
        yield f"{titles(endpoints)} estimated by the Kaplan-Meier method, in the patients with a known time and status."
        if tested:
            most = max(test.n_permutations for test in tested)
            subject = "Subtypes were" if len(tested) == len(endpoints) else titles(tested)
            yield f"{subject} compared by permutation log-rank tests, with up to {count(most)} permutations."
        if any(getattr(test, "follow_up_differs", False) is True for test in tested):
            yield "Where follow-up differed between subtypes, the permuted statistic was standardised to allow for it."
    if not results.has("cox"):
        return
    models = [model for model in results.rows("cox_models", model="adjusted") if covariates(model.adjusted_for)]
    adjusted = sorted({covariates(model.adjusted_for) for model in models})
    yield (
        "Hazard ratios came from Cox models with Efron's handling of ties"
        + f", alone and, where the data allowed, adjusted for {', or for '.join(adjusted)}" * bool(adjusted)
        + "."
    )
    if results.has("cox_proportional_hazards"):
        yield "Proportional hazards were checked by a score test on Schoenfeld residuals."
    if any(pd.notna(model.p) for model in models):
        yield (
            "What the subtypes add was tested by permuting the martingale residuals of the model without them "
            "among patients of similar risk, and by the likelihood ratio."
        )


def on_outcomes(results: Results) -> Iterator[str]:
    """Sentences on the survival and clinical analyses."""
    yield from _on_survival(results)
    if results.has("clinical_tests"):
        yield (
            "Clinical variables were compared by chi-square or Kruskal-Wallis statistics with permutation p-values"
            + ", with Bonferroni's correction for the count of enriched parameters"
            * bool(results.rows("clinical_tests", standard=True))
            + "."
        )
    if _has_fdr(results):
        yield "False discovery rates (FDR) follow Benjamini and Hochberg."
    for row in results.rows("agreement"):
        yield (
            f"Agreement with '{row.truth}' was measured by normalised mutual information, the adjusted Rand index "
            "and the accuracy of the best one-to-one matching."
        )


def on_biology(results: Results) -> Iterator[str]:
    """Sentences on maps, markers and pathways."""
    if results.has("embedding"):
        yield f"Patients were drawn in two dimensions by {listed(layouts(results.tables['embedding']).values())}."
    yield from _on_markers(results)
    if results.has("pathway_coverage"):
        omics = results.tables["pathway_coverage"]["omics"].unique()
        yield (
            f"In {listed(omics, len(omics))}, over-representation of gene sets ({listed(_collections(results), 50)}) "
            "among each subtype's strongest higher and lower markers (at most 500 of each) was tested by the "
            "hypergeometric distribution. The background was the features that varied and were measured in half the "
            "patients, each gene once"
            + ", less the human genes that belong to no set"
            * bool(set(_collections(results)) & set(_COLLECTION_REFERENCES))
            + "."
        )
    if results.has("pathway_scores", "pathway_score_means"):
        omics = results.tables["pathway_score_means"]["omics"].unique()
        yield (
            f"A patient's score for a gene set was the mean z-score, limited to 3 either way, of its measured "
            f"genes in {listed(omics, len(omics), 'or')}; a missing value counted as 0."
        )


def _on_markers(results: Results) -> Iterator[str]:
    if not (results.has("markers") or results.has("mutations")):
        return
    omics = results.rows("marker_omics")
    corrected = ", nor corrected for the covariates" * bool(results.summary.get("settings", {}).get("covariates"))
    yield f"Markers were sought among all features with enough values, which were not imputed{corrected}."
    if results.has("markers"):
        yield (
            "Among measured values, a marker had an FDR below 0.05 in Welch's t-test of a subtype against the rest and "
            "an area under the ROC curve of at least 0.65 or at most 0.35; markers were ranked by that area."
        )
    floors: dict[str, list[str]] = {}
    for each in omics:
        if getattr(each, "copy_number", False):
            floor = f"{MIN_LOG_DIFFERENCE} from both the rest and the neutral copy number"
        elif each.kind in _FLOORS:
            floor = _FLOORS[each.kind]
        else:
            continue
        floors.setdefault(floor, []).append(each.omics)
    if floors:
        parts = (f"{floor} in {listed(names, len(names))}" for floor, names in floors.items())
        yield f"The subtype's mean had to differ by at least {'; '.join(parts)}."
    if results.has("mutations"):
        yield "A binary marker had an FDR below 0.05 in Fisher's exact test of a subtype against the rest."
    if results.tables["subtypes"]["subtype"].nunique() > 2:
        yield "A feature was not a marker of a subtype if its contrast with the rest was due to one other subtype."
    yield "Markers' p-values are descriptive where the same data defined the subtypes."
    if results.has("marker_survival_tests"):
        yield "Survival was compared by the level of the top markers, which were chosen without regard to it."


def references(results: Results) -> list[str]:
    cited = list(results.summary.get("citations", ()))
    if results.has("embedding"):
        cited += [_LAYOUT_REFERENCES.get(layout, "") for layout in layouts(results.tables["embedding"])]
    if results.has("cox"):
        cited.append("Cox (1972), Regression models and life-tables, Journal of the Royal Statistical Society B")
    if _has_fdr(results):
        cited.append(
            "Benjamini and Hochberg (1995), Controlling the false discovery rate, "
            "Journal of the Royal Statistical Society B"
        )
    cited += [_COLLECTION_REFERENCES.get(collection, "") for collection in _collections(results)]
    return list(dict.fromkeys(filter(None, cited)))


def _has_fdr(results: Results) -> bool:
    return any(map(results.has, ("clinical_tests", "confounders", "markers", "mutations", "survival_pairwise")))


def _collections(results: Results) -> list[str]:
    return list(dict.fromkeys(row.collection for row in results.rows("pathway_coverage")))
