"""Recognise copy number, whose values mean something only beside that of an unchanged genome."""

import re

import numpy as np

from omitype.preprocess.options import Kind

_NAME = re.compile(r"cn[av]|copy|gistic|cgh|(?<![a-z])(?:cn|seg(?:ment(?:s|ed)?)?)(?![a-z])", re.IGNORECASE)


def neutral_copy_number(name: str, kind: Kind, values: np.ndarray) -> float | None:
    """The value of an unchanged genome, if an omics is copy number by its name or by a sample of its values."""
    if kind in ("binary", "beta") or not (values := values[~np.isnan(values)]).size:
        return None
    low, middle, high = np.quantile(values, [0.02, 0.5, 0.98])
    usual, unusual = np.quantile(np.abs(values), [0.5, 0.95])
    # Log ratios pile up at 0, with gains and losses of under a copy or two. Protein ratios spread more evenly.
    are_ratios = usual < 0.15 * unusual < 0.15 and min(-low, high) > 0.15
    if are_ratios or (kind == "calls" and low < 0):
        return 0.0
    if _NAME.search(name):
        return 0.0 if low < 0 else float(middle)
    return None
