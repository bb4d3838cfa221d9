"""Cells, labels, filters and files that are easy to misread."""

import csv
import gzip
import io
import json
import os
import random
import sys
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_reading import write

from gensim_geo import InputError, read_corpus
from gensim_geo.reading.files import zstd
from gensim_geo.support.notes import shareable


def texts(corpus):
    return [corpus.text(row) for row in range(len(corpus))]


def lines_of(records):
    return "".join(json.dumps(record) + "\n" for record in records)


PIECES = [*"ab é,;|\t\"'\n#\\=😀", '""', "NULL", "7.0", "\u2028"]
LABELS = ["NA", "06", "1.1", "1.10", "Nan", "São Tomé", 'a "b"', "x,y;z|w", "12000000000", "a=b/c"]
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: f"x{''.join(pieces)}y"),
            "region": st.sampled_from(LABELS),
            "author": st.sampled_from([None, 7, 8, 12_000_000_000]),  # the gaps make these floats
            "year": st.integers(1800, 2030),
        }
    ),
    min_size=1,
    max_size=4,
)


def every_format(frame, folder):
    """Each as a source, and the options that it needs."""
    yield frame, {}
    yield frame.astype("category"), {}
    for index, separator in enumerate(",;\t|"):
        for quoting, ending in ((csv.QUOTE_MINIMAL, "\n"), (csv.QUOTE_ALL, "\r\n")):
            content = frame.to_csv(sep=separator, quoting=quoting, lineterminator=ending, index=bool(index % 2))
            yield write(folder, f"{index}{quoting}.csv", content), {} if separator in ",;" else {"quoting": "csv"}
    yield write(folder, "bare.csv", frame.to_csv(header=False, index=False)), {"columns": list(frame), "separator": ","}
    yield write(folder, "wide.csv.gz", gzip.compress(frame.to_csv().encode("utf-16"))), {"encoding": "utf-16"}
    records = frame.to_dict("records")  # with NaN, as Python writes it
    yield write(folder, "a.jsonl.zst", zstd.compress(lines_of(records).encode())), {}
    yield write(folder, "a.json", frame.to_json(orient="records", indent=1, force_ascii=False)), {}
    yield write(folder, "nested.json", json.dumps({"data": records})), {"records": "data"}
    yield write(folder, "a.parquet", frame.to_parquet()), {}
    frame.to_parquet(folder / "parts", partition_cols=["year", "region"])
    yield folder / "parts", {}
    frame.to_excel(folder / "a.xlsx", index=False)
    yield folder / "a.xlsx", {}


@settings(max_examples=12, derandomize=True, deadline=None)
@given(rows=ROWS)
def test_one_table_reads_the_same_in_every_format_and_dialect(tmp_path_factory, rows):
    expected = sorted((row["text"], row["region"], str(row["author"]), row["year"]) for row in rows)
    for source, options in every_format(pd.DataFrame(rows), tmp_path_factory.mktemp("table")):
        corpus = read_corpus(source, **options, markup="none", workers=1)
        found = [(corpus.text(row), s.region, str(s.author), s.time) for row, s in enumerate(corpus)]
        assert sorted(found) == expected, source


@pytest.mark.parametrize("separator", "\t|,;")
def test_a_file_that_is_valid_with_and_without_quoting_is_refused(tmp_path, separator):
    rows = 'region text\nGB "Mind_the_gap\nUS a_truck\nUS we_left"\nGB a_lorry\n'
    path = write(tmp_path, "a.tsv", rows.replace(" ", separator))
    with pytest.raises(InputError, match=r"4 rows.*--quoting none.*has 2.*--quoting csv"):
        read_corpus(path)
    assert [s.region for s in read_corpus(path, quoting="none")] == ["GB", "US", "US", "GB"]
    assert len(read_corpus(path, quoting="csv")) == 2


@pytest.mark.parametrize(
    "rows",
    [
        'region,text\nGB,"Mind the gap\nUS,we left"\nUS,a truck\n',
        'text,region\n"Mind the gap,GB\nwe left",US\na lorry,GB\n',
    ],
)
def test_stray_quotes_in_two_adjacent_rows_do_not_merge_them(tmp_path, rows):
    with pytest.raises(InputError, match=r"3 rows.*--quoting none.*has 2"):
        read_corpus(write(tmp_path, "a.csv", rows))


