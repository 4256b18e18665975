"""Whether the omics bear out what a column of the clinical table seems to say of the samples."""

import numpy as np
import pandas as pd

COMPARED_FEATURES = 1000
_FEWEST_ON_A_SIDE = 3
_FEWEST_PAIRS = 10


def stand_apart(marked: pd.Series, view: pd.DataFrame) -> bool:
    """Whether nearly every sample is more like the others on its side of `marked` than like those on the other."""
    marked = marked[marked.index.isin(view.index) & ~marked.index.duplicated()].sort_index()
    side = marked.to_numpy(bool)
    if min(side.sum(), (~side).sum()) < _FEWEST_ON_A_SIDE:
        return False
    profiles = _profiles(view, marked.index)
    for own, other in ((profiles[side], profiles[~side]), (profiles[~side], profiles[side])):
        rest = (own.sum(axis=0) - own) / (len(own) - 1)
        to_own, to_other = (np.linalg.norm(own - centre, axis=1) for centre in (rest, other.mean(axis=0)))
        if (to_own < to_other).mean() < 0.8:
            return False
    return True


def are_neighbours(cells: pd.Series, view: pd.DataFrame) -> bool:
    """Whether, for nearly every sample that shares its cell, the most similar sample is one of those."""
    cells = cells[cells.index.isin(view.index)].sort_index()
    shares = cells.duplicated(keep=False).to_numpy()
    # A few small groups of like samples can be subtypes, and IDs are neither plain words nor decimals.
    if cells[shares].nunique() < _FEWEST_PAIRS or cells.str.fullmatch(r"\D+|-?\d*\.\d+").any():
        return False
    profiles = _profiles(view, cells.index)
    judged = np.flatnonzero(shares)[:200]
    likeness = profiles[judged] @ profiles.T
    likeness[np.arange(len(judged)), judged] = -np.inf
    return bool((cells.to_numpy()[likeness.argmax(axis=1)] == cells.to_numpy()[judged]).mean() >= 0.8)


def _profiles(view: pd.DataFrame, samples: pd.Index) -> np.ndarray:
    """Each sample's ranks in a spread of the features, centred and of length 1."""
    features = view.columns.sort_values()[:: max(1, view.shape[1] // COMPARED_FEATURES)]
    ranks = view[features].loc[samples].rank(pct=True).fillna(0.5).to_numpy(np.float32) - 0.5
    ranks -= ranks.mean(axis=1, keepdims=True)
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9))
