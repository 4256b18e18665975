"""Run the analysis of every registered topic on one set of subtypes."""

import logging
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce

from omitype.analysis.context import Context
from omitype.analysis.findings import Findings
from omitype.analysis.topics import MIN_CLASSIFIED, Topic, topics
from omitype.core.errors import InputError, OmitypeError
from omitype.core.labels import MAX_SUBTYPES, as_groups
from omitype.core.notices import Notice, examples
from omitype.core.parallel import has_forks, map_beside
from omitype.core.progress import track

_SMALL_SUBTYPE = 5

logger = logging.getLogger(__name__)


def describe_subtypes(context: Context) -> Findings:
    """The tables of docs/reference/tables.md, apart from the fit's own.

    The labels may be any text, and need not cover every patient. A topic that lacks its input is in `skipped`;
    one that breaks is in `failed`, and the others still run.
    """
    notices = tuple(_check_labels(context))
    wanted = [topic for topic in topics("subtypes") if topic.analyse]
    alone, found = [topic for topic in wanted if topic.stands_alone], dict[str, Findings]()

    def in_turn() -> None:
        for topic in track([topic for topic in wanted if not topic.stands_alone], "Describing the subtypes"):
            found[topic.name] = _analyse([topic], context)

    def apart(topic: Topic) -> Findings:
        assert topic.analyse
        return _guarded(topic.name, topic.analyse, context)

    if has_forks():
        outcomes = map_beside(in_turn, apart, alone, "Testing the subtypes")
    else:
        in_turn()
        outcomes = [apart(topic) for topic in track(alone, "Testing the subtypes")]
    found |= zip((topic.name for topic in alone), outcomes, strict=True)
    return reduce(operator.or_, (found[topic.name] for topic in wanted), Findings(notices=notices))


def validate_subtypes(context: Context) -> Findings:
    """The tables of `predict`, as `describe_subtypes` gives those of `report`."""
    wanted = topics("validation")
    if len(context.labels) >= MIN_CLASSIFIED:
        return _analyse(wanted, context)
    advice = f"Validation needs at least {MIN_CLASSIFIED} classified patients, and there are {len(context.labels)}."
    skipped = {topic.name: advice for topic in wanted if topic.analyse and not topic.per_patient}
    return _analyse([topic for topic in wanted if topic.per_patient], context) | Findings(skipped=skipped)


def _analyse(wanted: Iterable[Topic], context: Context) -> Findings:
    findings = Findings()
    for topic in wanted:
        if topic.analyse:
            findings |= _guarded(topic.name, topic.analyse, context)
            context.tables.update(findings.tables)
    return findings


def _guarded(name: str, analyse: Callable[[Context], Findings], context: Context) -> Findings:
    try:
        return analyse(context)
    except OmitypeError as error:
        return Findings(skipped={name: str(error)})
    except Exception as error:
        logger.debug("The %s analysis failed", name, exc_info=True)
        return Findings(failed={name: f"{type(error).__name__}: {error}"})


def _check_labels(context: Context) -> Iterator[Notice]:
    cohort, labels = context.cohort, context.subtyping.subtypes["subtype"]
    given = as_groups(labels)
    if given.index.has_duplicates:
        repeated = given.index[given.index.duplicated()].unique()
        raise InputError(f"Sample {examples(repeated)} has more than one subtype. Keep one row for each patient.")
    groups = context.labels
    if groups.empty:
        raise InputError(
            f"No patient with omics has a subtype: the labels are for {examples(labels.index)} where the omics have "
            f"{examples(cohort.samples)}. Use the same sample IDs."
        )
    sizes = groups.value_counts(sort=False)
    if len(sizes) > MAX_SUBTYPES:
        raise InputError(
            f"The labels have {len(sizes)} different values ({examples(sizes.index)}), and at most {MAX_SUBTYPES} "
            "subtypes can be described. Check that the column holds subtypes."
        )
    if unlabelled := len(cohort.samples) - len(groups):
        yield Notice(f"The analyses leave out {unlabelled} of {len(cohort.samples)} patients for lack of a subtype.")
    if unmeasured := len(given) - len(groups):
        yield Notice(f"The analyses leave out {unmeasured} of {len(given)} labelled patients for lack of omics.")
    if len(sizes) == 1:
        yield Notice("Every patient has the same subtype, so there is nothing to compare.", "caution")
    elif len(small := sizes.index[sizes < _SMALL_SUBTYPE]):
        message = f"Fewer than {_SMALL_SUBTYPE} patients are in {examples(small, 10)}: too few to describe reliably."
        yield Notice(message, "caution")
