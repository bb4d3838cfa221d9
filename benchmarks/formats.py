"""The same texts in each format that streams: time and memory at one size and at ten times that size."""

import csv
import json
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count, cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

import pandas as pd
from common import load, parser, peak_memory, show

from gensim_geo import read_corpus

TEXTS_IN_A_DOC = 20


def write_csv(texts, file):
    csv.writer(file).writerows([("text", "author"), *((" ".join(words), doc) for doc, words in texts)])


def each(line, start="", end=""):
    def write(texts, file):
        file.write(start)
        file.writelines(line(doc, words) for doc, words in texts)
        file.write(end)

    return write


def tokens(template, words):
    return "".join(template.format(word=escape(word), number=number) for number, word in enumerate(words, 1))


XML = {"text": "u", "author": "who"}
# By format: the file's name, how to write it, and the options that read it.
FORMATS = {
    "jsonl": ("a.jsonl", each(lambda doc, words: json.dumps({"text": " ".join(words), "author": doc}) + "\n"), {}),
    "csv": ("a.csv", write_csv, {}),
    "xml": (
        "a.xml",
        each(lambda doc, words: f'<u who="{doc}"><seg>{escape(" ".join(words))}</seg></u>\n', "<a>", "</a>"),
        XML,
    ),
    "glowbe": ("a.txt", each(lambda doc, words: f"##{doc} <p> {' '.join(words)}\n"), {}),
    "wlp": ("a.txt", each(lambda doc, words: tokens(f"{doc}\t0\t{{word}}\t{{word}}\tnn1\n", [f"@@{doc}", *words])), {}),
    "vertical": (
        "a.vert",
        each(lambda doc, words: f'<s who="{doc}">\n' + tokens("{word}\tNN\t{word}\n", words) + "</s>\n"),
        {},
    ),
    "conllu": (
        "a.conllu",
        each(lambda doc, words: tokens("{number}\t{word}\t{word}\tX" + "\t_" * 6 + "\n", words) + "\n"),
        {},
    ),
    "xml-words": (
        "a.xml",
        each(
            lambda doc, words: f'<u who="{doc}">' + tokens('<w c5="NN" hw="{word}">{word} </w>', words) + "</u>\n",
            "<a>",
            "</a>",
        ),
        XML,
    ),
}


def measure(paths, options):
    """In a process of its own, so that its memory is this format's alone."""
    row = {}
    for name, path in zip(("warm-up", "small", "large"), (paths[0], *paths), strict=True):
        with peak_memory(row, "GB"):
            started = time.process_time()
            size = read_corpus({"X": path}, workers=1, **options).n_tokens
            row[f"{name} s"] = time.process_time() - started
    seconds = row["large s"]
    return {
        "CPU s": seconds,
        "large / small": seconds / row["small s"],
        "M tokens / s": size / seconds / 1e6,
        "MB / s": paths[1].stat().st_size / seconds / 1e6,
        "peak GB": row["GB"],
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--texts", type=int, default=10_000, help="in the small file")
    arguments.add_argument("--words", type=int, default=50, help="in each text")
    arguments.add_argument("--formats", nargs="+", default=list(FORMATS), choices=list(FORMATS))
    given = arguments.parse_args()
    corpus, rows = load(given.corpus), {}

    def texts(size):
        words = cycle(word for sentence in corpus for word in sentence.words if word.isalpha())
        return ((row // TEXTS_IN_A_DOC, list(islice(words, given.words))) for row in islice(count(), size))

    for format in given.formats:
        name, write, options = FORMATS[format]
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        ):
            paths = [Path(folder, f"{size}{name}") for size in (1, 10)]
            for path, size in zip(paths, (1, 10), strict=True):
                with path.open("w", encoding="utf-8", newline="") as file:
                    write(texts(size * given.texts), file)
            rows[format] = pool.submit(measure, paths, options).result()
    show(pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
