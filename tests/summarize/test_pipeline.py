import json
import random
import shutil

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

import hfsum
from tests import tiny

TEXTS = [row["document"] for row in tiny.rows(4, seed=7)]


@pytest.fixture(scope="module")
def summarize(trained):
    return pipeline("summarization", model=str(trained))


def test_it_has_the_call_shape_of_transformers_4(summarize):
    records = summarize(TEXTS)
    assert [list(record) for record in records] == [["summary_text"]] * 4
    assert summarize(TEXTS[0]) == summarize([TEXTS[0]]) == records[:1]
    assert summarize([]) == []
    assert list(summarize(iter(TEXTS))) == [[record] for record in records]
    assert summarize.run_single(TEXTS[0], {}, {}, {}) == records[:1]


def test_several_sequences_are_nested_only_for_a_list(summarize):
    nested = summarize(TEXTS[:2], num_return_sequences=3)
    assert [len(group) for group in nested] == [3, 3]
    assert summarize(TEXTS[0], num_return_sequences=3) == nested[0]


def test_it_takes_the_arguments_of_transformers_4(summarize):
    (expected,) = summarize(TEXTS[0])
    old = {
        "max_length": 130,
        "min_length": 0,
        "do_sample": False,
        "temperature": 0,
        "truncation": True,
    }
    old |= {"clean_up_tokenization_spaces": True, "return_text": True, "batch_size": 2}
    assert summarize(TEXTS[0], **old) == [expected]
    ids = summarize(TEXTS[0], return_tensors=True)[0]["summary_token_ids"]
    assert summarize.tokenizer.decode(ids, skip_special_tokens=True) == expected["summary_text"]


def test_truncation_means_truncate(wordy):
    text, summarize = tiny.story(random.Random(0), 200), pipeline("summarization", model=str(wordy))
    cut = summarize(text, truncation=True)
    assert cut == hfsum.load(wordy)(text, long_input="truncate") != summarize(text)


def test_it_takes_a_model_object_and_defaults(trained):
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(trained),
        AutoTokenizer.from_pretrained(trained),
    )
    summarize = pipeline(
        "summarization", model=model, tokenizer=tokenizer, max_new_tokens=2, device=-1
    )
    assert len(summarize(TEXTS[0])[0]["summary_text"].split()) == 2


def test_a_saved_pipeline_summarizes_the_same(base, tmp_path):
    original = pipeline("summarization", model=str(base))
    (tmp_path / "README.md").write_text("my notes")
    original.save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_text() == "my notes"
    assert pipeline("summarization", model=str(tmp_path))(TEXTS) == original(TEXTS)


@pytest.mark.parametrize(
    "setup",
    [
        "import hfsum; assert 'torch' not in sys.modules; from transformers import pipeline\n"
        "run = pipeline('summarization', model=folder)",
        "from transformers import pipeline; import hfsum\nrun = pipeline('summarization', folder)",
        "from transformers import pipeline\nrun = pipeline(model=folder, trust_remote_code=True)",
    ],
    ids=["hfsum first", "transformers first", "no import"],
)
def test_a_moved_folder_summarizes_the_same_in_a_new_process(trained, summarize, tmp_path, setup):
    moved = shutil.copytree(trained, tmp_path / "moved")
    program = f"import json, sys; folder = sys.argv[1]\n{setup}\nprint(json.dumps(run({TEXTS})))"
    assert json.loads(tiny.python("-c", program, moved)) == summarize(TEXTS)


def test_plain_transformers_generates_the_same_from_a_checkpoint(trained, summarize):
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(trained),
        AutoTokenizer.from_pretrained(trained),
    )
    inputs = tokenizer("summarize: " + TEXTS[0], return_tensors="pt").input_ids
    text = tokenizer.decode(model.generate(inputs)[0], skip_special_tokens=True)
    assert summarize(TEXTS[0]) == [{"summary_text": text}]
