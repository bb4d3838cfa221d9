"""A marker goes wherever a user's data can be, and no file that the manual calls shareable may hold it."""

import base64
import html
import json
import pickle
import re
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from corpora import topical_sentences
from hypothesis import given
from hypothesis import strategies as st

from gensim_geo import Corpus, RegionSentence, join_phrases, read_corpus, tokenize
from gensim_geo.cli import main
from gensim_geo.corpus.privacy import mask, shareable_settings
from gensim_geo.support.notes import Note, pack_notes, shareable, unpack_notes

MARKER = "zqxjkv"
ADDRESSES = {
    f"@{MARKER}": "<user>",
    f"＠{MARKER}_b": "<user>",
    f"@\u200b{MARKER}": "<user>",
    f"u/{MARKER}": "<user>",
    f"U/a-{MARKER}": "<user>",
    f"{MARKER}é.garcía@example.com": "<email>",
    f"{MARKER}.o'neil+x＠{MARKER}.ie": "<email>",
    f"https://example.org/{MARKER}?q={MARKER}": "<url>",
    f"www.{MARKER}.org": "<url>",
    f"t.co/{MARKER}": "<url>",
}
MOVED = ["t0w0", "t0w1"]
QUICK = ["--vector-size", 8, "--epochs", 1, "--window", 3, "--workers", 1]


@pytest.fixture(scope="module")
def posts():
    """Addresses are among the words that differ, and among the contexts of those that do."""
    moves = {"t0w0": 3, "t0w1": 4, "t3w2": 6}
    sentences = topical_sentences(
        {"US": 14, "UK": 14}, moves=lambda a: moves if a["region"] == "UK" else {}, texts=80, topics=8, words=14
    )
    planted = dict(zip([f"t{topic}w{word}" for topic in (0, 3) for word in range(2, 7)], ADDRESSES, strict=True))
    return pd.DataFrame(
        {
            "words": [planted.get(word, word) for word in sentence.words],
            "region": sentence.region,
            "author": f"{MARKER}-{sentence.author}",
            "doc": f"{MARKER}-{sentence.author}-{row % 2}",
            "town": [f"{MARKER}ton", f"{MARKER.upper()}TON", f"{MARKER}by"][row % 3],
        }
        for row, sentence in enumerate(sentences)
    )


def table(posts, path, word="{}"):
    texts = [" ".join(map(word.format, words)) for words in posts["words"]]
    posts.drop(columns="words").assign(text=texts).to_csv(path, index=False)
    return path


def with_every_note(posts, folder):
    """A folder of tables with titles, a stray file, a bad time, unspaced text, labels to join and filters."""
    posts = posts.assign(time=f"ask {MARKER}", screen_name=posts["author"])
    posts.at[0, "words"] = [f"{MARKER}日本語の文章がここにあります"]
    for region, rows in posts.groupby("region"):
        (folder / "posts" / region).mkdir(parents=True)
        path = table(rows, folder / "posts" / region / f"{MARKER}.csv")
        path.write_text(f"Interviews with {MARKER}\n\n" + path.read_text("utf-8"), "utf-8")
    table(posts[:3], folder / "posts" / f"{MARKER}-consent.csv")
    pd.DataFrame({"author": posts["author"].unique(), "street": MARKER}).to_csv(folder / "people.csv", index=False)
    filters = [f"screen_name!={MARKER}-x", f"street = {MARKER}", f"doc!={MARKER},{MARKER}2"]
    joining = ["--metadata", folder / "people.csv", "--on", "author", "--facet", "town", "--strata", "town"]
    return [folder / "posts", *joining, *(f"--where={rule}" for rule in filters), "--phrases=auto"]


def by_language(posts, folder):
    return [table(posts, folder / "posts.csv"), "--language", "en", "--no-examples"]


def at_spaces(posts, folder):
    return [table(posts, folder / "posts.csv", "({})"), "--tokenizer", "spaces"]


