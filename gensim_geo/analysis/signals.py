"""The three signals side by side."""

from itertools import compress

import pandas as pd

from ..errors import InputError
from ..significance.result import Result

# Each is shown for the signals that have it.
_COLUMNS = ("region", "standout", "kind", "phrase", "meaning_score", "score", "effect", "q", "holds")


def signal_table(*results: Result) -> pd.DataFrame:
    """For each word, which signals differ (``differs``), with each one's score, effect and q.

    Each signal's list has its own error rate. A blank means that the word was not tested for it.

    >>> import gensim_geo as geo
    >>> corpus = geo.evaluation.demo_corpus()
    >>> table = geo.signal_table(geo.null_model(corpus), geo.frequency_test(corpus))
    >>> table.loc[["boot", "lorry"], "differs"].tolist()
    ['usage', 'frequency']
    """
    tables = {result.setup.signal: result.table for result in results}
    if not tables or len(tables) < len(results) or len({tuple(result.sides) for result in results}) > 1:
        raise InputError("give one result for each signal, all for the same regions in the same order.")
    words = pd.Index(list(dict.fromkeys(word for result in results for word in result.significant.index)), name="word")
    words = words.append(pd.Index([word for table in tables.values() for word in table.index], name="word")).unique()
    listed = {name: table["significant"].astype("boolean") for name, table in tables.items()}
    joined = pd.DataFrame(listed).reindex(words)
    flags = joined.fillna(False).to_numpy(bool)
    joined.insert(0, "differs", [" + ".join(compress(tables, row)) for row in flags])
    for name, table in tables.items():
        columns = [column for column in _COLUMNS if column in table]
        joined = joined.join(table[columns].add_prefix(f"{name}_"))
    joined["capitalised"] = pd.concat([table["capitalised"] for table in tables.values()]).groupby(level=0).first()
    return joined
