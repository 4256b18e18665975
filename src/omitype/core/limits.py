"""One wording for a number that is out of range."""

from math import inf, isfinite
from numbers import Integral, Real

from omitype.core.errors import InputError


def require_number(what: str, value: object, low: float, high: float = inf, *, whole: bool = False) -> None:
    """Refuse a value that is not a finite number from `low` to `high`. `what` starts the sentence."""
    numeric = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (numeric and low <= value <= high and (whole or isfinite(value))):  # type: ignore[operator, arg-type]
        span = f"from {low:,}" + (f" to {high:,}" if high < inf else "")
        raise InputError(f"{what} must be a {'whole ' if whole else ''}number {span}, not {value!r}.")