def tagged(posts, folder):
    return [table(posts, folder / "posts.csv", "{}_NN"), "--tagged", "_", "--pos", "given"]


def conllu_lemmas(posts, folder):
    lines = []
    for post in posts.itertuples():
        lines += [f"# newdoc id = {post.doc}", f"# region = {post.region}", f"# author = {post.author}"]
        for number, word in enumerate(post.words, 1):
            lemma = f"@{MARKER}" if word == "t3w9" else word.strip("@＠")
            lines.append("\t".join([str(number), word, lemma, "X", "NN", *"_" * 5]))
        lines.append("")
    (folder / "posts.conllu").write_text("\n".join(lines), "utf-8")
    return [folder / "posts.conllu", "--lemmas", "given", "--pos", "given"]


def elements(posts, token):
    opening = '<text id="{0.doc}" region="{0.region}" author="{0.author}">\n<s>\n'
    texts = (opening.format(post) + "".join(map(token.format, post.words)) for post in posts.itertuples())
    return "".join(f"{text}</s>\n</text>\n" for text in texts)


def vertical(posts, folder):
    (folder / f"{MARKER}.vert").write_text(elements(posts, "{0}\tNN\t{0}\n"), "utf-8")
    return [folder / f"{MARKER}.vert", "--lemmas", "given"]


def xml_words(posts, folder):
    words = elements(posts, '<w pos="NN" lemma="{0}">{0}</w> ')
    (folder / f"{MARKER}.xml").write_text(f"<corpus>{words}</corpus>", "utf-8")
    return [folder / f"{MARKER}.xml", "--text", "s"]


def files_named_after_informants(posts, folder):
    (folder / "posts").mkdir()
    for (region, author), rows in posts.groupby(["region", "author"]):
        text = "\n\n".join(rows["words"].str.join(" "))
        (folder / "posts" / f"{MARKER}_{region}_{author}.txt").write_text(text, "utf-8")
    (folder / "posts" / f"{MARKER}_US_{MARKER}-silent.txt").touch()
    return [folder / "posts", "--name-pattern", MARKER + "_{region}_{author}.txt"]


def saved(corpus, folder):
    corpus.save(folder / "posts.npz")
    return [folder / "posts.npz"]


def by_a_function_that_rewrites(posts, folder):
    def stems(text):
        return [f"{part}~" for part in re.findall(r"\w+", text)]

    return saved(read_corpus(table(posts, folder / "posts.csv"), tokenizer=stems), folder)


def lists_of_words_with_phrases(posts, folder):
    corpus = Corpus(RegionSentence(post.words, post.region, post.author) for post in posts.itertuples())
    return saved(join_phrases(corpus, [["t3w8", address] for address in ADDRESSES]), folder)


def saved_in_format_1(posts, folder):
    """Those posts as version 0.1 read them, with pieces of addresses for words and with notes that quote."""
    return [Path(__file__).parent / "saved" / "addresses-1.npz"]


def readings(data):
    """The bytes, and whatever is encoded or compressed in them."""
    text = data.decode(errors="ignore")
    yield unquote(html.unescape(re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)))
    for encoded in re.findall(r"[A-Za-z0-9+/]{24,}={0,2}", text):
        with suppress(ValueError, zlib.error):
            inner = base64.b64decode(encoded)
            yield inner.decode(errors="ignore")
            yield from readings(zlib.decompress(inner, zlib.MAX_WBITS | 32))


