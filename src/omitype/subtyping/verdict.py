"""The verdict on a set of subtypes, from their stability and the grades of the splits that lead to them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from omitype.methods.consensus.levels import MIN_STABILITY
from omitype.methods.description import in_words
from omitype.subtyping.subtypes import Structure, Subtyping

# Below the stability that k is chosen by, since a level that barely passed there would fail here under some seeds.
DISSOLVED = 0.4


@dataclass(frozen=True)
class Verdict:
    """`stability` is by subtype. `splits` has each one's name, grade and gap p, from the root down.

    `forced` names those that a person chose, and not the data. They must not borrow the credit of the others.
    """

    stability: Mapping[str, float]
    splits: Sequence[tuple[str, Structure, float]]
    forced: Collection[str] = ()

    @property
    def dissolved(self) -> list[str]:
        return [name for name, stability in self.stability.items() if stability < DISSOLVED]

    @property
    def structure(self) -> Structure:
        if self.dissolved or self._unfounded:
            return "none"
        return "separated" if self._graded("separated") else self.splits[0][1]

    def recorded_in(self, subtyping: Subtyping) -> Subtyping:
        grade, text = self.structure, self._on_unfounded_splits() if self._unfounded else self._text()
        gap_p = min(p for _, _, p in self.splits)
        return replace(subtyping, structure=grade, verdict=text, supported=grade == "separated", null_p=gap_p)

    def _text(self) -> str:
        """A sentence or two on these very subtypes."""
        k, dissolved = len(self.stability), self.dissolved
        if len(dissolved) == k:
            return f"These {k} groups do not reproduce. None of them comes back when the patients are resampled."
        if dissolved:
            which = f"{in_words(dissolved)} {'does' if len(dissolved) == 1 else 'do'}"
            return f"These {k} groups do not all reproduce. {which} not come back when the patients are resampled."
        if self.structure == "none":
            return f"These {k} groups fit the data no better than cuts through a cohort without subtypes would."
        doubtful = self._graded("none")
        return " ".join([self._on_gaps(), *([no_evidence_for(doubtful)] if doubtful else [])])

    def _on_gaps(self) -> str:
        weak = [name for name, stability in self.stability.items() if stability < MIN_STABILITY]
        reproduce = f"The {len(self.stability)} subtypes reproduce"
        reproduce += f" ({in_words(weak)} only weakly)" if weak else ""
        if self.structure == "graded":
            return (
                f"{reproduce}, but shade into each other: no gap was found between them, so they may be parts of a "
                "continuum."
            )
        apart, touching = self._graded("separated"), self._graded("graded", "none")
        if not touching:
            return f"{reproduce}, and gaps separate them."
        if len(touching) < len(apart):
            return f"{reproduce}, and gaps separate them, except {in_words(touching)}."
        return f"{reproduce}. A gap separates {in_words(apart)}; none was found at the other splits."

    @property
    def _unfounded(self) -> bool:
        return any(name in self.forced for name in self._graded("none"))

    def _on_unfounded_splits(self) -> str:
        parts = [*([self._text()] if self.dissolved else []), no_evidence_for(self._graded("none"))]
        if apart := self._graded("separated"):
            parts.append(f"A gap separates {in_words(apart)}.")
        if graded := self._graded("graded"):
            parts.append(f"There is evidence, but no gap, for splitting {in_words(graded)}.")
        return " ".join(parts)

    def _graded(self, *grades: Structure) -> list[str]:
        return [name for name, grade, _ in self.splits if grade in grades]


def no_evidence_for(splits: Sequence[str]) -> str:
    which = "each" if len(splits) > 1 else "it"
    return f"There is no evidence for splitting {in_words(splits)}: {which} may be a cut through one group."
