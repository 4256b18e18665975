"""The changes that were made to the subtypes by hand."""

from collections.abc import Iterator

from omitype.analysis.topics import Topic
from omitype.report.blocks import Block, Finding, Items, Results, Section, Text
from omitype.subtyping.subtypes import is_regrouped

_DESCRIPTIVE = (
    "Survival and clinical tests after a revision by hand are descriptive: whoever chose the groups could have "
    "seen the outcomes, and the p-values do not allow for that."
)


def _build(results: Results) -> Iterator[Block]:
    if not (steps := results.summary.get("revisions")):
        return
    yield Text(f"The fit had {results.summary['as_fitted']['k']} groups. These changes were made, in this order:")
    yield Items([step["text"] for step in steps])
    if is_regrouped(steps):
        yield from (Finding(f"The subtypes were revised by hand. {_DESCRIPTIVE}"), Text(_DESCRIPTIVE))


def _methods(results: Results) -> Iterator[str]:
    if not (steps := results.summary.get("revisions")):
        return
    yield "The subtypes were then revised by hand."
    yield from (step["text"] for step in steps)
    if not is_regrouped(steps):
        yield "No patient changed group."
        return
    if any(len(step["to"]) > len(step["from"]) for step in steps):
        yield "A patient's probability of a part was that of its subtype, times that of the part within the subtype."
    if any(len(step["to"]) < len(step["from"]) for step in steps):
        yield "A patient's probability of a union was the sum over its parts."
    if results.has("splits"):
        yield "Splits whose halves had not changed kept their grades, and any others were graded anew."
    yield _DESCRIPTIVE


_GUIDE = "Groups that were chosen by hand are best confirmed in a second cohort."
REVISION = Topic("revision", [Section("revision", "Revision", _GUIDE, _build)], methods=_methods)
