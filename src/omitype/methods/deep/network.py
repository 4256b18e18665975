"""What the training loop and the estimator need of a method's network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from omitype.core.errors import FitError, InputError
from omitype.methods.deep.inputs import Batch, Inputs
from omitype.methods.deep.linear_start import LinearSolution
from omitype.methods.missing import BlockRegression

# Outside training, patients pass through a network this many at a time.
CHUNK = 512


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings that both methods have; a preset is one recipe.

    Attributes
    ----------
    on_axes
        Train on principal axes. An epoch is then one random batch, and terms that the papers sum over a batch
        are averaged, so that neither time nor the balance of the terms depends on the cohort's size.
    loss_weights
        By the name of the term. A term of weight 0 is not computed.
    """

    on_axes: bool
    linear_start: bool
    mixed_precision: bool
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    code_width: int
    temperature: float
    loss_weights: Mapping[str, float]

    def weights_where(self, applies: Mapping[str, bool]) -> dict[str, float]:
        """The weights of the terms that apply and count."""
        weights = {term: weight for term, weight in self.loss_weights.items() if weight and applies.get(term, True)}
        if not weights:
            raise InputError("No term of the loss is left to train with. Switch one on, or give it a weight.")
        return weights


@dataclass(frozen=True)
class Stage:
    """Epochs under one loss. `before_epoch` takes the epoch's number, and says which members still train."""

    name: str
    epochs: int
    loss_weights: Mapping[str, float]
    before_epoch: Callable[[int], Tensor] | None = None


class Network(nn.Module):
    """An ensemble of networks that give each view a shared and a specific code.

    Every parameter's first axis runs over the members, slowest.
    """

    recipe: Any
    n_members: int

    def encode(self, batch: Batch) -> Tensor:
        """Members x views x 2 x patients x width: the shared code, then the specific one."""
        raise NotImplementedError

    def represent(self, codes: Tensor) -> Tensor:
        """From codes with every view filled in to the members x patients x dimensions that are clustered."""
        raise NotImplementedError

    def losses(
        self, batch: Batch, terms: Mapping[str, float], generators: Sequence[np.random.Generator]
    ) -> dict[str, Tensor]:
        """Each member's unweighted value of the named terms."""
        raise NotImplementedError

    def stages(self, inputs: Inputs, subsets: Sequence[np.ndarray], seeds: Sequence[int]) -> list[Stage]:
        """The course of training."""
        raise NotImplementedError

    def start_from(self, solution: LinearSolution) -> None:
        """Set the weights so that the network begins close to its linear form."""
        raise NotImplementedError

    def patients_per_sum(self, batch: Batch) -> Tensor | float:
        """What divides a sum over the batch: see `Recipe.on_axes`."""
        return batch.present.amax(dim=1).sum(dim=1).clamp(min=1) if self.recipe.on_axes else 1.0

    @torch.no_grad()
    def completed_codes(
        self, inputs: Inputs, regressions: Sequence[BlockRegression] = (), subsets: Sequence[np.ndarray] = ()
    ) -> tuple[Tensor, Sequence[BlockRegression]]:
        """All patients' codes, those of missing omics predicted from the others, and the regressions used.

        Give each member's regression, or the `subsets` of patients to fit them on.
        """
        chunks = np.split(np.arange(len(inputs)), range(CHUNK, len(inputs), CHUNK))
        codes = torch.cat([self.encode(inputs.batch(np.tile(rows, (self.n_members, 1)))) for rows in chunks], dim=3)
        if not codes.isfinite().all():
            raise FitError("The network's codes are not finite. Lower learning_rate, and check the data's scale.")
        present = inputs.present.cpu().numpy() > 0
        blocks = codes.transpose(2, 3).flatten(3).cpu().numpy()
        regressions = regressions or [
            BlockRegression.fit(list(member[:, rows]), present[rows])
            for member, rows in zip(blocks, subsets, strict=True)
        ]
        if present.all():
            return codes, regressions
        joined = [fitted.complete(list(member), present) for fitted, member in zip(regressions, blocks, strict=True)]
        filled = torch.from_numpy(np.stack(joined)).unflatten(2, (present.shape[1], 2, -1))
        return filled.permute(0, 2, 3, 1, 4).to(codes.device), regressions


def squared_error(rebuilt: Sequence[Tensor], batch: Batch) -> Tensor:
    """Per member, the sum over views, towers, patients and features, without the omics that patients lack."""
    errors = [
        _SquaredDistance.apply(outputs, block.unsqueeze(2)).sum(dim=2)
        for outputs, block in zip(rebuilt, batch.blocks, strict=True)
    ]
    return (torch.cat(errors, dim=1) * batch.present).sum(dim=(1, 2))


class _SquaredDistance(torch.autograd.Function):
    """Along the last axis. Autograd's own version allocates five arrays as wide as the features; this, one."""

    @staticmethod
    def forward(context: Any, outputs: Tensor, targets: Tensor) -> Tensor:
        context.difference = outputs - targets
        return torch.linalg.vector_norm(context.difference, dim=-1).square_()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.difference.mul_(2 * gradients[0].unsqueeze(-1)), None
