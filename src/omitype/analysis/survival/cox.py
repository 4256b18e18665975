"""Cox regression with Efron's handling of ties, and the score test of proportional hazards."""

from typing import NamedTuple

import numpy as np

from omitype.analysis.survival.curves import kaplan_meier

_MAX_STEPS = 40


class _RiskSets(NamedTuple):
    """The partial likelihood's ingredients at one set of coefficients."""

    log_likelihood: float
    risk: np.ndarray  # Per patient.
    denominator: np.ndarray  # Per event.
    mean: np.ndarray  # Per event: the covariates' risk-weighted mean among those at risk.


class CoxFit:
    """A fitted proportional hazards model.

    Attributes
    ----------
    coefficients, standard_errors
        NaN for a covariate that the data cannot pin down: one that repeats others, or separates events.
    rank
        The number of covariates that are not repeats.
    linear_predictor, martingale_residuals
        One per patient, in the order given.
    """

    def __init__(self, days: np.ndarray, event: np.ndarray, covariates: np.ndarray) -> None:
        order = np.argsort(days, kind="stable")
        self._days, self._event = days[order], event[order]
        spread = np.ptp(covariates, axis=0)
        spread[spread == 0] = 1
        self._x = (covariates[order] - covariates.mean(axis=0)) / spread
        event_days = self._days[self._event]
        self._first_at_risk = np.searchsorted(self._days, event_days)
        self._tie_start = np.searchsorted(event_days, event_days)
        self._tie_end = np.searchsorted(event_days, event_days, side="right")
        self._tie_share = (np.arange(len(event_days)) - self._tie_start) / (self._tie_end - self._tie_start)
        self._events_seen = np.searchsorted(event_days, self._days, side="right")

        self._each_event = np.ones(len(event_days))
        at_start = self._information(self._risk_sets(np.zeros(len(spread))), self._each_event)
        self.rank = int(np.sum(np.linalg.eigvalsh(at_start) > 1e-8))
        beta, self._fitted = self._maximise()
        # A flat or endlessly rising likelihood leaves next to no information; the ridge makes that a huge error.
        information = self._information(self._fitted, self._each_event)
        errors = np.sqrt(np.abs(np.diag(np.linalg.inv(information + 1e-10 * np.eye(len(beta))))))
        estimable = errors < 100
        self.coefficients = np.where(estimable, beta / spread, np.nan)
        self.standard_errors = np.where(estimable, errors / spread, np.nan)
        self.log_likelihood = self._fitted.log_likelihood
        self._weights = beta / spread
        as_given = np.argsort(order)
        self.linear_predictor = (self._x @ beta)[as_given]
        self.martingale_residuals = (self._event - self._expected(self._fitted, self._each_event))[as_given]

    def risk_of(self, covariates: np.ndarray) -> np.ndarray:
        """Other patients' log hazards, up to a constant."""
        return covariates @ self._weights

    def proportional_hazards(self, columns: np.ndarray) -> float:
        """The score statistic for these covariates' effects drifting with time, as in R's `cox.zph`."""
        curve = kaplan_meier(self._days, self._event)
        just_before = np.append(1.0, curve["survival"])[np.searchsorted(curve["days"], self._days[self._event])]
        time = just_before.mean() - just_before
        score = (time @ (self._x[self._event] - self._fitted.mean))[columns]
        plain, cross, squared = (self._information(self._fitted, time**power) for power in (0, 1, 2))
        variance = (squared - cross @ np.linalg.pinv(plain, hermitian=True) @ cross)[np.ix_(columns, columns)]
        return float(score @ np.linalg.pinv(variance, hermitian=True) @ score)

    def _maximise(self) -> tuple[np.ndarray, _RiskSets]:
        beta = np.zeros(self._x.shape[1])
        current = self._risk_sets(beta)
        for _ in range(_MAX_STEPS):
            gradient = (self._x[self._event] - current.mean).sum(axis=0)
            step = np.linalg.lstsq(self._information(current, self._each_event), gradient, rcond=1e-12)[0]
            if gradient @ step < 1e-12:
                break
            step /= max(1, np.abs(step).max() / 3)
            while (trial := self._risk_sets(beta + step)).log_likelihood < current.log_likelihood - 1e-9:
                step /= 2
            beta, current = beta + step, trial
        return beta, current

    def _risk_sets(self, beta: np.ndarray) -> _RiskSets:
        linear = self._x @ beta
        risk = np.exp(linear)
        weighted = np.column_stack([risk, risk[:, None] * self._x])
        at_risk = weighted[::-1].cumsum(axis=0)[::-1][self._first_at_risk]
        sums = at_risk - self._tie_share[:, None] * self._sum_over_ties(weighted[self._event])
        log_likelihood = float(linear[self._event].sum() - np.log(sums[:, 0]).sum())
        return _RiskSets(log_likelihood, risk, sums[:, 0], sums[:, 1:] / sums[:, :1])

    def _sum_over_ties(self, per_event: np.ndarray) -> np.ndarray:
        starts, tie = np.unique(self._tie_start, return_inverse=True)
        return np.add.reduceat(per_event, starts)[tie]

    def _expected(self, sets: _RiskSets, weights: np.ndarray) -> np.ndarray:
        """Each patient's share of the events that they were at risk for, each event weighted."""
        hazard = weights / sets.denominator
        lived_through = np.append(0, hazard.cumsum())[self._events_seen]
        lived_through[self._event] -= self._sum_over_ties(hazard * self._tie_share)
        return sets.risk * lived_through

    def _information(self, sets: _RiskSets, weights: np.ndarray) -> np.ndarray:
        return (self._x.T * self._expected(sets, weights)) @ self._x - (sets.mean.T * weights) @ sets.mean
