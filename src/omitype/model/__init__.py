"""The frozen classifier: trained on any method's subtypes, saved without code, applied to new patients."""

from omitype.core.labels import UNCLASSIFIED
from omitype.model.frozen import Model, load
from omitype.model.prediction import Prediction
from omitype.model.signature import find_signature
from omitype.model.training import train

__all__ = ["UNCLASSIFIED", "Model", "Prediction", "find_signature", "load", "train"]
