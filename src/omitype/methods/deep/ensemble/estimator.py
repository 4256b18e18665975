"""The estimator around an ensemble. A plain fit is an ensemble of one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from omitype.methods.deep.ensemble.inputs import GroupedInputs
from omitype.methods.deep.ensemble.layers import Blueprint
from omitype.methods.deep.ensemble.linear_start import LinearSolution
from omitype.methods.deep.ensemble.network import Ensemble
from omitype.methods.deep.ensemble.training import EnsembleTraining
from omitype.methods.deep.estimator import DeepMethod
from omitype.methods.deep.hardware import has_bfloat16
from omitype.methods.deep.inputs import Batch
from omitype.methods.kmeans import kmeans
from omitype.preprocess import Prepared


@dataclass(eq=False, repr=False, kw_only=True)
class EnsembleMethod(DeepMethod):
    """Base of MOCSS and DILCR. See `DeepMethod` for more attributes.

    Attributes
    ----------
    shared_codes_, specific_codes_
        By omics, patients x code width tables for the patients who have it.
    """

    code_width: int | None = None
    temperature: float | None = None
    linear_start: bool | None = None
    mixed_precision: bool | None = None

    def _ensemble(self, blueprint: Blueprint, n_patients: int) -> Ensemble:
        raise NotImplementedError

    def _training(self, inputs: Batch) -> EnsembleTraining:
        return self._members(inputs, [np.arange(len(inputs))], _member_seeds(self.seed_, 1))

    def _members(self, inputs: Batch, subsets: Sequence[np.ndarray], seeds: Sequence[int]) -> EnsembleTraining:
        recipe, device, grouped = self.recipe(), inputs.present.device, self._grouped(inputs)
        product_type = torch.bfloat16 if recipe.mixed_precision and has_bfloat16(device) else torch.float32
        # The key sets these streams apart from those of the epochs.
        generators = [np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0,))) for seed in seeds]
        network = self._ensemble(Blueprint(generators, grouped.groups, product_type), len(inputs))
        if recipe.linear_start:
            scores, present = grouped.blocks[0].cpu().numpy(), inputs.present.cpu().numpy()
            network.start_from(LinearSolution.fit(scores, present, subsets, recipe.code_width))
        return EnsembleTraining(network.to(device), grouped, subsets, seeds)

    def _grouped(self, inputs: Batch) -> GroupedInputs:
        return GroupedInputs.of(inputs, self.recipe().on_axes)

    def _fit_embedding(self, data: Prepared, inputs: Batch) -> np.ndarray:
        codes, self._regressions = self.network_.completed_codes(self._grouped(inputs), subsets=[np.arange(len(data))])
        self._keep_codes(data, codes)
        return self.network_.represent(codes)[0].cpu().numpy()

    def _embed(self, inputs: Batch) -> np.ndarray:
        codes, _ = self.network_.completed_codes(self._grouped(inputs), self._regressions)
        return self.network_.represent(codes)[0].numpy()

    def _find_centres(self, embedding: np.ndarray) -> np.ndarray:
        return kmeans(embedding, self.n_clusters, _member_seeds(self.seed_, 1)[0])[1]

    def _keep_codes(self, data: Prepared, codes: Tensor) -> None:
        self.shared_codes_, self.specific_codes_ = (
            {
                name: pd.DataFrame(values[view.rows], index=data.samples[view.rows])
                for (name, view), values in zip(data.views.items(), codes[0, :, tower].cpu().numpy(), strict=True)
            }
            for tower in range(2)
        )


def _member_seeds(seed: int, n_members: int) -> list[int]:
    return np.random.SeedSequence(seed).generate_state(n_members).tolist()
