"""The real output in the manual: the novels by period, Congress by state and the UN's countries."""

from pathlib import Path

import pandas as pd
from common import load, parser, show, stopwatch

import gensim_geo as geo
from gensim_geo.evaluation import situated_similarity


def novels(corpus):
    grammar = geo.pos_test(corpus, "US", "UK")
    print(grammar.describe(), *grammar.significant.index[:20])
    for word in ("guess", "dare", "suits", "aunt"):
        print(word, grammar.shares.loc[word, "share"].unstack().round(2).loc[:, lambda table: table.max() > 0.05])
        print(geo.explain(corpus, word, "US", "UK", examples=3))
    print(geo.null_model(corpus, "US", "UK", strata="decade"))
    print(geo.distance_over_time(corpus, "US", "UK", period=20, min_windows=1))


def congress(corpus):
    usage, distances = geo.null_model(corpus), geo.dialect_distances(corpus)
    print(usage.describe(), usage.significant["region"].head(20).to_dict())
    print(distances, distances.matrix.mean().nlargest(6), corpus.summary()["authors"].nsmallest(6), sep="\n")
    similarity = situated_similarity(corpus)
    show(similarity.summary)
    show(similarity.coverage)


def un(corpus):
    times = {}
    with stopwatch(times, "dialect_distances"):
        distances = geo.dialect_distances(corpus)
    with stopwatch(times, "training, one epoch of five"):
        geo.GeoWord2Vec(corpus, epochs=1)
    print(distances, pd.Series(times), distances.matrix.mean().nlargest(6), sep="\n")
    for country in ("FRA", "GBR", "ARG", "SAU", "JAM", "SWE", "NGA", "RUS"):
        print(country, *distances.matrix[country].drop(country).nsmallest(5).index)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("which", choices=["novels", "congress", "un"])
    options = arguments.parse_args()
    {"novels": novels, "congress": congress, "un": un}[options.which](load(Path(options.corpus)))


if __name__ == "__main__":
    main()