@pytest.mark.parametrize(
    "prepare",
    [
        with_every_note,
        by_language,
        at_spaces,
        tagged,
        conllu_lemmas,
        vertical,
        xml_words,
        files_named_after_informants,
        by_a_function_that_rewrites,
        lists_of_words_with_phrases,
        saved_in_format_1,
    ],
)
def test_no_shareable_file_holds_anything_private(prepare, posts, tmp_path):
    folder = tmp_path / f"{MARKER}-home"
    folder.mkdir()
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, ["compare", *prepare(posts, folder), "--out", folder / "out", *QUICK])))
    assert ended.value.code == 0

    files = [path for path in (folder / "out").rglob("*") if path.is_file() and path.suffix != ".npz"]
    shared = {path.name: "\n".join(readings(path.read_bytes())).lower() for path in files}
    assert {
        name: re.findall(f".{{0,50}}{MARKER}.{{0,30}}", text)[:3] for name, text in shared.items() if MARKER in text
    } == {}
    # The search can see words, and the marker did reach the run.
    assert all(word in shared[name] for word in MOVED for name in ("report.html", "words.csv"))
    if prepare is lists_of_words_with_phrases:  # the one case in which addresses could be among a sense's keywords
        assert MOVED[0] in shared["senses.csv"]
    corpus = Corpus.load(folder / "out" / "corpus.npz")
    assert any(MARKER in corpus.text(row) for row in range(len(corpus)))


@pytest.mark.parametrize("address", ADDRESSES)
def test_every_tokeniser_and_the_examples_agree_on_what_is_private(address):
    text, expected = f"ask {address} today", ["ask", ADDRESSES[address], "today"]
    assert mask(text).split() == tokenize(text) == expected
    assert mask(f"(见{address}，好).") == f"(见{ADDRESSES[address]}，好)."
    for tokenizer in ("spaces", str.split, re.compile(r"\w+").findall):
        assert Corpus([(text, "A")], tokenizer=tokenizer)[0].words == expected


@pytest.mark.parametrize("text", ["and/or", "w/o u/s", "2 @ 5", "amig@s", "awww.that", "U.S./Mexico", "3.5mg/day"])
def test_ordinary_text_is_not_masked(text):
    assert mask(text) == text


@given(st.lists(st.sampled_from([*"@＠/.:_-' ,u见é\u200b", "www", "ann", "http://", "org"])).map("".join))
def test_the_default_tokeniser_hides_just_what_examples_hide(text):
    assert [word for word in tokenize(text) if word[0] == "<"] == re.findall("<[a-z]+>", mask(text))


def test_a_function_can_still_parse_its_text_or_drop_handles():
    listed = Corpus([('["ask","@ann","https://x.org/ann","now"]', "A")], tokenizer=json.loads)
    assert listed[0].words == ["ask", "<user>", "<url>", "now"]
    dropping = Corpus([("ask @ann http://x.org now", "A")], tokenizer=re.compile(r"(?<!\S)(?!@|http)\S+").findall)
    assert dropping[0].words == ["ask", "now"]


def test_a_format_1_corpus_keeps_its_text_and_its_other_words():
    corpus = Corpus.load(saved_in_format_1(None, None)[0], mmap="r")
    for row in range(1, len(corpus), 50):
        written = [word for word in corpus.text(row).split() if re.fullmatch(r"t\dw\d", word)]
        assert [word for word in corpus[row].words if word[0] != "<"] == written
    assert f"{MARKER}-consent.csv" in corpus.notes[0]
    assert shareable(corpus.notes)[0] == "Left out files that are in no region's folder."
    assert MARKER not in str(shareable(corpus.notes))


def test_a_note_keeps_both_wordings_when_it_is_saved_or_sent_to_a_process():
    notes = [Note("Left out ann.txt.", shareable="Left out a file."), "Set aside 3 texts."]
    for copy in (unpack_notes(json.loads(json.dumps(pack_notes(notes)))), pickle.loads(pickle.dumps(notes))):
        assert (copy, shareable(copy)) == (notes, ["Left out a file.", "Set aside 3 texts."])


@pytest.mark.parametrize("where", ["name==ann", ["name = a=b"], {"name": ["ann"]}, "name>=19011"])
def test_a_filter_keeps_only_its_column(where):
    (rule,) = shareable_settings({"where": where})["where"]
    assert re.fullmatch("name ?>?=…", rule)
