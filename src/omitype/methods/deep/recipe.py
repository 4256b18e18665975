"""A deep method's hyperparameters: a preset, with the estimator's parameters in place of its own."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from math import inf
from typing import Any, Self

import numpy as np

from omitype.core.errors import InputError
from omitype.core.limits import require_number


def limited(low: float, high: float = inf, *, whole: bool = False) -> Any:
    """A field of a recipe that takes a number from `low` to `high`."""
    return field(metadata={"low": low, "high": high, "whole": whole})


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What the training loop needs. A method adds its own fields in a subclass, and a preset is one instance.

    Attributes
    ----------
    on_axes
        Train on each omics' principal axes, not on its features.
    one_batch_epochs
        An epoch is one random batch, not a pass over the patients, so time does not grow with the cohort.
    batch_size
        None for all patients at once, in the cohort's order.
    loss_weights
        By the name of the term.
    """

    on_axes: bool
    one_batch_epochs: bool = False
    epochs: int = limited(0, 1_000_000, whole=True)
    batch_size: int | None = limited(2, 4096, whole=True)
    learning_rate: float = limited(1e-12)
    weight_decay: float = 0.0
    loss_weights: Mapping[str, float]

    def overridden(self, parameters: Mapping[str, Any]) -> Self:
        """This recipe with each of its fields that is not None in `parameters` checked and replaced."""
        given = [each for each in fields(self) if parameters.get(each.name) is not None]
        return replace(self, **{each.name: self._checked(each, parameters[each.name]) for each in given})

    def weights_where(self, **applies: bool) -> dict[str, float]:
        """The weights above 0, without the terms that are said not to apply."""
        weights = {term: weight for term, weight in self.loss_weights.items() if weight and applies.get(term, True)}
        if not weights:
            raise InputError("No term of the loss is left to train with. Switch one on, or give it a weight.")
        return weights

    def trained_terms(self) -> set[str]:
        """The terms that have a weight and an epoch to act in."""
        return set(self.weights_where()) if self.epochs else set()

    def _checked(self, declared: Field[Any], value: Any) -> Any:
        if declared.name == "loss_weights":
            if not isinstance(value, Mapping) or not set(value) <= set(self.loss_weights):
                raise InputError(f"loss_weights must map some of {', '.join(self.loss_weights)} to numbers: {value!r}.")
            for term, weight in value.items():
                require_number(f"The weight of {term}", weight, 0)
            return {**self.loss_weights, **{term: float(weight) for term, weight in value.items()}}
        if declared.metadata:
            require_number(declared.name, value, **declared.metadata)
            return int(value) if declared.metadata["whole"] else float(value)
        if isinstance(getattr(self, declared.name), bool):
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{declared.name} must be true or false, not {value!r}.")
            return bool(value)
        return value
