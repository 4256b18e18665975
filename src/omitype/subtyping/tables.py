"""Labels and votes as the tidy tables of a `Subtyping`."""

import numpy as np
import pandas as pd

from omitype.core.labels import subtype_names
from omitype.methods.kmeans import kmeans
from omitype.methods.partitions import by_falling_size
from omitype.methods.votes import Votes
from omitype.preprocess import Prepared

MAX_PATIENTS_IN_MATRIX = 300


def subtypes_table(data: Prepared, labels: np.ndarray, votes: Votes) -> pd.DataFrame:
    """What subtypes.tsv holds. Confidence is the probability of the subtype given."""
    probabilities = votes.probabilities()
    table = pd.DataFrame(probabilities, data.samples, "p_" + subtype_names(np.arange(probabilities.shape[1])))
    table.insert(0, "subtype", subtype_names(labels))
    table.insert(1, "confidence", probabilities[np.arange(len(labels)), labels])
    names = np.array(list(data.views))
    table["omics"] = [",".join(names[has]) for has in data.present]
    return table


def stability_table(labels: np.ndarray, confidence: np.ndarray, votes: Votes) -> pd.DataFrame:
    """One row per subtype."""
    sizes = np.bincount(labels)
    return pd.DataFrame(
        {
            "subtype": subtype_names(np.arange(len(sizes))),
            "n_patients": sizes,
            "stability": votes.jaccard(labels),
            "mean_confidence": np.bincount(labels, confidence) / sizes,
        }
    )


def consensus_table(samples: pd.Index, labels: np.ndarray, confidence: np.ndarray, votes: Votes) -> pd.DataFrame:
    """Co-association of patients spread evenly over the subtypes, each from most confident to least."""
    order = np.lexsort((-confidence, labels))
    rows = order[np.linspace(0, len(order) - 1, min(len(order), MAX_PATIENTS_IN_MATRIX)).round().astype(int)]
    table = pd.DataFrame(votes.coassociation(rows).round(3), columns=list(samples[rows]))
    table.insert(0, "sample", list(samples[rows]), allow_duplicates=True)
    return table


def splits_table(embedding: np.ndarray, labels: np.ndarray, max_k: int, seed: int) -> pd.DataFrame:
    """How groups split from one k to the next: the subtypes at their own k, k-means of the embedding elsewhere."""
    chosen = labels.max() + 1
    parents, parts = np.full(len(labels), "all", dtype=object), []
    for k in range(2, max(max_k, chosen) + 1):
        if k == chosen:
            children = subtype_names(labels)
        else:
            groups = np.unique(kmeans(embedding, k, seed)[0], return_inverse=True)[1]
            children = np.array([f"{k}.{number + 1}" for number in by_falling_size(groups)[groups]], dtype=object)
        flows = pd.DataFrame({"k": k, "parent": parents, "child": children})
        parts.append(flows.value_counts(sort=False).sort_index().rename("n_patients").reset_index())
        parents = children
    return pd.concat(parts, ignore_index=True)
