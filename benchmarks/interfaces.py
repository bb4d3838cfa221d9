"""Every public function and command on a small and a large generated input, with peak memory.

Times are also given in units of one epoch of stock gensim, with the paper's settings, on the same text.
Rows that start with "gensim" or "spaCy" are the baselines of their neighbours. It needs en_core_web_sm
and the extras geo and encoder.
With --only, just the steps whose titles hold one of the given words are timed, such as: --only senses compare
"""

import subprocess
import sys
import tempfile
from functools import cached_property, partial
from operator import methodcaller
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
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FORMATS = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
}
NOT_TIMED = {"InputError", "Options", "Planted", "RegionSentence", "Senses", "show_progress"}  # they do no work


class Later:
    """A value that is made when a step first needs it, outside that step's time."""

    def __init__(self, function, /, *args, **options):
        self.function, self.args, self.options = function, args, options

    def action(self):
        """The call itself, with its arguments made."""

        def made(item):
            return item.value if isinstance(item, Later) else item

        return partial(
            self.function, *map(made, self.args), **{name: made(item) for name, item in self.options.items()}
        )

    @cached_property
    def value(self):
        return self.action()()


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


def save_and_load(item, path, **options):
    item.save(path, **options)
    return type(item).load(path, mmap="r")


def repeat(times, function):
    return lambda *args: [function(*args) for _ in range(times)]


def drawn(folder, function, *args, **options):
    function(*args, **options).figure.savefig(folder / "plot.png")
    pyplot.close("all")


def time_formats(time, path, folder):
    table = Later(pd.read_parquet, path)
    for name, write in FORMATS.items():
        file = Later(lambda rows, file=folder / f"texts.{name}", write=write: (write(rows, file), file)[1], table)
        time(f"read_corpus: {name}", geo.read_corpus, file)


def time_corpus(time, path, folder):
    corpus = time("read_corpus", geo.read_corpus, path)
    time("read_corpus: Reddit's markup", geo.read_corpus, path, markup="reddit")
    texts = Later(lambda corpus: [corpus.text(row) for row in range(0, len(corpus), 10)], corpus)
    time("tokenize: a tenth of the texts", lambda texts: [len(geo.tokenize(text)) for text in texts], texts)
    time("gensim: simple_preprocess on those", lambda texts: [len(simple_preprocess(text)) for text in texts], texts)
    time("Corpus: from lists", geo.Corpus, time("Corpus: to lists", list, corpus))
    time("Corpus: save and load", save_and_load, corpus, folder / "corpus")
    time("Corpus: save and load, compressed", save_and_load, corpus, folder / "compressed", compress=True)
    time("Corpus: select", geo.Corpus.select, corpus, PAIR[:1])
    time("Corpus: merge_regions and summary", lambda corpus: corpus.merge_regions({"bloc": PAIR}).summary(), corpus)
    time("join_phrases: given", geo.join_phrases, corpus, ["aaaaa baaaa"])
    time("join_phrases: found", geo.join_phrases, corpus)
    sample = Later(lambda corpus: corpus.select(rows=corpus.contents.offsets[:-1] < SPACY_TOKENS), corpus)
    nlp, written = (
        Later(spacy.load, "en_core_web_sm"),
        Later(lambda rows: list(map(rows.text, range(len(rows)))), sample),
    )
    time("lemmatize: 100,000 tokens", geo.lemmatize, sample, nlp)
    time("spaCy: nlp.pipe on those", lambda nlp, texts: sum(map(len, nlp.pipe(texts))), nlp, written)
    return corpus


def time_gensim(time, corpus, folder):
    words = Later(lambda corpus: [sentence.words for sentence in corpus], corpus)
    stock = time(BASELINE, Word2Vec, words, sg=1, hs=1, negative=0, vector_size=200, window=10, epochs=1, workers=2)
    warm = Later(lambda stock: (stock.wv.most_similar(WORD), stock.wv)[1], stock)
    time("gensim: most_similar x 100", repeat(100, methodcaller("most_similar", WORD)), warm)
    time("gensim: score", lambda stock, words: stock.score(words[::100], len(words[::100])), stock, words)
    time("gensim: save and load", save_and_load, stock, str(folder / "stock"))


