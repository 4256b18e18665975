"""Whether the patients whom an analysis leaves out depend on the event."""

from typing import NamedTuple

import pandas as pd

# The share left out must differ by this much between those with an event and those without.
_WORTH_A_CAUTION, _TOO_MUCH = 0.05, 0.2


class Thinning(NamedTuple):
    """The side that loses more of its patients, and the counts on both sides."""

    had_event: bool
    n_lost: int
    n: int
    n_others_lost: int
    n_others: int

    @property
    def is_severe(self) -> bool:
        return self.n_lost / self.n - self.n_others_lost / self.n_others >= _TOO_MUCH

    def __str__(self) -> str:
        side, other = ("with", "without") if self.had_event else ("without", "with")
        return (
            f"{self.n_lost} of the {self.n} patients {side} an event, "
            f"against {self.n_others_lost} of the {self.n_others} {other} one"
        )


def thinning(left_out: pd.Series, event: pd.Series) -> Thinning | None:
    """How being left out depends on the event (1, 0 or NaN), if by more than chance."""
    sides = {had_event: left_out[event == int(had_event)] for had_event in (True, False)}
    if not abs(sides[True].mean() - sides[False].mean()) >= _WORTH_A_CAUTION:
        return None
    from scipy.stats import fisher_exact

    if fisher_exact([[side.sum(), (~side).sum()] for side in sides.values()]).pvalue >= 0.01:
        return None
    had_event = bool(sides[True].mean() > sides[False].mean())
    more, fewer = sides[had_event], sides[not had_event]
    return Thinning(had_event, int(more.sum()), len(more), int(fewer.sum()), len(fewer))
