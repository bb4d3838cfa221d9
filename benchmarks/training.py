"""Training speed and vector quality, beside stock gensim with the same options and corpus."""

import tempfile
from pathlib import Path

import pandas as pd
from common import first_tokens, load, parser, restart_with_avx2, show, stopwatch
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from gensim.utils import save_as_line_sentence
from threadpoolctl import threadpool_info

from gensim_geo import GeoWord2Vec
from gensim_geo.support.simd import LANES

SETTINGS = {
    "paper": {"sg": 1, "hs": 1, "negative": 0, "vector_size": 200, "window": 10},
    "negative": {"sg": 1, "hs": 0, "negative": 5, "vector_size": 100, "window": 5},
    "cbow": {"sg": 0, "hs": 0, "negative": 5, "vector_size": 100, "window": 5},
}


def quality(wv):
    return {
        "WordSim": wv.evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0],
        "SimLex": wv.evaluate_word_pairs(datapath("simlex999.txt"))[1][0],
        "analogy": wv.evaluate_word_analogies(datapath("questions-words.txt"))[0],
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--settings", nargs="+", default=list(SETTINGS), choices=list(SETTINGS))
    arguments.add_argument("--workers", nargs="+", type=int, default=[1, 2])
    arguments.add_argument("--epochs", type=int, default=1)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--author-tokens", type=int, help="take only about this many tokens of each author")
    arguments.add_argument("--quality", action="store_true", help="score the main vectors too")
    arguments.add_argument("--avx2", action="store_true", help="narrow both sides to AVX2")
    options = arguments.parse_args()
    if options.avx2:
        restart_with_avx2()

    corpus = load(options.corpus)
    corpus = first_tokens(corpus, options.author_tokens) if options.author_tokens else corpus
    pairs = [(sentence.words, sentence.region) for sentence in corpus]
    sentences = [words for words, _ in pairs]
    GeoWord2Vec(pairs[:500], hs=1, negative=1, workers=2)  # compile
    blas = {library.get("architecture") for library in threadpool_info() if library["user_api"] == "blas"}
    print(f"{corpus.n_tokens:,} tokens, {options.epochs} epoch(s), {LANES} lanes, BLAS for {blas}")
    with tempfile.TemporaryDirectory() as folder:
        lines = str(Path(folder, "lines.txt"))
        save_as_line_sentence(sentences, lines)
        routes = {
            "ours": (GeoWord2Vec, {"sentences": pairs}),
            "gensim": (Word2Vec, {"sentences": sentences}),
            "gensim file": (Word2Vec, {"corpus_file": lines}),
        }
        for name in options.settings:
            for workers in options.workers:
                rows = []
                for seed in range(1, options.seeds + 1):
                    for route, (kind, text) in routes.items():
                        row = {"route": route}
                        with stopwatch(row, "constructor s"):
                            model = kind(**text, **SETTINGS[name], workers=workers, epochs=options.epochs, seed=seed)
                        row["training s"] = model.total_train_time
                        rows.append(row | (quality(model.wv) if options.quality else {}))
                table = pd.DataFrame(rows).groupby("route").mean()
                speedup = table.drop("ours").min() / table.loc["ours"]
                print(
                    f"\n{name}, {workers} worker(s): training {speedup['training s']:.2f}x, "
                    f"constructor {speedup['constructor s']:.2f}x"
                )
                show(table)


if __name__ == "__main__":
    main()
