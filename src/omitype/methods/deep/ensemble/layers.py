"""Layers that hold many independent copies: one per ensemble member, view and autoencoder.

Activations are members x (copies...) x patients x width, and all copies advance in one batched product.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from omitype.methods.deep.ensemble.inputs import Group

Activation = Callable[[Tensor], Tensor]

# From this many weights a copy, allocating a layer's gradient afresh costs more than a step's overhead.
LARGE_LAYER = 2**17


@dataclass(frozen=True)
class Blueprint:
    """What every layer of a network needs: a generator per member, and the type of its large products."""

    generators: Sequence[np.random.Generator]
    groups: Sequence[Group]
    product_type: torch.dtype = torch.float32

    @property
    def n_views(self) -> int:
        return sum(group.n_views for group in self.groups)

    def uniform(self, shape: tuple[int, ...], bound: float) -> nn.Parameter:
        """Members x `shape` weights between -`bound` and `bound`."""
        values = np.empty((len(self.generators), *shape), dtype=np.float32)
        for generator, member in zip(self.generators, values, strict=True):
            generator.random(dtype=np.float32, out=member)
        return nn.Parameter(torch.from_numpy(values).mul_(2 * bound).sub_(bound).flatten(0, -3))


class Dense(nn.Module):
    """Members x `copies` affine maps, initialised as `torch.nn.Linear` is."""

    def __init__(self, blueprint: Blueprint, copies: tuple[int, ...], n_in: int, n_out: int) -> None:
        super().__init__()
        self.shape = (len(blueprint.generators), *copies)
        self.weight = blueprint.uniform((*copies, n_in, n_out), 1 / math.sqrt(n_in))
        self.bias = blueprint.uniform((*copies, 1, n_out), 1 / math.sqrt(n_in))
        self.product_type = blueprint.product_type
        self.is_large = n_in * n_out >= LARGE_LAYER
        self.scratch: dict[tuple[str, torch.dtype], Tensor] = {}

    def forward(self, inputs: Tensor) -> Tensor:
        flat = inputs.expand(*self.shape, -1, -1).flatten(0, -3)
        if self.is_large and torch.is_grad_enabled():
            outputs = _LargeProduct.apply(flat, self.bias, self)
        else:
            outputs = torch.baddbmm(self.bias, flat, self.weight)
        return outputs.unflatten(0, self.shape)

    def buffer(self, purpose: str, dtype: torch.dtype) -> Tensor:
        """Memory of the weights' size that lasts from step to step."""
        if (purpose, dtype) not in self.scratch:
            self.scratch[purpose, dtype] = torch.empty_like(self.weight, dtype=dtype, requires_grad=False)
        return self.scratch[purpose, dtype]

    @torch.no_grad()
    def assign(self, matrices: Tensor) -> None:
        """Make the leading outputs exactly these maps of the leading inputs; the other outputs stay random."""
        n_in, n_out = matrices.shape[-2:]
        self.bias[..., :n_out] = 0
        self.weight[..., :n_out] = 0
        self.weight.unflatten(0, self.shape)[..., :n_in, :n_out] = matrices


class _LargeProduct(torch.autograd.Function):
    """A `Dense` layer's product in its `product_type`, which sets the weights' gradient in lasting memory."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, bias: Tensor, layer: Dense) -> Tensor:
        weight = layer.weight.detach()
        if layer.product_type != weight.dtype:
            weight = layer.buffer("product", layer.product_type).copy_(weight)
        context.layer, context.weight, context.inputs = layer, weight, inputs.detach().to(weight.dtype)
        return torch.bmm(context.inputs, weight).float().add_(bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, None]:
        layer, weight = context.layer, context.weight
        rounded = gradients[0].to(weight.dtype)
        by_inputs = torch.bmm(rounded, weight.mT).float() if context.needs_input_grad[0] else None
        # The rounded weights have now served, so their memory takes the gradient.
        by_weight = torch.bmm(context.inputs.mT, rounded, out=layer.buffer("product", weight.dtype))
        if by_weight.dtype != torch.float32:
            by_weight = layer.buffer("gradient", torch.float32).copy_(by_weight)
        layer.weight.grad = by_weight
        return by_inputs, gradients[0].sum(dim=1, keepdim=True), None


class Encoder(nn.Module):
    """Per view, `towers` networks from its features through `widths`. The last layer is linear."""

    def __init__(self, blueprint: Blueprint, towers: int, widths: Sequence[int], activation: Activation) -> None:
        super().__init__()
        self.activation = activation
        self.entries: Any = nn.ModuleList(
            Dense(blueprint, (group.n_views, towers), group.width, widths[0]) for group in blueprint.groups
        )
        self.layers: Any = nn.ModuleList(
            Dense(blueprint, (blueprint.n_views, towers), *sizes) for sizes in pairwise(widths)
        )

    def forward(self, blocks: Sequence[Tensor]) -> Tensor:
        """Members x views x towers x patients x width."""
        parts = [entry(block.unsqueeze(2)) for entry, block in zip(self.entries, blocks, strict=True)]
        hidden = parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)
        for layer in self.layers:
            hidden = layer(self.activation(hidden))
        return hidden

    def start_as(self, maps: Tensor) -> None:
        """Begin as members x views x towers x features x codes linear maps."""
        _start_as([*self.entries, *self.layers], self.activation, maps, torch.eye(maps.shape[-1]))


class Decoder(nn.Module):
    """Per view, `towers` networks through `widths` to its features. The last layer is linear."""

    def __init__(self, blueprint: Blueprint, towers: int, widths: Sequence[int], activation: Activation) -> None:
        super().__init__()
        self.activation = activation
        self.view_counts = [group.n_views for group in blueprint.groups]
        self.layers: Any = nn.ModuleList(
            Dense(blueprint, (blueprint.n_views, towers), *sizes) for sizes in pairwise(widths)
        )
        self.exits: Any = nn.ModuleList(
            Dense(blueprint, (group.n_views, towers), widths[-1], group.width) for group in blueprint.groups
        )

    def forward(self, hidden: Tensor) -> list[Tensor]:
        """Per group, members x views x towers x patients x features."""
        for layer in self.layers:
            hidden = self.activation(layer(hidden))
        parts = [hidden] if len(self.exits) == 1 else hidden.split(self.view_counts, dim=1)
        return [layer(part) for layer, part in zip(self.exits, parts, strict=True)]

    def start_as(self, to_codes: Tensor, to_features: Tensor) -> None:
        """Begin as the product of two linear maps."""
        _start_as([*self.layers, *self.exits], self.activation, to_codes, to_features)


def _start_as(layers: Sequence[Dense], activation: Activation, first: Tensor, last: Tensor) -> None:
    """Carry each value x through the hidden layers in a pair of units, as f(x) - f(-x).

    That is exactly x for GELU, and close to 2x for tanh while x is small. The remaining units keep their
    random inputs and begin with no say in the result.
    """
    gain = 0.5 if activation is torch.tanh else 1.0
    maps = [first, *[torch.eye(first.shape[-1])] * (len(layers) - 2), last]
    for position, (layer, matrices) in enumerate(zip(layers, maps, strict=True)):
        if position > 0:
            matrices = gain * torch.cat([matrices, -matrices], dim=-2)
        if position < len(layers) - 1:
            matrices = torch.cat([matrices, -matrices], dim=-1)
        layer.assign(matrices)
