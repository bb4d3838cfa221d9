import bz2
import csv
import gzip
import json
import lzma
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_geo import InputError, RegionSentence, read_corpus, tokenize

ROWS = [
    {"text": 'A café, "null" nan', "region": "NA", "author": "007", "year": 1999},
    {"text": "two\nlines; here", "region": "06", "author": "Zoë", "year": 2001},
]
EXPECTED = [
    RegionSentence(["a", "café", "null", "nan"], "NA", "007", 1999),
    RegionSentence(["two", "lines", "here"], "06", "Zoë", 2001),
]
FRAME = pd.DataFrame(ROWS)
CSV, JSONL = FRAME.to_csv(index=False), "".join(json.dumps(row) + "\n" for row in ROWS)

FILES = {
    "clean.csv": CSV.encode(),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";").encode(),
    "pipes.csv": FRAME.to_csv(index=False, sep="|").encode(),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "quoted.csv": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).encode(),
    "index.csv": FRAME.to_csv().encode(),
    "bom-crlf.CSV": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "header case.csv": CSV.replace("text,region", "Text , REGION").encode(),
    "title.csv": ('My "text, 2024\n\n' + CSV).encode(),
    "empty rows.csv": CSV.replace("1999\n", "1999\n\n  \n,,,\n").encode(),
    "decomposed.csv": unicodedata.normalize("NFD", CSV).encode(),
    "padded [1].csv": CSV.replace(",NA,", ", NA ,").encode(),
    "spaced.csv": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace('","', '" , "').encode(),
    "repeated header.csv": (CSV + CSV.splitlines()[0]).encode(),
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "bom.jsonl": JSONL.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "array.json": json.dumps(ROWS, indent=2).encode(),
    "array.jsonl": json.dumps(ROWS).encode(),
    "lines.json": JSONL.encode(),
    "a.parquet": FRAME.to_parquet(),
    "compressed within.parquet.gz": FRAME.to_parquet(compression="gzip"),
}


