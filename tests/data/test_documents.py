import io
import subprocess
import sys

import docx
import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from hfsum.data import is_single_document, read_documents
from hfsum.data.limits import MAX_DOCUMENT_CHARACTERS
from hfsum.errors import UserError

OUTLINE = [("Aims", "We build a bridge."), ("Aims", "It is long."), ("Costs", "Steel is dear.")]


def read(path):
    (document,) = read_documents(path)
    return document


def outline(document):
    return [(document.sections[s.section].title, s.text) for s in document.sentences]


def write_pdf(path, lines, bookmarks=()):
    """One page of (points, text) lines."""
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(600, 800)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    resources = DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})
    for key in ("/F1", "/Font"):
        resources = DictionaryObject({NameObject(key): resources})
    page[NameObject("/Resources")] = resources
    content = DecodedStreamObject()
    content.set_data(
        " ".join(
            f"BT /F1 {points} Tf 50 {750 - 30 * index} Td ({text}) Tj ET"
            for index, (points, text) in enumerate(lines)
        ).encode()
    )
    page.replace_contents(content)
    for title in bookmarks:
        writer.add_outline_item(title=title, page_number=0)
    writer.write(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_text_file_is_one_document_named_after_it(tmp_path, encoding):
    text = "The café’s owner said “no”.\nIt costs £5.\n"
    (tmp_path / "a.txt").write_text(text, encoding, newline="\r\n")
    document = read(tmp_path / "a.txt")
    assert (document.id, document.text, document.sections) == ("a.txt", text, ())


def test_markdown_headings_become_sections_and_stay_in_the_text(tmp_path):
    path = tmp_path / "a.md"
    path.write_text(
        "---\nlayout: post\n---\n# Plan\n## Aims\nWe build a bridge. It is long.\n\n"
        "Costs\n-----\nSteel is dear.\n"
    )
    document = read(path)
    assert (document.title, outline(document)) == ("Plan", OUTLINE)
    assert all(heading in document.text for heading in ("Plan", "Aims", "Costs"))


def test_a_comment_in_a_code_block_is_not_a_heading(tmp_path):
    (tmp_path / "a.md").write_text("Run it.\n\n```\n# install\n```\n")
    assert read(tmp_path / "a.md").sections == ()


def test_html_without_its_furniture(tmp_path):
    (tmp_path / "a.html").write_text(
        "<!doctype html><title>Plan</title><nav>Home</nav><script>go()</script><!-- draft -->"
        "<h2>Aims</h2><p>We build\n a <b>bri</b>dge.<p>It is long."
        "<h2><a>Costs</a></h2><table><tr><td>Steel</td><td>is dear.</td></tr></table>"
    )
    document = read(tmp_path / "a.html")
    assert (document.title, outline(document)) == ("Plan", OUTLINE)


def test_docx_headings_and_tables(tmp_path):
    file = docx.Document()
    file.add_heading("Plan", 0)
    file.add_heading("Aims", 1)
    file.add_paragraph("We build a bridge. It is long.")
    file.add_heading("Costs", 2)
    left, right = file.add_table(1, 2).rows[0].cells
    left.text, right.text = "Steel", "is dear."
    file.save(tmp_path / "a.docx")
    document = read(tmp_path / "a.docx")
    assert (document.title, outline(document)) == ("Plan", OUTLINE)


def test_pdf_headings_come_from_type_size_and_bookmarks(tmp_path):
    body = "We build a bridge. It is long."
    lines = [(16, "Aims"), (10, body), (10, "Costs"), (10, "Steel is dear.")]
    write_pdf(tmp_path / "a.pdf", lines, bookmarks=["2. Costs"])
    assert outline(read(tmp_path / "a.pdf")) == OUTLINE


def test_a_scanned_pdf_is_refused(tmp_path):
    write_pdf(tmp_path / "a.pdf", [])
    with pytest.raises(UserError, match="OCR"):
        read(tmp_path / "a.pdf")


@pytest.mark.parametrize(
    ("name", "module"), [("a.pdf", "pypdf"), ("a.html", "bs4"), ("a.docx", "docx")]
)
def test_a_missing_library_names_the_extra(tmp_path, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).touch()
    with pytest.raises(UserError, match=r"pip install .*\[documents\]"):
        read(tmp_path / name)


def test_a_folder_is_read_in_order_without_hidden_files(tmp_path, caplog):
    for name in ("b.txt", "a/z.md", ".git/x.txt", ".x.txt", "~$lock.docx", "photo.png", "c.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text\nHello.\n")
    assert [d.id for d in read_documents(tmp_path)] == ["a/z.md", "b.txt", "c.csv:1"]
    assert "photo.png" in caplog.text


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("One.\nTwo.", [("stdin", "One.\nTwo.")]),
        ("{laughs} Yes.", [("stdin", "{laughs} Yes.")]),
        ("", [("stdin", "")]),
        ('\n{"text": "A."}\n{"text": "B."}\n', [("1", "A."), ("2", "B.")]),
        ('[\n {\n "text": "A."}]', [("1", "A.")]),
    ],
)
def test_standard_input_is_text_unless_it_is_plainly_json(monkeypatch, given, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    assert [(d.id, d.text) for d in read_documents("-")] == expected


def test_only_whole_file_formats_are_single_documents(tmp_path):
    assert all(map(is_single_document, ["a.txt", "a.MD", "a.pdf", "a.html", "a.docx", "notes"]))
    assert not any(map(is_single_document, ["a.csv", "a.jsonl.gz", "-", tmp_path]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", None, "does not exist"),
        ("", None, "no file of a known format"),
        ("a.png", bytes(range(256)) * 4, "not a text file"),
        ("a.docx", b"text", "cannot be read as a Word document"),
        ("a.pdf", b"text", "cannot be read as a PDF"),
        ("a.txt", b"a" * (MAX_DOCUMENT_CHARACTERS + 1), "10,000,000 characters"),
    ],
    ids=["missing", "empty folder", "binary", "docx", "pdf", "too long"],
)
def test_unreadable_input_is_explained(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)


def test_reading_text_imports_nothing_heavy(tmp_path):
    (tmp_path / "a.txt").write_text("One. Two.")
    script = (
        "import sys, hfsum.data;"
        "next(hfsum.data.read_documents(sys.argv[1])).sentences;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    heavy = {"torch", "transformers", "datasets", "pyarrow", "numpy", "rjieba", "chardet"}
    assert heavy.isdisjoint(loaded)
