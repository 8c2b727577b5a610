import random
import textwrap
import time

import pytest

from hfsum.text.document import Document, Section
from hfsum.text.sentences import MAX_SENTENCE_CHARACTERS, sentence_spans, split_sentences

VOCABULARY = ["river", "council", "opened", "the", "quietly", "Paris", "bridge", "3.5", "café"]


def random_sentences(seed, count):
    rng = random.Random(seed)
    return [
        f"The {' '.join(rng.choices(VOCABULARY, k=rng.randint(4, 25)))} today{rng.choice('..?!')}"
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("separator", "sentences"),
    [
        (" ", ["Dr. Smith paid $3.50 in the U.S. on Monday.", '"Why?" she asked.', "He left."]),
        (" ", ["mr. smith left the u.s. today .", "is it over ?", "`` yes , '' he said ."]),
        ("\xa0", ["We follow plan Z\xa0.", "It works."]),
        ("\n", ["Amanda: baked some cookies today", "Jerry: sure", "Amanda: see you then."]),
        ("\r\n", ["amanda: baked some cookies today", "jerry: i would love to have some."]),
        ("\n", ["[10:02] Ann Lee: are you coming along", "[10:03] Bo: yes I am on my way."]),
        ("\n", ["Sales rose in the third quarter", "Profit fell in Europe and Asia"]),
        ("\n", ["sales rose in the third quarter", "profit fell in europe and asia"]),
        ("\n", ["We need these things from the shop:", "- milk and eggs", "2. Bread."]),
        ("\n\n", ["A title with no full stop at its end", "and a paragraph."]),
        ("\n \n", ["The first paragraph is\nwrapped here.", "So is the second, by\nMr. Smith."]),
    ],
)
def test_known_sentences_come_back(separator, sentences):
    assert split_sentences(separator.join(sentences), "en") == sentences


def test_chinese_is_split_at_its_own_marks():
    sentences = ["他说：“我来了。”", "然后走了！", "好吗？"]
    assert split_sentences("".join(sentences), "zh") == sentences


@pytest.mark.parametrize(("opening", "closing"), ['""', "“”", "()"])
def test_a_long_quotation_is_split_and_keeps_its_marks(opening, closing):
    sentences = random_sentences(0, 12)
    sentences[0] = opening + sentences[0]
    sentences[-1] += closing
    assert split_sentences(" ".join(sentences), "en") == sentences


@pytest.mark.parametrize("seed", range(40))
def test_wrapping_and_line_layout_do_not_change_the_sentences(seed):
    sentences = random_sentences(seed, 15)
    prose = " ".join(sentences)
    for text in (prose, "\n".join(sentences), textwrap.fill(prose, 40 + 2 * seed)):
        assert [" ".join(found.split()) for found in split_sentences(text, "en")] == sentences


@pytest.mark.parametrize("seed", range(200))
def test_spans_are_ordered_trimmed_and_lose_no_word(seed):
    rng = random.Random(seed)
    bits = [*"ab Z.?!\"'“”()\r\t好。😀•\u2028\x85\ud83d", " word", ". The", "1. ", "Al: ", " '' "]
    bits += ["\n", "\n\n"] * (seed % 2)
    text = "".join(rng.choices(bits, k=rng.randint(0, 600)))
    spans = sentence_spans(text, rng.choice(["en", "zh", "de", "und"]))
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    pieces = [text[start:end] for start, end in spans]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert [*filter(str.isalnum, "".join(pieces))] == [*filter(str.isalnum, text)]


@pytest.mark.parametrize("unit", ["word ", "好"])
def test_unpunctuated_text_is_cut_into_bounded_pieces(unit):
    pieces = split_sentences(unit * 20_000, "en")
    assert max(map(len, pieces)) <= MAX_SENTENCE_CHARACTERS
    assert sum(piece.count(unit.strip()) for piece in pieces) == 20_000


def test_a_book_on_one_line_is_split_exactly_and_quickly():
    sentences = random_sentences(1, 12_000)
    start = time.process_time()
    assert split_sentences(" ".join(sentences), "en") == sentences
    assert time.process_time() - start < 3


def test_sentences_stay_in_their_section_and_skip_headings():
    text = "Aims\nIt starts and never ends\nEnd\nand it goes on. Done."
    document = Document(text, sections=(Section(5, 29, "Aims"), Section(34, len(text), "End")))
    assert [(sentence.text, sentence.section) for sentence in document.sentences] == [
        ("It starts and never ends", 0),
        ("and it goes on.", 1),
        ("Done.", 1),
    ]
    assert all(text[s.start : s.end] == s.text for s in document.sentences)


def test_with_labels_each_non_empty_line_is_a_sentence():
    document = Document("One. Two.\n\n  three\n...", labels=(1, 0, 0))
    assert [sentence.text for sentence in document.sentences] == ["One. Two.", "three", "..."]
