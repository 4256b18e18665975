"""Clinical variables as a topic, with its Methods."""

from collections.abc import Iterator

from omitype.analysis.association import figures
from omitype.analysis.association.section import SECTION
from omitype.analysis.association.summary import compare_clinical
from omitype.analysis.context import Context
from omitype.analysis.findings import Findings
from omitype.analysis.topics import Topic
from omitype.report.blocks import Results


def _analyse(context: Context) -> Findings:
    if context.validation:  # The subtypes were not found in these omics, so cannot be an artefact of their depth.
        return compare_clinical(context.labels, context.clinical, context.seed)
    return compare_clinical(context.labels, context.clinical, context.seed, context.omics, context.options.covariates)


def _methods(results: Results) -> Iterator[str]:
    if results.has("clinical_tests"):
        tests = "Clinical variables were compared by chi-square or Kruskal-Wallis statistics with permutation p-values"
        if results.rows("clinical_tests", standard=True):
            tests += ", with Bonferroni's correction for the count of enriched parameters"
        yield f"{tests}."


CLINICAL = Topic(
    "clinical", [SECTION], analyse=_analyse, charts=[figures.charts, figures.confounder_charts], methods=_methods
)
