"""The features that weighed most in a patient's call.

The rule is linear, so a subtype's lead over the others is a constant plus one term for each measured feature.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from omitype.model.classifier import Classifier, blocks
from omitype.model.factor_model import Panel

N_WEIGHED = 5


class Weighed(NamedTuple):
    """A feature, by its omics' place in the model and its own place there.

    `z` is the patient's standardised value, and `share` its part of all the terms that favour the call.
    """

    omics: int
    position: int
    z: float
    share: float


def feature_weights(
    classifier: Classifier, panels: Sequence[Panel], uncertainty: np.ndarray, subtype: int
) -> np.ndarray:
    """For the panels' features end to end: what one unit of each adds to a subtype's lead over the others' mean."""
    others = np.where(np.arange(len(classifier.shares)) == subtype, 0, classifier.shares)
    direction = uncertainty @ (classifier.weights[:, subtype] - classifier.weights @ others / others.sum())
    parts = blocks([len(panel.precision) for panel in panels])
    return np.concatenate([panel.slopes(direction[part]) for panel, part in zip(panels, parts, strict=True)])


def heaviest(panels: Sequence[Panel], values: Sequence[np.ndarray], weights: np.ndarray) -> tuple[Weighed, ...]:
    """The largest terms in favour, given one patient's values of each panel."""
    z = np.concatenate([row - panel.mean for panel, row in zip(panels, values, strict=True)])
    terms = np.maximum(z * weights, 0)
    best = np.argpartition(-terms, N_WEIGHED)[:N_WEIGHED] if len(terms) > N_WEIGHED else np.arange(len(terms))
    best = best[np.lexsort([best, -terms[best]])]
    ends, total = np.cumsum([panel.size for panel in panels]), terms.sum()
    return tuple(
        Weighed(omics, int(panels[omics].positions[at - ends[omics]]), float(z[at]), float(terms[at] / total))
        for at, omics in zip(best, np.searchsorted(ends, best, side="right").tolist(), strict=True)
        if terms[at] > 0
    )
