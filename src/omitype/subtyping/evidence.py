"""The verdict on a cohort's subtypes: separated by a gap, graded, or not there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from omitype.core.labels import subtype_names
from omitype.methods.consensus import gaps
from omitype.methods.consensus.levels import CHANCE_GAIN, MIN_STABILITY
from omitype.methods.consensus.survey import Survey
from omitype.methods.description import in_words
from omitype.methods.votes import Votes
from omitype.preprocess.copy_number import neutral_copy_number
from omitype.subtyping.mutations import alterations, dependence_p
from omitype.subtyping.subtypes import Structure, Subtyping
from omitype.subtyping.tree import Split

# Below the stability that k is chosen by, since a level that barely passed there would fail here under some seeds.
DISSOLVED = 0.4


@dataclass(frozen=True)
class Grade:
    """The evidence for one split. `stability` is that of its weaker half."""

    stability: float
    gap_p: float
    grade: Structure


class Evidence:
    """Judges the splits of a tree, and through them the subtypes at its level `labels`.

    Parameters
    ----------
    labels, votes
        The subtypes and their aligned resampled clusterings.
    splits
        From the root down, at least as far as the subtypes.
    rows
        The positions of the survey's patients among those of `labels`.
    """

    def __init__(
        self, survey: Survey, labels: np.ndarray, votes: Votes, splits: list[Split], rows: np.ndarray, seed: int
    ) -> None:
        self._survey, self._labels, self._votes, self._rows, self._seed = survey, labels, votes, rows, seed
        self.k, self.splits = int(labels.max()) + 1, splits
        self._gains = self._gain_by_level()
        self.grades = [self._grade(split) for split in splits]
        self.dissolved = subtype_names(np.flatnonzero(votes.jaccard(labels) < DISSOLVED)).tolist()

    @property
    def gap_p(self) -> float:
        """That of the clearest gap among the subtypes, corrected for the number of splits."""
        return min(grade.gap_p for grade in self.grades[: self.k - 1])

    @property
    def structure(self) -> Structure:
        if self.dissolved:
            return "none"
        if any(grade.grade == "separated" for grade in self.grades[: self.k - 1]):
            return "separated"
        return "graded" if self.grades[0].grade == "graded" else "none"

    def recorded_in(self, subtyping: Subtyping) -> Subtyping:
        grade = self.structure
        return replace(
            subtyping, structure=grade, verdict=self.verdict(), supported=grade == "separated", null_p=self.gap_p
        )

    def verdict(self) -> str:
        """A sentence or two on these very subtypes."""
        if len(self.dissolved) == self.k:
            return f"These {self.k} groups do not reproduce. None of them comes back when the patients are resampled."
        if self.dissolved:
            which = f"{in_words(self.dissolved)} {'does' if len(self.dissolved) == 1 else 'do'}"
            return f"These {self.k} groups do not all reproduce. {which} not come back when the patients are resampled."
        if self.structure == "none":
            return f"These {self.k} groups fit the data no better than cuts through a cohort without subtypes would."
        if self.structure == "graded":
            return (
                f"The {self.k} subtypes reproduce, but shade into each other: no gap was found between them, so they "
                "may be parts of a continuum."
            )
        pairs = list(zip(self.splits, self.grades[: self.k - 1], strict=False))
        apart = [split.name for split, grade in pairs if grade.grade == "separated"]
        touching = [split.name for split, grade in pairs if grade.grade != "separated"]
        if not touching:
            return f"The {self.k} subtypes reproduce, and gaps separate them."
        if len(touching) < len(apart):
            return f"The {self.k} subtypes reproduce, and gaps separate them, except {in_words(touching)}."
        return (
            f"The {self.k} subtypes reproduce. A gap separates {in_words(apart)}; none was found at the other splits."
        )

    def _grade(self, split: Split) -> Grade:
        first, second = split.first.members[self._rows], split.second.members[self._rows]
        stability = self._stability(split) if split.k <= self.k else min(map(self._support, (first, second)))
        cloud, survey = self._survey.cloud, self._survey
        p = gaps.gap_p(cloud.of_group(first), cloud.of_group(second)) if cloud else 1.0
        finer = max(split.k, self.k)
        if survey.has_continuous_omics:
            is_real = (self._gains[finer] - self._gains[split.k - 1]) / (finer - split.k + 1) > CHANCE_GAIN
        else:
            dependence = dependence_p(self._alterations, survey.weighted[0].present, first, second, self._seed)
            is_real = dependence * (self.k - 1) <= gaps.SIGNIFICANCE
            # Neighbouring genes change their copy number together, subtypes or not.
            p = p if self._has_copy_number else min(p, dependence)
        p = min(1.0, p * (finer - 1))
        if stability < MIN_STABILITY:
            return Grade(stability, p, "none")
        return Grade(stability, p, "separated" if p <= gaps.SIGNIFICANCE else "graded" if is_real else "none")

    def _stability(self, split: Split) -> float:
        """From the method's own votes, with the subtypes of each half counted as one."""
        side = np.zeros(self.k, dtype=int)
        side[self._labels[split.first.members]], side[self._labels[split.second.members]] = 1, 2
        return float(self._votes.merged(side).jaccard(side[self._labels])[1:].min())

    def _support(self, members: np.ndarray) -> float:
        """The mean Jaccard index with the best match in the survey's runs, at the level that suits the group best."""
        means = []
        for level in self._survey.levels().values():
            votes = level.runs.leading.votes()
            shared = members.astype(np.float32) @ votes.memberships
            jaccard = shared / np.maximum(votes.memberships.sum(axis=1) + members.sum() - shared, 1)
            means.append(votes.weights @ jaccard.max(axis=1))
        return float(max(means))

    def _gain_by_level(self) -> dict[int, float]:
        if (cloud := self._survey.cloud) is None:
            return {}
        labels, gains = np.zeros(len(self._rows), dtype=int), {1: 0.0}
        for split in self.splits:
            labels[split.second.members[self._rows]] = split.k - 1
            gains[split.k] = cloud.gain(labels)
        return gains

    @cached_property
    def _alterations(self) -> np.ndarray:
        return alterations(self._survey.data.subset(self._survey.rows))

    @cached_property
    def _has_copy_number(self) -> bool:
        views = self._survey.data.views.items()
        return any(neutral_copy_number(name, view.kind, view.sampled_values()) is not None for name, view in views)


def k_table(survey: Survey, chosen: int, best: int) -> pd.DataFrame:
    """What the choice of k rests on, for each k that was tried."""
    table = pd.DataFrame(
        (k, level.runs.leading.modularity.mean(), level.stability, level.distances.min(), level.gain, level.score)
        for k, level in survey.levels().items()
    ).set_axis(["k", "modularity", "stability", "distance", "gain", "score"], axis="columns")
    order = np.lexsort((-table["score"], table["stability"] < MIN_STABILITY, table["k"] != best))
    return table.assign(rank=np.argsort(order) + 1, chosen=table["k"] == chosen)
