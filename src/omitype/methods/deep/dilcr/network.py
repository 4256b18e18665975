"""DILCR's network: a variational autoencoder per view, joined by attention over the consistency variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu

from omitype.methods.deep.dilcr.attention import POOLING, OmicsAttention
from omitype.methods.deep.dilcr.losses import consistency_contrast, gaussian_kl
from omitype.methods.deep.ensemble.inputs import GroupedInputs, MemberBatch
from omitype.methods.deep.ensemble.layers import Blueprint, Decoder, Dense, Encoder
from omitype.methods.deep.ensemble.linear_start import LinearSolution
from omitype.methods.deep.ensemble.network import Ensemble, EnsembleRecipe, squared_error
from omitype.methods.deep.recipe import limited
from omitype.methods.deep.self_training import SelfTraining
from omitype.methods.deep.training import Stage, Update

LATENT_WIDTH = 10
PAPER_WIDTHS = (1024, 512)
# At the linear start, the posterior's mean is the noise variable brought to about the prior's scale.
START_GAIN = 5.0
START_LOG_VARIANCE = -2.0


@dataclass(frozen=True, kw_only=True)
class DilcrRecipe(EnsembleRecipe):
    """`epochs` pretrain; up to `clustering_epochs` follow, with new targets every `refresh_interval`."""

    clustering_epochs: int = limited(1, 1_000_000, whole=True)
    refresh_interval: int
    contrastive: bool = True
    attention: bool = True
    self_training: bool = True

    def terms(self, several_omics: bool = True, clustering: bool = True) -> dict[str, float]:
        """The weights of the terms that are switched on."""
        return self.weights_where(
            contrastive=self.contrastive and several_omics, clustering=self.self_training and clustering
        )

    @property
    def hidden_widths(self) -> Sequence[int]:
        """Of the encoder. The decoder and the feed-forward block have one layer, as wide as the first."""
        return (4 * self.code_width,) if self.on_axes else PAPER_WIDTHS

    @property
    def has_clustering_stage(self) -> bool:
        return self.self_training and self.loss_weights["clustering"] > 0


class DilcrNetwork(Ensemble):
    """The shared code is the paper's consistency variable, and the specific code its noise variable."""

    predicted: Tensor

    def __init__(self, recipe: DilcrRecipe, blueprint: Blueprint, n_patients: int, n_clusters: int) -> None:
        super().__init__(recipe, blueprint)
        width, hidden = recipe.code_width, recipe.hidden_widths
        joined, latent = self.n_views * width, min(LATENT_WIDTH, width)
        self.encoder = Encoder(blueprint, 1, [*hidden, 2 * width], gelu)
        self.posterior = Dense(blueprint, (self.n_views,), width, 2 * latent)
        self.decoder = Decoder(blueprint, 1, [joined + latent, hidden[0]], gelu)
        self.attention = OmicsAttention(blueprint, width, hidden[0], not recipe.on_axes) if recipe.attention else None
        self.clusters = SelfTraining(self.n_members, n_patients, n_clusters, joined)
        self.register_buffer("predicted", torch.zeros(self.n_members, self.n_views, n_patients, width))

    def encode(self, batch: MemberBatch) -> Tensor:
        return self.encoder(batch.blocks).squeeze(2).unflatten(-1, (2, -1)).transpose(2, 3)

    def represent(self, codes: Tensor) -> Tensor:
        """The integrated variable u."""
        return self._integrate(codes[:, :, 0])

    def losses(self, batch: MemberBatch, terms: Mapping[str, float]) -> dict[str, Tensor]:
        consistent, noise = self.encode(batch).unbind(dim=2)
        integrated = self._integrate(self._with_stand_ins(consistent, batch, "clustering" in terms))
        mean, log_variance = self.posterior(noise).chunk(2, dim=-1)
        count = self.patients_per_sum(batch)
        losses = {}
        if "reconstruction" in terms:
            latent = torch.addcmul(mean, (log_variance / 2).exp(), _standard_normal(batch.generators, mean))
            joined = torch.cat([integrated.unsqueeze(1).expand(-1, self.n_views, -1, -1), latent], dim=-1)
            losses["reconstruction"] = squared_error(self.decoder(joined.unsqueeze(2)), batch) / (self.n_views * count)
        if "kl" in terms:
            losses["kl"] = gaussian_kl(mean, log_variance, batch.present) / count
        if "contrastive" in terms:
            losses["contrastive"] = consistency_contrast(consistent, noise, batch.present, self.recipe.temperature)
        if "clustering" in terms:
            losses["clustering"] = self.clusters.loss(integrated, batch.rows, batch.present.amax(dim=1)) / count
        return losses

    def stages(self, inputs: GroupedInputs, subsets: Sequence[np.ndarray], seeds: Sequence[int]) -> list[Stage]:
        recipe = self.recipe

        def refresh(losses: Tensor) -> bool:
            epoch = len(losses)
            if epoch % recipe.refresh_interval == 0:
                codes, _ = self.completed_codes(inputs, subsets=subsets)
                self.predicted.copy_(codes[:, :, 0])
                embeddings = self.represent(codes)
                if epoch == 0:
                    self.clusters.place_centres(embeddings, subsets, seeds)
                self.active &= self.clusters.refresh(embeddings, subsets)
            return bool(self.active.any())

        stages = [Stage("pretraining", recipe.epochs, [Update(recipe.terms(self.n_views > 1, clustering=False))])]
        if recipe.has_clustering_stage:
            updates = [Update(recipe.terms(self.n_views > 1))]
            stages.append(Stage("clustering", recipe.clustering_epochs, updates, refresh))
        return stages

    def start_from(self, solution: LinearSolution) -> None:
        width = self.recipe.code_width
        latent = torch.eye(min(LATENT_WIDTH, width))
        self.encoder.start_as(torch.cat([solution.shared, solution.specific], dim=-1).unsqueeze(2))
        self.posterior.assign(torch.cat([START_GAIN * latent, 0 * latent], dim=1))
        self.posterior.bias.detach()[..., len(latent) :] = START_LOG_VARIANCE
        gain = 1.0
        if self.attention is not None:
            self.attention.start_as_pooling()
            gain += POOLING
        to_mean = torch.eye(width).repeat(self.n_views, 1) / (gain * self.n_views)
        to_scores = torch.cat([solution.from_mean, solution.from_specific[:, :, : len(latent)]], dim=2)
        self.decoder.start_as(torch.block_diag(to_mean, latent / START_GAIN), to_scores.unsqueeze(2))

    def _integrate(self, tokens: Tensor) -> Tensor:
        if self.attention is not None:
            tokens = self.attention(tokens)[0]
        return tokens.transpose(1, 2).flatten(2)

    def _with_stand_ins(self, consistent: Tensor, batch: MemberBatch, clustering: bool) -> Tensor:
        """A missing omics' token is the mean of the patient's others, or once clusters form, its prediction."""
        mask = batch.present[..., None]
        if clustering:
            stand_ins = self.predicted.take_along_dim(batch.rows[:, None, :, None], dim=2)
        else:
            stand_ins = (consistent * (mask / mask.sum(dim=1, keepdim=True).clamp(min=1))).sum(dim=1, keepdim=True)
        return torch.where(mask > 0, consistent, stand_ins)


def _standard_normal(generators: Sequence[np.random.Generator], like: Tensor) -> Tensor:
    _, n_views, n_patients, width = like.shape
    # Patient by patient, so that padding at the end of a batch does not change the others' draws.
    draws = [generator.standard_normal((n_patients, n_views, width), dtype=np.float32) for generator in generators]
    return torch.from_numpy(np.stack(draws)).transpose(1, 2).to(like.device)
