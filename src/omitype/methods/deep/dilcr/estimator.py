"""The DILCR estimator and its presets."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from torch import Tensor

from omitype.methods.base import Seed
from omitype.methods.deep.dilcr.network import DilcrNetwork, DilcrRecipe
from omitype.methods.deep.estimator import MISSING_CODES, DeepMethod
from omitype.methods.deep.inputs import Scaling, unit_length
from omitype.methods.deep.layers import Blueprint
from omitype.methods.deep.settings import merged
from omitype.methods.description import Description, in_words
from omitype.preprocess import Prepared, View

PRESETS = {
    "fast": DilcrRecipe(
        on_axes=True,
        linear_start=True,
        mixed_precision=False,
        epochs=40,
        clustering_epochs=20,
        refresh_interval=10,
        batch_size=128,
        learning_rate=1e-3,
        weight_decay=0.0,
        code_width=16,
        temperature=0.95,
        loss_weights={"reconstruction": 1.0, "kl": 0.01, "contrastive": 0.1, "clustering": 1.0},
    ),
    "paper": DilcrRecipe(
        on_axes=False,
        linear_start=False,
        mixed_precision=True,
        epochs=1000,
        clustering_epochs=500,
        refresh_interval=50,
        batch_size=128,
        learning_rate=1e-4,
        weight_decay=0.01,
        code_width=128,
        temperature=0.95,
        loss_weights={"reconstruction": 0.9, "kl": 0.3, "contrastive": 0.1, "clustering": 10.0},
    ),
}


class DILCR(DeepMethod):
    """Deep integration of latent consistent representations (Cai and Wang, Briefings in Bioinformatics 2024).

    A variational autoencoder splits each omics into a consistency variable (`shared_codes_`) and a noise
    variable (`specific_codes_`). Attention across the omics integrates the former, and a self-training stage
    sharpens their clusters. Parameters left at None take the preset's value. See `DeepMethod` for more attributes.

    Parameters
    ----------
    preset
        "fast" trains briefly on each omics' principal axes; "paper" is the published model on all features.
    epochs, clustering_epochs
        Of pretraining, and at most of the clustering stage. In the fast preset an epoch is one random batch.
    loss_weights
        New weights for any of "reconstruction", "kl", "contrastive" and "clustering".
    contrastive, attention, self_training
        Switch any off for the paper's ablations. Without self-training, k-means gives the labels.
    linear_start
        Start from the linear solution instead of random weights (fast preset).
    mixed_precision
        Multiply large layers in bfloat16 during training, where the hardware has it.
    device
        "auto", "cpu" or "cuda".
    checkpoint
        A file that holds the state of training until it ends, and from which an interrupted fit resumes.

    Attributes
    ----------
    attention_
        Patients x omics: the attention that each omics receives. It sums to 1 over those that the patient has,
        and is NaN for the others. None if attention is switched off.
    """

    _network: DilcrNetwork

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        preset: str = "fast",
        epochs: int | None = None,
        clustering_epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        code_width: int | None = None,
        temperature: float | None = None,
        loss_weights: Mapping[str, float] | None = None,
        contrastive: bool = True,
        attention: bool = True,
        self_training: bool = True,
        linear_start: bool | None = None,
        mixed_precision: bool | None = None,
        device: str = "auto",
        checkpoint: Path | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.preset = preset
        self.epochs = epochs
        self.clustering_epochs = clustering_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.code_width = code_width
        self.temperature = temperature
        self.loss_weights = loss_weights
        self.contrastive = contrastive
        self.attention = attention
        self.self_training = self_training
        self.linear_start = linear_start
        self.mixed_precision = mixed_precision
        self.device = device
        self.checkpoint = checkpoint
        self.random_state = random_state

    def recipe(self) -> DilcrRecipe:
        return merged(PRESETS, vars(self))

    def describe(self) -> Description:
        recipe = self.recipe()
        terms = recipe.terms if recipe.epochs or recipe.has_clustering_stage else {}
        means = ["an encoder" if terms else "an untrained encoder"]
        if "reconstruction" in terms:
            means = ["a variational autoencoder" if "kl" in terms else "an autoencoder"]
        if "contrastive" in terms:
            means.append("a contrastive loss")
        joining = "joined the consistency variables side by side"
        if recipe.attention:
            joining = "integrated the consistency variables by attention across omics"
        ending = "clustered the result by k-means"
        if recipe.has_clustering_stage:
            ending = "refined k-means clusters of the result by self-training"
        return Description(
            f"A reimplementation of DILCR split each omics into consistency and noise variables with "
            f"{in_words(means)}, {joining}, and {ending}.",
            MISSING_CODES,
            ("Cai and Wang (2024), Deeply integrating latent consistent representations, Briefings in Bioinformatics",),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """The `training` and `attention` tables."""
        if self.attention_ is None:
            return super().tables()
        return super().tables() | {"attention": self.attention_.rename_axis("sample").reset_index()}

    def _published_scaling(self, view: View) -> Scaling:
        return unit_length

    def _build(self, blueprint: Blueprint, n_patients: int) -> DilcrNetwork:
        return DilcrNetwork(self.recipe(), blueprint, n_patients, self.n_clusters)

    def _find_centres(self, embedding: np.ndarray, seed: int) -> np.ndarray:
        if self.recipe().has_clustering_stage:
            return self._network.clusters.centres[0].numpy()
        return super()._find_centres(embedding, seed)

    def _describe(self, data: Prepared, codes: Tensor) -> None:
        super()._describe(data, codes)
        self.attention_: pd.DataFrame | None = None
        if self._network.attention is not None:
            received = self._network.attention(codes[:, :, 0])[1][0].mean(dim=0).T.numpy()
            weights = pd.DataFrame(received + 1e-12, data.samples, list(data.views)).where(data.present)
            self.attention_ = weights.div(weights.sum(axis="columns"), axis="index")
