"""A model's attributes as arrays and plain objects, so that no class of ours is in a saved file."""

import pickle
from itertools import pairwise
from typing import Any

import numpy as np

from ..support import storage
from ..training.arrays import Tree, as_padded
from .differentials import Differentials
from .vectors import Vectors, Views

OUTPUTS = ("syn1", "syn1neg")
_ROW_ARRAYS = ("starts", "words", "counts", "vectors")
State = tuple[dict[str, Any], dict[str, np.ndarray]]


def attach_paths(wv: Vectors, tree: Tree) -> None:
    """Show the tree where gensim keeps it."""
    bounds = tree.starts.tolist()
    for name, flat in (("code", tree.codes), ("point", tree.nodes)):
        parts = (flat[start:stop] for start, stop in pairwise(bounds))
        wv.expandos[name] = np.fromiter(parts, object, len(bounds) - 1)


def take_apart(attributes: dict[str, Any]) -> State:
    plain = {name: value for name, value in attributes.items() if name != "_views"}
    wv, differentials, tree = dict(vars(plain.pop("wv"))), plain.pop("differentials"), plain.pop("_tree")
    arrays = {"vectors": wv.pop("vectors")} | {name: as_padded(plain.pop(name)) for name in OUTPUTS if name in plain}
    arrays |= {f"differential_{name}": getattr(differentials, name) for name in _ROW_ARRAYS}
    if tree is not None:
        arrays |= {f"tree_{name}": array for name, array in tree._asdict().items()}
    expandos = {name: values for name, values in wv["expandos"].items() if name not in ("code", "point")}
    return plain | {"wv": wv | {"norms": None, "expandos": expandos}, "labels": differentials.labels}, arrays


def put_together(plain: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    attributes, size = dict(plain), plain["vector_size"]
    wv, differentials, tree = Vectors(size), Differentials(size), None
    wv.__dict__.update(attributes.pop("wv"), vectors=arrays["vectors"])
    differentials.labels = attributes.pop("labels")
    differentials.__dict__.update({name: arrays[f"differential_{name}"] for name in _ROW_ARRAYS})
    if "tree_starts" in arrays:
        tree = Tree(*(np.array(arrays[f"tree_{name}"]) for name in Tree._fields))
        attach_paths(wv, tree)
    outputs = {name: arrays[name][:, :size] for name in OUTPUTS if name in arrays}
    return attributes | outputs | {"wv": wv, "differentials": differentials, "_tree": tree, "_views": Views()}


def save(target: Any, state: State) -> None:
    plain, arrays = state
    storage.save(target, "model", {}, arrays | {"pickled": np.frombuffer(pickle.dumps(plain, protocol=4), np.uint8)})


def load(path: storage.PathLike, mmap: storage.MapMode) -> State:
    _, arrays = storage.load(path, "model", mmap)
    return pickle.loads(arrays.pop("pickled").tobytes()), arrays
