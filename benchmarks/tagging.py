"""pos_test beside tagging everything with nlp.pipe on the same cores."""

import numpy as np
import spacy
from common import load, parser, show, stopwatch

import gensim_geo as geo


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--workers", type=int, default=2)
    arguments.add_argument("--share", type=float, default=0.03, help="of the texts that nlp.pipe is timed on")
    arguments.add_argument("--sample", type=float, default=1, help="share of the corpus to use")
    arguments.add_argument("--recall-only", action="store_true")
    options = arguments.parse_args()
    corpus, times = load(options.corpus), {}
    if options.sample < 1:
        corpus = corpus.select(rows=np.random.default_rng(0).random(len(corpus)) < options.sample)
    with stopwatch(times, "pos_test"):
        sampled = geo.pos_test(corpus, workers=options.workers)
    with stopwatch(times, "pos_test again"):
        geo.pos_test(corpus, workers=options.workers)
    full = set(geo.pos_test(corpus, uses_per_word=None, workers=options.workers).significant.index)
    print(f"Found {len(full & set(sampled.significant.index))} of the {len(full)} words that full tagging finds.")

    if options.recall_only:
        return

    rows = np.flatnonzero(np.random.default_rng(1).random(len(corpus)) < options.share)
    texts, nlp = [corpus.text(row) for row in rows], spacy.load("en_core_web_sm")
    for name, disabled in (("whole pipeline", []), ("no parser, ner or lemmatizer", ["parser", "ner", "lemmatizer"])):
        with stopwatch(times, name := f"nlp.pipe, {name}, scaled up"):
            for _ in nlp.pipe(texts, disable=disabled, n_process=options.workers, batch_size=64):
                pass
        times[name] *= corpus.n_tokens / corpus.text_sizes()[rows].sum()
    show({"seconds": times}, 1)


if __name__ == "__main__":
    main()
