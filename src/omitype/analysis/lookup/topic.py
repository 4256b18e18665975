"""The section in which a reader asks for a gene or a patient."""

from collections.abc import Iterator
from functools import partial

from omitype.analysis.contrasts import MIN_AUC
from omitype.analysis.lookup.packing import packed_features
from omitype.analysis.lookup.summary import MIN_FOR_EFFECT, MIN_FOR_QUARTILES, summarise_features
from omitype.analysis.topics import Topic
from omitype.report.blocks import Block, DataTable, FeatureSearch, PatientSearch, Results, Section

_TABLES = ("feature_summaries", "feature_coverage")
_NOTE = (
    "Each subtype is set against the rest, as for the markers, and the FDR is over the whole omics. Where the same "
    "data defined the subtypes, it is descriptive. A small FDR alone makes no marker: the effect must also be large, "
    f"and not due to one other subtype. For measured values that takes an AUC of at least {MIN_AUC} or at most "
    f"{1 - MIN_AUC:g}, so a feature that is extreme in a minority can miss it. Quartiles need {MIN_FOR_QUARTILES} "
    f"patients with a value, and the other figures {MIN_FOR_EFFECT}."
)


def _build(results: Results) -> Iterator[Block]:
    if results.has(*_TABLES):
        pack = partial(packed_features, {name: results.tables[name] for name in _TABLES})
        yield FeatureSearch(pack(), pack, "feature_summaries", _NOTE)
    else:
        yield results.missing("lookup", "To look up genes here, run `omitype report` with the omics tables.")
    yield PatientSearch("subtypes")
    columns = {"sample": "Patient", "subtype": "Subtype", "confidence": "Confidence", "omics": "Omics"}
    yield DataTable("All patients", "subtypes", columns)


LOOKUP = Topic(
    "lookup",
    [Section("lookup", "Look up", "Ask for any measured feature, whether or not it is a marker.", _build, opened=True)],
    analyse=lambda context: summarise_features(context.omics),
)
