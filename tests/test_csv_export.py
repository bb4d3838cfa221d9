import csv

import numpy as np
import pandas as pd

from gensim_geo.support.csv_export import write_csv


def test_formulas_stay_text_in_csv(tmp_path):
    write_csv(
        pd.DataFrame({"=a": [-1.5, 2], "region": ["+x", "ok"]}, pd.Index(["=1+1", "@sum"], name="word")),
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["word", "'=a", "region"], ["'=1+1", "-1.5", "'+x"], ["'@sum", "2", "ok"]]


def test_a_long_table_is_written_as_pandas_writes_it(tmp_path):
    columns = {
        "number": [1 / 3, np.nan, -1e-30, np.inf, 1234567.0],
        "single": np.array([0.1, 0, np.nan, 2, 1e-7], np.float32),
        "whole": pd.array([1, None, 2**60, -4, 0], "Int64"),
        "flag": [True, False, True, True, False],
        "text": ['a "b", c', None, "two\nlines", "año", ""],
        "mixed": [1, "x", None, 2.5, True],
    }
    table = pd.concat([pd.DataFrame(columns)] * 5000, ignore_index=True)
    write_csv(table, tmp_path / "a.csv")
    expected = table.to_csv(index=False, float_format="%.6g", lineterminator="\r\n")
    assert (tmp_path / "a.csv").read_bytes() == expected.encode("utf-8-sig")
