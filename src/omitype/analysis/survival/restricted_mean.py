"""Restricted mean survival time: the area under each Kaplan-Meier curve, which assumes nothing about hazards."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omitype.analysis.survival.curves import DAYS_PER_YEAR, Z_95, kaplan_meier

# The horizon leaves this share of all patients at risk, and lies within the follow-up of each subtype of this size.
_SHARE_AT_RISK, _SIZEABLE = 0.1, 10


def restricted_means(
    days: np.ndarray, event: np.ndarray, members: Mapping[str, np.ndarray], reference: str, limit_years: float | None
) -> pd.DataFrame:
    """The rows of `survival_rmst`, up to the user's time limit if the `reference` is followed that far."""
    curves = {name: kaplan_meier(days[rows], event[rows]) for name, rows in members.items()}
    reach = {
        name: np.inf if curve["survival"].iloc[-1] == 0 else curve["days"].iloc[-1] for name, curve in curves.items()
    }
    if limit_years and limit_years * DAYS_PER_YEAR <= min(reach[reference], days.max()):
        years = limit_years
    else:
        sizeable = [reach[name] for name, rows in members.items() if rows.sum() >= _SIZEABLE or name == reference]
        years = _rounded_down(min(np.quantile(days, 1 - _SHARE_AT_RISK), *sizeable) / DAYS_PER_YEAR)
    horizon = years * DAYS_PER_YEAR
    if not years or not event[days < horizon].any():
        return pd.DataFrame()
    table = pd.DataFrame(
        [
            (name, name == reference, years, rows.sum(), event[rows & (days <= horizon)].sum())
            + (_area(curves[name], horizon) if reach[name] >= horizon else (np.nan, np.nan))
            for name, rows in members.items()
        ],
        columns=["subtype", "is_reference", "horizon_years", "n_patients", "n_events", "rmst_years", "se"],
    )
    # Without events the variance is estimated as 0, which is no certainty.
    mean, error = table["rmst_years"], table["se"].where(table["se"] > 0)
    base = table.index[table["is_reference"]][0]
    difference, joint = (mean - mean[base]).drop(base), np.hypot(error, error[base])
    return table.assign(
        low=(mean - Z_95 * error).clip(lower=0),
        high=(mean + Z_95 * error).clip(upper=years),
        difference=difference,
        difference_low=difference - Z_95 * joint,
        difference_high=difference + Z_95 * joint,
    )


def _area(curve: pd.DataFrame, horizon: float) -> tuple[float, float]:
    """The area up to the horizon in years, and its standard error as in R's `survfit`."""
    steps = curve[curve["days"] <= horizon]
    at_risk, events = steps["n_at_risk"].to_numpy(float), steps["n_events"].to_numpy(float)
    remaining = (np.diff(steps["days"], append=horizon) * steps["survival"].to_numpy())[::-1].cumsum()[::-1]
    variance = np.sum(remaining**2 * events / (at_risk * np.maximum(at_risk - events, 1)))
    return remaining[0] / DAYS_PER_YEAR, np.sqrt(variance) / DAYS_PER_YEAR


def _rounded_down(years: float) -> float:
    """To whole years; below two, to tenths."""
    return float(np.floor(years + 1e-9) if years >= 2 else np.floor(10 * years + 1e-9) / 10)
