"""The tree a level at a time."""

from collections.abc import Iterator
from typing import Any

from omitype.figures.chart import colours_of
from omitype.figures.text import p_equals
from omitype.report.blocks import Level, Levels, Results
from omitype.report.wording import cell_text, count

_GRADES = {
    "separated": "A gap separates the halves.",
    "graded": "The halves reproduce, but shade into each other.",
    "none": "There is no evidence for this split.",
}


def levels(results: Results) -> Levels:
    splits = sorted(results.rows("splits"), key=lambda split: split.k)
    groups, steps, subtypes = [(splits[0].parent, 0)], [], set(colours_of(results.tables))
    for split in splits:
        halves = [(split.first, int(split.n_first)), (split.second, int(split.n_second))]
        groups = [part for group in groups for part in (halves if group[0] == split.parent else [group])]
        is_reported = {name for name, _ in groups} == subtypes
        steps.append(Level(groups, [split.first, split.second], list(_sentences(split, results)), is_reported))
    return Levels(steps)


def _sentences(split: Any, results: Results) -> Iterator[str]:
    parted = f"{split.second} ({count(split.n_second)}) parts from {split.first} ({count(split.n_first)})."
    yield f"{parted} {_GRADES.get(split.grade, '')}".strip()
    if batch := cell_text(split.batch):
        yield f"The split follows {batch.replace(',', ', ')}."
    for half, markers in ((split.first, split.markers_first), (split.second, split.markers_second)):
        if cell_text(markers):
            yield f"Higher in {half}: {markers.replace(',', ', ')}."
    for test in results.rows("survival_by_level", k=split.k):
        p = p_equals(test.p_corrected, bool(test.p_corrected_is_bound))
        yield f"{test.title} among these {split.k} groups: log-rank {p}, corrected for all levels."
