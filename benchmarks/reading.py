"""Reading and tokenising a JSON Lines file, beside simple_preprocess followed by build_vocab."""

import json

from common import parser, show, stopwatch
from gensim.models import Word2Vec
from gensim.utils import open as open_file
from gensim.utils import simple_preprocess

import gensim_geo as geo


def main():
    path, times = parser(__doc__).parse_args().corpus, {}
    geo.frequency_test(geo.read_corpus(path, sample=0.1))  # compile
    with stopwatch(times, "read_corpus"):
        corpus = geo.read_corpus(path)
    with stopwatch(times, "read_corpus, 1 worker"):
        geo.read_corpus(path, workers=1)
    with stopwatch(times, "frequency_test"):
        geo.frequency_test(corpus)
    with open_file(path) as lines:
        texts = [json.loads(line)["text"] for line in lines]
    with stopwatch(times, "gensim, from texts in memory"):
        Word2Vec().build_vocab([simple_preprocess(text) for text in texts])
    show({"seconds": times})


if __name__ == "__main__":
    main()
