import csv

import pandas as pd

from gensim_geo.support.csv_export import write_csv


def test_formulas_stay_text_in_csv(tmp_path):
    write_csv(
        pd.DataFrame({"=a": [-1.5, 2], "region": ["+x", "ok"]}, pd.Index(["=1+1", "@sum"], name="word")),
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["word", "'=a", "region"], ["'=1+1", "-1.5", "'+x"], ["'@sum", "2", "ok"]]
