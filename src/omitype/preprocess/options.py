"""The choices of preprocessing that a user can override."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["counts", "logged", "continuous", "beta", "binary", "calls"]
Missing = Literal["mask", "mean", "median", "mode", "zero", "knn", "complete"]


@dataclass(frozen=True)
class ViewOptions:
    """How to preprocess one omics.

    Parameters
    ----------
    kind
        The kind of values; recognised from the values if None.
    normalise_depth
        Correct counts and logged counts for sequencing depth.
    drop_sex_linked
        Drop recognisable sex-chromosome markers.
    max_missing
        Drop features that are missing in more than this share of the patients who have the omics.
        1 also keeps the genes that are not on every gene panel.
    max_features
        Keep this many of the most variable features; 0 keeps all.
    clip
        Limit values to this many standard deviations from the mean; 0 leaves the tails alone.
    weight
        The omics' total variance where omics are joined.
    features
        Keep only these features. Sequencing depth is still taken from all.
    """

    kind: Kind | None = None
    normalise_depth: bool = True
    drop_sex_linked: bool = True
    max_missing: float = 0.5
    max_features: int = 5000
    clip: float = 3.0
    weight: float = 1.0
    features: tuple[str, ...] | None = None
