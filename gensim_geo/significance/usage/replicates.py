"""Models trained on shuffled labels: on local threads or a Dask cluster, with checkpoints."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import joblib
import numpy as np

from ...corpus.columns import Column
from ...corpus.corpus import Corpus
from ...errors import InputError
from ...model.geoword2vec import GeoWord2Vec
from ...support import storage
from ...support.memory import check_fits
from ...support.random_streams import Stream
from ...support.runtime import announce, progress_bar, step_name
from ..design.design import Design
from ..options import Options
from ..words.candidates import Candidates

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Retraining:
    """What ``method="retrain"`` takes besides the options of every test."""

    checkpoint: storage.PathLike | None = None
    scheduler: Any = None  # a Dask client, or its scheduler's address


@cache
def _code_digest() -> str:
    """What a seed gives can change while the version number does not, so replicates are keyed on the code itself."""
    package = Path(__file__).parents[2]
    sources = sorted(path.read_text("utf-8") for path in package.rglob("*.py"))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


@dataclass
class Job:
    """All that a worker needs. It is sent to each worker once."""

    design: Design
    template: GeoWord2Vec
    rows: np.ndarray  # the tested words, in the template's vocabulary
    seed: int
    min_units: int
    measure: Callable[["Job", GeoWord2Vec], np.ndarray]  # what is kept of each model
    code: str  # the digest of the code that made the job

    def fingerprint(self) -> str:
        design, contents, model = self.design, self.design.corpus.contents, self.template
        settings = [self.code, self.seed, self.min_units, self.measure.__name__, model.options()]
        digest = hashlib.sha256(repr([*settings, contents.words, model.wv.index_to_key]).encode())
        names = [*model.facets, "author"] if model.max_author_tokens else model.facets
        columns = [design.corpus.column(name).codes for name in names]
        vocabulary = [self.rows, model.wv.expandos["count"], model.wv.expandos["sample_int"]]
        units = [design.row_unit, design.unit_side, design.unit_stratum]
        for array in (contents.tokens, contents.offsets, contents.count, *units, *columns, *vocabulary):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()


def replicate(job: Job, number: int) -> tuple[int, np.ndarray]:
    """Replicate 0 has the real labels, and is trained like the others."""
    if job.code != _code_digest():
        raise InputError("a Dask worker has another version of gensim_geo. Install the same one on every machine.")
    random, design = Stream.REPLICATES.generator(job.seed, number), job.design
    unit_side = design.shuffled(random) if number else design.unit_side
    corpus = design.corpus.with_regions(Column(design.row_sides(unit_side), list(range(len(design.sides)))))
    # One thread each: threads go to separate replicates, and every one is repeatable.
    model = job.template.untrained_copy(seed=int(random.integers(2**31)), workers=1)
    with step_name(None):
        model.train(corpus, total_examples=len(corpus), epochs=model.epochs)
    return number, job.measure(job, model).astype(np.float32)


class Checkpoint:
    """A folder with one small file of scores for each finished replicate."""

    def __init__(self, folder: storage.PathLike, fingerprint: str) -> None:
        self.folder, self.fingerprint = Path(folder), fingerprint
        self.folder.mkdir(parents=True, exist_ok=True)

    def finished(self) -> dict[int, np.ndarray]:
        found = {}
        for path in self.folder.glob("replicate-*.npz"):
            details, arrays = storage.load(path, "replicate")
            with storage.reporting_damage(path, "replicate"):
                if details["fingerprint"] != self.fingerprint:
                    raise InputError(
                        f"the checkpoint in {self.folder} is from other data or options, or from another version of "
                        "gensim_geo. Use another folder, or empty it."
                    )
                storage.check_array("its scores", arrays["scores"], np.float32, [None, None])
                found[int(details["number"])] = arrays["scores"]
        return found

    def add(self, number: int, scores: np.ndarray) -> None:
        details = {"fingerprint": self.fingerprint, "number": number}
        storage.save(self.folder / f"replicate-{number:05}.npz", "replicate", details, {"scores": scores})


@contextmanager
def _backend(scheduler: Any, job: Job, workers: int) -> Iterator[int]:
    """Set up joblib, and say how many replicates run at once."""
    if scheduler is None:
        regional = len(job.design.sides) * job.template.wv.vectors.nbytes
        size = job.template.estimate_memory()["total"] + min(
            regional, 4 * job.template.vector_size * len(job.design.corpus.contents.tokens)
        )
        check_fits(workers * size, f"training {workers} replicates at once", "Lower workers or vector_size.")
        with joblib.parallel_config("threading", n_jobs=workers):  # threads share the corpus
            yield workers
        return
    with (
        connect(scheduler) as client,
        client.as_current(),
        joblib.parallel_config("dask", client=client, scatter=[job], n_jobs=-1),
    ):
        yield sum(client.nthreads().values())


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('a scheduler needs Dask: pip install ".[dask]"') from error
    try:
        client = scheduler if isinstance(scheduler, Client) else Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    try:
        if not client.nthreads():
            raise InputError(
                f"the Dask scheduler at {client.scheduler.address} has no workers. Start some with: dask worker ADDRESS"
            )
        yield client
    finally:
        if client is not scheduler:
            client.close()


def run_replicates(job: Job, options: Options, retraining: Retraining) -> np.ndarray:
    """The measure under the real labels and then under each shuffle, along the last axis."""
    assert options.n_permutations is not None
    total, checkpoint = options.n_permutations + 1, retraining.checkpoint
    store = None if checkpoint is None else Checkpoint(checkpoint, job.fingerprint())
    done = store.finished() if store else {}
    waiting = [number for number in range(total) if number not in done]
    if waiting:
        backend = _backend(retraining.scheduler, job, options.workers)
        with backend as at_once, progress_bar("Retraining", len(waiting), "models") as bar:
            started, tasks = perf_counter(), (joblib.delayed(replicate)(job, number) for number in waiting)
            for count, (number, scores) in enumerate(
                joblib.Parallel(return_as="generator_unordered", batch_size=1)(tasks)
            ):
                done[number] = scores
                if store:
                    store.add(number, scores)
                if not count:
                    expected = timedelta(seconds=round((perf_counter() - started) * -(-len(waiting) // at_once)))
                    announce(logger, f"{len(waiting)} models, {at_once} at a time, should take about {expected}.")
                bar.update()
    return np.stack([done[number] for number in range(total)], axis=-1).astype(float)


def make_job(
    design: Design,
    words: Candidates,
    options: Options,
    model: GeoWord2Vec | None,
    measure: Callable[[Job, GeoWord2Vec], np.ndarray],
) -> tuple[Job, Candidates]:
    """The job, on just the rows that take part, and the words that the model knows."""
    kept = design.row_unit >= 0
    contents = replace(design.corpus.contents, written=None, tags={})
    corpus = Corpus(contents) if kept.all() else Corpus(contents).select(rows=kept)
    if model is None:
        model = GeoWord2Vec(min_count=min(5, options.least_count))
        model.build_vocab_from_freq(dict(zip(corpus.words, corpus.word_counts.tolist(), strict=True)))
    rows = model.corpus_rows(design.corpus)[words.ids]
    words = words.keep(rows >= 0, "it is not in the model's vocabulary").required()
    design = replace(design, corpus=corpus, row_unit=design.row_unit[kept])
    template = model.untrained_copy(seed=0, workers=1)
    return Job(design, template, rows[rows >= 0], options.seed, options.min_units, measure, _code_digest()), words
