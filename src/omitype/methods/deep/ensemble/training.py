"""The training loop for any number of ensemble members at once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
from torch import Tensor

from omitype.methods.deep.checkpoint import Checkpoint
from omitype.methods.deep.ensemble.inputs import GroupedInputs, MemberBatch
from omitype.methods.deep.ensemble.layers import Dense
from omitype.methods.deep.ensemble.network import Ensemble
from omitype.methods.deep.training import Training


class EnsembleTraining(Training):
    """Member i sees only the patients in `subsets[i]`, and draws only from `seeds[i]`. Losses have a value for each."""

    def __init__(
        self, network: Ensemble, inputs: GroupedInputs, subsets: Sequence[np.ndarray], seeds: Sequence[int]
    ) -> None:
        super().__init__(network, network.stages(inputs, subsets, seeds), inputs, network.recipe, seeds[0])
        self.subsets, self.seeds = subsets, seeds
        self.first_losses = inputs.present.new_zeros(len(self.stages), len(seeds))

    def run(self, title: str, checkpoint: Checkpoint | None = None) -> None:
        super().run(title, checkpoint)
        for layer in self.network.modules():
            if isinstance(layer, Dense):
                layer.scratch.clear()

    def _goes_on(self, number: int, epoch: int) -> bool:
        goes_on = super()._goes_on(number, epoch)
        if (stopped := ~self.network.active).any():
            for momentum in self.optimiser.means:
                momentum.view(len(stopped), -1)[stopped] = 0
        return goes_on

    def _batches(self, number: int, epoch: int) -> Iterator[MemberBatch]:
        generators = [np.random.default_rng([seed, number, epoch]) for seed in self.seeds]
        longest = max(map(len, self.subsets))
        size = self.recipe.batch_size or longest
        order = np.full((len(self.subsets), min(longest, size) if self.recipe.one_batch_epochs else longest), -1)
        for row, subset, generator in zip(order, self.subsets, generators, strict=True):
            drawn = generator.choice(subset, min(len(subset), len(row)), replace=False)
            row[: len(drawn)] = drawn
        for rows in np.split(order, range(size, order.shape[1], size), axis=1):
            yield self.inputs.batch(rows, generators)

    def _seeded(self, *position: int) -> AbstractContextManager[None]:
        """Members bring their own generators, so fits in other threads need not wait for torch's."""
        return nullcontext()

    def _weighted(self, terms: Mapping[str, Tensor], weights: Mapping[str, float]) -> Tensor:
        return super()._weighted(terms, weights) * self.network.active

    def _record(self, number: int, epoch: int, means: Tensor) -> None:
        super()._record(number, epoch, means.sum(dim=1) / self.network.active.sum())
