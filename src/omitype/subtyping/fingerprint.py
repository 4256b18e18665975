"""A short digest of the values that a fit saw, by which a later command can tell that it has the same."""

import numpy as np
import pandas as pd

from omitype.preprocess.scale import BLOCK_CELLS


def fingerprint(table: pd.DataFrame) -> str:
    """The same for the same numbers under the same names, whatever their order or the file that held them.

    It is a sum of each value's bits, weighted by hashes of its row's and its column's name. It detects mistakes,
    not forgery, and takes a fraction of the time of sorting the columns for SHA-256.
    """
    rows, columns = (pd.util.hash_array(axis.to_numpy(dtype=object)) | np.uint64(1) for axis in table.axes)
    values, step = table.to_numpy(dtype=np.float32), max(1, BLOCK_CELLS // len(columns))
    sums = np.empty(len(rows), dtype=np.uint64)
    for start in range(0, len(rows), step):
        # Zero and NaN each have several spellings in bits.
        block = np.fmin(values[start : start + step] + np.float32(0), np.float32("inf"))
        sums[start : start + step] = np.einsum("ij,j->i", block.view(np.uint32), columns) + columns.sum()
    return f"{int(sums @ rows):016x}"
