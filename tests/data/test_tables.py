import csv
import gzip
import io
import json
import tracemalloc

import datasets
import openpyxl
import pytest

from hfsum.data import dataset_splits, read_dataset, read_documents, read_predictions
from hfsum.errors import UserError

HEADER = ("id", "document", "summary")
ROWS = [
    ("001", "Zoë opened the café, at nine; it was “busy”.", "N/A"),
    ("1.50", '"Done," he said.\nThey left.', "None"),
    ("3", "", "Nothing."),
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def cells(documents):
    return [(document.id, document.text, document.summary) for document in documents]


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


CSV = table([HEADER, *ROWS])
FILES = {
    "plain.csv": CSV,
    "UPPER.CSV": table([(" ID", "Document ", "SUMMARY"), *ROWS]),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
    "tabs.tsv": table([HEADER, *ROWS], delimiter="\t"),
    "titled.csv": table([("Report",), ("Source", "Desk"), (), HEADER, ("", "", ""), *ROWS]),
    "joined.csv": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.csv": CSV.encode("utf-16"),
    "plain.jsonl": JSON_LINES.replace("}\n", "}\r\n\n"),
    "numbers.jsonl": JSON_LINES.replace('"1.50"', "1.50").replace('""', "null"),
    "zipped.jsonl.gz": gzip.compress(JSON_LINES.encode(), mtime=0),
    "lines.json": JSON_LINES,
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_cells_as_written(save, name):
    assert cells(read_documents(save(name, FILES[name]))) == ROWS


def test_chinese_saved_by_windows(save):
    rows = [("1", "今天股市大涨。投资者很高兴。", "股市大涨")]
    assert cells(read_documents(save("a.csv", table([HEADER, *rows]).encode("gbk")))) == rows


def test_unquoted_tsv_keeps_an_opening_quotation(save):
    path = save("a.tsv", 'text\tsummary\n"Go," he said.\tGone.\n')
    assert cells(read_documents(path)) == [("1", '"Go," he said.', "Gone.")]


def test_values_that_look_like_column_names_are_not_a_header(save):
    text = "Some prose, " * 20_000
    path = save("a.csv", table([("kind", "form", "text"), ("article", "report", text)]))
    assert cells(read_documents(path)) == [("1", text, "")]


def test_a_spreadsheet_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [("My articles",), (), HEADER, *ROWS[:2], (3, None, "Nothing.")]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    documents = list(read_documents(tmp_path / "a.xlsx"))
    assert cells(documents) == ROWS
    assert documents[0].origin.endswith("a.xlsx, sheet 'Data', row 4")


def test_parquet_and_saved_data_sets(tmp_path):
    dataset = datasets.Dataset.from_list(RECORDS)
    dataset.to_parquet(tmp_path / "a.parquet")
    datasets.DatasetDict(train=dataset.take(1), test=dataset).save_to_disk(tmp_path / "saved")
    assert cells(read_documents(tmp_path / "a.parquet")) == ROWS
    assert cells(read_documents(tmp_path / "saved" / "test")) == ROWS
    assert cells(read_documents(tmp_path / "saved", split="train")) == ROWS[:1]
    with pytest.raises(UserError, match="holds the splits train, test"):
        list(read_documents(tmp_path / "saved"))
    with pytest.raises(UserError, match="Did you mean 'test'"):
        list(read_documents(tmp_path / "saved", split="tests"))


def test_a_data_set_in_the_hub_layout(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    name = str(tmp_path / "set")
    for split, records in (("train", RECORDS[:1]), ("test", RECORDS)):
        datasets.Dataset.from_list(records).to_parquet(
            f"{name}/data/{split}-00000-of-00001.parquet"
        )
    assert sorted(dataset_splits(name)) == ["test", "train"]
    assert cells(read_dataset(name)) == ROWS
    with pytest.raises(UserError, match=r"could not be loaded.*validation"):
        list(read_dataset(name, split="validation"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "A."}\n\n{"text": "B.\n', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"text": "A."}\n"B."\n', "line 2: found .* not a row"),
        ("a.jsonl", '{"text": "A."}\n{"txt": "B."}\n', "line 2: no column holds the text"),
        ("a.json", '[\n{"text": "A."},\n{"txt": "B."}\n]', "line 3: no column holds the text"),
        ("a.json", '[\n{"text": "A."},\n{"text": "B."}', "line 3: not valid JSON"),
        ("a.csv", 'id,text\n1,"A.\nB."\n2,Yes, no.\n', "line 4: found 3 cells"),
        ("a.csv", 'id,text\n1,"A.\n2,B.\n', "line 2: a quoted cell does not end"),
        ("a.csv", "text,text\nA.,B.\n", "two columns are called 'text'"),
        ("a.csv", "name,note\nA,B.\n", "found 'name', 'note'"),
        ("a.csv", b"text\n" + (b"a" * 99_999 + b"\n") * 11 + b"caf\xe9 x\n", "line 13: .*UTF-8"),
        ("a.csv", "text\n“Zoë’s café”\n".encode() + b"caf\xe9 x\n", "line 3: .*UTF-8"),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode(), mtime=0)[:-9], "cannot be read"),
        ("a.parquet", "text", "cannot be read as Parquet"),
        ("a.xlsx", "text", "cannot be read as a spreadsheet"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_named_with_its_line(save, name, content, message):
    with pytest.raises(UserError, match=message):
        list(read_documents(save(name, content)))


@pytest.mark.parametrize(
    ("name", "header", "row"), [("a.csv", "text\n", "%s\n"), ("a.jsonl", "", '{"text": "%s"}\n')]
)
def test_large_files_are_streamed(save, name, header, row):
    path = save(name, header + row % ("word " * 4000) * 1000)
    tracemalloc.start()
    count = sum(1 for _ in read_documents(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < path.stat().st_size / 4


def test_predictions_are_keyed_by_id(save):
    lines = '{"id": "001", "summary_text": "A."}\n{"id": 2, "summary_text": ""}\n'
    assert read_predictions(save("out.txt", lines)) == {"001": "A.", "2": ""}
    assert read_predictions(save("a.csv", "ID;Summary_Text\n001;A.\n2;\n")) == {
        "001": "A.",
        "2": "",
    }
    with pytest.raises(UserError, match=r"line 3: the id '001' was already used .*line 1"):
        read_predictions(save("twice.jsonl", lines * 2))
    with pytest.raises(UserError, match="line 1: there is no 'summary_text'"):
        read_predictions(save("data.jsonl", JSON_LINES))
