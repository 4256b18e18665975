"""Merge an estimator's parameters into its preset, and refuse those out of range."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from omitype.core.errors import InputError
from omitype.methods.deep.network import Recipe

AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)

WHOLE_NUMBERS = {
    "epochs": (0, 1_000_000),
    "clustering_epochs": (1, 1_000_000),
    "batch_size": (2, 4096),
    "code_width": (2, 1024),
    "depth": (5, 31),
}
# Below that temperature, the exponential of a similarity overflows.
NUMBERS = {"learning_rate": 1e-12, "temperature": 0.02}


def merged(presets: Mapping[str, AnyRecipe], parameters: Mapping[str, Any]) -> AnyRecipe:
    """The recipe of `parameters["preset"]`, with every parameter that is not None in place of its own."""
    if (preset := parameters["preset"]) not in list(presets):
        raise InputError(f"preset must be {' or '.join(presets)}, not {preset!r}.")
    recipe = presets[preset]
    changes = {
        field.name: _checked(field.name, value, recipe)
        for field in fields(recipe)
        if (value := parameters.get(field.name)) is not None
    }
    recipe = replace(recipe, **changes)
    if recipe.linear_start and not recipe.on_axes:
        raise InputError("linear_start works on principal axes, so it needs the fast preset.")
    return recipe


def _checked(name: str, value: Any, recipe: Recipe) -> Any:
    if name == "loss_weights":
        if not isinstance(value, Mapping) or not set(value) <= set(recipe.loss_weights):
            raise InputError(f"loss_weights must map some of {', '.join(recipe.loss_weights)} to numbers: {value!r}.")
        chosen = {term: _number(f"The weight of {term}", weight, 0) for term, weight in value.items()}
        return {**recipe.loss_weights, **chosen}
    if name in NUMBERS:
        return _number(name, value, NUMBERS[name])
    if name in WHOLE_NUMBERS:
        low, high = WHOLE_NUMBERS[name]
        if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
            raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
        return int(value)
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def _number(name: str, value: Any, low: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) < math.inf:
        raise InputError(f"{name} must be a number from {low:g}, not {value!r}.")
    return float(value)
