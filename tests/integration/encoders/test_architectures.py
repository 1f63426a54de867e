"""Tiny random encoders of many architectures: each works, or is rejected with an error message."""

from functools import partial

import pytest
import torch
import transformers

from mrp_suite.encoders.quantization import supports_int8
from mrp_suite.errors import ModelError
from support import encoders
from support.encoders import build_tokens

BERT_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
T5_SIZES = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 2, "num_heads": 2}
BART_SIZES = {"d_model": 32} | {
    f"{stack}_{name}": size
    for stack in ("encoder", "decoder")
    for name, size in {"layers": 2, "attention_heads": 2, "ffn_dim": 32}.items()
}
ARCHITECTURES = {
    "AlbertModel": BERT_SIZES | {"embedding_size": 8},
    "BartModel": BART_SIZES | {"max_position_embeddings": 64},
    "BertForMaskedLM": BERT_SIZES,
    "DebertaV2Model": BERT_SIZES
    | {"relative_attention": True, "share_att_key": True, "pos_att_type": ["p2c", "c2p"]},
    "DistilBertModel": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 32},
    "ElectraForPreTraining": BERT_SIZES | {"embedding_size": 8},
    "GPT2Model": {"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 64},
    "ModernBertModel": BERT_SIZES | {"pad_token_id": 0, "local_attention": 8},
    "MPNetModel": BERT_SIZES,
    "MT5EncoderModel": T5_SIZES,
    "MT5ForConditionalGeneration": T5_SIZES,
    "RobertaModel": BERT_SIZES | {"max_position_embeddings": 64},
    "T5EncoderModel": T5_SIZES,
    "T5ForConditionalGeneration": T5_SIZES,
    "XLMRobertaModel": BERT_SIZES,
    "XLNetModel": {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 32},
}
SENTENCES = [build_tokens(*words) for words in (["an", "owl"], ["a"], ["it", "slept", "."], ["word"] * 150)]
build_encoder = partial(encoders.build_encoder, layers="all")
requires_int8 = pytest.mark.skipif(
    not supports_int8(torch.device("cpu")), reason="this CPU has no int8 kernels"
)


def save_model(directory, tokenizer, class_name, sizes):
    tokenizer.save_pretrained(directory)
    model_class = getattr(transformers, class_name)
    torch.manual_seed(0)
    model_class(model_class.config_class(vocab_size=len(tokenizer), **sizes)).save_pretrained(directory)
    return directory


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return transformers.AutoTokenizer.from_pretrained(tiny_encoder)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def model_directory(request, tokenizer, tmp_path_factory):
    return save_model(
        tmp_path_factory.mktemp("model"), tokenizer, request.param, ARCHITECTURES[request.param]
    )


def test_every_token_gets_a_vector_that_ignores_padding(model_directory):
    encoder = build_encoder(model_directory)
    for tokens, vectors in zip(SENTENCES, encoder(SENTENCES), strict=True):
        assert vectors.shape == (len(tokens), 3, 32)
        torch.testing.assert_close(vectors, encoder([tokens])[0], atol=1e-4, rtol=1e-4)


@requires_int8
def test_int8_is_close_to_float32(model_directory):
    expected, actual = (
        torch.cat(build_encoder(model_directory, precision=precision)(SENTENCES))
        for precision in ("float32", "int8")
    )
    assert (actual - expected).norm() < 0.05 * expected.norm()


@requires_int8
def test_int8_vectors_are_bitwise_independent_of_the_batch(model_directory):
    encoder = build_encoder(model_directory, precision="int8")
    for tokens, vectors in zip(SENTENCES, encoder(SENTENCES), strict=True):
        torch.testing.assert_close(vectors, encoder([tokens])[0], atol=0, rtol=0)


@pytest.mark.parametrize("trainable", [False, True])
def test_exported_encoder_gives_the_same_vectors(model_directory, tmp_path, trainable):
    encoder = build_encoder(model_directory, train_parameters=trainable).eval()
    restored = build_encoder(
        model_directory, tmp_path, train_parameters=trainable, **encoder.export(tmp_path)
    )
    restored.eval().load_state_dict(encoder.state_dict())
    [vectors] = restored(SENTENCES[:1])
    assert vectors.requires_grad == trainable
    torch.testing.assert_close(vectors, encoder(SENTENCES[:1])[0])


def test_tokenizer_without_special_tokens_encodes_a_sentence_without_subwords(tmp_path):
    vocabulary = {subword: index for index, subword in enumerate(["<|endoftext|>", *"abcdefgĠ"])}
    tokenizer = transformers.GPT2Tokenizer(vocabulary, [])
    encoder = build_encoder(save_model(tmp_path, tokenizer, "GPT2Model", ARCHITECTURES["GPT2Model"]))
    oov_sentence, regular_sentence = build_tokens("z"), build_tokens("a")
    [unbatched], [batched, other] = encoder([oov_sentence]), encoder([oov_sentence, regular_sentence])
    torch.testing.assert_close(unbatched, batched)
    assert not torch.allclose(batched, other)


@pytest.mark.parametrize(
    ("class_name", "sizes", "message"),
    [
        ("FunnelModel", {"block_sizes": [1, 1], "d_model": 32, "n_head": 2, "d_inner": 32}, "downsamples"),
        ("ViTModel", BERT_SIZES, "reads pixel_values, not text"),
        ("BertModel", BERT_SIZES | {"max_position_embeddings": 4}, "must exceed its 2 special tokens"),
    ],
)
def test_unusable_architecture_is_rejected(tokenizer, tmp_path, class_name, sizes, message):
    with pytest.raises(ModelError, match=message):
        build_encoder(save_model(tmp_path, tokenizer, class_name, sizes))(SENTENCES)


def test_merged_adapters_give_the_vectors_of_training(model_directory):
    [pretrained] = build_encoder(model_directory)(SENTENCES[:1])
    encoder = build_encoder(model_directory, adapter_rank=2)
    torch.testing.assert_close(encoder.eval()(SENTENCES[:1])[0], pretrained)
    optimizer = torch.optim.Adam(encoder.parameters(), lr=0.01)
    encoder.train()(SENTENCES[:1])[0][..., 0].sum().backward()
    optimizer.step()
    [adapted] = encoder(SENTENCES[:1])
    assert not torch.allclose(adapted, pretrained, atol=1e-3)
    torch.testing.assert_close(encoder.eval()(SENTENCES[:1])[0], adapted, atol=1e-4, rtol=1e-4)
