"""How far the list changes with the seed, and with the rows shuffled and the authors renamed (Jaccard overlap)."""

from dataclasses import replace

import numpy as np
from common import load, parser, show

import gensim_geo as geo
from gensim_geo.corpus.contents import take


def disguised(corpus, seed):
    random = np.random.default_rng(seed)
    contents = take(corpus.contents, random.permutation(len(corpus)))
    authors = contents.columns["author"]
    names = dict(zip(authors.labels, random.permutation(len(authors.labels)).tolist(), strict=True))
    renamed = geo.Corpus(contents).column("author").renamed(names.get)
    return geo.Corpus(replace(contents, columns=contents.columns | {"author": renamed}))


def overlaps(first, second):
    def jaccard(chosen):
        one, other = (set(table.index[chosen(table)]) for table in (first, second))
        return len(one & other) / len(one | other) if one | other else np.nan

    return {
        "listed": second["significant"].sum(),
        "overlap of lists": jaccard(lambda table: table["significant"]),
        "overlap of meanings": jaccard(lambda table: table["kind"].isin(["meaning"])),
        "share of p-values the same": (first["p"] == second["p"].reindex(first.index)).mean(),
    }


def main():
    corpus = load(parser(__doc__).parse_args().corpus)
    other, first = disguised(corpus, 0), geo.null_model(corpus, seed=1).table
    runs = {"seed 2": (corpus, 2), "disguised": (other, 1), "disguised, seed 3": (other, 3)}
    show({name: overlaps(first, geo.null_model(text, seed=seed).table) for name, (text, seed) in runs.items()})


if __name__ == "__main__":
    main()
