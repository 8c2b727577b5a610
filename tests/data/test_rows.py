import pandas as pd
import pytest
from datasets import Dataset, DatasetDict

from hfsum.data import as_documents
from hfsum.errors import UserError
from hfsum.text.document import Document


def read(row, **settings):
    (document,) = as_documents(row, **settings)
    return document


@pytest.mark.parametrize(
    "row",
    [
        {"Article": "Text.", "HIGHLIGHTS": "Gist."},
        {"dialogue": "Text.", "summary": "Gist.", "topic": "x"},
        {"source": "CNN", "text": "Text.", "abstract": "Gist."},
        {"document": "Text.", "text": "x", "article": "y", "references": ["Gist."]},
    ],
)
def test_customary_columns_are_recognised(row):
    document = read(row)
    assert (document.text, document.summary, document.references) == ("Text.", "Gist.", ("Gist.",))


def test_named_columns_are_the_only_ones_used_and_a_target_title_is_hidden():
    row = {"abstract": "Text.", "title": "Gist", "sections": ["x"], "references": ["y"]}
    document = read(row, text_column="Abstract", summary_column="title")
    assert (document.text, document.references, document.title) == ("Text.", ("Gist",), "")


def test_sections_beat_document_and_their_titles_reach_generators():
    sections = [{"title": "Aims", "text": "We try"}, {"title": "End", "text": "it works."}]
    document = read({"document": "Other.", "sections": sections})
    assert document.text == "Aims\nWe try\nEnd\nit works."
    assert [(document.sections[s.section].title, s.text) for s in document.sentences] == [
        ("Aims", "We try"),
        ("End", "it works."),
    ]
    assert read({"document": "Other.", "sections": None}).text == "Other."


def test_several_documents_keep_their_source():
    document = read({"documents": ["One story that does not end", "", "another. More."]})
    assert [document.sections[s.section].source for s in document.sentences] == [0, 1, 1]


@pytest.mark.parametrize(
    ("cells", "summary", "references"),
    [
        ({"summary": "A", "references": ["B", " ", "C"]}, "A", ("B", "C")),
        ({"summary": ["A.", "B."]}, "A.\nB.", ("A.\nB.",)),
        ({"references": [["A.", "B."], "C."]}, "A.\nB.", ("A.\nB.", "C.")),
        ({"references": "['A', 'B']"}, "A", ("A", "B")),
        ({"references": "[sic] A"}, "[sic] A", ("[sic] A",)),
        ({"target": ["A", "B"]}, "A", ("A", "B")),
        ({"summary": None, "references": []}, "", ()),
    ],
)
def test_summary_and_references_fill_each_other(cells, summary, references):
    document = read({"document": "Text.", **cells})
    assert (document.summary, document.references) == (summary, references)


@pytest.mark.parametrize("labels", [[1, 0], [True, False], "[1, 0]", "1 0", "1,0"])
def test_labels_are_read_however_a_table_spells_them(labels):
    assert read({"document": "One. Two.\nThree.", "labels": labels}).labels == (1, 0)


def test_labels_of_blank_lines_are_dropped():
    assert read({"document": "One.\n\nTwo.", "labels": [0, 0, 1]}).labels == (0, 1)


def test_half_an_emoji_is_replaced():
    assert read("Cut \ud83d").text == "Cut \ufffd"


def test_every_kind_of_collection_gives_the_same_documents():
    columns = {"text": ["A.", "B."]}
    dataset = Dataset.from_dict(columns)
    frame = pd.DataFrame(columns)
    mixed = [Document("A."), {"text": "B."}]
    for inputs in (dataset, dataset["text"], frame, frame["text"], iter(["A.", "B."]), mixed):
        documents = as_documents(inputs, language="German")
        assert [(d.id, d.text, d.language) for d in documents] == [
            ("1", "A.", "de"),
            ("2", "B.", "de"),
        ]


def test_missing_values_in_a_data_frame_are_empty():
    frame = pd.DataFrame({"id": [7, None], "text": pd.array([None, "B."], dtype="string")})
    assert [(d.id, d.text) for d in as_documents(frame)] == [("7", ""), ("2", "B.")]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (None, "input 1 is of type NoneType"),
        (["A.", b"B."], "input 2 is of type bytes"),
        ({"note": "A."}, "found 'note'.*--text_column"),
        ({"content": "A.", "body": "B."}, "'content', 'body'.*--text_column"),
        ({"document": {"0": "A."}}, "'document' holds named fields"),
        ({"document": ["A.", "B."], "summary": ["a", "b"]}, "whole columns"),
        ({"document": "A.\nB.", "labels": [1]}, "input 1: there are 1 labels for 2 lines"),
        ({"document": "A.", "labels": "sport"}, "'sport'.*rename"),
        ({"sections": [{"title": "A"}]}, 'no "text"'),
        (DatasetDict(test=Dataset.from_dict({"text": ["A."]})), r"dataset\['test'\]"),
    ],
)
def test_mistakes_are_explained(inputs, message):
    with pytest.raises(UserError, match=message):
        list(as_documents(inputs))


def test_a_misspelt_column_gets_a_suggestion():
    with pytest.raises(UserError, match="Did you mean 'notes'"):
        read({"notes": "A."}, text_column="ntoes")
