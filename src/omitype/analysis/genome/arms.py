"""Gains and losses by subtype: along the cytobands, and tested by chromosome arm."""

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MAX_FDR, MIN_PATIENTS, fisher_p, subtype_fdr
from omitype.analysis.genome.loci import CopyNumber, bands
from omitype.core.labels import codes

MIN_ARM_LOCI = 3
CHANGES = {"gain": 1, "loss": -1}


def profile(copy_number: CopyNumber) -> pd.DataFrame:
    """The table `genome_profile`. It has every band, so that the unmeasured ones keep their place in a figure."""
    listed, group = bands(copy_number.build), codes(copy_number.omics.groups)
    band = copy_number.loci["band"].to_numpy()
    pieces = []
    for index, subtype in enumerate(copy_number.omics.subtypes):
        own = copy_number.changes[group == index]
        gained, lost, known = (
            np.bincount(band, cells.sum(axis=0), len(listed)) for cells in (own > 0, own < 0, ~np.isnan(own))
        )
        known = np.where(known > 0, known, np.nan)
        pieces.append(listed.assign(subtype=subtype, gained=(gained / known).round(3), lost=(lost / known).round(3)))
    return pd.concat(pieces, ignore_index=True)[["subtype", "chrom", "band", "start", "end", "gained", "lost"]]


def arm_tests(copy_number: CopyNumber) -> pd.DataFrame:
    """The table `arms`. A patient has gained an arm if over half of what was measured of it is gained."""
    arm, arms = pd.factorize(copy_number.loci["arm"])
    starts, changes = np.flatnonzero(np.diff(arm, prepend=-1)), copy_number.changes
    subtypes = copy_number.omics.subtypes
    members = np.eye(len(subtypes), dtype=int)[codes(copy_number.omics.groups)].T
    measured = np.add.reduceat(~np.isnan(changes), starts, axis=1, dtype=np.int32)
    known = measured >= MIN_ARM_LOCI
    size = members @ known
    pieces = []
    for change, sign in CHANGES.items():
        hits = members @ (known & (2 * np.add.reduceat(changes == sign, starts, axis=1, dtype=np.int32) > measured))
        columns = {
            "subtype": np.array(subtypes, dtype=object)[:, None],
            "arm": np.asarray(arms, dtype=object),
            "change": np.array(change, dtype=object),
            "n_altered": hits,
            "n_patients": size,
            "all_altered": hits.sum(axis=0),
            "total": size.sum(axis=0),
        }
        pieces.append(pd.DataFrame({name: np.broadcast_to(each, hits.shape).ravel() for name, each in columns.items()}))
    return _tested(pd.concat(pieces, ignore_index=True).query("n_patients > 0"))


def _tested(table: pd.DataFrame) -> pd.DataFrame:
    hits, n, all_altered, total = table[["n_altered", "n_patients", "all_altered", "total"]].to_numpy().T
    tested = np.min([n, total - n, all_altered, total - all_altered], axis=0) >= MIN_PATIENTS
    p = np.full(len(table), np.nan)
    p[tested] = fisher_p(hits[tested], n[tested], all_altered[tested], total[tested])
    share_rest = (all_altered - hits) / np.where(total > n, total - n, np.nan)
    table = table.drop(columns=["all_altered", "total"]).assign(share=hits / n, share_rest=share_rest, p=p)
    table["fdr"] = subtype_fdr(p, table["subtype"].to_numpy())
    table["significant"] = (table["fdr"] < MAX_FDR) & (table["share"] > table["share_rest"])
    strength = (table["share"] - table["share_rest"]).round(9) + table["significant"]
    return table.iloc[np.argsort(-strength.to_numpy(), kind="stable")].reset_index(drop=True)
