import subprocess
import sys

import pytest

from hfsum.rankers.lead import Lead
from hfsum.rankers.selection import Selection, join
from hfsum.text.document import Document

TEXT = "The red fox ran. The red fox slept all day. Owls hoot. Rain fell."


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (TEXT, {}, "The red fox ran.\nThe red fox slept all day.\nOwls hoot."),
        (TEXT, {"block_trigrams": True}, "The red fox ran.\nOwls hoot.\nRain fell."),
        (TEXT, {"words": 4}, "The red fox ran."),
        (TEXT, {"words": 6}, "The red fox ran.\nThe red"),
        (TEXT, {"words": 6, "sentences": 1}, "The red fox ran."),
        ("今天下雨。股市大涨。", {"words": 6}, "今天下雨。\n股市"),
    ],
)
def test_lead_is_the_start_of_the_text(text, settings, expected):
    document = Document(text)
    assert join(Lead().extract(document, Selection(**settings)), document.language) == expected


def test_lead_imports_no_numerical_library():
    script = "import sys, hfsum.rankers.lead; assert not {'numpy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
