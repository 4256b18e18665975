"""DILCR: consistent representations with attention and self-training (Cai and Wang, Brief. Bioinform. 2024)."""

from omitype.methods.deep.dilcr.estimator import DILCR

__all__ = ["DILCR"]
