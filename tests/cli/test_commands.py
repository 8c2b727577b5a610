import io
import json

import pytest

import hfsum
from hfsum.files import atomic_text
from tests import tiny

STORY = "Rain fell all day. The river rose. Two roads closed. Schools stayed open."


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "story.txt").write_text(STORY)
    (tmp_path / "rows.csv").write_text(
        f"id;article;highlights\n001;{STORY};Rain fell all day.\n002;;Nothing.\n003;Owls hoot.;\n"
    )
    return tmp_path


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_help_and_lead_import_no_torch(files):
    program = (
        "import sys, contextlib; from hfsum.cli import main\n"
        "with contextlib.suppress(SystemExit): main(['train', '--help'])\n"
        "main(['summarize', 'story.txt', '--model', 'lead'])\n"
        "main(['evaluate', 'rows.csv', '--model', 'pacsum'])\n"
        "assert not {'torch', 'transformers', 'datasets'} & sys.modules.keys()"
    )
    assert "--train_file" in tiny.python("-c", program)


def test_methods_are_listed(cli):
    listed = {row["name"]: row for row in json.loads(cli("methods", "--json")[1])}
    assert (listed["seq2seq"]["family"], listed["seq2seq"]["needs_training"]) == (
        "pretrained",
        True,
    )
    assert not listed["pacsum"]["needs_training"]
    assert [line.split()[0] for line in cli("methods")[1].splitlines()] == list(listed)


@pytest.mark.parametrize("source", ["story.txt", "-"])
def test_one_document_prints_its_summary(cli, files, monkeypatch, source):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(STORY.encode())))
    result = cli("summarize", "--sentences", 2, source, "--model", "lead")
    assert result == (0, "Rain fell all day.\nThe river rose.\n", "")


def test_rows_give_one_record_each_in_order(cli, files):
    status, output, errors = cli(
        "summarize", "rows.csv", "story.txt", "--model", "lead", "--words", 2
    )
    assert [(record["id"], record["summary_text"]) for record in records(output)] == [
        *(("001", "Rain fell"), ("002", ""), ("003", "Owls hoot."), ("story.txt", "Rain fell"))
    ]
    assert status == 0 and "line 3 is empty" in errors


def test_a_rankers_own_flags_may_come_anywhere(cli, files):
    output = cli("summarize", "--lambda1", 0, "story.txt", "--model=pacsum", "--sentences=1")[1]
    assert output.strip() == hfsum.load("pacsum", lambda1=0)(STORY, sentences=1)[0]["summary_text"]


@pytest.mark.parametrize("switch", ["--block_trigrams", "--block_trigrams False"])
def test_a_switch_does_not_swallow_the_input(cli, files, switch):
    assert cli("summarize", "--model", "lead", *switch.split(), "story.txt")[0] == 0


def test_the_cli_summarizes_as_python_does(cli, trained, data):
    output = cli("summarize", data / "validation.jsonl", "--model", trained, "--num_beams", 2)[1]
    expected = hfsum.load(trained)(tiny.rows(24, seed=2), num_beams=2)
    assert [{"summary_text": record["summary_text"]} for record in records(output)] == expected


def test_saved_predictions_score_as_their_model_does_in_any_order(cli, files):
    cli("summarize", "rows.csv", "--model", "lead", "--sentences", 1, "--output_file", "p.jsonl")
    tiny.write(files / "p.jsonl", records((files / "p.jsonl").read_text())[::-1])
    systems = ("--model", "lead", "--sentences", 1, "--predictions", "p.jsonl")
    _, output, errors = cli("evaluate", "rows.csv", *systems, "--json", "--report", "r.html")
    assert [(r["system"], r["count"], r["rouge1"]) for r in json.loads(output)] == [
        *(("lead", 2, 50), ("p.jsonl", 2, 50))
    ]
    assert "1 of 3 rows have no reference" in errors
    assert "p.jsonl" in (files / "r.html").read_text()


def test_each_option_goes_to_the_models_that_take_it(cli, trained, data):
    systems = ("--model", "lead", "--words", 3, "--model", trained, "--max_new_tokens", 1)
    lead, model = json.loads(cli("evaluate", data / "validation.jsonl", *systems, "--json")[1])
    assert lead["rouge1"] == 100 and model["rouge1"] <= 50


@pytest.mark.parametrize(
    ("ids", "message"), [(["001", "002"], "lacks"), (["001", "002", "003", "1"], "has extra")]
)
def test_missing_or_extra_predictions_are_errors(cli, files, ids, message):
    tiny.write(files / "p.jsonl", [{"id": key, "summary_text": "x"} for key in ids])
    status, _, errors = cli("evaluate", "rows.csv", "--predictions", "p.jsonl")
    assert status == 2 and message in errors


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required"),
        ("summarise", "invalid choice"),
        ("summarize --model lead", "Name the input"),
        ("summarize absent.txt --model lead", "absent.txt"),
        ("summarize story.txt --model leadd", "Did you mean 'lead'"),
        ("summarize story.txt --model seq2seq", "needs training"),
        ("summarize story.txt --model oracle", "reference"),
        ("summarize story.txt --model lead --sentence 2", "Did you mean 'sentences'"),
        ("summarize story.txt --model lead --num_beams 2", "does not apply to lead"),
        ("summarize story.txt --model lead --sentences two", "whole number"),
        ("summarize story.txt --model lead --output_file story.txt", "also an input"),
        ("evaluate rows.csv", "nothing to score"),
        ("evaluate story.txt --model lead", "No row has a reference"),
        ("train absent.yaml", "cannot be read"),
        ("train story.txt", "not a recipe"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(cli, files, command, message):
    status, output, errors = cli(*command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_a_failed_run_leaves_the_old_output_file(cli, files):
    (files / "out.jsonl").write_text("old")
    assert cli("summarize", "rows.csv", "--model", "oracle", "--output_file", "out.jsonl")[0] == 2
    with pytest.raises(KeyboardInterrupt), atomic_text(files / "out.jsonl") as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in files.glob("*out.jsonl*")] == ["old"]


def test_control_characters_cannot_steer_the_terminal(cli, files):
    text = "Red \x1b[31m and \x9b2J alert."
    (files / "odd.txt").write_text(text, encoding="utf-8")
    assert cli("summarize", "odd.txt", "--model", "lead")[1] == "Red \\x1b[31m and \\x9b2J alert.\n"
    output = cli("summarize", "odd.txt", "--model", "lead", "--json")[1]
    assert output.isascii() and records(output)[0]["summary_text"] == text


def test_json_gives_each_sentences_place_and_score_and_can_be_scored(cli, files):
    tiny.write(files / "one.jsonl", [{"id": "a", "document": f"  {STORY}", "summary": "Rain"}])
    cli("summarize", "one.jsonl", "--model", "lead", "--sentences", 2, "--output_file", "p.jsonl")
    (record,) = records((files / "p.jsonl").read_text())
    spans = [f"  {STORY}"[each["start"] : each["end"]] for each in record["sentences"]]
    assert spans == record["summary_text"].splitlines()
    assert [each["score"] for each in record["sentences"]] == [1, 0.5]
    assert cli("evaluate", "one.jsonl", "--predictions", "p.jsonl")[0] == 0
