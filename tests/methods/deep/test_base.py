"""The deep base with ordinary torch modules: the manual's autoencoder, and other courses of training."""

import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from torch import nn
from torch.nn.functional import softplus

from omitype import InputError, simulate
from omitype.methods.deep import DeepMethod, Optimiser, Recipe, Stage, Update, checkpoint
from omitype.methods.deep.training import Training
from omitype.preprocess import prepare

GUIDE = Path(__file__).parents[3] / "docs" / "adding-a-method.md"
COHORT = simulate.cohort(
    130, 3, omics={"methylation": 60, "mrna": 80, "protein": 50}, separation=12, missing_omics=0.15
)
DATA = prepare(COHORT).data

example = sys.modules["documented_autoencoder"] = ModuleType("documented_autoencoder")
blocks = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
exec(next(block for block in blocks if "DeepMethod" in block), vars(example))
Autoencoder = example.Autoencoder


class Game(nn.Module):
    """An encoder against a discriminator, with one layer registered twice."""

    def __init__(self, width):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(width, 4), nn.BatchNorm1d(4))
        self.trunk = nn.Linear(4, 4)
        self.discriminator = nn.Sequential(self.trunk, nn.GELU(), nn.Linear(4, 1))

    def forward(self, batch):
        return self.encoder(torch.cat(batch.views, dim=1))

    def losses(self, batch, terms):
        codes = self(batch)
        prior, own = self.discriminator(torch.randn_like(codes)), self.discriminator(codes)
        return {"discriminator": (softplus(-prior) + softplus(own)).mean(), "generator": softplus(-own).mean()}


class Adversarial(DeepMethod):
    presets = {  # noqa: RUF012
        "fast": Recipe(
            on_axes=True, epochs=4, batch_size=43, learning_rate=0.01, loss_weights={"discriminator": 1, "generator": 1}
        )
    }

    def _build(self, inputs):
        return Game(sum(inputs.widths))

    def _stages(self, network, inputs):
        recipe = self.recipe()
        players = {"discriminator": network.discriminator, "generator": network.encoder}
        updates = [
            Update({term: weight}, Optimiser(players[term].parameters(), recipe.learning_rate))
            for term, weight in recipe.weights_where().items()
        ]
        return [Stage("game", recipe.epochs, updates)]


def recovery(labels, cohort):
    return adjusted_rand_score(cohort.clinical["subtype"], labels)


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_the_documented_autoencoder_learns_and_places_new_patients(preset):
    old, new = COHORT.subset(COHORT.samples[:100]), COHORT.subset(COHORT.samples[100:])
    fitted = pickle.loads(pickle.dumps(Autoencoder(3, preset=preset).fit(old)))
    losses = fitted.tables()["training"]["loss"]
    assert losses.iloc[-1] < 0.8 * losses.iloc[0]
    assert recovery(fitted.labels_, old) > 0.9
    assert recovery(fitted.predict(new), new) > 0.85
    np.testing.assert_array_equal(fitted.predict(old), fitted.labels_)
    np.testing.assert_allclose(fitted.transform(old.subset(old.samples[7:8]))[0], fitted.embedding_[7], atol=1e-5)


def test_its_own_parameters_are_cloned_checked_and_used():
    assert clone(Autoencoder(3, width=5, epochs=1)).fit(DATA).embedding_.shape == (130, 15)
    with pytest.raises(InputError, match=r"dropout must be a number from 0 to 0\.9"):
        Autoencoder(3, dropout=1).fit(DATA)


def test_the_loop_is_adamw_by_its_equations():
    class FullBatch(Autoencoder):
        presets = {"fast": replace(example.PRESETS["fast"], batch_size=None, dropout=0, weight_decay=0.1)}  # noqa: RUF012
        embeds_new_patients = False

    untrained, trained = FullBatch(epochs=0).fit(DATA), FullBatch(epochs=5).fit(DATA)
    network, inputs = untrained.network_.requires_grad_(), untrained._inputs(DATA)[1]
    means, squares = ([torch.zeros_like(weight) for weight in network.parameters()] for _ in range(2))
    for step in range(1, 6):
        loss = network.losses(inputs, ())["reconstruction"]
        assert trained.history_["loss"][step - 1] == pytest.approx(loss.item(), rel=1e-4)
        gradients = torch.autograd.grad(loss, list(network.parameters()))
        for weight, gradient, mean, square in zip(network.parameters(), gradients, means, squares, strict=True):
            mean.lerp_(gradient, 0.1)
            square.lerp_(gradient**2, 0.001)
            move = mean / (1 - 0.9**step) / ((square / (1 - 0.999**step)).sqrt() + 1e-8)
            weight.data -= 0.01 * (move + 0.1 * weight.data)
    with pytest.raises(InputError, match="embeds only the cohort that it fits"):
        trained.transform(DATA)


@pytest.mark.parametrize("method", [Autoencoder, Adversarial])
def test_concurrent_fits_agree_and_leave_torchs_generator_as_it_was(method):
    state = torch.random.get_rng_state()
    with ThreadPoolExecutor(3) as pool:
        fits = list(pool.map(lambda seed: method(epochs=4, random_state=seed).fit(DATA).embedding_, [0, 0, 1]))
    assert torch.equal(state, torch.random.get_rng_state())
    np.testing.assert_array_equal(fits[0], fits[1])
    assert not np.array_equal(fits[0], fits[2])


@pytest.mark.parametrize("method", [Autoencoder, Adversarial])
def test_a_resumed_fit_equals_an_uninterrupted_one(method, tmp_path, monkeypatch):
    whole, train_epoch, seen = method(epochs=4).fit(DATA), Training.train_epoch, []

    def interrupted_once(training, number, epoch):
        seen.append(epoch)
        if len(seen) == 3:
            raise KeyboardInterrupt
        train_epoch(training, number, epoch)

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(Training, "train_epoch", interrupted_once)
    resumed = method(epochs=4, checkpoint=tmp_path / "state")
    with pytest.raises(KeyboardInterrupt):
        resumed.fit(DATA)
    np.testing.assert_array_equal(resumed.fit(DATA).embedding_, whole.embedding_)
    pd.testing.assert_frame_equal(resumed.history_, whole.history_)
    assert seen == [0, 1, 2, 2, 3]


def test_an_update_moves_only_the_weights_of_its_optimiser():
    start, end = (Adversarial(epochs=n, loss_weights={"generator": 0}).fit(DATA).network_ for n in (0, 2))
    assert torch.equal(start.encoder[0].weight, end.encoder[0].weight)
    assert not torch.equal(start.trunk.weight, end.trunk.weight)


def test_a_stage_can_stop_on_its_losses():
    class Impatient(Autoencoder):
        def _stages(self, network, inputs):
            def still_high(losses):
                assert not network.training
                return len(losses) == 0 or bool(losses[-1] > 0.5 * losses[0])

            return [replace(super()._stages(network, inputs)[0], before_epoch=still_high)]

    losses = Impatient().fit(DATA).history_["loss"]
    assert losses.iloc[-1] <= 0.5 * losses[0] < losses.iloc[-2]
