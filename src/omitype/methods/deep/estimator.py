"""The estimator around a network: inputs, training, the embedding and new patients."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from omitype.cohort import Cohort
from omitype.core.errors import InputError
from omitype.methods.base import Method, Views, caller_order, omics_of, whole_seed
from omitype.methods.deep.checkpoint import Checkpoint
from omitype.methods.deep.hardware import (
    all_threads,
    choose_device,
    explaining_full_memory,
    has_bfloat16,
    torch_threads,
)
from omitype.methods.deep.inputs import Group, Inputs, Projection, Scaling
from omitype.methods.deep.layers import Blueprint
from omitype.methods.deep.linear_start import LinearSolution
from omitype.methods.deep.network import Network
from omitype.methods.deep.training import Training
from omitype.methods.kmeans import kmeans, nearest_centre
from omitype.preprocess import Prepared, View, ViewOptions

MISSING_CODES = (
    "A missing omics was left out of the loss, and its codes were predicted from the others by ridge regression."
)
# The paper presets hold about 40 kB of weights, gradients and moments for each feature.
MAX_PAPER_FEATURES = 150_000
# More members in one batch would no longer fit a CPU's cache.
MEMBERS_AT_ONCE = {"cpu": 8, "cuda": 64}


class DeepMethod(Method):
    """Base of MOCSS and DILCR.

    Attributes
    ----------
    shared_codes_, specific_codes_
        By omics, patients x code width tables for the patients who have it.
    centres_
        Clusters x dimensions, in the order of the labels.
    history_
        Each weighted loss term in each epoch: `stage`, `step`, `term`, `loss`.
    """

    device: str
    checkpoint: Path | None

    def recipe(self) -> Any:
        """The preset's settings, with this estimator's parameters in their place."""
        raise NotImplementedError

    def _published_scaling(self, view: View) -> Scaling:
        raise NotImplementedError

    def _build(self, blueprint: Blueprint, n_patients: int) -> Network:
        raise NotImplementedError

    def view_options(self) -> ViewOptions:
        """The paper presets take every feature."""
        return ViewOptions() if self.recipe().on_axes else ViewOptions(max_features=0)

    def check_size(self, n_patients: int, n_views: int) -> None:
        """Also refuse bad parameters and an absent device, before any work is done."""
        super().check_size(n_patients, n_views)
        self.recipe()
        choose_device(self.device)

    def transform(self, views: Views) -> np.ndarray:
        """Embed new patients, each regardless of the others. They may lack omics.

        Rows are ordered as `fit` orders them.
        """
        check_is_fitted(self)
        if isinstance(views, Prepared):
            data = views
        elif self.preprocessor_ is None:
            raise InputError("This estimator was fitted on prepared data. Prepare new patients in the same way.")
        else:
            data = self.preprocessor_.transform(Cohort(omics_of(views), features=self.preprocessor_.features))
        inputs = Inputs.gather(data, self._scalings, self._groups, torch.device("cpu"))
        if not inputs.present.any(dim=1).all():
            raise InputError(f"Some patients have none of the fitted omics ({', '.join(self._scalings)}).")
        with self._threads(), torch.no_grad():
            codes, _ = self._network.completed_codes(inputs, self._regressions)
            return self._network.represent(codes)[0].numpy()[caller_order(views, data.samples)]

    def predict(self, views: Views) -> np.ndarray:
        """The cluster whose centre is nearest to each new patient."""
        return nearest_centre(self.transform(views), self.centres_)

    @property
    def centres_(self) -> np.ndarray:
        return self._centres[np.argsort(self._numbering)]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The `training` table."""
        return self._training_tables(self.history_)

    def _training_tables(self, history: pd.DataFrame) -> dict[str, pd.DataFrame]:
        table = history.assign(method=type(self).__name__.lower())[["method", *history.columns]]
        return {"training": table} if len(table) else {}

    @explaining_full_memory()
    def _fit(self, data: Prepared) -> tuple[np.ndarray, np.ndarray]:
        self._scalings, self._groups, inputs = self._inputs(data)
        everyone, seeds = [np.arange(len(data))], _member_seeds(self.seed_, 1)
        checkpoint = None
        if self.checkpoint is not None:
            settings = f"{type(self).__name__} {self.recipe()} {self._groups} {self.n_clusters} {seeds}"
            checkpoint = Checkpoint(Path(self.checkpoint), inputs, settings)
        with self._threads(), torch.no_grad():
            training = self._training(inputs, self._groups, everyone, seeds)
            training.run(type(self).__name__, checkpoint)
            codes, self._regressions = training.network.completed_codes(inputs, subsets=everyone)
            self._network, codes = training.network.cpu().requires_grad_(False), codes.cpu()
            embedding = self._network.represent(codes)[0].numpy()
            self._describe(data, codes)
        self.history_ = training.history()
        self._centres = self._find_centres(embedding, seeds[0])
        if checkpoint and not checkpoint.awaits_result:
            checkpoint.remove()
        return nearest_centre(embedding, self._centres), embedding

    def _find_centres(self, embedding: np.ndarray, seed: int) -> np.ndarray:
        return kmeans(embedding, self.n_clusters, seed)[1]

    def _describe(self, data: Prepared, codes: Tensor) -> None:
        self.shared_codes_, self.specific_codes_ = (
            {
                name: pd.DataFrame(values[view.rows], index=data.samples[view.rows])
                for (name, view), values in zip(data.views.items(), codes[0, :, tower].numpy(), strict=True)
            }
            for tower in range(2)
        )

    def _inputs(self, data: Prepared) -> tuple[dict[str, Scaling], list[Group], Inputs]:
        scalings: dict[str, Scaling]
        if self.recipe().on_axes:
            projections = Projection.fit_all(data)
            scalings = dict(projections)
            groups = [Group(len(data.views), max(view.axes.scores.shape[1] for view in data.views.values()))]
            in_training: dict[str, Scaling] = {name: fitted.of_training_view for name, fitted in projections.items()}
        else:
            groups = [Group(1, view.values.shape[1]) for view in data.views.values()]
            if (n_features := sum(group.width for group in groups)) > MAX_PAPER_FEATURES:
                raise InputError(
                    f"The paper preset is limited to {MAX_PAPER_FEATURES:,} features in all; this cohort has "
                    f"{n_features:,}. Use the fast preset, or set max_features for the widest omics."
                )
            scalings = {name: self._published_scaling(view) for name, view in data.views.items()}
            in_training = scalings
        return scalings, groups, Inputs.gather(data, in_training, groups, choose_device(self.device))

    def _training(
        self, inputs: Inputs, groups: Sequence[Group], subsets: Sequence[np.ndarray], seeds: Sequence[int]
    ) -> Training:
        recipe, device = self.recipe(), inputs.present.device
        product_type = torch.bfloat16 if recipe.mixed_precision and has_bfloat16(device) else torch.float32
        # The key sets these streams apart from those of the epochs.
        generators = [np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0,))) for seed in seeds]
        network = self._build(Blueprint(generators, groups, product_type), len(inputs))
        if recipe.linear_start:
            scores, present = inputs.blocks[0].cpu().numpy(), inputs.present.cpu().numpy()
            network.start_from(LinearSolution.fit(scores, present, subsets, recipe.code_width))
        return Training(network.to(device), inputs, subsets, seeds)

    def _threads(self) -> AbstractContextManager[None]:
        return torch_threads(1 if self.recipe().on_axes else all_threads())


