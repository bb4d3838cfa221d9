"""Quality and CPU time of candidate settings for the model that ``compare`` trains, on one thread."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import first_tokens, load, parser, show
from gensim.test.utils import datapath

import gensim_geo as geo
from gensim_geo.evaluation import average_precision, fake_regions, plant
from gensim_geo.model.settings import quick_settings

NEGATIVES = {"negative": 5, "vector_size": 100}
CANDIDATES = {
    "paper": {},
    "quick": quick_settings(5_000_000),
    "window 5": NEGATIVES | {"window": 5},
    "window 5, alpha 0.05": NEGATIVES | {"window": 5, "alpha": 0.05},
    "window 10": NEGATIVES | {"window": 10},
    "window 10, sample 1e-4": NEGATIVES | {"window": 10, "sample": 1e-4},
    "window 5, 10 epochs": NEGATIVES | {"window": 5, "epochs": 10},
    "window 5, 3 epochs": NEGATIVES | {"window": 5, "epochs": 3},
    "CBOW": NEGATIVES | {"window": 5, "sg": 0},
}


def judged(folder):
    """The sentences around the judged words, with their period as the region, and the judges' scores."""
    uses = pd.read_json(folder / "uses.jsonl", lines=True, dtype=False).drop_duplicates(["text", "group"])
    texts = [
        ([*geo.tokenize(use.text[: use.start]), use.word.lower(), *geo.tokenize(use.text[use.end :])], str(use.group))
        for use in uses.itertuples()
    ]
    gold = pd.read_csv(folder / "gold.tsv", sep="\t", keep_default_na=False)
    return geo.Corpus(texts), gold.set_index(gold["word"].str.lower())["graded"]


def on_planted(planted, options):
    started = time.process_time()
    model = geo.GeoWord2Vec(planted.corpus, **options)
    seconds, kinds = time.process_time() - started, planted.truth["kind"]
    scores = geo.cosine_scores(model, min_count=50)
    respelled = kinds.index[kinds == "decoy"]
    return {
        "CPU s": seconds,
        "AP, swapped": average_precision(scores, kinds[scores.index] == "swapped"),
        "counterparts": np.mean(
            [f"{word} (variant)" in dict(model.counterparts(word, "A", "B", topn=2)) for word in respelled]
        ),
        "WordSim": model.region_wv("A").evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0],
        "SimLex": model.region_wv("A").evaluate_word_pairs(datapath("simlex999.txt"))[1][0],
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("judged", nargs="*", type=Path, help="folders with uses.jsonl and gold.tsv")
    arguments.add_argument("--candidates", nargs="+", default=list(CANDIDATES), choices=list(CANDIDATES))
    arguments.add_argument("--author-tokens", type=int, default=25_000)
    arguments.add_argument("--seed", type=int, default=1)
    given = arguments.parse_args()
    corpus = first_tokens(load(given.corpus), given.author_tokens)
    planted = plant(fake_regions(corpus, seed=given.seed), seed=given.seed)
    sets, rows = {folder.name: judged(folder) for folder in given.judged}, {}
    geo.GeoWord2Vec([(["a", "b"] * 9, "A")], hs=1, negative=1)  # compile
    for name in given.candidates:
        options = CANDIDATES[name] | {"workers": 1, "seed": given.seed}
        rows[name] = on_planted(planted, options)
        for title, (texts, gold) in sets.items():
            rows[name][title] = geo.cosine_scores(geo.GeoWord2Vec(texts, **options)).corr(gold, "spearman")
    show(pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
