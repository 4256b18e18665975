"""MOCSS: shared and specific autoencoders with contrastive alignment (Chen et al., iScience 2023)."""

from omitype.methods.deep.mocss.estimator import MOCSS

__all__ = ["MOCSS"]
