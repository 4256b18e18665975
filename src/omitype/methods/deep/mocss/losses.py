"""MOCSS's own loss terms. Codes are members x views x patients x width; each term has one value per member."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def nt_xent(projections: Tensor, present: Tensor, temperature: float) -> Tensor:
    """The contrastive loss, summed over pairs of views (Eqs. 7 to 10).

    In each pair it is averaged over the patients who have both views; whoever has either serves as a negative.
    """
    _, n_views, n_patients, _ = projections.shape
    unit = normalize(projections, dim=-1).flatten(1, 2)
    similarities = torch.bmm(unit / temperature, unit.mT)
    rivals = present.flatten(1)[:, None] * _off_diagonal(n_views * n_patients, present)
    # Members x anchor's view x anchor x other view. One product serves every pair of views.
    totals = (similarities.exp() * rivals).view(-1, n_views, n_patients, n_views, n_patients).sum(dim=-1)
    own_view = totals.diagonal(dim1=1, dim2=3).mT.unsqueeze(-1)
    by_patient = unit.unflatten(1, (n_views, n_patients)).transpose(1, 2)
    positives = (by_patient @ by_patient.mT).transpose(1, 2) / temperature
    paired = present[..., None] * present.mT[:, None] * _off_diagonal(n_views, present)[:, None]
    # Adding 1 where there is no pair keeps the logarithm of an empty sum out of the gradient.
    losses = (totals + own_view + (1 - paired)).log() - positives
    return (losses * (paired / (2 * paired.sum(dim=2, keepdim=True).clamp(min=1)))).sum(dim=(1, 2, 3))


def orthogonality(shared: Tensor, specific: Tensor, present: Tensor) -> Tensor:
    """The sum over views of the squared Frobenius norm of C'S (Eq. 11)."""
    return ((shared * present[..., None]).mT @ specific).square().sum(dim=(1, 2, 3))


def _off_diagonal(size: int, like: Tensor) -> Tensor:
    return like.new_ones(size, size).fill_diagonal_(0)
