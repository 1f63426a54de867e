import pytest
import torch

from mrp_suite.neural.layers import BiLSTM, Dropout


def test_bilstm_output_is_independent_of_padding():
    lstm, inputs = BiLSTM(3, 4, 2, 0.0), torch.randn(2, 5, 3)
    torch.testing.assert_close(
        lstm(inputs, torch.tensor([5, 2]))[1, :2], lstm(inputs[1:, :2], torch.tensor([2]))[0]
    )


def test_dropout_zeroes_expected_fraction_and_preserves_mean():
    torch.manual_seed(0)
    outputs = Dropout(0.4)(torch.ones(100_001))
    assert (outputs == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert outputs.mean() == pytest.approx(1, abs=0.02)
