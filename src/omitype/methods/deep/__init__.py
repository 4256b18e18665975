"""The base of the deep methods: it trains any torch module. docs/adding-a-method.md has an example."""

from omitype.methods.deep.estimator import DeepMethod
from omitype.methods.deep.inputs import Batch
from omitype.methods.deep.optimiser import Optimiser
from omitype.methods.deep.recipe import Recipe, limited
from omitype.methods.deep.training import Stage, Update

__all__ = ["Batch", "DeepMethod", "Optimiser", "Recipe", "Stage", "Update", "limited"]
