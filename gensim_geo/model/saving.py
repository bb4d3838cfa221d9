"""A model's attributes as arrays and plain data, so that opening a saved file runs no code."""

import pickle
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from gensim import utils

from ..errors import InputError, listing
from ..support import storage
from ..support.codecs import inert_pickle, plain_data
from ..support.storage import check_array, check_bounds
from ..training.arrays import Tree, as_padded
from .differentials import Differentials
from .vectors import Vectors, Views

OUTPUTS = ("syn1", "syn1neg")
_ROW_ARRAYS = ("starts", "words", "counts", "vectors")
_GENSIMS_FUNCTIONS = {"hashfxn": hash, "load": utils.call_on_class_only}  # every model holds these
_NESTED = ("wv", "expandos")  # dicts of further attributes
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
    attributes, size = _GENSIMS_FUNCTIONS | plain, plain["vector_size"]
    wv, differentials, tree = Vectors(size), Differentials(size), None
    wv.__dict__.update(attributes.pop("wv"), vectors=arrays["vectors"])
    differentials.labels = attributes.pop("labels")
    differentials.__dict__.update({name: arrays[f"differential_{name}"] for name in _ROW_ARRAYS})
    if "tree_starts" in arrays:
        tree = Tree(*(np.array(arrays[f"tree_{name}"]) for name in Tree._fields))
        attach_paths(wv, tree)
    outputs = {name: arrays[name][:, :size] for name in OUTPUTS if name in arrays}
    return attributes | outputs | {"wv": wv, "differentials": differentials, "_tree": tree, "_views": Views()}


def _convert_plain(attributes: dict[str, Any], convert: Callable[[Any], Any], left_out: list[str]) -> dict[str, Any]:
    """Convert the attributes one by one. Those that need code are named in ``left_out``."""
    converted = {}
    for name, value in attributes.items():
        try:
            converted[name] = _convert_plain(value, convert, left_out) if name in _NESTED else convert(value)
        except (plain_data.NotPlainError, RecursionError):
            if name == "index_to_key":
                raise InputError(
                    "some of this model's words are neither text nor numbers; use pickle for it."
                ) from None
            usual = _GENSIMS_FUNCTIONS.get(name)
            if not usual or not (
                value is usual or inert_pickle.is_named(value, f"{usual.__module__}.{usual.__name__}")
            ):
                left_out.append(name)
    return converted


def save(target: Any, state: State) -> None:
    arrays, left_out = dict(state[1]), list[str]()
    details = _convert_plain(state[0], lambda value: plain_data.encode(value, arrays), left_out)
    if left_out:
        warnings.warn(
            f"a saved model holds no code, so these attributes are left out: {listing(left_out)}. "
            "Set them again after loading, or keep the model with pickle.dump.",
            stacklevel=3,
        )
    storage.save(target, "model", details, arrays)


def load(path: storage.PathLike, mmap: storage.MapMode, allow_pickle: bool) -> dict[str, Any]:
    details, arrays = storage.load(path, "model", mmap)
    left_out: list[str] = []
    with storage.reporting_damage(path, "model"):
        if "pickled" not in arrays:
            plain = _convert_plain(details, lambda saved: plain_data.decode(saved, arrays), left_out)
        elif allow_pickle:
            plain = pickle.loads(arrays["pickled"].tobytes())
        else:
            plain = _convert_plain(inert_pickle.record(arrays["pickled"].tobytes()), inert_pickle.rebuild, left_out)
        _check(plain, arrays)
        attributes = put_together(plain, arrays)
    if left_out:
        warnings.warn(
            f"{path} was opened without these attributes, which only running code could restore: {listing(left_out)}. "
            "If you trust the file and need them, load it with allow_pickle=True.",
            stacklevel=3,
        )
    return attributes


def _check(plain: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Each part must be sound. Whether the parts fit each other, which a user can change, is checked before use."""
    words, rows = len(plain["wv"]["index_to_key"]), len(arrays["differential_words"])
    width = Differentials(plain["vector_size"]).vectors.shape[1]
    check_array("its word rows", np.fromiter(plain["wv"]["key_to_index"].values(), np.int64), np.int64, [None], words)
    check_array("its vectors", arrays["vectors"], np.floating, [words if len(arrays["vectors"]) else 0, None])
    for name in OUTPUTS:
        if name in arrays:
            check_array(name, arrays[name], np.float32, [None, width])

    starts, labels = arrays["differential_starts"], [label for _, label in plain["labels"]]
    check_bounds("its labels' rows", starts, rows, len(labels))
    check_array("its differentials", arrays["differential_vectors"], np.float32, [rows, width])
    check_array("its labels' counts", arrays["differential_counts"], np.int64, [rows])
    check_array("its labels' words", arrays["differential_words"], np.int32, [rows], words)
    if not np.isin(1 + np.flatnonzero(np.diff(arrays["differential_words"]) <= 0), starts).all():
        raise ValueError("a label's words are out of order")

    if "tree_starts" in arrays:
        steps, leaves = len(arrays["tree_nodes"]), len(arrays["tree_starts"]) - 1
        check_bounds("its tree's paths", arrays["tree_starts"], steps, leaves)
        check_array("its tree's nodes", arrays["tree_nodes"], np.uint32, [steps], leaves - 1)
        check_array("its tree's codes", arrays["tree_codes"], np.uint8, [steps], 2)
