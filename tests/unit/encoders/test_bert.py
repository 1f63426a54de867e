"""`BertModel` against the classes of Transformers."""

import pytest
import torch
import transformers

from mrp_suite.encoders.adapters import LowRankAdapters
from mrp_suite.encoders.bert import BertConfig, BertModel

SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}


@pytest.mark.slow
@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta"])
@torch.no_grad()
def test_hidden_states_and_adapter_order_match_transformers(model_type):
    config = transformers.AutoConfig.for_model(model_type, vocab_size=20, initializer_range=0.5, **SIZES)
    reference = transformers.AutoModel.from_config(config).eval()
    model = BertModel(BertConfig.from_transformers(config), 2)
    model.load_weights(reference.state_dict())
    windows = [[5, 6, 7], [8, 1, 9], [4, 3, 2, 10, 11]]
    outputs = [reference(torch.tensor([window]), output_hidden_states=True) for window in windows]
    expected = [torch.cat([output.hidden_states[layer][0] for output in outputs]) for layer in range(3)]
    torch.testing.assert_close(model(windows), expected)
    adapters, expected_adapters = LowRankAdapters(model, 1), LowRankAdapters(reference, 1)
    assert adapters.matrix_names == expected_adapters.matrix_names
    assert adapters.vector_names == expected_adapters.vector_names


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"hidden_act": "relu"}, {"is_decoder": True}])
def test_other_variants_are_left_to_transformers(options):
    assert BertConfig.from_transformers(transformers.BertConfig(**options)) is None
