"""How each kind of omics turns a latent level, with noise of variance 1, into the values that it reports."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from omitype.core.errors import InputError


@dataclass(frozen=True)
class Assay:
    """`baseline` draws one number per feature; `measure` joins it with a patients x features block of levels."""

    baseline: Callable[[np.random.Generator, int], np.ndarray]
    measure: Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]


def _counts(rng: np.random.Generator, level: np.ndarray, log_mean: np.ndarray) -> np.ndarray:
    log_depth = rng.normal(0, 0.35, (len(level), 1)).astype(np.float32)
    # The cap keeps every count a whole number in float32.
    return rng.poisson(np.exp(np.minimum(0.5 * level + log_mean + log_depth, 16)))


def _methylation_baseline(rng: np.random.Generator, size: int) -> np.ndarray:
    """Logits: most sites are nearly unmethylated or nearly methylated."""
    return rng.normal(rng.choice([-2.5, 0, 2], size, p=[0.4, 0.2, 0.4]), 0.5)


def _mutation_threshold(rng: np.random.Generator, size: int) -> np.ndarray:
    """A few genes are mutated in a third of the patients, and most in a few per cent."""
    return np.maximum(2.4 - rng.exponential(0.45, size), 0.3)


_COUNTS = Assay(lambda rng, size: rng.normal(4.5, 2, size), _counts)

ASSAYS = {
    "mrna": _COUNTS,
    "mirna": _COUNTS,
    "methylation": Assay(_methylation_baseline, lambda _, level, logit: expit(0.7 * level + logit)),
    "mutation": Assay(_mutation_threshold, lambda _, level, threshold: level > threshold),
    "cnv": Assay(
        lambda rng, size: rng.normal(0, 0.3, size),
        lambda _, level, bias: np.clip(np.rint(0.5 * (level + bias)), -2, 2) + 0,
    ),
    "protein": Assay(lambda rng, size: rng.normal(0, 1, size), lambda _, level, mean: level + mean),
}


def assay_for(name: str) -> Assay:
    """The assay that an omics' name starts with, so that "mrna_tumour" is counted like "mrna"."""
    for kind, assay in ASSAYS.items():
        if name.startswith(kind):
            return assay
    raise InputError(f"Cannot simulate an omics called '{name}'. Start its name with one of: {', '.join(ASSAYS)}.")
