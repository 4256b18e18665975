"""Markers as a topic, with its Methods."""

from collections.abc import Iterator

from omitype.analysis.contrasts import MAX_FDR, MIN_AUC
from omitype.analysis.markers.figures import heatmaps, volcano
from omitype.analysis.markers.rule import MIN_BETA_DIFFERENCE, MIN_LOG_DIFFERENCE
from omitype.analysis.markers.section import SECTION
from omitype.analysis.markers.summary import find_markers
from omitype.analysis.survival import figures as survival
from omitype.analysis.topics import Topic
from omitype.report.blocks import Results
from omitype.report.wording import listed

_FLOORS = {
    "counts": f"{MIN_LOG_DIFFERENCE} on the log scale",
    "logged": f"{MIN_LOG_DIFFERENCE} on the log scale",
    "beta": f"{MIN_BETA_DIFFERENCE:.0%} of the highest mean of any feature",
}


def _methods(results: Results) -> Iterator[str]:
    if not (results.has("markers") or results.has("mutations")):
        return
    omics = results.rows("marker_omics")
    corrected = ", nor corrected for the covariates" if results.summary.get("settings", {}).get("covariates") else ""
    yield f"Markers were sought among all features with enough values, which were not imputed{corrected}."
    if results.has("markers"):
        yield (
            f"Among measured values, a marker had an FDR below {MAX_FDR} in Welch's t-test of a subtype against the "
            f"rest and an area under the ROC curve of at least {MIN_AUC} or at most {1 - MIN_AUC:g}; markers were "
            "ranked by that area."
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
        yield f"A binary marker had an FDR below {MAX_FDR} in Fisher's exact test of a subtype against the rest."
    if results.tables["subtypes"]["subtype"].nunique() > 2:
        yield "A feature was not a marker of a subtype if its contrast with the rest was due to one other subtype."
    yield "Markers' p-values are descriptive where the same data defined the subtypes."
    if results.has("marker_survival_tests"):
        yield "Survival was compared by the level of the top markers, which were chosen without regard to it."


MARKERS = Topic(
    "markers",
    [SECTION],
    analyse=lambda context: find_markers(context.omics, context.clinical, seed=context.seed),
    charts=[heatmaps.marker_charts, volcano.charts, heatmaps.mutation_charts, survival.marker_charts],
    methods=_methods,
)
