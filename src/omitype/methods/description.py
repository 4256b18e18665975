"""What an estimator says of itself. Saved models carry it, so this imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Description:
    """Sentences for a manuscript's Methods, on the clustering and on patients who lack an omics, and their sources."""

    clustering: str
    missing_omics: str
    citations: tuple[str, ...] = ()


def in_words(parts: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join([", ".join(parts[:-1]), parts[-1]] if len(parts) > 1 else parts)