def test_a_small_csv_whose_cell_has_a_comma_and_a_line_break_is_not_doubted(tmp_path):
    for cell in ("Well, yes\nindeed", "Well, yes\n\nindeed"):
        assert texts(read_corpus(write(tmp_path, "a.csv", f'text,region\n"{cell}",US\n'))) == [cell]
    assert texts(read_corpus(write(tmp_path, "a.csv", 'region,text\nUS, "Well, yes"\n'))) == ["Well, yes"]


def test_cells_of_many_lines_read_as_pandas_reads_them(tmp_path):
    rng, content = random.Random(1), io.StringIO()
    cells = ["\n".join(rng.choices(['a, "b" c', "", "  ", "d,e"], k=rng.randint(20, 200))) + "z" for _ in range(4000)]
    csv.writer(content).writerows([("text", "region"), *((cell, "US") for cell in cells)])
    path = write(tmp_path, "a.csv", content.getvalue())
    assert texts(read_corpus(path)) == pd.read_csv(path)["text"].tolist()


def test_json_records_may_straddle_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("gensim_geo.reading.formats.json_records.BATCH_CHARACTERS", 7)
    records = [{"text": f"row [{row}] é", "region": "US", "n": None} for row in range(30)]
    for content in (lines_of(records), json.dumps(records, indent=1), json.dumps([None, *records, None])):
        assert texts(read_corpus(write(tmp_path, "a.json", content))) == [record["text"] for record in records]
    with pytest.raises(InputError, match="line 31: broken JSON"):
        read_corpus(write(tmp_path, "a.json", lines_of(records) + '{"text": "cut\n' + lines_of(records)))
    with pytest.raises(InputError, match="do not pair up"):
        read_corpus(write(tmp_path, "a.json", json.dumps(records)[:-1]))


def test_only_a_trailing_point_zero_goes(tmp_path):
    write(tmp_path, "jan.csv", "text,region,author\n" + "".join(f"a,UK,{id}\n" for id in ("7", "06", "1.1", "6")))
    write(tmp_path, "feb.csv", "text,region,author\na,UK,7.0\na,UK,1.10\na,UK,\n")
    assert read_corpus(tmp_path).column("author").labels == ["06", "1.1", "1.10", "6", "7"]


def test_typed_cells_read_as_people_would_write_them(tmp_path):
    key = uuid.UUID(int=255)
    columns = {
        "big": ([1.2e10], "12000000000"),
        "narrow": (np.array([1.1], np.float32), "1.1"),
        "decimal": ([Decimal("7.00")], "7"),
        "flag": ([True], "true"),
        "band": (pd.cut([5], [0, 10]).astype("interval"), "(0, 10]"),
        "month": (pd.period_range("1995-03", periods=1, freq="M"), "1995-03"),
        "key": ([key], str(key)),
    }
    frame = pd.DataFrame({"text": "a", "region": "US"} | {name: cells for name, (cells, _) in columns.items()})
    frame["time"] = pd.period_range("1995", periods=1, freq="Y")
    table = pa.Table.from_pandas(frame.drop(columns="key"))
    pq.write_table(table.append_column("key", pa.array([key.bytes], pa.uuid())), tmp_path / "a.parquet")
    for source in (frame, frame.astype(object).drop(columns="narrow").assign(narrow="1.1"), tmp_path / "a.parquet"):
        sentence = read_corpus(source, facets=list(columns))[0]
        assert (sentence.time, sentence.facets) == (1995, {name: text for name, (_, text) in columns.items()})
    quarters = frame.assign(time=pd.period_range("1995Q3", periods=1, freq="Q"))
    assert read_corpus(quarters)[0].time == pytest.approx(1995 + 181 / 365)


