"""The contrastive loss of Subtype-DCC and DMCL."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def contrast(codes: Tensor, temperature: float, present: Tensor | None = None, *, twin_competes: bool = True) -> Tensor:
    """Draw the copies of each item together, and away from all copies of the other items.

    For each ordered pair of copies, the mean over the items that have both of
    -ln(e(anchor, twin) / (e(anchor, twin) + sum of e(anchor, rival))), with e = exp(cosine / temperature).
    The pairs' means are summed.

    Parameters
    ----------
    codes
        Copies x items x width.
    present
        Copies x items: 0 for a code that takes no part.
    twin_competes
        False leaves e(anchor, twin) out of the denominator.
    """
    n_copies, n_items, _ = codes.shape
    present = codes.new_ones(n_copies, n_items) if present is None else present
    units = normalize(codes, dim=-1).flatten(0, 1)
    # Anchor's copy x anchor x other's copy x other, from one product.
    similarities = (units @ units.T / temperature).view(n_copies, n_items, n_copies, n_items)
    other_items, other_copies = (1 - torch.eye(size, device=codes.device) for size in (n_items, n_copies))
    rivals = (similarities.exp() * (other_items[:, None] * present)).sum(dim=(2, 3))[:, None]
    twins = similarities.diagonal(dim1=1, dim2=3)
    losses = (rivals + twins.exp() if twin_competes else rivals).log() - twins
    paired = present[:, None] * present * other_copies[..., None]
    return (losses * (paired / paired.sum(dim=2, keepdim=True).clamp(min=1))).sum()
