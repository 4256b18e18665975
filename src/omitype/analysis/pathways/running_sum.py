"""GSEA's enrichment score (Subramanian et al. 2005), and its distribution over random sets of genes."""

from typing import NamedTuple

import numpy as np

from omitype.analysis.permutation import never_zero

N_RANDOM_SETS = 1000
_N_SIZES = 8
_FEWEST_FOR_MEAN, _FEWEST_FOR_VARIANCE = 5, 20


class Sets(NamedTuple):
    """Sets of places in a ranking, end to end and each in rising order. `bounds` has their starts, then the end."""

    places: np.ndarray
    bounds: np.ndarray


def enrichment_scores(sets: Sets, weights: np.ndarray) -> np.ndarray:
    """Each set's running sum at its furthest from zero. `weights` are the sizes of the ranked statistics."""
    after, before = _running_sums(sets, weights)
    high, low = np.maximum.reduceat(after, sets.bounds[:-1]), np.minimum.reduceat(before, sets.bounds[:-1])
    return np.where(high >= -low, high, low)


def leading_edge(places: np.ndarray, weights: np.ndarray, score: float) -> np.ndarray:
    """The places of one set from its end of the ranking to the peak of its running sum."""
    after, before = _running_sums(Sets(places, np.array([0, len(places)])), weights)
    return places[: after.argmax() + 1] if score > 0 else places[before.argmin() :][::-1]


def _running_sums(sets: Sets, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum just after each member, and just before it: it peaks nowhere else."""
    starts, sizes = sets.bounds[:-1], np.diff(sets.bounds)
    steps = weights[sets.places] + 1e-12  # A set whose weights are all zero takes equal steps.
    steps /= np.repeat(np.add.reduceat(steps, starts), sizes)
    # Each set's steps add up to 1, so one sum can run through them all.
    after = steps.copy()
    after[starts[1:]] -= 1
    np.cumsum(after, out=after)
    misses = sets.places - np.arange(len(steps), dtype=np.int32) + np.repeat(starts, sizes)
    after -= misses / np.repeat(len(weights) - sizes, sizes)
    return after, after - steps


class RandomSets:
    """Random sets of a few sizes, which stand for every size between them, and serve every ranking."""

    def __init__(self, sizes: np.ndarray, n_genes: int, rng: np.random.Generator) -> None:
        self._sizes, self._drawn = sizes, np.unique(sizes)
        if len(self._drawn) > _N_SIZES:
            self._drawn = np.unique(np.geomspace(sizes.min(), sizes.max(), _N_SIZES).round().astype(int))
        draws = np.array([rng.choice(n_genes, sizes.max(), replace=False) for _ in range(N_RANDOM_SETS)], np.int32)
        self._sets = [
            Sets(np.sort(draws[:, :size]).ravel(), np.arange(N_RANDOM_SETS + 1, dtype=np.int32) * size)
            for size in self._drawn.tolist()
        ]

    def judge(self, scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each score over the mean of random sets of its size and sign (the NES), and its p among those.

        The tail is that of a gamma distribution with their mean and variance, as counting cannot resolve it.
        """
        from scipy.special import gammaincc

        null = np.array([enrichment_scores(sets, weights) for sets in self._sets])
        nes, p = np.zeros(len(scores)), np.ones(len(scores))
        for sign in (1, -1):
            alike = sign * null > 0
            # In a lopsided ranking few random sets have one sign. Those of both, which score higher, stand in.
            moments = [
                moment(np.abs(null), axis=1, where=alike | (alike.sum(axis=1, keepdims=True) < fewest))
                for moment, fewest in ((np.mean, _FEWEST_FOR_MEAN), (np.var, _FEWEST_FOR_VARIANCE))
            ]
            own = sign * scores > 0
            mean, variance = (
                np.exp(np.interp(np.log(self._sizes[own]), np.log(self._drawn), np.log(moment + 1e-12)))
                for moment in moments
            )
            nes[own] = scores[own] / mean
            p[own] = gammaincc(mean**2 / variance, sign * scores[own] * mean / variance)
        return nes, never_zero(p)