def time_model(time, corpus, folder):
    def most_similar(model):
        return model.region_wv("r0").most_similar(WORD)

    time("GeoWord2Vec: one epoch with a facet", geo.GeoWord2Vec, corpus, epochs=1, facets=["year"])
    negatives = time("GeoWord2Vec: one epoch with 5 negatives", geo.GeoWord2Vec, corpus, negative=5, epochs=1)
    time("GeoWord2Vec: predict_output_word", methodcaller("predict_output_word", [WORD], region="r0"), negatives)
    model = time("GeoWord2Vec: one epoch", geo.GeoWord2Vec, corpus, epochs=1)
    time("GeoWord2Vec: first most_similar", most_similar, model)
    time("GeoWord2Vec: most_similar x 100", repeat(100, most_similar), model)
    time("GeoWord2Vec: region_vector x 1,000", repeat(1000, methodcaller("region_vector", WORD, "r0")), model)
    time("GeoWord2Vec: counterparts", geo.GeoWord2Vec.counterparts, model, WORD, *PAIR)
    sentences = Later(lambda corpus: [corpus[row] for row in range(0, len(corpus), 100)], corpus)
    time("GeoWord2Vec: score", geo.GeoWord2Vec.score, model, sentences)
    time("GeoWord2Vec: save and load", save_and_load, model, folder / "model")
    time("cosine_scores", geo.cosine_scores, model, *PAIR)
    time("neighbours", geo.neighbours, model, WORD)
    time("shifting_groups", geo.shifting_groups, model, "r1")
    time("plot.neighbourhoods", drawn, folder, plot.neighbourhoods, model, WORD, PAIR)
    return model


def time_tests(time, corpus, model, folder):
    usage = time("null_model", geo.null_model, corpus, model=model, by_region=True)
    time("null_model: no authors", geo.null_model, corpus, unit="block")
    lone = Later(lambda usage: [usage.table.index[0], *usage.table["p"].nlargest(2000).index], usage)
    time("null_model: one word in 2,000 differs", geo.null_model, corpus, words=lone)
    pair = Later(geo.Corpus.select, corpus, PAIR)
    options = {"model": Later(geo.GeoWord2Vec, pair, epochs=1), "n_permutations": 19, "confidence": 0.9}
    time("null_model: 19 retrainings of two regions", geo.null_model, pair, method="retrain", **options)
    frequency = time("frequency_test", geo.frequency_test, corpus, by_region=True)
    pairs = Later(lambda corpus: list(zip(corpus.words[:400:2], corpus.words[1:400:2], strict=True)), corpus)
    time("frequency_test: 200 sets of variants", geo.frequency_test, corpus, variants=pairs)
    time("frequency_scores", geo.frequency_scores, corpus, *PAIR)
    with_tags = Later(tagged, corpus)
    time("pos_distributions", geo.pos_distributions, with_tags, PAIR)
    time("pos_scores", geo.pos_scores, with_tags, *PAIR)
    grammar = time("pos_test", geo.pos_test, with_tags)
    time("signal_table", geo.signal_table, usage, frequency)
    time("Result: save and load", save_and_load, usage, folder / "result")
    time("Result: to_csv", geo.Result.to_csv, usage, folder / "words.csv")
    time("write_report", geo.write_report, folder / "report.html", corpus, usage, frequency, model=model)
    time("plot.effect_by_frequency", drawn, folder, plot.effect_by_frequency, usage)
    time("plot.null_histogram", drawn, folder, plot.null_histogram, usage, WORD)
    time("plot.pos_bars", drawn, folder, plot.pos_bars, grammar, WORD, PAIR)
    time("plot.frequency_bars", drawn, folder, plot.frequency_bars, corpus, [WORD, OTHER], PAIR)
    return usage


def time_maps(time, corpus, usage, folder):
    shapes = {"polygons": Later(lambda corpus: boxes(corpus.regions), corpus), "polygon_name": "name"}
    tokens = Later(lambda corpus: corpus.summary()["tokens"], corpus)
    time("plot.region_map", drawn, folder, plot.region_map, tokens, **shapes)
    first = Later(lambda usage: usage.significant.index[0], usage)
    time("plot.word_map", drawn, folder, plot.word_map, usage, first, **shapes)


