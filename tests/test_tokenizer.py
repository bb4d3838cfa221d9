import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_geo import Corpus, InputError, concordance, join_phrases, read_corpus, tokenize
from gensim_geo.corpus.text.tagged import NO_SPACE, WRITTEN_AS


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
        ("fish &amp; chips&#39; R&D;", "fish chips r&d"),
        ("don&#39;t don&#x27;t don&rsquo;t don&amp;#39;t caf&eacute; a&nbsp;b", "don't don't don't don't café a b"),
        ("rules&regs rules&regs; x&copy y&amp z&notit;", "rules regs rules regs x copy y amp z notit"),
        (r"C:\new, a < b and c > d, >50% agree <3", "c new a b and c d 50 agree 3"),
        ("U.S. U.S U.S.-led U.S.'s H.R.1234 (e.g.) É.U.", "u.s. u.s. u.s. led u.s.'s h.r. 1234 e.g. é.u."),
        ("said I. A man, a...b, U.S.Army", "said i a man a b u.s. army"),
        ("A&E's AT&T Q&amp;As S&P500 you&me &c.", "a&e's at&t q&as s&p500 you me c"),
        ("plane_nn _any_body some_thing_ __init__ a__b", "plane_nn any body some thing init a b"),
        ("li\u200bft li\u200cft \ufeffli\u200eft\u200d \u200b", "lift lift lift"),
        ("می\u200cخواهم ខ្ញុំ\u200bស្រឡាញ់", "می\u200cخواهم ខ្ញុំ ស្រឡាញ់"),
        ("amig@s u/s U.S./Mexico awww.that's", "amig@s u s u.s. mexico awww that's"),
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


@given(
    st.text(
        st.characters(codec="utf-8", max_codepoint=0xD00, exclude_characters=";")
        | st.sampled_from("ab1 @#./:&'’_-😀\u200d")
    )
)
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


def read(text, **options):
    return read_corpus(pd.DataFrame({"text": [text], "region": ["A"]}), **options)


@pytest.mark.parametrize("options", [{}, {"language": "en"}, {"tokenizer": "spaces"}, {"tokenizer": str.split}])
def test_entities_split_no_word_whatever_the_tokeniser(options):
    corpus = read("caf&eacute; na&#239;ve", **options)
    assert (corpus[0].words, corpus.text(0)) == (["café", "naïve"], "café naïve")


def test_spaces_alone_can_split():
    corpus = read("The well-known\tplane_nn , \u200b is\n'ere.", tokenizer="spaces")
    assert corpus[0].words == ["the", "well-known", "plane_nn", ",", "is", "'ere."]


def test_stacked_marks_are_all_kept():
    (word,) = tokenize("x" + "\u0301\u0316" * 40_000)
    assert sorted(word) == ["x", *"\u0301" * 40_000, *"\u0316" * 40_000]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("IRMAK İyi irmak", {}),
        ("IRMAK İyi irmak", {"tokenizer": "spaces"}),
        ("IRMAK_N I\u0307yi_A irmak_N", {"tagged": "_"}),
    ],
)
def test_a_language_sets_the_lower_case_and_the_look_up(text, options, tmp_path):
    read(text, language="tr", **options).save(tmp_path / "corpus.npz")
    corpus = Corpus.load(tmp_path / "corpus.npz").select(["A"])
    assert corpus[0].words == ["ırmak", "iyi", "irmak"]
    assert concordance(corpus, "Irmak")["position"].tolist() == [0]
    assert concordance(corpus, "İrmak")["position"].tolist() == [2]
    assert join_phrases(corpus, ["Irmak İyi"])[0].words == ["ırmak_iyi", "irmak"]


def test_other_languages_keep_their_own_lower_case():
    assert read("Irmak", language="de")[0].words == ["irmak"]
    assert read("ár nAthair nathair", language="ga")[0].words == ["ár", "n-athair", "nathair"]


def test_tagged_words_can_differ_from_the_text_as_written():
    corpus = read(f"Del{WRITTEN_AS}de/ADP{NO_SPACE}{WRITTEN_AS}el/DET mar/NOUN{NO_SPACE}./PUNCT Sí/INTJ", tagged="/")
    assert (corpus[0].words, corpus.text(0)) == (["de", "el", "mar", "sí"], "Del mar. Sí")
    assert corpus.written.spans.tolist() == [[0, 3], [0, 3], [4, 7], [9, 12]]
    assert corpus.written.capitals.tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    "options",
    [{"tokenizer": str.split, "language": "en"}, {"tokenizer": "spaces", "tagged": "_"}, {"tokenizer": "words"}],
)
def test_options_that_conflict_are_refused(options):
    with pytest.raises(InputError, match="tokenizer"):
        read("a_X", **options)
