"""Every public function and command on a small and a large generated input, with peak memory.

Times are also given in units of one epoch of stock gensim, with the paper's settings, on the same text.
Rows that start with "gensim" or "spaCy" are the baselines of their neighbours. It needs en_core_web_sm.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import matplotlib
import pandas as pd
import spacy
from common import measure, parser, show
from generated import write_corpus
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess
from matplotlib import pyplot

import gensim_geo as geo
from gensim_geo import evaluation, plot
from gensim_geo.cli import commands

INPUTS = {
    "tiny": {"tokens": 600_000, "regions": 3, "words": 1_000, "authors": 120, "length": 50},
    "tweets": {"tokens": 2_000_000, "regions": 2, "words": 20_000, "authors": 20_000, "length": 12},
    "paragraphs": {"tokens": 12_000_000, "regions": 200, "words": 500_000, "authors": 3_000, "length": 200},
}
BASELINE = "gensim: one epoch"
WORD, OTHER, PAIR = "waaaa", "xaaaa", ["r0", "r1"]
SPACY_TOKENS = 100_000
NOT_TIMED = {"InputError", "Options", "Planted", "RegionSentence", "show_progress"}  # they do no work


def tagged(corpus):
    """Made-up words mean nothing to spaCy, so the grammar functions get given tags. tagging.py times spaCy."""
    texts = [" ".join(f"{word}_{'NV'[at % 3 > 0]}" for at, word in enumerate(s.words)) for s in corpus]
    labels = {"region": [s.region for s in corpus], "author": [s.author for s in corpus]}
    return geo.read_corpus(pd.DataFrame({"text": texts, **labels}), tagged="_")


def boxes(regions):
    import geopandas
    import shapely

    shapes = [shapely.box(at % 20, at // 20, at % 20 + 1, at // 20 + 1) for at in range(len(regions))]
    return geopandas.GeoDataFrame({"name": regions}, geometry=shapes)


def time_corpus(time, path, folder):
    corpus = time("read_corpus", geo.read_corpus, path)
    texts = [corpus.text(row) for row in range(0, len(corpus), 10)]
    time("tokenize: a tenth of the texts", lambda: [len(geo.tokenize(text)) for text in texts])
    time("gensim: simple_preprocess on those", lambda: [len(simple_preprocess(text)) for text in texts])
    time("Corpus: from lists", geo.Corpus, time("Corpus: to lists", list, corpus))
    time("Corpus: save and load", lambda: (corpus.save(folder / "corpus"), geo.Corpus.load(folder / "corpus")))
    time("Corpus: select", corpus.select, PAIR[:1])
    time("Corpus: merge_regions and summary", lambda: corpus.merge_regions({"bloc": PAIR}).summary())
    time("join_phrases: given", geo.join_phrases, corpus, ["aaaaa baaaa"])
    time("join_phrases: found", geo.join_phrases, corpus)
    sample, nlp = corpus.select(rows=corpus.contents.offsets[:-1] < SPACY_TOKENS), spacy.load("en_core_web_sm")
    time("lemmatize: 100,000 tokens", geo.lemmatize, sample, nlp)
    time("spaCy: nlp.pipe on those", lambda: sum(map(len, nlp.pipe(map(sample.text, range(len(sample)))))))
    return corpus


def time_gensim(time, corpus, folder):
    words, file = [sentence.words for sentence in corpus], str(folder / "stock")
    stock = time(BASELINE, Word2Vec, words, sg=1, hs=1, negative=0, vector_size=200, window=10, epochs=1, workers=2)
    stock.wv.most_similar(WORD)
    time("gensim: most_similar x 100", lambda: [stock.wv.most_similar(WORD) for _ in range(100)])
    time("gensim: score", stock.score, words[::100], len(words[::100]))
    time("gensim: save and load", lambda: (stock.save(file), Word2Vec.load(file, mmap="r")))


def time_model(time, corpus, folder):
    time("GeoWord2Vec: one epoch with a facet", lambda: len(geo.GeoWord2Vec(corpus, epochs=1, facets=["year"]).wv))
    model, file = time("GeoWord2Vec: one epoch", geo.GeoWord2Vec, corpus, epochs=1), folder / "model"
    time("GeoWord2Vec: first most_similar", lambda: model.region_wv("r0").most_similar(WORD))
    time("GeoWord2Vec: most_similar x 100", lambda: [model.region_wv("r0").most_similar(WORD) for _ in range(100)])
    time("GeoWord2Vec: region_vector x 1,000", lambda: [model.region_vector(WORD, "r0") for _ in range(1000)])
    time("GeoWord2Vec: counterparts", model.counterparts, WORD, *PAIR)
    time("GeoWord2Vec: score", model.score, [corpus[row] for row in range(0, len(corpus), 100)])
    time("GeoWord2Vec: save and load", lambda: (model.save(file), geo.GeoWord2Vec.load(file, mmap="r")))
    time("cosine_scores", geo.cosine_scores, model, *PAIR)
    time("neighbours", geo.neighbours, model, WORD)
    time("shifting_groups", geo.shifting_groups, model, "r1")
    time("plot.neighbourhoods", drawn, folder, plot.neighbourhoods, model, WORD, PAIR)
    return model


def time_negative_sampling(time, corpus):
    model = time("GeoWord2Vec: one epoch with 5 negatives", geo.GeoWord2Vec, corpus, negative=5, epochs=1)
    time("GeoWord2Vec: predict_output_word", model.predict_output_word, [WORD], region="r0")


def drawn(folder, function, *args, **options):
    function(*args, **options).figure.savefig(folder / "plot.png")
    pyplot.close("all")


def time_tests(time, corpus, model, folder):
    usage = time("null_model", geo.null_model, corpus, model=model, by_region=200)
    time("null_model: no authors", geo.null_model, corpus, unit="block")
    pair = corpus.select(PAIR)
    options = {"model": geo.GeoWord2Vec(pair, epochs=1), "method": "retrain", "n_permutations": 19, "confidence": 0.9}
    time("null_model: 19 retrainings of two regions", geo.null_model, pair, **options)
    frequency = time("frequency_test", geo.frequency_test, corpus, by_region=200)
    pairs = list(zip(corpus.words[:400:2], corpus.words[1:400:2], strict=True))
    time("frequency_test: 200 sets of variants", geo.frequency_test, corpus, variants=pairs)
    time("frequency_scores", geo.frequency_scores, corpus, *PAIR)
    with_tags = tagged(corpus)
    time("pos_distributions", geo.pos_distributions, with_tags, PAIR)
    time("pos_scores", geo.pos_scores, with_tags, *PAIR)
    grammar = time("pos_test", geo.pos_test, with_tags)
    time("signal_table", geo.signal_table, usage, frequency)
    time("Result: save and load", lambda: (usage.save(folder / "result"), geo.Result.load(folder / "result")))
    time("Result: to_csv", usage.to_csv, folder / "words.csv")
    time("write_report", geo.write_report, folder / "report.html", corpus, usage, frequency, model=model)
    time("plot.effect_by_frequency", drawn, folder, plot.effect_by_frequency, usage)
    time("plot.null_histogram", drawn, folder, plot.null_histogram, usage, WORD)
    time("plot.pos_bars", drawn, folder, plot.pos_bars, grammar, WORD, PAIR)
    time("plot.frequency_bars", drawn, folder, plot.frequency_bars, corpus, [WORD, OTHER], PAIR)
    shapes = {"polygons": boxes(corpus.regions), "polygon_name": "name"}
    time("plot.region_map", drawn, folder, plot.region_map, corpus.summary()["tokens"], **shapes)
    if len(corpus.regions) > 2:
        time("plot.word_map", drawn, folder, plot.word_map, usage, usage.significant.index[0], **shapes)


def time_analyses(time, corpus, folder):
    time("explain", geo.explain, corpus, WORD, "r0")
    time("concordance", geo.concordance, corpus, WORD)
    distances = time("dialect_distances", geo.dialect_distances, corpus)
    time("plot.dialect_matrix", drawn, folder, plot.dialect_matrix, distances)
    history = time("distance_over_time", geo.distance_over_time, corpus, "r1", period=1)
    time("plot.distance_over_time", drawn, folder, plot.distance_over_time, history)


def time_evaluation(time, corpus):
    fake = time("evaluation.fake_regions", evaluation.fake_regions, corpus)
    planted = time("evaluation.plant", evaluation.plant, fake, swapped=20, decoys=20)
    table = geo.null_model(planted.corpus).table
    time("evaluation.grade", evaluation.grade, table, planted.truth)
    time("evaluation.average_precision", evaluation.average_precision, table["z"], table["significant"])
    time("evaluation.calibrate: one deal", evaluation.calibrate, corpus, deals=1)
    time("evaluation.aligned_scores: one epoch", evaluation.aligned_scores, corpus, *PAIR, epochs=1)
    answers = pd.DataFrame({"region": corpus.regions, "category": WORD, "answer": OTHER})
    time("evaluation.situated_similarity: one epoch", evaluation.situated_similarity, corpus, answers, epochs=1)
    time("evaluation.state_answers", evaluation.state_answers)
    time("evaluation.demo_corpus", evaluation.demo_corpus)
    time("evaluation.synthetic_corpus", evaluation.synthetic_corpus, 0.5)


def time_python(time, path, folder):
    corpus = time_corpus(time, path, folder)
    time_gensim(time, corpus, folder)
    time_negative_sampling(time, corpus)
    time_tests(time, corpus, time_model(time, corpus, folder), folder)
    time_analyses(time, corpus, folder)
    time_evaluation(time, corpus)


def time_commands(time, path, folder):
    run = folder / "run"
    lines = [
        ["--help"],
        ["demo", "--out", folder / "demo"],
        ["inspect", path],
        ["compare", path, "--out", run, "--epochs", 1],
        ["neighbours", run, WORD],
        ["counterparts", run, WORD, *PAIR],
        ["explain", run, WORD, "r0"],
        ["concordance", run, WORD, "--out", folder / "lines.csv"],
        ["groups", run, "r1"],
        ["export", run, "r0", "--out", folder / "vectors.bin", "--binary"],
        ["distances", run],
        ["timeline", run, "r1", "--period", 1],
        ["calibrate", run, "--deals", 1],
    ]
    for line in lines:
        whole = [sys.executable, "-m", "gensim_geo", *map(str, line)]
        time(f"gensim-geo {line[0]}", subprocess.run, whole, check=True, capture_output=True)


def run(name):
    rows = {}

    def time(title, function, /, *args, **options):
        return measure(rows, title, partial(function, *args, **options), own=function is not subprocess.run)

    with tempfile.TemporaryDirectory() as folder:
        path = write_corpus(Path(folder, "texts.parquet"), **INPUTS[name])
        time_commands(time, path, Path(folder))
        time_python(time, path, Path(folder))
    return pd.DataFrame(rows).T


def check_complete(timed):
    public = [*geo.__all__, *(f"gensim-geo {name}" for name in commands.commands)]
    public += [f"{module}.{name}" for module in ("plot", "evaluation") for name in getattr(geo, module).__all__]
    names = {title.partition(":")[0] for title in timed}
    if missing := [name for name in public if name not in names and name.split(".")[-1] not in NOT_TIMED]:
        sys.exit(f"Not timed: {', '.join(missing)}")


def main():
    arguments = parser(__doc__, corpus=False)
    arguments.add_argument("--inputs", nargs="+", choices=list(INPUTS), default=["tweets", "paragraphs"])
    inputs = arguments.parse_args().inputs
    matplotlib.use("agg")
    check_complete(run("tiny").index)  # this compiles everything too
    tables = {name: run(name) for name in inputs}
    for table in tables.values():
        table["epochs"] = table["seconds"] / table["seconds"][BASELINE]
    show(pd.concat(tables, axis=1), 2)


if __name__ == "__main__":
    main()
