"""The first paper's Table 5: false positives and negatives on its synthetic corpus, by effect size."""

import pandas as pd
from common import parser, show

import gensim_geo as geo
from gensim_geo.evaluation import aligned_scores, synthetic_corpus

MODEL = {"vector_size": 20, "window": 1, "sample": 0, "epochs": 2}


def lists(corpus, seed):
    """The paper lists a word at the 1% level if its score is also in the top tenth."""
    score = geo.null_model(corpus, seed=seed).table
    model = geo.GeoWord2Vec(corpus, seed=seed, **MODEL)
    options = {"n_permutations": 99, "confidence": 0.98, "effect_percentile": 90, "unit": "text", "seed": seed}
    retrained = geo.null_model(corpus, model=model, method="retrain", **options).table
    aligned = aligned_scores(corpus, "A", "B", seed=seed, **MODEL)
    return {
        "score, q": score["significant"],
        "score, paper's rule": (score["p"] <= 0.01) & (score["effect"] > score["effect"].quantile(0.9)),
        "retrain, paper's rule": retrained["paper_rule"],
        "aligned, top tenth": aligned > aligned.quantile(0.9),
    }


def main():
    arguments = parser(__doc__, corpus=False)
    arguments.add_argument("--seeds", type=int, default=3)
    seeds, rows = range(1, arguments.parse_args().seeds + 1), []
    for effect in (0, 0.1, 0.3, 0.5, 0.7, 0.9):
        for seed in seeds:
            made = synthetic_corpus(effect, seed=seed)
            changed = made.truth["kind"] != "unchanged"
            for method, listed in lists(made.corpus, seed).items():
                listed = listed.reindex(changed.index, fill_value=False)
                rows.append((effect, method, listed[~changed].mean(), 1 - listed[changed].mean()))
    table = pd.DataFrame(rows, columns=["effect", "method", "FPR", "FNR"])
    show(table.groupby(["effect", "method"]).mean().unstack().swaplevel(axis=1).sort_index(axis=1), 2)


if __name__ == "__main__":
    main()
