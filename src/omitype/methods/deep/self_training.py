"""Self-training (Xie et al. 2016): centres that train with the network towards sharpened assignments."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from omitype.methods.kmeans import kmeans

# Training stops once a smaller share of the labels changes between two refreshes.
TOLERANCE = 1e-6


class SelfTraining(nn.Module):
    """The centres, and all that lasts from one refresh to the next, so that a checkpoint holds it.

    The first axis of every tensor runs over an ensemble's members. A single network is an ensemble of one.
    """

    targets: Tensor
    labels: Tensor

    def __init__(self, n_members: int, n_patients: int, n_clusters: int, width: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.zeros(n_members, n_clusters, width))
        self.register_buffer("targets", torch.zeros(n_members, n_patients, n_clusters))
        self.register_buffer("labels", torch.full((n_members, n_patients), -1))

    @torch.no_grad()
    def place_centres(self, embeddings: Tensor, subsets: Sequence[np.ndarray], seeds: Sequence[int]) -> None:
        """By k-means on each member's own patients."""
        for centres, points, rows, seed in zip(self.centres, embeddings.cpu().numpy(), subsets, seeds, strict=True):
            centres.copy_(torch.from_numpy(kmeans(points[rows], len(centres), seed)[1]))

    @torch.no_grad()
    def refresh(self, embeddings: Tensor, subsets: Sequence[np.ndarray]) -> Tensor:
        """Renew the targets, and say which members' labels still change."""
        changed = []
        for member, subset in enumerate(subsets):
            rows = torch.tensor(subset, device=embeddings.device)
            assignments = soft_assignments(embeddings[member, rows], self.centres[member])
            labels = assignments.argmax(dim=1)
            changed.append((labels != self.labels[member, rows]).float().mean() >= TOLERANCE)
            self.targets[member, rows], self.labels[member, rows] = sharpened(assignments), labels
        return torch.stack(changed)

    def loss(self, embeddings: Tensor, rows: Tensor, counted: Tensor) -> Tensor:
        """The clustering term for a batch."""
        targets = self.targets.take_along_dim(rows[..., None], dim=1)
        return assignment_kl(targets, soft_assignments(embeddings, self.centres), counted)


def soft_assignments(points: Tensor, centres: Tensor) -> Tensor:
    """(Members x) patients x clusters: q, by Student's t kernel."""
    kernel = 1 / (1 + (points.unsqueeze(-2) - centres.unsqueeze(-3)).square().sum(dim=-1))
    return kernel / kernel.sum(dim=-1, keepdim=True)


def sharpened(assignments: Tensor) -> Tensor:
    """The target p: q squared and divided by its cluster's size."""
    weights = assignments.square() / assignments.sum(dim=-2, keepdim=True)
    return weights / weights.sum(dim=-1, keepdim=True)


def assignment_kl(targets: Tensor, assignments: Tensor, counted: Tensor) -> Tensor:
    """KL(p || q), summed over the patients who are `counted`."""
    divergences = (torch.xlogy(targets, targets) - targets * assignments.log()).sum(dim=-1)
    return (divergences * counted).sum(dim=-1)
