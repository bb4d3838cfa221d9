"""What the benchmarks share."""

import argparse
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd

from gensim_geo import Corpus, read_corpus


def parser(description, corpus=True):
    arguments = argparse.ArgumentParser(description=description)
    if corpus:
        arguments.add_argument("corpus", help="a file for read_corpus, or a saved corpus (.npz)")
    return arguments


def load(path):
    return Corpus.load(path) if str(path).endswith(".npz") else read_corpus(path)


def first_tokens(corpus, most):
    """Each author's texts, up to the one that passes ``most`` tokens."""
    sizes = pd.Series(corpus.text_sizes())
    before = sizes.groupby(corpus.column("author").codes).cumsum() - sizes
    return corpus.select(rows=np.asarray(before < most))


@contextmanager
def stopwatch(times, name):
    started = time.perf_counter()
    yield
    times[name] = time.perf_counter() - started


def show(rows, digits=3):
    print(pd.DataFrame(rows).round(digits).to_string(), flush=True)
