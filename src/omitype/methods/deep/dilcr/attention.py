"""ADINet: a Transformer encoder layer whose tokens are one patient's omics."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm

from omitype.methods.deep.ensemble.layers import Blueprint, Dense

# At the linear start, how much the mean of a patient's tokens outweighs each token itself.
POOLING = 3.0


class LayerNorm(nn.Module):
    """Layer normalisation with a gain and an offset per member."""

    def __init__(self, n_members: int, width: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(n_members, 1, width))
        self.offset = nn.Parameter(torch.zeros(n_members, 1, width))

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.addcmul(self.offset, layer_norm(tokens, tokens.shape[-1:]), self.gain)


class OmicsAttention(nn.Module):
    """One head of self-attention and a feed-forward block, each added to its input and, if asked, normalised."""

    def __init__(self, blueprint: Blueprint, width: int, feed_forward_width: int, normalised: bool) -> None:
        super().__init__()
        self.projections = Dense(blueprint, (), width, 3 * width)
        self.output = Dense(blueprint, (), width, width)
        self.expand = Dense(blueprint, (), width, feed_forward_width)
        self.contract = Dense(blueprint, (), feed_forward_width, width)
        n_members = len(blueprint.generators)
        self.norms = nn.ModuleList(LayerNorm(n_members, width) if normalised else nn.Identity() for _ in range(2))

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """New members x views x patients x width tokens, and members x asking x answering views x patients weights."""
        flat = tokens.flatten(1, 2)
        values, queries, keys = self.projections(flat).unflatten(1, tokens.shape[1:3]).chunk(3, dim=-1)
        # With so few tokens, broadcasting beats a matrix product per patient.
        scores = (queries.unsqueeze(2) * keys.unsqueeze(1)).sum(dim=-1) / math.sqrt(tokens.shape[-1])
        weights = scores.softmax(dim=2)
        mixed = (weights.unsqueeze(-1) * values.unsqueeze(1)).sum(dim=2)
        flat = self.norms[0](flat + self.output(mixed.flatten(1, 2)))
        flat = self.norms[1](flat + self.contract(gelu(self.expand(flat))))
        return flat.view(tokens.shape), weights

    def start_as_pooling(self) -> None:
        """Begin by adding `POOLING` times the attention-weighted mean of the tokens to each."""
        identity = torch.eye(self.output.weight.shape[-1])
        self.projections.assign(identity)
        self.output.assign(POOLING * identity)
        self.contract.assign(0 * identity[:1])
