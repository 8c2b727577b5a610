import pytest

from hfsum.text.words import content_words, word_spans, words


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Don't stop, U2!", ["don't", "stop", "u2"]),
        ("en", "Don’t stop, Zoe\u0308!", ["don't", "stop", "zoë"]),
        ("ru", "Привет, мир.", ["привет", "мир"]),
        ("hi", "नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("zh", "我们喜欢ＢＥＲＴ模型。", ["我们", "喜欢", "bert", "模型"]),
        ("ja", "東京タワーに", ["東京", "タワー", "に"]),
    ],
)
def test_words_are_lower_cased_and_without_punctuation(language, text, expected):
    assert words(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The dog's owners weren't running.", ["dog", "owner", "run"]),
        ("zh", "我们的模型和models", ["模型", "model"]),
        ("de", "Katzen", ["katz"]),
        ("und", "paka wawili", ["paka", "wawili"]),
    ],
)
def test_content_words_are_stemmed_and_without_stop_words(language, text, expected):
    assert content_words(text, language) == expected


def test_budgets_count_spaced_words_and_chinese_characters():
    text = "A well-known  model, “股市”涨3%。"
    units = [text[start:end] for start, end in word_spans(text)]
    assert units == ["A", "well-known", "model,", "“股", "市”", "涨", "3%。"]
