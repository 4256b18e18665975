"""The steps that several workflows share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from omitype import analysis
from omitype.analysis.characterisation import describe_subtypes
from omitype.analysis.context import Context
from omitype.core.parallel import workers
from omitype.core.progress import show_progress, step
from omitype.results.parts import MainFindings
from omitype.settings.values import Settings
from omitype.subtyping.subtypes import Subtyping
from omitype.workflows.study import CohortInput, Study, load_study


@contextmanager
def working_on(
    cohort: CohortInput, settings: Settings, features: Mapping[str, Sequence[str]] | None = None
) -> Iterator[Study]:
    """Start the workers and the progress display, and read the study."""
    with show_progress(), workers(settings.jobs, settings.scheduler):
        with step("Reading"):
            study = load_study(cohort, settings, features)
        yield study


def with_selection(subtyping: Subtyping, study: Study) -> Subtyping:
    """The subtyping with an account of how the study's data were chosen, after any that it has."""
    sentences = dict.fromkeys([*(subtyping.selection or ()), *study.choice.sentences])
    return replace(subtyping, selection=list(sentences) or None)


def describe(study: Study, subtyping: Subtyping, settings: Settings) -> analysis.Findings:
    """Every analysis of the report."""
    context = Context(
        study.cohort,
        subtyping,
        study.clinical,
        settings,
        study.gene_sets,
        features=study.choice.features,
        templates=study.references.templates,
        drug_screen=study.references.drug_screen,
    )
    return describe_subtypes(context)


def main_findings(study: Study, subtyping: Subtyping, findings: analysis.Findings, settings: Settings) -> MainFindings:
    """Groups that follow a batch may be no subtypes at all, so that caution comes before every other."""
    labels = subtyping.subtypes["subtype"]
    batches = analysis.followed_batches(labels, study.cohort.clinical, settings.seed)
    first = [analysis.batch_notice(column, effect, settings.covariates) for column, effect in batches.items()]
    notices = (*first, *study.notices, *subtyping.notices)
    return MainFindings.of(labels.nunique(), len(labels), notices, findings, tuple(batches))
