"""What the benchmarks share."""

import argparse
import os
import sys
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil

from gensim_geo import Corpus, read_corpus

# Our kernels follow the first two, and gensim's BLAS the third.
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma", "OPENBLAS_CORETYPE": "Haswell"}


def restart_with_avx2():
    """The libraries read these settings when they are imported."""
    if not AVX2.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | AVX2)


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


@contextmanager
def peak_memory(figures, name, own=True):
    """The most memory, in GB, that is not backed by a file, in this process's children and its ``own``. Linux only."""
    process, stop = psutil.Process(), threading.Event()

    def watch():
        while True:
            with suppress(psutil.Error):
                infos = [each.memory_info() for each in [process] * own + process.children(recursive=True)]
                figures[name] = max(figures.get(name, 0), sum(info.rss - info.shared for info in infos) / 1e9)
            if stop.wait(0.1):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()


def measure(rows, name, action, own=True):
    row = rows.setdefault(name, {})
    with peak_memory(row, "GB", own), stopwatch(row, "seconds"):
        return action()
