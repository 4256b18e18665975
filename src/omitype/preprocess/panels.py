"""Genes that only some patients were sequenced for. Clustered, they would sort the patients by gene panel."""

from math import comb, log
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omitype.core.notices import Notice
from omitype.preprocess.copy_number import neutral_copy_number
from omitype.preprocess.options import Kind

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Fewer patients cannot make a subtype, and do not cost the others any genes.
MIN_PATIENTS, MIN_SHARE = 3, 0.03
MAX_PATIENTS_READ = 2000
_REFERENCE_GENES = 300
_SAME_GAPS = 0.7
# With fewer shared genes, and under half, the group rather lacks the omics, and has its gaps filled as usual.
_FEWEST_SHARED_GENES = 30
_FEWEST_SILENT_GENES, _LARGEST_PANEL = 20, 800
# How far the rates of two panels' patients, or of their genes, may differ before biology is the likelier cause.
_LIKE_RATES = 1.6
# Evidence over price is about 1 at most for chance blocks, and for those among real tumours' exclusive drivers.
_PRICE_PAID = 1.3
_NEW_GENES = 0.45
# A squared standard normal has a mean of 1 and an upper quartile of 1.3.
_DISPERSION = 2.0
_MAX_PANELS, _N_AXES, _MAX_STEPS = 5, 2, 15
_LOW_BURDENS = (0.04, 0.1, 0.3, 0.7)