def _member_seeds(seed: int, n_members: int) -> list[int]:
    return np.random.SeedSequence(seed).generate_state(n_members).tolist()


@explaining_full_memory()
def embed_members(
    estimator: DeepMethod, data: Prepared, subsets: Sequence[np.ndarray]
) -> tuple[list[np.ndarray], dict[str, pd.DataFrame]]:
    """Train one network on each subset of the patients, as one batch, and embed all patients with each.

    Parameters
    ----------
    estimator
        Gives the settings, and is left as it is. Member i's seed follows from its `random_state` and i. No
        checkpoint is written.
    subsets
        Row positions in `data`. A member learns from its own patients only, in the principal axes of `data`.

    Returns
    -------
    embeddings
        Per member, patients x dimensions in the order of `data.samples`.
    tables
        `training`: the mean loss of the members.
    """
    estimator.check_size(min(map(len, subsets)), len(data.views))
    _, groups, inputs = estimator._inputs(data)
    seeds = _member_seeds(whole_seed(estimator.random_state), len(subsets))
    at_once = MEMBERS_AT_ONCE[inputs.present.device.type] if estimator.recipe().on_axes else 1
    embeddings: list[np.ndarray] = []
    histories = []
    with estimator._threads(), torch.no_grad():
        for start in range(0, len(subsets), at_once):
            members = slice(start, start + at_once)
            training = estimator._training(inputs, groups, subsets[members], seeds[members])
            training.run(type(estimator).__name__)
            codes, _ = training.network.completed_codes(inputs, subsets=subsets[members])
            embeddings.extend(training.network.represent(codes).cpu().numpy())
            histories += [training.history()] * len(training.subsets)
    history = pd.concat(histories).groupby(["stage", "step", "term"], sort=False, as_index=False).mean()
    return embeddings, estimator._training_tables(history)