def time_senses(time, corpus, folder):
    found = time("senses: one word", geo.senses, corpus, [WORD], "r1")
    time("senses: 200 words", geo.senses, corpus, Later(lambda corpus: corpus.words[100:300], corpus), "r1")
    time("senses: one word by an encoder", geo.senses, corpus, [WORD], "r1", encoder=ENCODER)
    time("null_model: one word by an encoder", geo.null_model, corpus, "r1", words=[OTHER], encoder=ENCODER)
    time("plot.sense_shares", drawn, folder, plot.sense_shares, found, WORD)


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
    table = Later(lambda planted: geo.null_model(planted.corpus).table, planted)
    time("evaluation.grade", lambda table, planted: evaluation.grade(table, planted.truth), table, planted)
    time("evaluation.average_precision", lambda rows: evaluation.average_precision(rows.z, rows.significant), table)
    time("evaluation.calibrate: one deal", evaluation.calibrate, corpus, deals=1)
    time("evaluation.aligned_scores: one epoch", evaluation.aligned_scores, corpus, *PAIR, epochs=1)
    answers = Later(lambda corpus: pd.DataFrame({"region": corpus.regions, "category": WORD, "answer": OTHER}), corpus)
    time("evaluation.situated_similarity: one epoch", evaluation.situated_similarity, corpus, answers, epochs=1)
    time("evaluation.state_answers", evaluation.state_answers)
    time("evaluation.demo_corpus", evaluation.demo_corpus)
    time("evaluation.synthetic_corpus", evaluation.synthetic_corpus, 0.5)


def time_python(time, path, folder, regions):
    time_formats(time, path, folder)
    corpus = time_corpus(time, path, folder)
    time_gensim(time, corpus, folder)
    usage = time_tests(time, corpus, time_model(time, corpus, folder), folder)
    if regions > 2:
        time_maps(time, corpus, usage, folder)
    time_senses(time, corpus, folder)
    time_analyses(time, corpus, folder)
    time_evaluation(time, corpus)


def command(*line):
    subprocess.run([sys.executable, "-m", "gensim_geo", *map(str, line)], check=True, capture_output=True)


def compare(path, run):
    command("compare", path, "--out", run)
    return run


def until_the_list(path, run):
    line = [sys.executable, "-m", "gensim_geo", "compare", path, "--out", run, "--quiet"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        next(shown for shown in process.stdout if shown.startswith("Usage"))
        process.terminate()


def time_commands(time, path, folder):
    time("gensim-geo compare: until the list", until_the_list, path, folder / "stopped")
    run = time("gensim-geo compare", compare, path, folder / "run")
    lines = [
        ["--help"],
        ["demo", "--out", folder / "demo"],
        ["inspect", path],
        ["senses", run, WORD],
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
        time(f"gensim-geo {line[0]}", command, *line)


def run(name, only):
    rows = {}

    def time(title, function, /, *args, **options):
        step = Later(function, *args, **options)
        if not only or any(part in title for part in only):
            step.value = measure(rows, title, step.action(), own=not title.startswith("gensim-geo"))
            print(f"{name}, {title}: {rows[title]['seconds']:.2f} s", file=sys.stderr)
        return step

    with tempfile.TemporaryDirectory() as folder:
        path = write_corpus(Path(folder, "texts.parquet"), **INPUTS[name])
        time_commands(time, path, Path(folder))
        time_python(time, path, Path(folder), INPUTS[name]["regions"])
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
    arguments.add_argument("--only", nargs="+", metavar="WORD", help=f"parts of titles; {BASELINE!r} gives the ratios")
    given = arguments.parse_args()
    matplotlib.use("agg")
    timed = run("tiny", given.only).index  # this compiles everything too
    if timed.empty:
        sys.exit("No step has such a title.")
    if not given.only:
        check_complete(timed)
    tables = {name: run(name, given.only) for name in given.inputs}
    for table in tables.values():
        if BASELINE in table.index:
            table["epochs"] = table["seconds"] / table["seconds"][BASELINE]
    show(pd.concat(tables, axis=1), 2)


if __name__ == "__main__":
    main()
