import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_geo import Corpus, InputError, tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t, don't; ‘tis the dogs’", "don't don't tis the dogs"),
        ("CAFÉ cafe\u0301 İyi ﬁne co\u00adop", "café café iyi fine coop"),
        ("Привет, κόσμε! مرحبا بالعالم हिन्दी भाषा 한국어", "привет κόσμε مرحبا بالعالم हिन्दी भाषा 한국어"),
        ("#Brexit_2016 # C# #été", "#brexit_2016 c #été"),
        ("see https://x.org/a?b=c#d, www.x.org and t.co/Ab1", "see <url> <url> and <url>"),
        ("@Ann_B: mail a.b@x.co.uk or u/someone @ 5", "<user> mail <email> or <user> 5"),
        ("_very_ well--to-day and/or end.Next", "very well to day and or end next"),
        ("1,000.50 in 1990, 2day", "1,000.50 in 1990 2day"),
        ("fish &amp; chips&#39; R&D;", "fish chips r d"),
        ("yes👍🏽👍 🇬🇧🇺🇸 👩‍🔬", "yes 👍🏽 👍 🇬🇧 🇺🇸 👩‍🔬"),
        ("", ""),
    ],
)
def test_known_texts(text, expected):
    assert tokenize(text) == expected.split()


SPACED = st.text(
    st.characters(categories=["Ll", "Lu"], max_codepoint=0x52F, exclude_characters="İ"), min_size=1, max_size=8
)


@given(
    st.lists(st.tuples(SPACED, st.sampled_from([" ", ", ", "\n", " — ", "\u00a0", "! "]))),
    st.sampled_from(["NFC", "NFD"]),
)
def test_words_between_separators_come_back_in_any_normal_form(parts, form):
    text = unicodedata.normalize(form, "".join(word + gap for word, gap in parts))
    assert tokenize(text) == [unicodedata.normalize("NFC", word.lower()) for word, _ in parts]


@given(st.text(st.characters(codec="utf-8", max_codepoint=0xD00) | st.sampled_from("ab1 @#./:&;'’_-😀\u200d")))
def test_any_text_is_kept_and_its_tokens_point_into_it(text):
    corpus = Corpus([("x", "A"), (text, "A")], tokenizer=tokenize)
    spans = corpus.written.spans[1:].tolist()
    assert corpus.text(1) == text
    assert sum(spans, []) == sorted(sum(spans, []))  # noqa: RUF017
    for word, (start, stop) in zip(corpus[1].words, spans, strict=True):
        assert word[0] == "<" or tokenize(text.encode()[start:stop].decode()) == [word]


def test_any_callable_can_tokenise():
    corpus = Corpus([("Él dijo: NO", "ES")], tokenizer=lambda text: (word.lower() for word in text.split()))
    assert corpus[0].words == ["él", "dijo:", "no"]
    assert corpus.written.spans.tolist() == [[0, 3], [4, 9], [10, 12]]
    assert corpus.written.capitals.tolist() == [True, False, True]
    with pytest.raises(InputError, match="list of strings"):
        Corpus([("text", "ES")], tokenizer=str.lower)
