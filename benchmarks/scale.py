"""Reading, one epoch, null_model and senses on 51 regions, 100,000 words and a million authors."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import measure, parser, show
from generated import write_corpus

import gensim_geo as geo


def job(path):
    rows = {}
    corpus = measure(rows, "read", lambda: geo.read_corpus(path))
    model = measure(rows, "train", lambda: geo.GeoWord2Vec(corpus, vector_size=100, epochs=1))
    result = measure(rows, "null_model", lambda: geo.null_model(corpus, model=model))
    measure(rows, "senses", lambda: geo.senses(corpus, result.table.index[:200]))
    print(result.describe(), f"{len(model.differentials.words):,} differential rows.")
    show(rows, 2)


def main():
    arguments = parser(__doc__, corpus=False)
    arguments.add_argument("--tokens", type=int, nargs="+", default=[20_000_000, 200_000_000])
    for tokens in arguments.parse_args().tokens:
        print(f"{tokens:,} tokens")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "texts.parquet")
            shape = {"regions": 51, "words": 100_000, "authors": 1_000_000, "length": 12}
            # Each step has a process of its own, so that it starts with no memory in use.
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                pool.submit(write_corpus, path, tokens=tokens, **shape).result()
                pool.submit(job, path).result()


if __name__ == "__main__":
    main()
