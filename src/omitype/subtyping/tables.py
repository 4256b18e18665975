"""Labels and votes as the tidy tables of a `Subtyping`."""

import numpy as np
import pandas as pd

from omitype.core.labels import subtype_names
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
