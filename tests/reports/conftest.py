import pytest

from hfsum.metrics.comparison import compare


@pytest.fixture
def compared():
    """Results for a perfect system, and for a clearly worse one with the given name."""
    references = ["the cat sat down"] * 12
    return lambda name: compare({"perfect": references, name: ["the cat"] * 12}, references)
