import numpy as np
import torch
from scipy.stats import zscore
from torch import nn

from omitype.methods.deep.autoencoders import autoencoders, mean_errors, summed_errors
from omitype.methods.scaling import standardised_patients


def test_decoders_mirror_encoders():
    encoders, decoders = autoencoders([(7, 4, 2), (5, 3)], nn.ReLU, nn.Sigmoid)
    codes = encoders([torch.ones(6, 7), torch.ones(6, 5)])
    assert [block.shape[1] for block in codes + decoders(codes)] == [2, 3, 7, 5]
    assert [type(layer) for layer in decoders[0]] == [nn.Linear, nn.ReLU, nn.Linear, nn.Sigmoid]


def test_errors_leave_out_the_omics_that_patients_lack():
    rebuilt = [torch.tensor([[1.0, 3.0], [9.0, 9.0]]), torch.ones(2, 3)]
    targets, present = [torch.zeros(2, 2), torch.zeros(2, 3)], torch.tensor([[1.0, 0.0], [0.0, 0.0]])
    assert summed_errors(rebuilt, targets, present).tolist() == [10, 0]
    assert mean_errors(rebuilt, targets, present).tolist() == [5, 0]


def test_standardised_patients_are_z_scores_of_rows_and_a_flat_row_is_zero():
    features = np.random.default_rng(0).normal(3, 2, (5, 7)).astype(np.float32)
    features[0] = 0.1
    np.testing.assert_allclose(standardised_patients(features), [[0] * 7, *zscore(features[1:], axis=1)], atol=1e-5)