def off_panel(name: str, table: pd.DataFrame, kind: Kind, notices: list[Notice]) -> np.ndarray:
    """Whether each feature of mutations or copy number was left unmeasured in a whole group of patients."""
    values = table.to_numpy()[:: -(-len(table) // MAX_PATIENTS_READ)]
    found = np.zeros(table.shape[1], dtype=bool)
    is_discrete, by_name = kind in ("binary", "calls"), table.columns.argsort()
    if not is_discrete and neutral_copy_number(name, kind, values[:, by_name[:: 1 + len(found) // 500]]) is None:
        return found
    values, fewest = values[:, by_name], max(MIN_PATIENTS, MIN_SHARE * len(values))
    missing = _missing_together(np.isnan(values), fewest)
    if (~missing).sum() < min(_FEWEST_SHARED_GENES, len(found) / 2):
        missing[:] = False
    if missing.any():
        message = (
            f"{name}: {missing.sum()} of {len(found)} features are missing together in a group of patients, as with "
            "different gene panels. They are not clustered, or the subtypes would follow the panel."
        )
        notices.append(Notice(message))
    silent = np.zeros_like(missing)
    # Along a whole genome, neighbouring genes gain and lose copies together, and leave blocks of zeros of their own.
    shows_zeros = is_discrete and (len(found) <= _LARGEST_PANEL or not (values < 0).any())
    for _ in range(_MAX_PANELS if shows_zeros else 0):
        left = np.flatnonzero(~(missing | silent))
        if (block := _silent_block(np.abs(values[:, left]) > 0, fewest)) is None:
            break
        silent[left[block]] = True
    if silent.any():
        message = (
            f"{name}: {silent.sum()} of {len(found)} genes are never altered in a group of patients who are otherwise "
            "like the rest, as when their gene panel lacked them. They are not clustered. If all patients were "
            "sequenced alike, set max_missing = 1 for this omics."
        )
        notices.append(Notice(message, "caution"))
    found[by_name] = missing | silent
    return found


def _missing_together(gaps: np.ndarray, fewest: float) -> np.ndarray:
    """The features whose gaps are in much the same patients as those of many others, and so are not scattered."""
    counts = gaps.sum(axis=0)
    found = (counts >= fewest) & (counts < len(gaps))
    if found.any():
        centred = gaps[:, found].astype(np.float32)
        centred -= centred.mean(axis=0)
        centred /= np.linalg.norm(centred, axis=0)
        step = -(-centred.shape[1] // _REFERENCE_GENES)
        n_alike = (centred.T @ centred[:, ::step] > _SAME_GAPS).sum(axis=1)
        found[found] = (n_alike >= 3) & (n_alike * step >= 0.01 * len(found))
    return found


def _silent_block(altered: np.ndarray, fewest: float) -> np.ndarray | None:
    """Genes in which a group of patients has no alteration at all, where a table has zeros for what was not sequenced.

    The search starts from the leading axes of the departures from each gene's and patient's own rate, and from the
    patients with the fewest mutations.
    """
    from scipy.sparse import csr_array, diags_array
    from sklearn.utils.extmath import randomized_svd

    genes = np.flatnonzero(altered.any(axis=0))
    hits = csr_array(altered[altered.any(axis=1)], dtype=np.float32)[:, genes]
    if len(genes) < _FEWEST_SILENT_GENES + _FEWEST_SHARED_GENES or hits.shape[0] < 2 * fewest + _N_AXES:
        return None
    burdens = hits.sum(axis=1)
    scaled = diags_array(burdens**-0.5) @ hits @ diags_array(hits.sum(axis=0) ** -0.5)
    axes = randomized_svd(scaled, 1 + _N_AXES, random_state=0)[0].T[1:]  # The first is the rates themselves.
    starts = [*(axes > 0), *(axes < 0), *(burdens <= limit for limit in np.quantile(burdens, _LOW_BURDENS))]
    for start in starts:
        patients, silent = _settled(hits, start)
        if fewest <= patients.sum() < len(patients) and _is_panel(hits, patients, silent):
            return genes[silent]
    return None


def _settled(hits: "csr_array", patients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In turn, the genes that the patients seldom have altered and the patients who seldom have those, until never."""
    burdens, totals = hits.sum(axis=1), hits.sum(axis=0)
    for step in range(_MAX_STEPS):
        seldom = 0.5 * max(0, 1 - step / (_MAX_STEPS - 3))
        silent = patients @ hits <= seldom * totals * burdens[patients].sum() / burdens.sum()
        patients = hits @ silent <= seldom * burdens * totals[silent].sum() / burdens.sum()
    return patients, patients @ hits == 0


def _is_panel(hits: "csr_array", patients: np.ndarray, silent: np.ndarray) -> bool:
    """Whether the block is beyond chance, and unlike a subtype's drivers or a difference in burden."""
    if silent.sum() < _FEWEST_SILENT_GENES or (~silent).sum() < _FEWEST_SHARED_GENES:
        return False
    shared, further, counts = hits @ ~silent, (hits @ silent)[~patients], patients @ hits
    own, others = shared[patients], shared[~patients]
    burdens = others + further
    share, usual = further.sum() / burdens.sum(), np.median(further / burdens)
    totals, part = hits.sum(axis=0)[~silent], own.sum() / shared.sum()
    is_plausible = (
        max(own.mean(), others.mean()) <= _LIKE_RATES * min(own.mean(), others.mean())
        # A subtype would also differ in which of the shared genes it has altered.
        and np.mean(np.square(counts[~silent] - part * totals) / totals) <= _DISPERSION * part * (1 - part)
        # Drivers are altered more often than the genes that everyone shares.
        and further.mean() / silent.sum() <= _LIKE_RATES * others.mean() / (~silent).sum()
        # Tumours with few passengers keep hitting new genes, and a panel's patients the same ones.
        and (counts == 1).sum() / counts.sum() <= _NEW_GENES * share
        # Passengers are a share that differs from tumour to tumour, and a larger panel's genes are not.
        and np.quantile(np.square(further - usual * burdens) / burdens, 0.75) <= _DISPERSION * usual * (1 - usual)
    )
    if not is_plausible:
        return False
    # Minus the log chance that all hits miss these patients, against the log number of blocks of this size.
    evidence = -further.sum() * log(1 - part)
    price = sum(log(comb(len(side), int(side.sum()))) for side in (patients, silent))
    return bool(evidence > _PRICE_PAID * price)
