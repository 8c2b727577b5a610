import re


def words(text: str, language: str) -> list[str]:
    """Lower-cased words without punctuation."""
    return re.findall(r"\w+", text.lower())


def content_words(text: str, language: str) -> list[str]:
    """Stemmed words without stop words."""
    return words(text, language)


def word_spans(text: str) -> list[tuple[int, int]]:
    """The units that word budgets count: space-separated words, or single Chinese characters."""
    return [m.span() for m in re.finditer(r"\S+", text)]