def test_marks_for_missing_values_and_stray_punctuation(tmp_path):
    regions = ["UK", "US", "US.", "U.S.", "NA", "Nan", "NULL", "#N/A", "\\N", "NaN", "1.1", "11", "UK?"]
    path = write(tmp_path, "a.csv", "text,region\n" + "".join(f"a,{region}\n" for region in regions))
    corpus = read_corpus(path)
    assert corpus.summary()["texts"].to_dict() == {"1.1": 1, "11": 1, "NA": 1, "Nan": 1, "UK": 1, "UK?": 1, "US": 3}
    for expected in ("4 region cell(s) as missing: NULL, #N/A", "'US.' as 'US'", "'UK' and 'UK?'"):
        assert expected in " ".join(corpus.notes)
    assert len(read_corpus(path, where="region=US")) == len(corpus.select("U.S.")) == 3


def test_json_as_python_dumps_it(tmp_path):
    records = [
        {"text": "a truck", "region": 6, "bio": "cut off \ud83d"},
        {"text": "my truck \ud83d", "region": 6.0},
        {"text": np.nan, "region": 36},
        {"text": "no place", "region": np.nan},
    ]
    corpus = read_corpus(write(tmp_path, "a.jsonl", lines_of(records)))
    assert [s[:2] for s in corpus] == [(["a", "truck"], "6"), (["my", "truck"], "6")]
    assert corpus.notes == ["Left out 1 row(s) that have no text.", "Left out 1 row(s) that have no region."]


@pytest.mark.parametrize("order", [["year", "region"], ["region", "year"]])
def test_every_partition_folder_is_a_column(tmp_path, order):
    frame = pd.DataFrame({"text": ["a", "b", "c"], "region": ["New York", "São/Paulo", None], "year": [1995, 1996, 1]})
    frame.to_parquet(tmp_path, partition_cols=order)
    for source in (tmp_path, tmp_path / "*" / "*" / "*.parquet"):
        assert [(s.region, s.time) for s in read_corpus(source)] == [("New York", 1995), ("São/Paulo", 1996)]


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("time<=2020", "abc"),
        ("time>2020", "d"),
        ("year<=2020", "abc"),
        ("year=2020", "bc"),
        ("time!=2020", "ad"),
        ("time<2020", "a"),
        ("time>=2020-03-01", "bcd"),
        ("time<=2020-12-31", "abc"),
        ("time>2020-12-31", "d"),
        ("time<=2020-02", "a"),
        ("time<=2020-12-31T09:59", "ab"),
        ("time<=2020-12-31T10:00", "abc"),
        ("decade=2020", "bcd"),
        ("decade<=2010", "a"),
        ("edited<=2020-03-01", "ab"),
    ],
)
def test_a_bound_covers_its_whole_year_month_or_day(rule, kept):
    times = ["2019-12-31T23:59:59", "2020-03-01", "2020-12-31T10:00", "2021-01-01"]
    frame = pd.DataFrame({"text": list("abcd"), "region": "US", "time": times, "edited": times})
    assert "".join(texts(read_corpus(frame, where=rule))) == kept


def test_a_column_may_be_a_list_of_fields_and_a_field_may_index_a_list(tmp_path):
    tweets = [
        {"text": "cut…", "extended_tweet": {"full_text": "cut no more"}, "places": [{"cc": "GB"}, {"cc": "FR"}]},
        {"text": "short", "places": [{"cc": "US"}]},
    ]
    path = write(tmp_path, "a.jsonl", lines_of(tweets))
    for source in (path, pd.DataFrame(tweets), write(tmp_path, "a.parquet", pd.DataFrame(tweets).to_parquet())):
        for text in (None, ["extended_tweet.full_text", "text"], "extended_tweet.full_text,text"):
            corpus = read_corpus(source, text=text, region="places[0].cc")
            assert (texts(corpus), corpus.regions, corpus.notes) == (["cut no more", "short"], ["GB", "US"], [])
    assert "ful_text" in read_corpus(path, text="extended_tweet.ful_text,text", region="places.0.cc").notes[0]


def test_a_list_of_records_is_never_read_as_text(tmp_path):
    path = write(tmp_path, "a.json", json.dumps({"region": "US", "posts": [{"text": "a"}, {"text": "b"}]}))
    for options in ({}, {"text": "posts"}):
        with pytest.raises(InputError, match=r"posts\.0\.text.*--records posts"):
            read_corpus(path, **options)
    assert [s[:2] for s in read_corpus(path, records="posts")] == [(["a"], "US"), (["b"], "US")]


