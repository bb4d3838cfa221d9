"""Every public function and command on a small and a large generated input, with peak memory.

Times are also given in units of one epoch of stock gensim, with the paper's settings, on the same text.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib
import pandas as pd
from common import measure, parser, show
from generated import write_corpus
from gensim.models import Word2Vec

import gensim_geo as geo
from gensim_geo import evaluation, plot

INPUTS = {
    "tiny": {"tokens": 300_000, "regions": 3, "words": 2_000, "authors": 120, "length": 20},
    "tweets": {"tokens": 2_000_000, "regions": 2, "words": 20_000, "authors": 20_000, "length": 12},
    "paragraphs": {"tokens": 12_000_000, "regions": 200, "words": 500_000, "authors": 3_000, "length": 200},
}
BASELINE = "gensim, one epoch"
WORD = "waaaa"


def tagged(corpus):
    """Made-up words mean nothing to spaCy, so the grammar functions get given tags. tagging.py times spaCy."""
    texts = [" ".join(f"{word}_{'NV'[at % 3 > 0]}" for at, word in enumerate(s.words)) for s in corpus]
    labels = {"region": [s.region for s in corpus], "author": [s.author for s in corpus]}
    return geo.read_corpus(pd.DataFrame({"text": texts, **labels}), tagged="_")


def time_python(rows, path, folder):
    corpus = measure(rows, "read_corpus", lambda: geo.read_corpus(path))
    sentences = list(corpus)
    words = [sentence.words for sentence in sentences]
    stock = measure(
        rows, BASELINE, lambda: Word2Vec(words, sg=1, hs=1, negative=0, vector_size=200, window=10, epochs=1, workers=2)
    )
    measure(rows, "Corpus", lambda: geo.Corpus(sentences))
    sentences.clear()
    words.clear()
    model = measure(rows, "GeoWord2Vec, one epoch", lambda: geo.GeoWord2Vec(corpus, epochs=1))
    measure(rows, "GeoWord2Vec, with a facet", lambda: geo.GeoWord2Vec(corpus, epochs=1, facets=["year"]))
    usage = measure(rows, "null_model", lambda: geo.null_model(corpus, model=model, by_region=20))
    frequency = measure(rows, "frequency_test", lambda: geo.frequency_test(corpus))
    with_tags = tagged(corpus.select(["r0", "r1"]))
    model.region_wv("r0").most_similar(WORD), stock.wv.most_similar(WORD)
    calls = {
        "most_similar x 100": lambda: [model.region_wv("r0").most_similar(WORD) for _ in range(100)],
        "gensim's most_similar x 100": lambda: [stock.wv.most_similar(WORD) for _ in range(100)],
        "save and load": lambda: (model.save(folder / "model"), geo.GeoWord2Vec.load(folder / "model", mmap="r")),
        "cosine_scores": lambda: geo.cosine_scores(model, "r0", "r1"),
        "frequency_scores": lambda: geo.frequency_scores(corpus, "r0", "r1"),
        "pos_distributions": lambda: geo.pos_distributions(with_tags),
        "pos_scores": lambda: geo.pos_scores(with_tags),
        "pos_test": lambda: geo.pos_test(with_tags),
        "signal_table": lambda: geo.signal_table(usage, frequency),
        "join_phrases": lambda: geo.join_phrases(corpus, ["aaaaa baaaa"]),
        "neighbours": lambda: geo.neighbours(model, WORD),
        "counterparts": lambda: model.counterparts(WORD, "r0", "r1"),
        "explain": lambda: geo.explain(corpus, WORD, "r0"),
        "concordance": lambda: geo.concordance(corpus, WORD),
        "shifting_groups": lambda: geo.shifting_groups(model, "r1"),
        "dialect_distances": lambda: geo.dialect_distances(corpus),
        "distance_over_time": lambda: geo.distance_over_time(corpus, "r1", period=1),
        "calibrate, one deal": lambda: evaluation.calibrate(corpus, deals=1),
        "write_report": lambda: geo.write_report(folder / "report.html", corpus, usage, frequency, model=model),
        "plot.effect_by_frequency": lambda: plot.effect_by_frequency(usage).figure.savefig(folder / "plot.png"),
    }
    for name, call in calls.items():
        measure(rows, name, call)


def time_commands(rows, path, folder):
    run = folder / "run"
    commands = [
        ["--help"],
        ["demo", "--out", folder / "demo"],
        ["inspect", path],
        ["compare", path, "--out", run, "--epochs", 1],
        ["neighbours", run, WORD],
        ["counterparts", run, WORD, "r0", "r1"],
        ["explain", run, WORD, "r0"],
        ["concordance", run, WORD, "--out", folder / "lines.csv"],
        ["groups", run, "r1"],
        ["export", run, "r0", "--out", folder / "vectors.bin", "--binary"],
        ["distances", run],
        ["timeline", run, "r1", "--period", 1],
        ["calibrate", run, "--deals", 1],
    ]
    for command in commands:
        line = [sys.executable, "-m", "gensim_geo", *map(str, command)]
        measure(
            rows, f"gensim-geo {command[0]}", lambda line=line: subprocess.run(line, check=True, capture_output=True)
        )


def main():
    arguments = parser(__doc__, corpus=False)
    arguments.add_argument("--inputs", nargs="+", choices=list(INPUTS), default=["tweets", "paragraphs"])
    arguments.add_argument("--no-commands", action="store_true")
    options, tables = arguments.parse_args(), {}
    matplotlib.use("agg")
    for name in dict.fromkeys(["tiny", *options.inputs]):  # the first only compiles
        with tempfile.TemporaryDirectory() as folder:
            rows, path = {}, write_corpus(Path(folder, "texts.parquet"), **INPUTS[name])
            if name in options.inputs and not options.no_commands:
                time_commands(rows, path, Path(folder))
            time_python(rows, path, Path(folder))
        if name in options.inputs:
            tables[name] = pd.DataFrame(rows).T.assign(
                epochs=lambda table: table["seconds"] / table["seconds"][BASELINE]
            )
    show(pd.concat(tables, axis=1), 2)


if __name__ == "__main__":
    main()
