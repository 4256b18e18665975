"""Fused AdamW. The classes of `torch.optim` would import torch's compiler, which takes longer than a fast fit."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class Optimiser:
    """AdamW with the usual moments, on these weights only."""

    def __init__(self, weights: Iterable[Tensor], learning_rate: float, weight_decay: float = 0.0) -> None:
        self.weights, self.learning_rate, self.weight_decay = list(weights), learning_rate, weight_decay
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.counts = [weight.new_zeros(()) for weight in self.weights]

    @torch.no_grad()
    def step(self) -> None:
        """Update the weights that have a gradient."""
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

    def state(self) -> list[Tensor]:
        """The live tensors."""
        return self.means + self.squares + self.counts
