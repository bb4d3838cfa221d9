"""How much of the list is false, and how much of it is kept, when a corpus's authors are hidden.

Authors are dealt into fake regions and changes are planted. Each deal is tested with its authors, as plain
(words, region) pairs, and with documents but no authors.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import first_tokens, load, parser, show

import gensim_geo as geo
from gensim_geo.corpus.columns import MISSING, Column, totals_by
from gensim_geo.evaluation import fake_regions, plant
from gensim_geo.significance.frequency import compare_frequency
from gensim_geo.significance.options import Options
from gensim_geo.significance.usage.score_test import compare_usage

FIRST_SEED = 21  # the allowance for hidden authors was set on seeds 1 to 3
COLUMNS = {"authors": ["region", "author"], "pairs": ["region"], "docs": ["region", "doc"]}
TESTS = {"usage": compare_usage, "frequency": compare_frequency}


def most_prolific(corpus, number):
    authors = corpus.column("author").codes
    return corpus.select(rows=np.isin(authors, np.argsort(-totals_by(authors, corpus.text_sizes()))[:number]))


def deal(corpus, regions, seed):
    if regions == 2:
        return fake_regions(corpus, seed=seed)
    authors = corpus.column("author")
    places = np.append(np.random.default_rng(seed).permutation(len(authors.labels)) % regions, MISSING)
    names = ["A", "B", *(f"R{number}" for number in range(2, regions))]
    return corpus.with_regions(Column(places[authors.codes].astype(np.int32), names))


def measure(planted, columns, seed):
    contents, options = planted.corpus.contents, Options(seed=seed)
    corpus = geo.Corpus(replace(contents, columns={name: contents.columns[name] for name in columns}, time=None))
    design = options.design(corpus, None, None)
    for name, test in TESTS.items():
        table = test(design, options).table
        kinds, listed = planted.truth["kind"][table.index], table["significant"]
        changed = kinds == "swapped" if name == "usage" else kinds != "unchanged"
        yield {
            "test": name,
            "design effect": design.design_effect,
            "found": (listed & changed).sum(),
            "false": (listed & ~changed).sum(),
            "false in list": (listed & ~changed).sum() / max(listed.sum(), 1),
            "unchanged at p <= 0.05": (table["p"][kinds == "unchanged"] <= 0.05).mean(),
        }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--known", nargs="+", choices=list(COLUMNS), default=list(COLUMNS))
    arguments.add_argument("--deals", type=int, default=10)
    arguments.add_argument("--regions", type=int, default=2)
    arguments.add_argument("--speakers", type=int, help="keep only so many of the most prolific authors")
    arguments.add_argument("--author-tokens", type=int, help="keep only so many tokens of each author")
    options = arguments.parse_args()
    corpus = load(options.corpus)
    if options.speakers:
        corpus = most_prolific(corpus, options.speakers)
    if options.author_tokens:
        corpus = first_tokens(corpus, options.author_tokens)
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + options.deals):
        planted = plant(deal(corpus, options.regions, seed), seed=seed)
        rows += [{"known": known} | row for known in options.known for row in measure(planted, COLUMNS[known], seed)]
    means = pd.DataFrame(rows).groupby(["known", "test"], sort=False).mean()
    if "authors" in options.known:
        means["kept"] = means["found"].div(means["found"]["authors"], level="test")
    show(means)


if __name__ == "__main__":
    main()