def write(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them_read_like_a_clean_one(tmp_path, name):
    assert list(read_corpus(write(tmp_path, name, FILES[name]))) == EXPECTED


def test_frames_workbooks_globs_and_encodings(tmp_path):
    FRAME.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    for index, row in enumerate(ROWS):
        write(tmp_path, f"part{index}.jsonl", json.dumps(row))
    for source in (
        FRAME,
        FRAME.astype(object),
        FRAME.astype("category"),
        tmp_path / "a.xlsx",
        tmp_path / "part*.jsonl",
    ):
        assert list(read_corpus(source)) == EXPECTED
    for encoding in ("cp1252", "utf-16"):
        path = write(tmp_path, "old.csv", CSV.encode(encoding))
        assert list(read_corpus(path, encoding=encoding)) == EXPECTED
        with pytest.raises(InputError, match="--encoding"):
            read_corpus(path)


TEXTS = st.text(st.sampled_from("ab é,;|\t\"'\n#\\"), max_size=12).map(lambda text: f"x{text}y")


@given(texts=st.lists(TEXTS, min_size=1, max_size=4), ending=st.sampled_from(["csv", "tsv", "jsonl", "parquet"]))
def test_any_text_survives_any_format(tmp_path_factory, texts, ending):
    frame = pd.DataFrame({"region": "US", "text": texts})
    writers = {"csv": frame.to_csv, "tsv": lambda: frame.to_csv(sep="\t"), "parquet": frame.to_parquet}
    content = writers.get(ending, lambda: frame.to_json(orient="records", lines=True))()
    corpus = read_corpus(write(tmp_path_factory.mktemp("any"), f"a.{ending}", content))
    assert [corpus.text(row) for row in range(len(corpus))] == texts
    assert [sentence.words for sentence in corpus] == list(map(tokenize, texts))


def test_nested_fields_and_long_ids(tmp_path):
    rows = [{"text": "hi", "place": {"cc": "US"}, "user": {"id": 2**62 + offset}} for offset in (1, 2)]
    paths = (
        write(tmp_path, "a.jsonl", "\n".join(map(json.dumps, rows))),
        write(tmp_path, "a.parquet", pd.DataFrame(rows).to_parquet()),
    )
    for source in (*paths, pd.DataFrame(rows)):
        assert [s.author for s in read_corpus(source, region="place.cc", author="user.id")] == [
            str(2**62 + 1),
            str(2**62 + 2),
        ]


def test_a_column_that_appears_late_is_found(tmp_path):
    lines = ['{"text": "a", "region": "US"}'] * 40_000 + ['{"text": "b", "region": "US", "author": "ann"}']
    assert read_corpus(write(tmp_path, "a.jsonl", "\n".join(lines)))[-1].author == "ann"


def test_tab_separated_text_may_hold_bare_quotes(tmp_path):
    corpus = read_corpus(write(tmp_path, "a.tsv", 'region\ttext\nUS\t"Hi," she said\nUK\t"open\nUK\tend\n'))
    assert [corpus.text(row) for row in range(3)] == ['"Hi," she said', '"open', "end"]


def test_a_folder_per_region(tmp_path):
    for name, text in (
        ("US/1.txt", "One\ntwo.\n\nThree"),
        ("UK/old/1.txt", "Four"),
        ("UK/.DS_Store", "x"),
        ("README.md", "x"),
    ):
        write(tmp_path, name, text)
    corpus = read_corpus(tmp_path)
    assert [(s.words, s.region) for s in corpus] == [(["four"], "UK"), (["one", "two"], "US"), (["three"], "US")]
    assert corpus[0].doc != corpus[1].doc == corpus[2].doc
    assert "README.md" in corpus.notes[0]
    assert len(read_corpus(tmp_path, format="lines")) == 4


def test_ngrams_keep_counts_and_years_and_do_not_count_tagged_repeats(tmp_path):
    old = write(
        tmp_path,
        "us.gz",
        gzip.compress(b"the lift\t1900\t7\t2\nthe_DET lift_NOUN\t1900\t7\t2\nthe _NOUN_\t1900\t9\t3\n"),
    )
    new = write(tmp_path, "uk", "a lift\t1900,3,1\t1905,4,2\n")
    corpus = read_corpus({"US": old, "UK": new}, format="ngrams")
    assert [(s.words[0], s.region, s.time, s.count) for s in corpus] == [
        ("the", "US", 1900, 7),
        ("a", "UK", 1900, 3),
        ("a", "UK", 1905, 4),
    ]
    assert read_corpus({"US": old}, format="ngrams", tagged="_").n_tokens == 14


def test_geosglm_input(tmp_path):
    path = write(tmp_path, "data.txt", '17\tMA\t"wicked\tgood\n')
    assert read_corpus(path, format="geosglm")[0][:2] == (["wicked", "good"], "MA")


def test_metadata_filters_and_samples(tmp_path):
    texts = pd.DataFrame({"text": "hello", "id": ["a", "b", "c", "d"] * 250})
    labels = write(tmp_path, "labels.csv", "ID;region;year;genre\na;US;1850;news\nb;UK;1950;news\nc;UK;1950;verse\n")
    options = {"metadata": labels, "on": "id", "facets": ["genre"]}
    corpus = read_corpus(texts, **options, where=["year>=1900", "genre!=verse"])
    assert (len(corpus), corpus[0]) == (250, RegionSentence(["hello"], "UK", time=1950, facets={"genre": "news"}))
    assert "250 row(s) that have no region" in corpus.notes[0]
    assert "500 row(s) that fail the filter" in corpus.notes[1]
    first, again, other = (list(read_corpus(texts, **options, sample=0.2, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == pytest.approx(150, abs=40)


def test_regions_from_polygons(tmp_path):
    from corpora import squares

    points = pd.DataFrame({"text": "hi", "lat": ["0.5", "0,5", "9", None], "lon": [0.5, 1.5, 0.5, None]})
    corpus = read_corpus(points, polygons=squares(["West", "East"], tmp_path))
    assert [s.region for s in corpus] == ["West", "East"]
    assert "2 row(s) that have no region (they lie in no polygon)" in corpus.notes[0]


def test_nothing_is_lost_or_split_in_silence(tmp_path):
    corpus = read_corpus(write(tmp_path, "a.csv", "text,region,time\na,UK,01/02/2024\nb,uk,\nc,UK,\n,UK,\nd,,\n"))
    assert (corpus.regions, len(corpus), corpus[0].time) == (["UK"], 3, None)
    for expected in (
        "'time' is not used",
        "1 row(s) that have no text",
        "1 row(s) that have no region",
        "'uk' as 'UK'",
    ):
        assert expected in " ".join(corpus.notes)
    assert read_corpus(tmp_path / "a.csv", time_format="%d/%m/%Y")[0].time == pytest.approx(2024 + 31 / 366)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "id,country,text\n1,US,hi\n", {}, "no column 'region'. Its columns are: id, country, text.*--region"),
        ("a.csv", 'text,region\n"a\nb",US\nc,d,e\n', {}, "line 4: broken row"),
        ("a.csv", 'text,region\nok,US\n"open,US\nb,UK\n', {}, "line 3: broken row"),
        ("a.csv", "text,region,text\na,US,b\n", {}, "two columns called 'text'"),
        ("a.csv", "text,region\n", {}, "no rows"),
        ("a.csv", "", {}, "is empty"),
        ("a.csv", "text,region,day\na,US,01/02/2024\n", {"time": "day"}, "'01/02/2024'.*time_format"),
        ("a.csv", "text,region,n\na,US,1.5\n", {"count": "n"}, "whole number.*'1.5'"),
        ("a.jsonl", '{"text": "a", "region": "US"}\n{"text": \n', {}, "line 2: broken JSON"),
        ("a.json", '[\n{"text": "a"},\n\n{"text" "b"}]', {}, "line 4: broken JSON"),
        ("a.jsonl", "[1, 2]\n", {}, "no records"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], {}, "cut short"),
        ("a.parquet", "PAR1", {}, "not a whole Parquet"),
        ("a.xlsx", "text", {}, "not a readable spreadsheet"),
        ("a.dat", "x", {}, "--format"),
        ("a.csv", "text,region\n我们今天去北京大学看朋友,CN\n", {}, "--language"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_cause(tmp_path, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write(tmp_path, name, content), **options)


def test_one_unspaced_document_among_many_gets_a_note(tmp_path):
    write(tmp_path, "US/1.txt", "我们今天去北京大学看朋友")
    write(tmp_path, "US/2.txt", "plain words " * 50)
    assert "1 runs of a script without spaces" in read_corpus(tmp_path).notes[0]


def test_a_missing_year_as_r_writes_it(tmp_path):
    path = write(tmp_path, "a.csv", "text,region,year\na,NA,NA\nb,NA,1900\n")
    assert [(s.region, s.time) for s in read_corpus(path)] == [("NA", None), ("NA", 1900)]


def test_an_overlong_line_is_refused(tmp_path):
    with pytest.raises(InputError, match="32 MB"):
        read_corpus(write(tmp_path, "a.csv", 'text,region\nok,US\n"' + "word word\n" * (8 << 20) + '",US\nok,UK\n'))
    for name, content in (("a.csv", "text,region\n{},US\n"), ("a.jsonl", '{{"text": "{}", "region": "US"}}\n')):
        with pytest.raises(InputError, match="32 MB"):
            read_corpus(write(tmp_path, name, content.format("word " * (15 << 20))))


@pytest.mark.parametrize(
    ("language", "module", "text", "word"),
    [
        ("zh", "jieba", "我们今天去看朋友。", "朋友"),
        ("ja", "sudachipy", "私は学校に行きます。", "学校"),
        ("th", "pythainlp", "ผมชอบกินข้าวผัด", "ชอบ"),
    ],
)
def test_unspaced_scripts_split_into_words(language, module, text, word):
    pytest.importorskip(module)
    words = read_corpus(pd.DataFrame({"text": [f"{text} @ann"], "region": "X"}), language=language)[0].words
    assert word in words
    assert words[-1] == "<user>"


def test_geosglm_saved_with_quoted_cells_keeps_its_regions(tmp_path):
    (tmp_path / "tweets").write_text('"1"\t"NY"\t"We won"\n')
    assert read_corpus(tmp_path / "tweets", format="geosglm")[0][:2] == (["we", "won"], "NY")
