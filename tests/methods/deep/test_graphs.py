"""DLSF, DSIR and MRGCN against closed forms."""

from functools import cache

import numpy as np
import pytest
import torch
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from omitype import DLSF, DSIR, MRGCN, InputError, simulate
from omitype.methods.classical.graph import levelled_over_omics
from omitype.methods.deep import checkpoint
from omitype.methods.deep.graphs import mrgcn
from omitype.methods.deep.graphs.dsir import Groupwise
from omitype.methods.deep.training import Training
from omitype.preprocess import prepare

N = 30
SHORT = {DLSF: {"pretraining_epochs": 2}, DSIR: {"pretraining_epochs": 2}, MRGCN: {}}


@cache
def data(missing=0.0):
    return prepare(simulate.cohort(N, 3, omics={"mrna": 22, "protein": 13}, missing_omics=missing)).data


def untrained(method, missing=0.0, **parameters):
    estimator = method(3, preset="paper", **parameters)
    inputs = estimator._inputs(data(missing))[1]
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = estimator._build(inputs)
    network.expressing = True
    return network, inputs


def slope(network, inputs, coefficients, weights):
    network.coefficients.data = torch.as_tensor(coefficients, dtype=torch.float32)
    losses = network.losses(inputs, weights)
    return torch.autograd.grad(sum(weight * losses[term] for term, weight in weights.items()), network.coefficients)[0]


def test_dlsf_links_only_neighbours_and_freezes_its_autoencoders():
    settings = {"preset": "paper", "pretraining_epochs": 2, "n_neighbours": 4}
    before, after = (DLSF(3, epochs=epochs, **settings).fit(data()) for epochs in (0, 3))
    inputs = after._inputs(data())[1]
    allowed = sum(kneighbors_graph(view.numpy(), 4) for view in inputs.views).toarray() > 0
    np.testing.assert_array_equal(after.network_.coefficients.numpy() > 0, allowed)
    for name, weights in before.network_.state_dict().items():
        assert torch.equal(weights, after.network_.state_dict()[name]) == (name != "coefficients")


def test_at_zero_only_dlsfs_row_sums_pull_on_the_coefficients():
    network, inputs = untrained(DLSF, missing=0.2)
    weights = DLSF(preset="paper").recipe().loss_weights
    np.testing.assert_allclose(slope(network, inputs, np.zeros((N, N)), weights), -0.2 / N, rtol=1e-5)
    assert weights["row_sums"] * network.losses(inputs, weights)["row_sums"].item() == pytest.approx(0.1)


def test_dsirs_last_two_terms_are_lowest_at_the_fused_network():
    network, inputs = untrained(DSIR)
    signs = np.random.default_rng(0).choice([-1, 1], (N, N))
    gradient = slope(network, inputs, signs * network.fused.numpy(), {"ridge": 10, "network": 20})
    np.testing.assert_allclose(gradient, 0, atol=1e-6)


def test_dsirs_self_expression_is_lowest_at_its_closed_form():
    network, inputs = untrained(DSIR)
    codes = torch.cat(network.encoders(inputs.views), dim=1).detach().double().numpy()
    inverse, weights = np.linalg.inv(codes @ codes.T + 10 * np.eye(N)), {"self_expression": 1, "ridge": 10}
    best = np.eye(N) - inverse / inverse.diagonal()[:, None]
    np.testing.assert_allclose(slope(network, inputs, best, weights), 0, atol=1e-3)
    assert slope(network, inputs, 0.9 * best, weights).abs().max() > 1


def test_dsirs_layer_is_a_strided_convolution():
    layer, columns = Groupwise(5, 15), torch.linspace(-1, 1, 26).view(2, 13)
    padded = torch.nn.functional.pad(columns, (0, 2))[:, None]
    expected = torch.conv1d(padded, layer.weight[:, None], layer.bias, stride=5).relu()
    torch.testing.assert_close(layer(columns), expected.mT.flatten(1))


def test_mrgcns_convolution_and_its_gradient():
    network, inputs = untrained(MRGCN)
    graph = network.branches[0].graph
    near = kneighbors_graph(inputs.views[0].numpy(), 9).toarray()
    np.testing.assert_array_equal(graph.links, np.maximum(near, near.T))
    roots = (graph.links.sum(dim=1, keepdim=True) + 1).sqrt()
    torch.testing.assert_close(graph(roots), roots)
    signals, upstream = (inputs.views[1] + 1).requires_grad_(), inputs.views[1]
    dense = (graph.links + torch.eye(N)) / roots / roots.T
    torch.testing.assert_close(torch.autograd.grad(graph(signals), signals, upstream)[0], dense.T @ upstream)


def test_without_b_mrgcns_graph_error_is_a_quarter_for_each_pair_that_has_the_omics():
    network, inputs = untrained(MRGCN, missing=0.2)
    for branch in network.branches:
        branch.to_links.weight.data.zero_()
    assert network.losses(inputs, {})["graph"].item() == inputs.present.sum(dim=0).square().sum() / 4


@pytest.mark.parametrize("method", SHORT)
def test_what_stands_in_for_a_missing_omics_has_no_effect(method):
    network, inputs = untrained(method, missing=0.2)
    before = network.losses(inputs, {})
    network(inputs)
    for view, present in zip(inputs.views, inputs.present.T, strict=True):
        view[present == 0] = 7
    torch.testing.assert_close(network.losses(inputs, {}), before)


@pytest.mark.parametrize("method", [DLSF, DSIR])
def test_two_omics_that_share_few_patients_give_subtypes_and_not_the_two_halves(method):
    cohort = simulate.cohort(150, 3, omics={"mrna": 120, "protein": 60}, separation=10, seed=1)
    views = {"mrna": cohort.views["mrna"].iloc[:85], "protein": cohort.views["protein"].iloc[65:]}
    assert adjusted_rand_score(cohort.clinical["subtype"], method(3).fit(views).labels_) > 0.8


def test_levelled_links_bridge_two_omics_within_subtypes_only():
    present = np.repeat([[True, False], [True, True], [False, True]], 20, axis=0)
    same = np.equal.outer(np.arange(60) % 2, np.arange(60) % 2)
    links = levelled_over_omics(same * (present.astype(float) @ present.T), present)
    np.testing.assert_array_equal(links > 0, same & ~np.eye(60, dtype=bool))
    np.testing.assert_allclose(links.reshape(3, 20, 3, 20).mean(axis=(1, 3)), 1, atol=0.1)


@pytest.mark.parametrize("method", SHORT)
def test_a_fit_resumes_in_its_last_stage(method, tmp_path, monkeypatch):
    settings, train_epoch = {"epochs": 4, "checkpoint": tmp_path / "state", **SHORT[method]}, Training.train_epoch
    whole = method(3, **settings).fit(data())
    assert set(whole.history_["term"]) == set(method(preset="paper").recipe().loss_weights)

    def interrupted(training, number, epoch):
        if epoch == 3:
            raise KeyboardInterrupt
        train_epoch(training, number, epoch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Training, "train_epoch", interrupted)
        method(3, **settings).fit(data())
    assert settings["checkpoint"].exists()
    np.testing.assert_array_equal(method(3, **settings).fit(data()).embedding_, whole.embedding_)


def test_batches_and_too_wide_an_omics_are_refused(monkeypatch):
    with pytest.raises(InputError, match="all patients at once"):
        DSIR(3, batch_size=16).check_size(N, 2)
    monkeypatch.setattr(mrgcn, "MAX_OMICS_FEATURES", 20)
    with pytest.raises(InputError, match="limited to 20 features"):
        MRGCN(3, preset="paper").fit(data())
