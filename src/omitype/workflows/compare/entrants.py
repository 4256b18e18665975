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
from omitype.methods.classical.graph import MAX_NETWORK_PATIENTS
from omitype.methods.missing import join_blocks
from omitype.methods.registry import DEFAULT_METHOD, create, entry
from omitype.preprocess import Preparation, Prepared, ViewOptions
from omitype.subtyping.resample import stability
from omitype.workflows.settings import Settings

# Fewer would be done before a process had loaded the libraries.
MANY_ENTRANTS = 8

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entrant:
    """One row of the comparison: an estimator, on all omics or on the one in `omics`."""

    name: str
    title: str
    estimator: Method
    omics: str | None = None


@dataclass(frozen=True)
class Outcome:
    """Labels and the measures that need no clinical data, or the reason why there are none."""

    labels: pd.Series | None = None
    measures: Mapping[str, float] | None = None
    reason: str = ""
    our_fault: bool = False


def method_entrants(names: list[str], settings: Settings) -> list[Entrant]:
    """Construct the methods first, so that a wrong name or parameter is refused before any work. k comes later."""
    for key, value in settings.parameters.items():
        if key not in names or not isinstance(value, Mapping):
            raise InputError(
                f"In a comparison each parameter belongs to one of the compared methods, and 'parameters.{key}' names "
                f"none. Write it as parameters.{names[0]}.NAME=VALUE."
            )
    entrants = []
    for name in names:
        preset = settings.preset if entry(name).takes("preset") else "fast"
        estimator = create(name, 2, settings.seed, preset, settings.device, **settings.parameters.get(name, {}))
        entrants.append(Entrant(name, entry(name).title, estimator))
    return entrants


def omics_entrants(names: Iterable[str], settings: Settings) -> list[Entrant]:
    """The default method on each omics alone."""
    default = partial(create, DEFAULT_METHOD, 2, settings.seed, device=settings.device)
    return [Entrant(f"{name} alone", f"{name} alone", default(), name) for name in names]


def fit_all(
    entrants: list[Entrant], preparation_for: Callable[[ViewOptions], Preparation], seed: int
) -> dict[str, Outcome]:
    """Fit each entrant on the preprocessing that it asks for. One that fails does not stop the others."""
    shared = preparation_for(ViewOptions()).data
    space = pd.DataFrame(join_blocks(shared.padded_scores(), shared.present), index=shared.samples)
    prepared = {
        options: preparation_for(options).data for options in {each.estimator.view_options() for each in entrants}
    }
    # What the methods share is computed first, so that its time is not charged to whichever of them starts.
    for view in shared.views.values() if len(shared) <= MAX_NETWORK_PATIENTS else ():
        view.squared_distances  # noqa: B018
    task = partial(_fit, prepared, space, seed)
    outcomes = map_tasks(task, entrants, "Comparing methods", distribute=True, processes=len(entrants) >= MANY_ENTRANTS)
    if all(outcome.labels is None for outcome in outcomes):
        raise FitError(f"No method can cluster this cohort. {outcomes[0].reason}")
    return {entrant.name: outcome for entrant, outcome in zip(entrants, outcomes, strict=True)}


def _fit(prepared: Mapping[ViewOptions, Prepared], space: pd.DataFrame, seed: int, entrant: Entrant) -> Outcome:
    """Fit and refit one entrant. Its silhouette is taken in `space`, which all entrants share."""
    estimator = entrant.estimator
    data = prepared[estimator.view_options()]
    try:
        if entrant.omics is not None:
            data = data.subset(omics=[entrant.omics])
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
        return Outcome(reason=str(error))
    except Exception as error:
        logger.debug("%s failed", entrant.name, exc_info=True)
        return Outcome(reason=f"It failed with {error!r}", our_fault=True)
    return Outcome(pd.Series(subtype_names(labels), index=data.samples), measures)
