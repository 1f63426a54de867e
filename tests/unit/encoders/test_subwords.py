"""The alignment of words to subwords, with tiny tokenizers and with pretrained ones."""

import pytest
import transformers

from mrp_suite.encoders.subwords import SubwordTokenizer, build_subword_windows

HUB_MODELS = ["google-bert/bert-base-cased", "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"]
VISIBLE_FORMS = [
    *("👨\u200d👩\u200d👧", "🇩🇪", "❤\ufe0f", "cafe\u0301", "a\u0308\u0323b", "喜欢", "。", "ﬁ", "½", "㍿"),
    *("c\x1fd", "10\xa0000", "New York", "  indented", "[SEP]", "<s>", "</s>", "<pad>", "<mask>", "a-" * 300),
]
INVISIBLE_FORMS = ["\u200b", "\u200d", "\ufeff", "\xad", "\x00", "\x07", "\xa0", "\u0301"]


@pytest.fixture(scope="module")
def character_tokenizer(tiny_encoder):
    return transformers.AutoTokenizer.from_pretrained(tiny_encoder)


@pytest.fixture(scope="module", params=HUB_MODELS)
def hub_tokenizer(request):
    return transformers.AutoTokenizer.from_pretrained(request.param)


def get_subwords(tokenizer, *sentences, max_length=512):
    """Return the subword strings of each word of all `sentences`."""
    windows, subword_indices = build_subword_windows(
        SubwordTokenizer.from_transformers(tokenizer), sentences, max_length
    )
    assert max(map(len, windows)) <= max_length
    subwords = tokenizer.convert_ids_to_tokens([subword_id for window in windows for subword_id in window])
    return [[subwords[index] for index in indices] for indices in subword_indices]


@pytest.mark.parametrize("length", [1, 13, 14, 15, 27, 100])
def test_each_subword_is_taken_from_exactly_one_window(character_tokenizer, length):
    words = [chr(97 + index % 26) for index in range(length)]
    forms = [f" {word}" for word in words]
    separator, *subwords = get_subwords(character_tokenizer, ["[SEP]"], forms, max_length=16)
    assert subwords == [[word] for word in words]
    assert len(separator) == 5


def test_unknown_token_does_not_absorb_adjacent_word(character_tokenizer):
    subwords = get_subwords(character_tokenizer, ["ok", "😀", "😀", "no", "!"], ["a"])
    assert subwords == [["o", "##k"], ["[UNK]"], ["[UNK]"], ["n", "##o"], ["!"], ["a"]]


def test_unigram_tokenizer_does_not_map_text_to_special_tokens():
    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", "▁a"]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=[(subword, -1.0) for subword in vocabulary])
    assert get_subwords(tokenizer, ["a", " </s>", " <pad>"]) == [["▁a"], ["▁", "<unk>"], ["▁", "<unk>"]]


@pytest.mark.hub
@pytest.mark.slow
def test_unusual_words_get_disjoint_subwords(hub_tokenizer):
    forms = ["cat", *(form for word in VISIBLE_FORMS + INVISIBLE_FORMS for form in (f" {word}", " cat"))]
    subwords = get_subwords(hub_tokenizer, forms)
    assert subwords[::2] == [hub_tokenizer.tokenize(form) for form in forms[::2]]
    special_tokens = set(hub_tokenizer.all_special_tokens) - {hub_tokenizer.unk_token}
    assert all(subwords)
    assert all(special_tokens.isdisjoint(word) for word in subwords[1 : 2 * len(VISIBLE_FORMS) : 2])
    assert len(subwords[2 * len(VISIBLE_FORMS) - 1]) == 600
    subword_indices = build_subword_windows(
        SubwordTokenizer.from_transformers(hub_tokenizer), [forms], 512
    ).subword_indices
    indices = [index for word_indices in subword_indices if word_indices != [0] for index in word_indices]
    assert indices == sorted(set(indices))


@pytest.mark.hub
@pytest.mark.slow
def test_leading_spaces_and_following_emoji_do_not_change_subwords(hub_tokenizer):
    assert get_subwords(hub_tokenizer, ["  cat", "😀"])[0] == hub_tokenizer.tokenize(" cat")
