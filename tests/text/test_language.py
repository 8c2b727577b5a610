import pytest

from hfsum.errors import UserError
from hfsum.text.language import detect_language, normalize_language


@pytest.mark.parametrize(
    "text",
    [
        "The council approved the plan on Monday.",
        "Oil prices surge",
        "neural networks, topic models, summarization",
        "Beyoncé, Müller join Łódź festival lineup",
        "New café opens",
        "los angeles fire spreads",
        "Rio de Janeiro carnival cancelled",
        "Hundreds die in floods",
        "The word 你好 is the usual greeting in Beijing.",
        "",
    ],
)
def test_english_is_english_even_when_short_or_accented(text):
    assert detect_language(text) == "en"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Der Hund bellt."),
        ("de", "Regierung beschließt neues Gesetz"),
        ("fr", "Le gouvernement a annoncé une réforme des retraites."),
        ("es", "El gobierno anunció una reforma para los trabajadores."),
        ("it", "Il governo ha annunciato una riforma della scuola."),
        ("pt", "O governo não anunciou uma reforma para os trabalhadores."),
        ("nl", "Het kabinet is niet van plan om de wet te wijzigen."),
        ("ru", "Правительство объявило о реформе."),
        ("ar", "أعلنت الحكومة عن إصلاح جديد"),
        ("zh", "本文提出基于BERT和Transformer的摘要模型。"),
        ("ja", "政府は新しい改革を発表した。"),
        ("ko", "정부는 새로운 개혁을 발표했다."),
        ("hi", "सरकार ने सुधार की घोषणा की।"),
        ("und", "Chính phủ đã công bố một cuộc cải cách mới."),
        ("und", "Bär"),
        ("und", "Serikali imetangaza mageuzi mapya katika sekta ya elimu. " * 10),
    ],
)
def test_other_languages_are_never_english(code, text):
    assert detect_language(text) == code


def test_a_foreign_opening_does_not_decide_a_long_text():
    text = "Der Hund ist nicht im Haus. " * 20 + "The dog is not in the house. " * 5000
    assert detect_language(text) == "en"


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("en", ["EN", "en-US", "english", " English ", "eng"]),
        ("zh", ["zh_CN", "zh-Hans", "chinese", "cmn"]),
        ("fi", ["fi", "Finnish"]),
    ],
)
def test_language_settings_become_codes(code, values):
    assert {normalize_language(value) for value in values} == {code}


@pytest.mark.parametrize("value", ["", "xx", "gibberish", "42"])
def test_a_nonsense_language_is_refused(value):
    with pytest.raises(UserError, match="ISO 639-1"):
        normalize_language(value)
