"""Ranked GSEA, with p-values that hold although genes move together.

Against random sets of genes alone, hundreds of sets stand out for any split of the patients, since a set's genes are
correlated. Against shuffled patients alone, nearly any set stands out between real subtypes. A set must pass both
tests, so its p is the larger of the two: an intersection-union test, which is valid if either null hypothesis is true.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from omitype.analysis.contrasts import MIN_PATIENTS, rank_sum_z, student_t, two_sided_p
from omitype.analysis.expression import GeneTable
from omitype.analysis.omics import MAX_Z
from omitype.analysis.pathways.collections import BUNDLED, Collection
from omitype.analysis.pathways.running_sum import RandomSets, Sets, enrichment_scores
from omitype.core.labels import codes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIN_RANKED_SET, MIN_OWN_RANKED_SET = 10, 3
MAX_TESTED_PATIENTS = 2000
KEPT_OF_SUBTYPE = 200
_BLOCK_CELLS = 250_000


class Ranking(NamedTuple):
    """One omics' tests. `tests` has a row for each subtype and `set`, a row of `members`, which is sets x genes."""

    table: GeneTable
    members: "csr_array"
    t: dict[str, np.ndarray]
    tests: pd.DataFrame


def rank_and_test(table: GeneTable, collections: Sequence[Collection], seed: int) -> Ranking | None:
    """Test every set of a workable size, if there is one, in each subtype against the rest."""
    from scipy.sparse import vstack

    omics, n_genes = table.omics, len(table.genes)
    collections = [
        each.among(table.genes, MIN_RANKED_SET if each.name in BUNDLED else MIN_OWN_RANKED_SET, n_genes / 2)
        for each in collections
    ]
    if not any(len(each.terms) for each in collections):
        return None
    members = vstack([each.members_among(table.genes) for each in collections], format="csr", dtype=np.float32)
    sizes, by_gene = np.diff(members.indptr), members.tocsc()
    about = {
        "collection": np.repeat([each.name for each in collections], [len(each.terms) for each in collections]),
        "term": np.concatenate([each.terms for each in collections]),
        "set": np.arange(len(sizes)),
        "n_set": sizes,
    }
    random_sets = RandomSets(sizes, n_genes, np.random.default_rng(seed))
    z_patients = _against_other_patients(table, members, np.random.default_rng(seed))
    statistics = omics.statistics.take(table.positions.to_numpy())
    t, pieces = {}, []
    for index, subtype in enumerate(omics.subtypes):
        if min(omics.sizes[index], len(omics.groups) - omics.sizes[index]) < MIN_PATIENTS:
            continue
        t[subtype] = np.nan_to_num(student_t(statistics.group(index), statistics.rest(index))).round(6)
        order = ranked_order(t[subtype])
        in_order, weights = by_gene[:, order].tocsr(), np.abs(t[subtype][order])
        es = enrichment_scores(Sets(in_order.indices, in_order.indptr), weights)
        nes, p_genes = random_sets.judge(es, weights)
        p_patients = np.where(z_patients[:, index] * es > 0, two_sided_p(z_patients[:, index]), 1.0)
        results = {"es": es, "nes": nes, "p_genes": p_genes, "p_patients": p_patients}
        pieces.append(pd.DataFrame({"subtype": subtype} | about | results | {"p": np.maximum(p_genes, p_patients)}))
    return Ranking(table, members, t, pd.concat(pieces, ignore_index=True))


def ranked_order(t: np.ndarray) -> np.ndarray:
    """From the highest down. Ties go in a fixed disorder: by name, a family of genes would stand together."""
    return np.lexsort([np.random.default_rng(0).permutation(len(t)), -t])


def _against_other_patients(table: GeneTable, members: "csr_array", rng: np.random.Generator) -> np.ndarray:
    """Sets x subtypes: the rank-sum z of each patient's mean z-score in the set, less that in all genes."""
    omics, positions = table.omics, table.positions.to_numpy()
    patients = _tested_patients(codes(omics.groups), rng)
    pooled = omics.statistics.take(positions).rest()
    centre, spread = pooled.mean.astype(np.float32), np.sqrt(pooled.squares / pooled.n).astype(np.float32)
    z = np.empty((len(positions), len(patients)), dtype=np.float32)
    for block in _blocks(len(positions), len(omics.groups)):
        z[block] = ((omics.take(positions[block])[patients] - centre[block]) / spread[block]).T
    z[np.isnan(z)] = 0
    np.clip(z, -MAX_Z, MAX_Z, out=z)
    z -= z.mean(axis=0)
    group, k = codes(omics.groups)[patients], len(omics.subtypes)
    blocks = _blocks(members.shape[0], len(patients))
    return np.concatenate([rank_sum_z((members[block] @ z).T, group, k) for block in blocks])


def _tested_patients(group: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Everyone or, in a large cohort, a like share of each subtype: more would only lower the smaller of the two p."""
    share = MAX_TESTED_PATIENTS / len(group)
    own = (np.flatnonzero(group == index) for index in range(group.max() + 1))
    kept = [rng.permutation(rows)[: max(KEPT_OF_SUBTYPE, int(np.ceil(share * len(rows))))] for rows in own]
    return np.sort(np.concatenate(kept))


def _blocks(n_rows: int, width: int) -> Iterator[slice]:
    step = max(1, _BLOCK_CELLS // width)
    return (slice(start, start + step) for start in range(0, n_rows, step))
