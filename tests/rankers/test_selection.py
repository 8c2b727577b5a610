import random

import pytest

from hfsum.errors import UserError
from hfsum.rankers.selection import Selection, by_rank, fill, join, select
from hfsum.text.document import Document, Sentence

REPETITIVE = Document("The red fox ran far. Then the red fox slept. Owls hoot. Rain fell all day.")


def texts(document, order, **settings):
    return [sentence.text for sentence in select(document, order, Selection(**settings))]


def test_ties_go_to_the_earlier_sentence():
    assert by_rank([1, 2, 1, 2]) == [1, 3, 0, 2]


def test_without_a_budget_the_best_three_come_in_source_order():
    assert select(REPETITIVE, [3, 0, 2, 1], Selection()) == [
        REPETITIVE.sentences[i] for i in (0, 2, 3)
    ]


def test_a_word_budget_passes_over_what_does_not_fit():
    assert texts(REPETITIVE, [0, 1, 3, 2], words=8) == ["The red fox ran far.", "Owls hoot."]


def test_a_word_budget_alone_does_not_limit_the_sentences():
    assert len(texts(REPETITIVE, range(4), words=100)) == 4
    assert len(texts(REPETITIVE, range(4), words=100, sentences=2)) == 2


def test_the_best_sentence_is_cut_when_none_fits():
    assert texts(REPETITIVE, [3, 2, 1, 0], words=1) == ["Rain"]


def test_chinese_budgets_count_characters():
    assert texts(Document("今天下雨。股市今天大涨。他来了。"), range(3), words=7) == [
        "今天下雨。",
        "他来了。",
    ]


@pytest.mark.parametrize(
    "text",
    [
        REPETITIVE.text,
        "政府宣布新的经济政策。专家欢迎新的经济政策。明天下雨。",
        "Власти ввели новые жёсткие меры. Все ругают новые жёсткие меры. Идёт дождь.",
        "Thank you. Thank you. Rain fell.",
    ],
)
def test_a_repeated_trigram_is_blocked_in_any_script(text):
    document = Document(text)
    first, second, third = (sentence.text for sentence in document.sentences[:3])
    assert texts(document, range(3), sentences=2, block_trigrams=True) == [first, third]
    assert texts(document, range(3), sentences=2, block_trigrams=False) == [first, second]


def test_blocked_sentences_make_up_a_count_but_not_a_word_budget():
    assert len(texts(REPETITIVE, range(4), sentences=4, block_trigrams=True)) == 4
    assert len(texts(REPETITIVE, range(4), words=100, block_trigrams=True)) == 3


def test_a_sentence_that_did_not_fit_blocks_nothing():
    document = Document("Owls hoot. The red fox ran very far away. The red fox slept.")
    assert len(texts(document, range(3), words=6, block_trigrams=True)) == 2


def filled(scores, costs, budget):
    return sorted(
        fill(REPETITIVE, by_rank(scores), costs, budget, block_trigrams=False, top_up=False)
    )


def test_fill_takes_the_best_that_fit():
    assert filled([0.1, 0.9, 0.8, 0.5], [2, 5, 6, 3], budget=10) == [0, 1, 3]
    assert filled([1.0], [11], budget=10) == []


def test_fill_keeps_to_its_budget_and_leaves_out_nothing_that_fits():
    generator = random.Random(0)
    for _ in range(200):
        costs = [generator.randint(0, 9) for _ in range(generator.randint(0, 12))]
        budget = generator.randint(0, 40)
        chosen = filled([generator.random() for _ in costs], costs, budget)
        left = budget - sum(costs[index] for index in chosen)
        assert left >= 0
        assert all(cost > left for index, cost in enumerate(costs) if index not in chosen)


@pytest.mark.parametrize(
    ("sentences", "language", "expected"),
    [
        (["A wrapped \r\n  line.", "Two  spaces."], "en", "A wrapped line.\nTwo  spaces."),
        (["股市今天\n大涨。", "用deep\nlearning做。"], "zh", "股市今天大涨。\n用deep learning做。"),
        ([], "en", ""),
    ],
)
def test_join_puts_each_sentence_on_one_line(sentences, language, expected):
    assert join([Sentence(text, 0, len(text)) for text in sentences], language) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [("sentences", 0), ("sentences", 1.5), ("words", "8"), ("words", True), ("block_trigrams", 1)],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(UserError, match=f"{name} is {value!r}"):
        Selection(**{name: value})
