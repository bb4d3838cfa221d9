"""Error rates and power on fake regions of a real corpus, as means over deals."""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import first_tokens, load, parser, show
from scipy import stats

import gensim_geo as geo
from gensim_geo.corpus.columns import Column
from gensim_geo.corpus.contents import take
from gensim_geo.evaluation import fake_regions, grade, plant

HARD = {"respelled": 200, "gained": 60}
FIRST_SEED = 21  # the statistic was developed on seeds 1 to 20 and 101 to 106


def score_test(share=0.5, columns=None, **planting):
    def run(corpus, seed):
        planted = plant(fake_regions(corpus, share=share, seed=seed), seed=seed, **planting)
        contents = planted.corpus.contents
        if columns:
            contents = replace(contents, columns={name: contents.columns[name] for name in columns})
        return {"": grade(geo.null_model(geo.Corpus(contents), seed=seed).table, planted.truth)}

    return run


def shuffled_docs(corpus, seed):
    docs = corpus.column("doc")
    order = np.argsort(np.random.default_rng(seed).permutation(len(docs.labels))[docs.codes], kind="stable")
    return score_test(columns=["region", "doc"])(geo.Corpus(take(corpus.contents, order)), seed)


def rates(p):
    return pd.Series({"tested": len(p)} | {f"unchanged at p <= {level}": (p <= level).mean() for level in (0.05, 0.01)})


def unchanged(result):
    return pd.concat([rates(result.table["p"]), pd.Series({"listed": len(result.significant)})])


def ten_authors(corpus, seed):
    fake = fake_regions(corpus, share=9.9 / len(corpus.column("author").labels), seed=seed)
    nameless = geo.Corpus(replace(fake.contents, columns={"region": fake.column("region")}))
    return {
        ", usage": unchanged(geo.null_model(fake, seed=seed)),
        ", frequency": unchanged(geo.frequency_test(fake, seed=seed)),
        ", usage in blocks": unchanged(geo.null_model(nameless, seed=seed)),
    }


def decades(corpus, seed):
    """Authors of the later half fall in region B four times in five, and the others once in five."""
    authors = corpus.column("author")
    start = pd.Series(corpus.contents.time // 10).groupby(authors.codes).median().to_numpy()
    in_b = np.random.default_rng(seed).random(len(start)) < np.where(start >= np.median(start), 0.8, 0.2)
    fake = corpus.with_regions(Column(in_b[authors.codes].astype(np.int32), ["A", "B"]))
    return {
        f", strata={strata}": unchanged(geo.null_model(fake, strata=strata, seed=seed)) for strata in (None, "decade")
    }


def keyness(corpus, words):
    """The log-likelihood test of corpus linguistics, which takes every token to be independent."""
    counts = np.array([corpus.counts_in(corpus.rows_in([region])) for region in "AB"], float)
    seen = counts[:, [corpus.word_index[word] for word in words]]
    expected = counts.sum(1, keepdims=True) / counts.sum() * seen.sum(0)
    return stats.power_divergence(seen, expected, lambda_="log-likelihood").pvalue


def frequency(corpus, seed):
    fake = fake_regions(corpus, seed=seed)
    result = geo.frequency_test(fake, seed=seed)
    return {"": unchanged(result), ", keyness": rates(keyness(fake, result.table.index))}


def grammar(corpus, seed):
    result = geo.pos_test(fake_regions(corpus, seed=seed), seed=seed)
    tags = result.shares.reset_index().groupby("word")["category"].nunique()
    return {"": unchanged(result), ", words with several tags": rates(result.table["p"][tags.index[tags > 1]])}


def methods(corpus, seed):
    planted = plant(fake_regions(corpus, seed=seed), seed=seed)
    model = geo.GeoWord2Vec(planted.corpus, vector_size=100, window=5, epochs=2, min_count=10, seed=seed)
    table = geo.null_model(planted.corpus, model=model, seed=seed).table
    rows = {
        ", score test": grade(table, planted.truth),
        ", cosine alone": grade(table, planted.truth, "score").filter(like="AP"),
    }
    for unit in ("author", "text"):
        options = {"method": "retrain", "n_permutations": 19, "confidence": 0.9, "unit": unit, "seed": seed}
        table = geo.null_model(planted.corpus, model=model, **options).table
        rows[f", retrain by {unit}"] = grade(table, planted.truth)
        by_rule = grade(table.assign(significant=table["paper_rule"]), planted.truth)
        rows[f", retrain by {unit}, paper's rule"] = by_rule[["listed", "false in list"]]
    return rows


PROTOCOLS = {
    "plain": score_test(),
    "hard": score_test(**HARD),
    "hard-20": score_test(0.2, **HARD),
    "hard-80": score_test(0.8, **HARD),
    "kinds": score_test(names=40, phrases=40),
    "shuffled-docs": shuffled_docs,
    "ten-authors": ten_authors,
    "decades": decades,
    "frequency": frequency,
    "grammar": grammar,
    "methods": methods,
}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("protocols", nargs="+", choices=list(PROTOCOLS))
    arguments.add_argument("--deals", type=int, default=10)
    arguments.add_argument("--author-tokens", type=int, default=40_000, help="0 for all")
    options = arguments.parse_args()
    corpus = load(options.corpus)
    if options.author_tokens:
        corpus = first_tokens(corpus, options.author_tokens)
    for name in options.protocols:
        deals = [pd.DataFrame(PROTOCOLS[name](corpus, seed)) for seed in range(FIRST_SEED, FIRST_SEED + options.deals)]
        show(pd.concat(deals).groupby(level=0, sort=False).mean().add_prefix(name), 4)


if __name__ == "__main__":
    main()
