import pytest
import torch
from torch import nn

from mrp_suite.encoders.quantization import Int8Linear, supports_int8
from mrp_suite.errors import ConfigError
from support.encoders import build_encoder, build_tokens

pytestmark = pytest.mark.skipif(not supports_int8(torch.device("cpu")), reason="this CPU has no int8 kernels")


def compute_relative_error(actual, reference):
    return ((actual - reference).norm() / (reference - reference.mean(0)).norm()).item()


@torch.no_grad()
def test_outlier_dimension_does_not_reduce_precision():
    torch.manual_seed(0)
    layer, inputs = nn.Linear(256, 64), torch.randn(200, 256)
    inputs[:, 7] += 300
    assert compute_relative_error(Int8Linear(layer, inputs[:100])(inputs[100:]), layer(inputs[100:])) < 0.02


@torch.no_grad()
def test_dimensions_that_are_zero_in_the_sample_keep_their_precision():
    torch.manual_seed(0)
    layer, sample, inputs = nn.Linear(256, 64), torch.randn(100, 256).relu(), torch.randn(100, 256).relu()
    sample[:, 64:] = 0
    assert compute_relative_error(Int8Linear(layer, sample)(inputs), layer(inputs)) < 0.05


@torch.no_grad()
def test_maximum_products_do_not_overflow():
    layer, sample = nn.Linear(64, 4), torch.tensor([[1.0], [-1.0]]).expand(2, 64)
    layer.weight.fill_(1)
    inputs = torch.ones(1, 64)
    inputs[0, 0] = 0
    torch.testing.assert_close(Int8Linear(layer, sample)(inputs), layer(inputs), rtol=0.01, atol=0)


@torch.no_grad()
def test_row_output_is_independent_of_batch():
    torch.manual_seed(0)
    inputs = torch.randn(5, 32) * torch.tensor([[1.0], [100], [0], [0.01], [1]])
    layer = Int8Linear(nn.Linear(32, 8), torch.randn(50, 32))
    for row_count in (1, 2, 3):
        assert torch.equal(layer(inputs), torch.cat([layer(rows) for rows in inputs.split(row_count)]))


@pytest.mark.slow
def test_int8_encoder_approximates_float32_and_has_another_identity(tiny_encoder):
    sentences = [build_tokens(*text.split()) for text in ("an owl sat in the tree", "it slept")]
    quantized, reference = (
        build_encoder(tiny_encoder, precision=precision) for precision in ("int8", "float32")
    )
    assert 0 < compute_relative_error(torch.cat(quantized(sentences)), torch.cat(reference(sentences))) < 0.02
    assert quantized.identity() != reference.identity()


def test_fine_tuning_is_rejected(tiny_encoder):
    with pytest.raises(ConfigError, match="cannot be fine-tuned"):
        build_encoder(tiny_encoder, precision="int8", train_parameters=True)
