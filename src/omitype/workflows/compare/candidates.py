"""The rows of a comparison, and fitting them. Nothing here sees the clinical table."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from omitype.analysis.structure.geometry import silhouettes
from omitype.core.errors import FitError, InputError, OmitypeError
from omitype.core.labels import subtype_names
from omitype.core.parallel import map_tasks
from omitype.methods.base import Method
from omitype.methods.missing import join_blocks
from omitype.methods.registry import DEFAULT_METHOD, create, entry
from omitype.preprocess import Preparation, Prepared, ViewOptions
from omitype.settings.values import Settings
from omitype.subtyping.resample import stability

# Fewer would be done before a process had loaded the libraries.
MANY_CANDIDATES = 8

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    """One row of the comparison: an estimator, on all omics or on the one in `omics`."""

    name: str
    title: str
    estimator: Method
    omics: str | None = None


@dataclass(frozen=True)
class Clustering:
    """Labels and the measures that need no clinical data, or the reason why there are none."""

    labels: pd.Series | None = None
    measures: Mapping[str, float] | None = None
    reason: str = ""
    our_fault: bool = False


def method_candidates(names: list[str], settings: Settings) -> list[Candidate]:
    """Construct the methods first, so that a wrong name or parameter is refused before any work. k comes later."""
    for key, value in settings.parameters.items():
        if key not in names or not isinstance(value, Mapping):
            raise InputError(
                f"In a comparison each parameter belongs to one of the compared methods, and 'parameters.{key}' names "
                f"none. Write it as parameters.{names[0]}.NAME=VALUE."
            )
    candidates = []
    for name in names:
        preset = settings.preset if entry(name).takes("preset") else "fast"
        estimator = create(name, 2, settings.seed, preset, settings.device, **settings.parameters.get(name, {}))
        candidates.append(Candidate(name, entry(name).title, estimator))
    return candidates


def omics_candidates(names: Iterable[str], settings: Settings) -> list[Candidate]:
    """The default method on each omics alone."""
    default = partial(create, DEFAULT_METHOD, 2, settings.seed, device=settings.device)
    return [Candidate(f"{name} alone", f"{name} alone", default(), name) for name in names]


def fit_all(
    candidates: list[Candidate], preparation_for: Callable[[ViewOptions], Preparation], seed: int
) -> dict[str, Clustering]:
    """Fit each candidate on the preprocessing that it asks for. One that fails does not stop the others."""
    shared = preparation_for(ViewOptions()).data
    space = pd.DataFrame(join_blocks(shared.padded_scores(), shared.present), index=shared.samples)
    prepared = {
        options: preparation_for(options).data for options in {each.estimator.view_options() for each in candidates}
    }
    task = partial(_fit, prepared, space, seed)
    clusterings = map_tasks(
        task, candidates, "Comparing methods", distribute=True, processes=len(candidates) >= MANY_CANDIDATES
    )
    if all(clustering.labels is None for clustering in clusterings):
        raise FitError(f"No method can cluster this cohort. {clusterings[0].reason}")
    return {candidate.name: clustering for candidate, clustering in zip(candidates, clusterings, strict=True)}


def _fit(prepared: Mapping[ViewOptions, Prepared], space: pd.DataFrame, seed: int, candidate: Candidate) -> Clustering:
    """Fit and refit one candidate. Its silhouette is taken in `space`, which all candidates share."""
    estimator = candidate.estimator
    data = prepared[estimator.view_options()]
    try:
        if candidate.omics is not None:
            data = data.subset(omics=[candidate.omics])
        # This loads whatever the method needs, PyTorch above all, before its time is taken.
        estimator.check_size(len(data), len(data.views))
        # This thread's own time, which does not depend on what else is running.
        start = time.thread_time()
        labels = estimator.fit(data).labels_
        seconds = time.thread_time() - start
        measures = {
            "n_patients": len(data),
            "smallest_subtype": int(np.bincount(labels).min()),
            "stability": stability(estimator, data, seed),
            "silhouette": silhouettes(space.loc[data.samples].to_numpy(), labels)[0].mean(),
            "silhouette_own": silhouettes(estimator.embedding_, labels)[0].mean(),
            "seconds": seconds,
        }
    except OmitypeError as error:
        return Clustering(reason=str(error))
    except Exception as error:
        logger.debug("%s failed", candidate.name, exc_info=True)
        return Clustering(reason=f"It failed with {error!r}", our_fault=True)
    return Clustering(pd.Series(subtype_names(labels), index=data.samples), measures)
