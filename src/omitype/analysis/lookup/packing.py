"""`feature_summaries` in about six bytes a row, as templates/scripts/features.js reads it."""

import gzip
import json
import zlib

import numpy as np
import pandas as pd

from omitype.analysis.lookup.summary import fair_shares
from omitype.core.genes import other_names
from omitype.figures.chart import Tables, records

# Too ambiguous to rename a column by, but what a pathologist means by them is not in doubt.
_EVERYDAY_NAMES = {
    "ESR1": "ER ER-ALPHA",
    "PGR": "PR",
    "MKI67": "KI-67",
    "TP53": "P53",
    "TP63": "P63",
    "CDKN2A": "P16",
    "CDKN1A": "P21",
    "CDKN1B": "P27",
    "RB1": "RB",
    "PDCD1": "PD-1",
    "MYC": "C-MYC",
    "KIT": "C-KIT",
    "MET": "C-MET",
    "CDH1": "E-CADHERIN",
    "CTNNB1": "BETA-CATENIN",
}


def packed_features(tables: Tables, share: float = 1) -> tuple[bytes, bytes]:
    """Two gzip files: the names as JSON, and the numbers. A `share` below 1 keeps the features of lowest FDR."""
    summaries = tables["feature_summaries"]
    fdr_code, fdr_values = pd.factorize(-summaries["fdr"].astype(float), sort=True)
    summaries = summaries.assign(fdr_code=fdr_code)
    described, planes = [], []
    known: dict[tuple[str, str], int] = {}  # Several omics name the same genes.
    coverage = records(tables["feature_coverage"].query("n_summarised > 0"))
    by_omics = [summaries[summaries["omics"] == omics.omics] for omics in coverage]
    room = fair_shares(list(map(len, by_omics)), int(share * len(summaries)))
    for omics, every_row, n_rows in zip(coverage, by_omics, room, strict=True):
        k = len(every_row) // omics.n_summarised
        rows = _surest(every_row, k, max(n_rows // k, 1))
        features, genes = (rows[name].iloc[::k].tolist() for name in ("feature", "gene"))
        places = [
            known.setdefault((str(feature), gene if isinstance(gene, str) else ""), len(known))
            for feature, gene in zip(features, genes, strict=True)
        ]
        columns = _whole_numbers(rows, k)
        planes += [plane for values in columns.values() for plane in _planes(values)]
        described.append(
            {"name": omics.omics, "unit": omics.unit, "binary": bool(omics.binary), "measured": int(omics.n_features)}
            | {"subtypes": rows["subtype"].iloc[:k].tolist(), "columns": list(columns)}
            | {"steps": np.diff(places, prepend=0).tolist()}
        )
    aliases = other_names({gene for _, gene in known})
    aliases |= {gene: f"{aliases[gene]} {names}" for gene, names in _EVERYDAY_NAMES.items() if gene in aliases}
    names = {
        "omics": described,
        "features": [feature for feature, _ in known],
        "genes": [1 if gene == feature else gene for feature, gene in known],
        "aliases": [aliases.pop(gene, "") for _, gene in known],
        "fdr": [float(f"{-value:.3g}") for value in fdr_values],
    }
    # Each plane has its own frequencies and few repeats, so searching for matches would only cost time.
    packer = zlib.compressobj(wbits=31, strategy=zlib.Z_RLE)
    numbers = b"".join(packer.compress(plane) + packer.flush(zlib.Z_BLOCK) for plane in planes) + packer.flush()
    return gzip.compress(json.dumps(names, separators=(",", ":")).encode(), 5, mtime=0), numbers


def _surest(rows: pd.DataFrame, k: int, n_features: int) -> pd.DataFrame:
    if n_features * k >= len(rows):
        return rows
    least = np.fmin.reduce(rows["fdr"].to_numpy(float).reshape(-1, k), axis=1)
    return rows[np.repeat(np.argsort(np.argsort(least, kind="stable")) < n_features, k)]


def _whole_numbers(rows: pd.DataFrame, k: int) -> dict[str, np.ndarray]:
    """Features x subtypes, NaN where unknown. Differences are smaller than values, and so pack better."""

    def column(name: str) -> np.ndarray:
        return rows[name].to_numpy(float).reshape(-1, k)

    def onward(values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), np.nan, np.diff(np.nan_to_num(values), prepend=0))

    scale = 10.0 ** column("decimals")
    q1, median, q3, share, difference = (
        np.rint(column(name) * scale) for name in ("q1", "median", "q3", "share", "difference")
    )
    # Most features are measured in everyone, so a count is kept as its change from the feature before.
    return {
        "n": np.diff(column("n_patients"), axis=0, prepend=0),
        "decimals": onward(column("decimals")),
        "median": onward(median),
        "below": median - q1,
        "above": q3 - median,
        "share": share,
        "difference": difference,
        "auc": np.rint(column("auc") * 100) - 50,
        "fdr": np.where(column("fdr_code") < 0, np.nan, column("fdr_code")),
        "significant": column("significant"),
    }


def _planes(values: np.ndarray) -> list[bytes]:
    """The lowest byte of every code, then the second, then the third. A code is 0 for NaN, then 0, -1, 1, -2, ..."""
    by_subtype = values.T.ravel()
    coded = np.nan_to_num(2 * np.abs(by_subtype) + (by_subtype >= 0)).astype("<u4")
    return [plane.tobytes() for plane in coded.view(np.uint8).reshape(-1, 4).T[:3]]
