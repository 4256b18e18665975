"""The default method, and the survey of candidate subtypes that it starts from."""

from omitype.methods.consensus.estimator import Consensus

__all__ = ["Consensus"]
