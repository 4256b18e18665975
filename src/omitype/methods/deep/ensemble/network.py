"""What the ensemble's training loop and estimator need of a method's network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from omitype.core.errors import InputError
from omitype.methods.deep.ensemble.inputs import GroupedInputs, MemberBatch
from omitype.methods.deep.ensemble.layers import Blueprint
from omitype.methods.deep.ensemble.linear_start import LinearSolution
from omitype.methods.deep.inputs import CHUNK, require_finite
from omitype.methods.deep.recipe import Recipe, limited
from omitype.methods.deep.training import Stage
from omitype.methods.missing import BlockRegression


@dataclass(frozen=True, kw_only=True)
class EnsembleRecipe(Recipe):
    """The settings that MOCSS and DILCR both have."""

    linear_start: bool
    mixed_precision: bool
    code_width: int = limited(2, 1024, whole=True)
    # Below that temperature, the exponential of a similarity overflows.
    temperature: float = limited(0.02)

    def __post_init__(self) -> None:
        if self.linear_start and not self.on_axes:
            raise InputError("linear_start works on principal axes, so it needs the fast preset.")


class Ensemble(nn.Module):
    """An ensemble of networks that give each view a shared and a specific code.

    Every parameter's first axis runs over the members, slowest. Only those that are `active` still train.
    """

    active: Tensor

    def __init__(self, recipe: Any, blueprint: Blueprint) -> None:
        super().__init__()
        self.recipe, self.n_members, self.n_views = recipe, len(blueprint.generators), blueprint.n_views
        self.register_buffer("active", torch.ones(self.n_members, dtype=torch.bool))

    def encode(self, batch: MemberBatch) -> Tensor:
        """Members x views x 2 x patients x width: the shared code, then the specific one."""
        raise NotImplementedError

    def represent(self, codes: Tensor) -> Tensor:
        """From codes with every view filled in to the members x patients x dimensions that are clustered."""
        raise NotImplementedError

    def losses(self, batch: MemberBatch, terms: Mapping[str, float]) -> dict[str, Tensor]:
        """Each member's unweighted value of the named terms."""
        raise NotImplementedError

    def stages(self, inputs: GroupedInputs, subsets: Sequence[np.ndarray], seeds: Sequence[int]) -> list[Stage]:
        """The course of training."""
        raise NotImplementedError

    def start_from(self, solution: LinearSolution) -> None:
        """Set the weights so that the network begins close to its linear form."""
        raise NotImplementedError

    def patients_per_sum(self, batch: MemberBatch) -> Tensor | float:
        """On axes, terms that the papers sum over a batch are averaged, so that their balance ignores its size."""
        return batch.present.amax(dim=1).sum(dim=1).clamp(min=1) if self.recipe.on_axes else 1.0

    @torch.no_grad()
    def completed_codes(
        self, inputs: GroupedInputs, regressions: Sequence[BlockRegression] = (), subsets: Sequence[np.ndarray] = ()
    ) -> tuple[Tensor, Sequence[BlockRegression]]:
        """All patients' codes, those of missing omics predicted from the others, and the regressions used.

        Give each member's regression, or the `subsets` of patients to fit them on.
        """
        chunks = np.split(np.arange(len(inputs)), range(CHUNK, len(inputs), CHUNK))
        codes = torch.cat([self.encode(inputs.batch(np.tile(rows, (self.n_members, 1)))) for rows in chunks], dim=3)
        present = inputs.present.cpu().numpy() > 0
        blocks = require_finite(codes).transpose(2, 3).flatten(3).cpu().numpy()
        regressions = regressions or [
            BlockRegression.fit(list(member[:, rows]), present[rows])
            for member, rows in zip(blocks, subsets, strict=True)
        ]
        if present.all():
            return codes, regressions
        joined = [fitted.complete(list(member), present) for fitted, member in zip(regressions, blocks, strict=True)]
        filled = torch.from_numpy(np.stack(joined)).unflatten(2, (present.shape[1], 2, -1))
        return filled.permute(0, 2, 3, 1, 4).to(codes.device), regressions


def squared_error(rebuilt: Sequence[Tensor], batch: MemberBatch) -> Tensor:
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
