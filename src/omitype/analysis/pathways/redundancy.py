"""Terms that were found through much the same genes."""

from collections.abc import Iterable, Sequence

import numpy as np

REDUNDANT_SHARE = 0.5


def better_twins(genes: Sequence[Iterable[object]], terms: Iterable[str], nested: bool = False) -> np.ndarray:
    """For each term, from the best down, the better one that is kept and shares half their genes, or None.

    That is half of the genes in either or, with `nested`, half of the shorter list.
    """
    kept: list[tuple[str, set[object]]] = []
    twins: list[str | None] = []
    for term, own in zip(terms, map(set, genes), strict=True):
        twins.append(next((better for better, its in kept if _are_alike(own, its, nested)), None))
        if twins[-1] is None:
            kept.append((term, own))
    return np.array(twins, dtype=object)


def _are_alike(first: set[object], second: set[object], nested: bool) -> bool:
    shared = len(first & second)
    return shared >= REDUNDANT_SHARE * (min(len(first), len(second)) if nested else len(first) + len(second) - shared)