def test_a_reddit_dump_with_its_long_window(tmp_path):
    bodies = ["First bit\n\n&amp;#x200B;\n\nsecond&amp;nbsp;bit", "&gt; the lorry\n\nWe say truck", "[removed]"]
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    content = lines_of({"body": body, "subreddit": "north"} for body in bodies).encode()
    path = write(tmp_path, "RC_2020-01.zst", packer.compress(content) + packer.flush())
    with pytest.raises(InputError, match="--markup reddit"):
        read_corpus(path, text="body", region="subreddit")
    corpus = read_corpus(path, text="body", region="subreddit", markup="reddit")
    assert [" ".join(s.words) for s in corpus] == ["first bit second bit", "we say truck"]
    assert corpus.notes == ["Left out 1 row(s) that were removed or hold only markup."]


def test_files_with_one_name_are_different_documents(tmp_path):
    for name in ("US/x/ann/1.txt", "US/y/ann/1.txt"):
        write(tmp_path, name, "hello")
    for source in (tmp_path, {"US": tmp_path / "US" / "*" / "ann" / "*.txt"}):
        assert [s.doc for s in read_corpus(source)] == ["x/ann/1.txt", "y/ann/1.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not UTF-8")
def test_links_and_names_that_are_not_utf8(tmp_path):
    (tmp_path / "x.csv.gz").symlink_to(write(tmp_path, "blob", gzip.compress(b"text,region\na,US\n")))
    assert len(read_corpus(tmp_path / "x.csv.gz")) == 1
    for name in (b"caf\xe9.txt", b"caf\xe8.txt"):
        write(tmp_path / "texts" / "FR", os.fsdecode(name), "bonjour")
    (tmp_path / "texts" / "FR" / "up").symlink_to(tmp_path / "texts")
    assert [s.doc for s in read_corpus(tmp_path / "texts")] == ["FR/caf\\xe8.txt", "FR/caf\\xe9.txt"]


def test_empty_shards_get_a_note_that_hides_their_names_when_shared(tmp_path):
    shards = {"ann.csv": "", "b.jsonl": "\n", "c.json": "[]", "d.parquet": "", "e.csv": "text,region\n"}
    for name, content in (shards | {"f.csv.gz": gzip.compress(b""), "g.csv": "text,region\na,US\n"}).items():
        write(tmp_path, name, content)
    corpus = read_corpus(tmp_path)
    assert (len(corpus), shareable(corpus.notes)) == (1, ["6 file(s) have no texts."])
    assert "ann.csv" in corpus.notes[0]


def test_one_bad_byte_is_reported_by_its_line(tmp_path):
    path = write(tmp_path, "a.csv", b"text,region\n" + "café,US\n".encode() * 9000 + b"b\xffd,US\n")
    with pytest.raises(InputError, match="line 9002: the byte 0xff") as refusal:
        read_corpus(path)
    assert "cp1252" not in str(refusal.value)


def test_a_key_with_two_names_in_a_table_as_a_database_prints_it(tmp_path):
    labels = write(tmp_path, "sources.txt", 'textID\t\tcountry\ttitle\n-----\t\t-----\t----\n\n7.0\tGB\t"A\n8\tUS\tB\n')
    corpus = read_corpus(
        pd.DataFrame({"text": "a", "id": [7, 8, 9]}), metadata=labels, on="id=textID", region="country"
    )
    assert [s.region for s in corpus] == ["GB", "US"]


def test_labels_from_file_names(tmp_path):
    for name in ("EU_2004_GB_A.txt", "EU_2009_IE_B.txt", "README.txt"):
        write(tmp_path, name, "We back the railways.")
    for pattern in (
        "EU_{year}_{region}_{party}",
        "*_{year}_{region}_{party}.txt",
        r"(?P<year>\d+)_(?P<region>\w\w)_(?P<party>.)",
    ):
        corpus = read_corpus(tmp_path, name_pattern=pattern, facets=["party"])
        assert [(s.region, s.time, s.facets["party"]) for s in corpus] == [("GB", 2004, "A"), ("IE", 2009, "B")]
        assert shareable(corpus.notes) == ["Left out 1 file(s) that do not fit the name pattern."]
    with pytest.raises(InputError, match="fits no file"):
        read_corpus(tmp_path, name_pattern="{region}-{year}")
