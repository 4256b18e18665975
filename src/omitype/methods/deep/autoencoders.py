"""An encoder or a decoder for each omics, and the error of rebuilding the omics that patients have."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

Layer = Callable[[], nn.Module]


def perceptron(widths: Sequence[int], activation: Layer, last: Layer = nn.Identity) -> nn.Sequential:
    """Affine layers through these widths, with `activation` between them and `last` at the end."""
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), activation())]
    return nn.Sequential(*layers[:-1], last())


def glorot(layer: nn.Module) -> None:
    """For `Module.apply`: start every affine layer from Glorot-uniform weights and zero biases."""
    if isinstance(layer, nn.Linear):
        nn.init.xavier_uniform_(layer.weight)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


class PerOmics(nn.ModuleList):
    """One module for each omics, each applied to its own tensor."""

    def forward(self, blocks: Iterable[Tensor]) -> list[Tensor]:
        return [module(block) for module, block in zip(self, blocks, strict=True)]


def autoencoders(
    widths: Sequence[Sequence[int]], activation: Layer, last: Layer = nn.Identity
) -> tuple[PerOmics, PerOmics]:
    """An encoder through each omics' widths, from its features to its code, and the decoders that mirror them."""
    return (
        PerOmics(perceptron(own, activation, last) for own in widths),
        PerOmics(perceptron(own[::-1], activation, last) for own in widths),
    )


def summed_errors(rebuilt: Sequence[Tensor], targets: Sequence[Tensor], present: Tensor) -> Tensor:
    """For each omics, the sum of squared errors of the patients who have it. `present` is patients x omics."""
    errors = [(outputs - target).square().sum(dim=1) for outputs, target in zip(rebuilt, targets, strict=True)]
    return (torch.stack(errors, dim=1) * present).sum(dim=0)


def mean_errors(rebuilt: Sequence[Tensor], targets: Sequence[Tensor], present: Tensor) -> Tensor:
    """For each omics, the mean squared error of the patients who have it; 0 if nobody has."""
    widths = present.new_tensor([target.shape[1] for target in targets])
    return summed_errors(rebuilt, targets, present) / (widths * present.sum(dim=0).clamp(min=1))
