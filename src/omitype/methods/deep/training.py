"""The training loop of both methods, for any number of ensemble members at once."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from omitype.core.errors import FitError, OmitypeError
from omitype.core.progress import track
from omitype.methods.deep.checkpoint import Checkpoint
from omitype.methods.deep.inputs import Inputs
from omitype.methods.deep.layers import Dense
from omitype.methods.deep.network import Network, Stage

# An epoch whose loss is this many times that of the stage's first batch has diverged.
DIVERGENCE = 1000


class Optimiser:
    """Fused AdamW. The classes of `torch.optim` would import torch's compiler, which takes longer than a fast fit."""

    def __init__(self, network: nn.Module, learning_rate: float, weight_decay: float) -> None:
        self.learning_rate, self.weight_decay = learning_rate, weight_decay
        self.weights: list[Tensor] = list(network.parameters())
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.counts = [weight.new_zeros(()) for weight in self.weights]

    @torch.no_grad()
    def step(self) -> None:
        """Update the weights that have a gradient, and forget it."""
        used = [position for position, weight in enumerate(self.weights) if weight.grad is not None]
        weights, means, squares, counts = (
            [tensors[position] for position in used]
            for tensors in (self.weights, self.means, self.squares, self.counts)
        )
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        adamw(
            weights, gradients, means, squares, [], counts, fused=True, amsgrad=False, maximize=False,
            beta1=0.9, beta2=0.999, eps=1e-8, lr=self.learning_rate, weight_decay=self.weight_decay,
        )  # fmt: skip
        for weight in weights:
            weight.grad = None

    def halt(self, stopped: Tensor) -> None:
        """Take the momentum from the members that have stopped."""
        for mean in self.means:
            mean.view(len(stopped), -1)[stopped] = 0

    def state(self) -> dict[str, Tensor]:
        """The live tensors, by name."""
        return {f"optimiser.{number}": tensor for number, tensor in enumerate(self.means + self.squares + self.counts)}


class Training:
    """One run, in which member i sees only the patients in `subsets[i]`.

    Each epoch draws its randomness from the seed, the member and its own number. So members do not depend on
    one another, and a run that resumes needs no generator's state.
    """

    def __init__(self, network: Network, inputs: Inputs, subsets: Sequence[np.ndarray], seeds: Sequence[int]) -> None:
        self.network, self.inputs, self.subsets, self.seeds = network, inputs, subsets, seeds
        self.recipe = network.recipe
        self.stages = network.stages(inputs, subsets, seeds)
        self.optimiser = Optimiser(network, self.recipe.learning_rate, self.recipe.weight_decay)
        self.epochs_done = torch.zeros(len(self.stages), dtype=torch.int64)
        self.first_losses = inputs.present.new_zeros(len(self.stages), len(subsets))
        self.losses = [torch.zeros(stage.epochs, len(stage.loss_weights)) for stage in self.stages]

    @torch.enable_grad()
    def run(self, title: str, checkpoint: Checkpoint | None = None) -> None:
        """Train to the end, from the checkpoint if it holds this run."""
        if checkpoint and (saved := checkpoint.load()):
            for name, tensor in self._state().items():
                tensor.copy_(saved.pop(name))
        reached = max(self.epochs_done.nonzero().flatten().tolist(), default=0)
        for number, stage in list(enumerate(self.stages))[reached:]:
            remaining = range(int(self.epochs_done[number]), stage.epochs)
            for epoch in track(remaining, f"{title}: {stage.name}", len(remaining)):
                active = stage.before_epoch(epoch) if stage.before_epoch else None
                if active is not None and not active.any():
                    break
                self.train_epoch(number, epoch, active)
                if checkpoint and checkpoint.is_due:
                    checkpoint.save(self._state())
        if checkpoint and checkpoint.awaits_result:
            with suppress(OmitypeError):  # A disk that is too full for the weights may still hold the result.
                checkpoint.save(self._state())
        for layer in self.network.modules():
            if isinstance(layer, Dense):
                layer.scratch.clear()

    def train_epoch(self, number: int, epoch: int, active: Tensor | None = None) -> None:
        """One epoch of the stage with that number, for the `active` members or for all."""
        stage = self.stages[number]
        generators = [np.random.default_rng([seed, number, epoch]) for seed in self.seeds]
        weights = self.first_losses.new_tensor(list(stage.loss_weights.values()))[:, None]
        if active is not None and not active.all():
            self.optimiser.halt(~active)
            weights = weights * active
        values = []
        for rows in self._batches(generators):
            terms = self.network.losses(self.inputs.batch(rows), stage.loss_weights, generators)
            weighted = torch.stack([terms[name] for name in stage.loss_weights]) * weights
            weighted.sum().backward()
            self.optimiser.step()
            values.append(weighted.detach())
        if epoch == 0:
            self.first_losses[number] = values[0].sum(dim=0)
        means = torch.stack(values).mean(dim=0)
        self._check(stage, epoch, means.sum(dim=0), self.first_losses[number])
        self.losses[number][epoch] = means.sum(dim=1) / (len(self.subsets) if active is None else active.sum())
        self.epochs_done[number] = epoch + 1

    def history(self) -> pd.DataFrame:
        """`stage`, `step` (epochs from 1, running on through the stages), `term` and its weighted `loss`."""
        rows, step = [], 0
        for stage, losses, done in zip(self.stages, self.losses, self.epochs_done.tolist(), strict=True):
            for values in losses[:done].tolist():
                step += 1
                rows += [(stage.name, step, *pair) for pair in zip(stage.loss_weights, values, strict=True)]
        return pd.DataFrame(rows, columns=["stage", "step", "term", "loss"])

    def _batches(self, generators: Sequence[np.random.Generator]) -> list[np.ndarray]:
        size = self.recipe.batch_size
        longest = min(max(map(len, self.subsets)), size if self.recipe.on_axes else math.inf)
        order = np.full((len(self.subsets), int(longest)), -1)
        for row, subset, generator in zip(order, self.subsets, generators, strict=True):
            drawn = generator.choice(subset, min(len(subset), len(row)), replace=False)
            row[: len(drawn)] = drawn
        return np.split(order, range(size, order.shape[1], size), axis=1)

    def _check(self, stage: Stage, epoch: int, totals: Tensor, first: Tensor) -> None:
        if not (totals.isfinite() & (totals <= DIVERGENCE * (first + 1))).all():
            raise FitError(
                f"The loss diverged in epoch {epoch + 1} of {stage.name} (it reached {totals.max():.3g}). "
                f"Lower learning_rate from {self.recipe.learning_rate:g}, or use another preset or method."
            )

    def _state(self) -> dict[str, Tensor]:
        progress = {"epochs_done": self.epochs_done, "first_losses": self.first_losses}
        losses = {f"losses.{number}": values for number, values in enumerate(self.losses)}
        return self.network.state_dict() | self.optimiser.state() | progress | losses
