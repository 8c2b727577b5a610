import pytest

from hfsum.errors import UserError
from hfsum.rankers.oracle import Oracle
from hfsum.rankers.selection import Selection
from hfsum.text.document import Document

TEXT = "Owls hoot at night. The fox ran far away today. Rain fell. The fox ran."


def extract(reference, **settings):
    sentences = Oracle().extract(Document(TEXT, references=(reference,)), Selection(**settings))
    return [sentence.text for sentence in sentences]


def test_it_stops_at_no_gain_unless_a_count_is_asked_for():
    assert extract("Owls hoot at night.") == ["Owls hoot at night."]
    assert extract("Owls hoot at night.", words=50) == ["Owls hoot at night."]
    assert extract("Owls hoot at night.", sentences=2) == ["Owls hoot at night.", "Rain fell."]


def test_without_a_budget_it_takes_at_most_three():
    assert len(extract(TEXT)) == 3


def test_it_searches_within_the_word_budget():
    assert extract("The fox ran far away today.", words=5) == ["The fox ran."]


def test_a_reference_with_nothing_in_common_gives_the_first_sentence():
    assert extract("Markets closed.") == ["Owls hoot at night."]


@pytest.mark.parametrize("name", [{"origin": "test.csv, line 4"}, {"id": "a17"}], ids=str)
def test_a_document_without_references_is_named(name):
    with pytest.raises(UserError, match=f"needs reference.*{next(iter(name.values()))}"):
        Oracle().extract(Document(TEXT, **name), Selection())


def test_trigram_blocking_is_rejected_rather_than_ignored():
    with pytest.raises(UserError, match="does not apply to oracle"):
        extract(TEXT, block_trigrams=True)
