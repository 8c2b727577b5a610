"""From text to a recurrent model's ids, and back."""

import unicodedata

import pytest

from hfsum.models.recurrent.config import UNKNOWN, RecurrentConfig
from hfsum.models.recurrent.processor import RecurrentProcessor
from hfsum.models.recurrent.tokenizing import is_segmented
from hfsum.models.recurrent.vocabulary import build_vocabulary
from hfsum.text.casing import find_casing
from hfsum.text.document import Document

TRAINING = [
    Document("The bank said rates rose, again.", summary="bank lifts rates"),
    Document("The bank said the talks (in Rome) ended.", summary="bank lifts ban"),
    Document("我们研究了 Python 的方法。", summary="方法研究"),
]
TEXTS = {
    "en": [
        "Łódź's mayor (aged 47) said: \"It isn't over—yet\", and paid $1,250.50 in the U.S. today.",
        "A well-known e-mail -- see a@b.org/x... or «non» ☃ 😀 ends with 王伟 here!",
        "already tokenized , with ## and `` quotes '' . it 's fine",
        "a literal </s> and <unk> stay text",
    ],
    "zh": ["基于Python和Deep Learning的图像识别方法，准确率为98.5%。", "“新”方法（见《附录》）"],
}


def processor(unit="words", language="en", casing=None, copying=True, documents=TRAINING):
    tokenizer, output_size = build_vocabulary(
        documents, unit, language, 200, copying=copying, casing=casing, min_count=2
    )
    config = RecurrentConfig(
        vocab_size=len(tokenizer),
        output_size=output_size,
        copying=copying,
        casing=casing,
        segmented=is_segmented(unit, language),
    )
    return RecurrentProcessor.of(config, tokenizer)


def written(made, text, summary):
    """What a model that wrote the training target exactly would show."""
    document = Document(text, summary=summary)
    (source,) = made.encode([document])
    return made.decode(made.encode_targets([document], [source])[0], source)


@pytest.mark.parametrize("unit", ["words", "characters", "subwords"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_copy_is_spelled_and_spaced_as_in_the_source(unit, language):
    made = processor(unit, language)
    for text in TEXTS[language]:
        assert written(made, text, text) == text


def test_words_from_different_places_are_joined_as_people_write():
    text = 'Talks (in Zagreb) ended, "badly", said Ana\nPerić. Fees rose by 5%.'
    summary = "Perić, Ana said Fees (5%) rose."
    assert written(processor(), text, summary) == summary


def test_chinese_is_cut_into_characters_or_words_and_keeps_latin_words_whole():
    text = Document("我们研究Python方法")
    lengths = [len(processor(unit, "zh").read([text])[0]) for unit in ("characters", "words")]
    assert lengths == [7 + 1, 4 + 1]


def test_only_words_that_summaries_add_can_be_generated():
    made = processor()
    words = made.tokenizer.convert_ids_to_tokens(range(made.config.vocab_size))
    assert words[3 : made.config.output_size] == ["lifts"]
    assert {"bank", "said"} < set(words) and "Rome" not in words


def test_a_word_in_neither_vocabulary_nor_window_is_unknown_and_never_shown():
    made = processor()
    document = Document("bank Quito " + "said " * 500 + "Oslo", summary="Oslo Quito bank")
    (source,) = type(made)(**vars(made) | {"long_input": "truncate"}).encode([document])
    (target,) = made.encode_targets([document], [source])
    assert target[:2] == [UNKNOWN, made.config.vocab_size]
    assert made.decode([*target, -100], source) == "Quito bank"


@pytest.mark.parametrize(
    ("casing", "summary"),
    [
        ("title", "Shares of IBM Rise"),
        ("upper", "SHARES OF IBM RISE"),
        ("lower", "shares of ibm rise"),
        ("sentence", "Shares of IBM rise"),
    ],
)
def test_a_summary_in_another_case_is_still_copied(casing, summary):
    assert find_casing([summary], ["A source."]) == casing
    assert written(processor(casing=casing), "Today shares of IBM rise.", summary) == summary


def test_summaries_with_no_common_case_keep_theirs():
    assert find_casing(["one way", "Another way", "方法"], ["A source."] * 3) is None
    assert find_casing(["all lower"], ["its source is too"]) is None


def test_only_a_spelling_that_the_case_restores_is_copied():
    documents = [Document("x", summary="US Bank")] * 2
    made = processor(casing="title", documents=documents)
    assert written(made, "give us a bank", "US Bank") == "US Bank"


def test_decomposed_accents_are_copied_whole():
    text = "José Müller ở 서울"
    assert written(processor(), *[unicodedata.normalize("NFD", text)] * 2) == text


def test_a_text_in_another_language_gets_a_notice(caplog):
    processor().encode(
        [Document("The bank said."), Document("a b c d e f g h i j k", origin="row 2")]
    )
    assert "almost no word of 1 of the texts, such as row 2" in caplog.text
