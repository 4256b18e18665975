"""The omics stacked, so that one product serves every member and view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from omitype.methods.deep.inputs import Batch


@dataclass(frozen=True)
class Group:
    """Consecutive views that are padded to one width."""

    n_views: int
    width: int


@dataclass(frozen=True)
class MemberBatch:
    """The patients that each member sees in one step.

    Attributes
    ----------
    blocks
        Per group, members x views x patients x features.
    present
        Members x views x patients: 1 where the patient has the omics. Padding has none.
    rows
        Members x patients: positions in the cohort.
    generators
        Each member's source of noise, in training.
    """

    blocks: list[Tensor]
    present: Tensor
    rows: Tensor
    generators: Sequence[np.random.Generator] = ()


@dataclass(frozen=True)
class GroupedInputs:
    """A cohort on the device: per group patients x views x features, and patients x views `present`."""

    blocks: list[Tensor]
    present: Tensor

    @classmethod
    def of(cls, inputs: Batch, on_axes: bool) -> Self:
        """Axes are about as many in every omics, so they form one group. Features form one for each."""
        if not on_axes:
            return cls([view.unsqueeze(1) for view in inputs.views], inputs.present)
        padded = [pad(view, (0, max(inputs.widths) - view.shape[1])) for view in inputs.views]
        return cls([torch.stack(padded, dim=1)], inputs.present)

    @property
    def groups(self) -> list[Group]:
        return [Group(*block.shape[1:]) for block in self.blocks]

    def __len__(self) -> int:
        return len(self.present)

    def batch(self, rows: np.ndarray, generators: Sequence[np.random.Generator] = ()) -> MemberBatch:
        """Take members x patients positions, where -1 is padding."""
        index = torch.from_numpy(rows).to(self.present.device)
        present = (self.present[index] * (index >= 0)[..., None]).transpose(1, 2).contiguous()
        index = index.clamp(min=0)
        blocks = [block.index_select(0, index.flatten()).unflatten(0, rows.shape) for block in self.blocks]
        return MemberBatch([block.transpose(1, 2) for block in blocks], present, index, generators)
