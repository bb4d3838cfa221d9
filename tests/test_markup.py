import pandas as pd
import pytest

from gensim_geo import InputError, read_corpus

ORDINARY = [
    r"C:\new folder",
    r'in "C:\new" or',
    r"see C:\new\notes",
    "a < b and c > d",
    ">50% agree",
    "<3 rules&regs",
    "_very_ well--said (0.5)",
    "sure </s",
]
MARKED = {
    "html": {
        '<a href="http://x.org?a>b">click here</a>': "click here",
        "<p>un<b>real</b></p><p>don&#39;t<br/>go": "unreal don't go",
        "<style>p {color: red}</style>x < y and z > w <!-- a <b>note</b> --> &lt;b&gt;": "x y and z w b",
        '<a href="https://x.org/@ann">@<span>ann</span></a> hi <ann@x.org>': "<user> hi <email>",
    },
    "reddit": {
        "First bit\n\n&amp;#x200B;\n\nsecond&amp;nbsp;bit": "first bit second bit",
        "&gt; the lorry was late\n\nWe say truck": "we say truck",
        "> one\r\n>> two\r\n\r\n&gt;!mine!&lt; 5 > 3": "mine 5 3",
        r"see [the page](https://x.org/a_(b)) by u/ann\_smith ![gif](giphy|abc)": "see the page by <user>",
    },
    "twarc": {
        r"Good morning\nthe lift\n\never since": "good morning the lift ever since",
        r"See https://example.org/a\nTrucks": "see <url> trucks",
    },
    "transcript": {
        "well (pause 0.43) I [kn]ow <laugh> /RD-NAME-2/ said": "well i know said",
        "Thank you. [[Applause]] Next (.) item ((door shuts))": "thank you next item",
        "*CHI:\tmore juice\n%mor:\tqn|more n|juice": "more juice",
    },
}


def read(texts, **options):
    return read_corpus(pd.DataFrame({"text": list(texts), "region": "A"}), **options)


@pytest.mark.parametrize("markup", MARKED)
def test_named_markup_is_taken_out(markup):
    corpus = read(MARKED[markup], markup=markup)
    assert [" ".join(text.words) for text in corpus] == list(MARKED[markup].values())


@pytest.mark.parametrize("markup", MARKED)
def test_text_that_is_full_of_markup_is_refused_with_the_option(markup):
    with pytest.raises(InputError, match=f"--markup {markup}"):
        read(MARKED[markup])
    assert read(MARKED[markup], markup="none").notes == []


@pytest.mark.parametrize("markup", MARKED)
def test_a_little_markup_gets_a_note(markup):
    (note,) = read([*MARKED[markup], *["plain words"] * 400]).notes
    assert f"--markup {markup}" in note


def test_a_small_region_that_is_full_of_markup_is_refused_too(tmp_path):
    (tmp_path / "web.csv").write_text("text\n" + "<p>a</p>\n" * 30)
    (tmp_path / "books.csv").write_text("text\n" + "a\n" * 3000)
    with pytest.raises(InputError, match=r"web\.csv\) have HTML"):
        read_corpus({"B": tmp_path / "books.csv", "A": tmp_path / "web.csv"})


def test_ordinary_text_loses_nothing_and_gets_no_note():
    corpus = read(ORDINARY * 30)
    assert [corpus.text(row) for row in range(len(ORDINARY))] == ORDINARY
    assert corpus.notes == []


def test_removed_comments_are_counted():
    corpus = read(["[removed]", "[deleted]", "&gt; only a quote", "it was [removed] today"], markup="reddit")
    assert [text.words for text in corpus] == [["it", "was", "removed", "today"]]
    assert "Left out 3 " in corpus.notes[0]


def test_an_unknown_markup_is_refused():
    with pytest.raises(InputError, match="html, reddit"):
        read(["a"], markup="markdown")
