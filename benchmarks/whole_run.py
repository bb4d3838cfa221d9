"""The time of ``gensim-geo compare``, and of its list, beside gensim's training with the paper's settings."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import load, parser, restart_with_avx2, show, stopwatch
from gensim.models import Word2Vec
from gensim.utils import save_as_line_sentence
from training import SETTINGS

EPOCHS, WORKERS = 5, 2


def time_compare(corpus, out):
    command = [sys.executable, "-m", "gensim_geo", "compare", corpus, "--out", out, "--workers", str(WORKERS), "-q"]
    started, times = time.perf_counter(), {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout:
            if line.startswith("Usage"):
                times["the list"] = time.perf_counter() - started
    if run.returncode:
        sys.exit(run.returncode)
    return times | {"all of compare": time.perf_counter() - started}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--avx2", action="store_true", help="narrow both sides to AVX2")
    arguments.add_argument("--gensim-epochs", type=int, default=EPOCHS, help="time so many, and scale that to five")
    options = arguments.parse_args()
    if options.avx2:
        restart_with_avx2()
    with tempfile.TemporaryDirectory() as folder:
        time_compare(options.corpus, Path(folder, "compiling"))
        runs, times = [time_compare(options.corpus, Path(folder, "run"))], {}
        print(
            f"The run's folder has {sum(path.stat().st_size for path in Path(folder, 'run').iterdir()) / 1e6:.0f} MB."
        )
        sentences, path = [sentence.words for sentence in load(options.corpus)], str(Path(folder, "sentences.txt"))
        save_as_line_sentence(sentences, path)
        for route, text in (("file", {"corpus_file": path}), ("lists", {"corpus_iterable": sentences})):
            model = Word2Vec(workers=WORKERS, **SETTINGS["paper"])
            model.build_vocab(sentences)
            sizes = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
            with stopwatch(times, f"gensim, {route}"):
                model.train(**text, **sizes, epochs=options.gensim_epochs)
            times[f"gensim, {route}"] *= EPOCHS / options.gensim_epochs
            runs.append(time_compare(options.corpus, Path(folder, route)))  # in turns, as a machine's speed drifts
    show(runs, 1)
    times |= pd.DataFrame(runs).mean().to_dict()
    gensim = min(times["gensim, file"], times["gensim, lists"])
    show({"seconds": times, "of gensim's": {name: seconds / gensim for name, seconds in times.items()}})


if __name__ == "__main__":
    main()
