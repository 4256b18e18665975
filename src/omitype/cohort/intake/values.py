"""Numbers that stand for "not measured". A new patient's are told within their own row."""

import numpy as np
import pandas as pd

from omitype.core.notices import Notice

_NINES = [10.0**digits - last for digits in range(2, 10) for last in (1, 0.1, 0.01)]
_ROUND = [10.0**digits for digits in range(2, 39)]
_REPEATED = [float(digit * length) for digit in "5678" for length in range(2, 7)]
_CODES = np.array([1, 9, *_NINES, *_ROUND, *_REPEATED, 997, 998, 9998, 2**15, 2**31], dtype=np.float32)
_HIGH_CODES, _LOW_CODES = _CODES[(_CODES >= 99) & (_CODES != 100)], -_CODES
_AMONG_COUNTS = [10**digits - 1 for digits in range(3, 8)]
# A code lies this many times further from zero than any measurement on its side.
_FAR = 3
_FEWEST_COLUMNS = 6
_FEWEST_VALUES = 8
# No logarithm, z-score or call is as large.
LARGEST_SCALED = 40
_VOTERS = 101


def without_codes(name: str, table: pd.DataFrame, each_alone: bool, notices: list[Notice]) -> pd.DataFrame:
    """The table with codes such as -999 made missing. New patients are read `each_alone`."""
    values = table.to_numpy()
    if values.shape[1] < _FEWEST_COLUMNS:
        return table
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    suspect = np.isin(lows, _LOW_CODES) | (lows <= -99) | np.isin(highs, _HIGH_CODES)
    cells = {row: at for row in np.flatnonzero(suspect) if len(at := np.flatnonzero(_are_codes(values[row])))}
    for code in (code for code in _AMONG_COUNTS if (highs >= code).any()):
        rows = np.flatnonzero((values == code).any(axis=1))
        if each_alone:
            rows = rows[[_is_spike(values[row], code) for row in rows]]
        if len(rows) and (each_alone or _is_spike(values, code)):
            for row in rows:
                cells[row] = np.union1d(cells.get(row, rows[:0]), np.flatnonzero(values[row] == code))
    if not cells:
        return table
    codes = np.unique(np.concatenate([values[row, at] for row, at in cells.items()]))
    message = (
        f"{name}: {sum(map(len, cells.values()))} values of {' or '.join(f'{code:g}' for code in codes[:4])} do not "
        "fit among the measurements, and are read as missing."
    )
    notices.append(Notice(message))
    return _with_gaps(table, cells)


def without_undetected(name: str, table: pd.DataFrame, each_alone: bool, notices: list[Notice]) -> pd.DataFrame:
    """The table with its zeros made missing, if no measurement comes near zero.

    A cohort that is to be clustered is read one way throughout, as most of its patients' rows suggest: two readings
    would become two subtypes. New patients are read `each_alone`.
    """
    values = table.to_numpy()
    rows = np.flatnonzero(np.fmin.reduce(values, axis=1) == 0)
    if each_alone:
        rows = rows[[_is_far_from_zero(values[row]) for row in rows]]
    elif not len(rows) or np.mean([_is_far_from_zero(row) for row in values[:: 1 + len(values) // _VOTERS]]) <= 0.5:
        return table
    cells = {row: np.flatnonzero(values[row] == 0) for row in rows}
    if not cells:
        return table
    message = (
        f"{name}: {sum(map(len, cells.values()))} zeros are read as not detected, and so as missing, because the "
        "measurements come nowhere near zero."
    )
    notices.append(Notice(message))
    return _with_gaps(table, cells)


def _are_codes(row: np.ndarray) -> np.ndarray:
    low, high = np.isin(row, _LOW_CODES), np.isin(row, _HIGH_CODES)
    far_below = (row <= -99) & (row == np.rint(row))
    if not (np.abs(row[~(far_below | high)]) >= LARGEST_SCALED).any():
        low |= far_below
    rest = row[~(low | high | np.isnan(row))]
    if not len(rest):
        return (low | high) & (np.abs(row) >= 999)
    least, most, is_whole = float(rest.min()), float(np.abs(rest).max()), bool((rest == np.rint(rest)).all())
    # -1 is also a copy-number loss and the logarithm of a half, and -9 can be a log ratio.
    is_positive = least >= 0 and len(np.unique(rest)) >= _FEWEST_VALUES and (most <= 1 or most > 100)
    is_nine = (row == -9) & (least >= 0 or (is_whole and most <= 2) or (row == -9).sum() > 1)
    low &= (row < _FAR * least) & ((row < -9) | is_nine | is_positive | _is_far_from_zero(rest))
    # Among counts and intensities, 999 is a value like any other.
    high &= (row > _FAR * most) & (most <= 8 if is_whole else most < LARGEST_SCALED or least < 0)
    return low | high


def _is_spike(values: np.ndarray, code: int) -> bool:
    """Whether a value that a count could have occurs far more often than the values around it."""
    n_equal = int((values == code).sum())
    if n_equal < 3:
        return False
    n_near = ((values > 0.95 * code) & (values < 1.05 * code)).sum() - n_equal
    expected = (n_near + 1) / (0.1 * code)
    if n_equal <= 5 * expected:
        return False
    from scipy.special import pdtrc

    return bool(pdtrc(n_equal - 1, expected) < 1e-7)


def _is_far_from_zero(row: np.ndarray) -> bool:
    """True zeros, as in counts and logged counts, have small values next to them."""
    measured = row[row > 0]
    if len(measured) < _FEWEST_VALUES or (row < 0).any() or (measured < 4).mean() > 0.02:
        return False
    low, high = np.quantile(measured, [0.02, 0.98])
    if high >= LARGEST_SCALED:
        return bool(low >= 1000)
    return bool(low >= 10 or (low > 1.25 * (high - low) and (measured != np.rint(measured)).any()))


def _with_gaps(table: pd.DataFrame, cells: dict[np.intp, np.ndarray]) -> pd.DataFrame:
    values = table.to_numpy(copy=True)
    for row, columns in cells.items():
        values[row, columns] = np.nan
    return pd.DataFrame(values, table.index, table.columns, copy=False)
