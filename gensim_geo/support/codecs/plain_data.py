"""Python's and NumPy's own values as JSON, with their types kept and their arrays set aside."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

_ATOMS = (type(None), bool, int, float, str)
_COLLECTIONS = (tuple, set, frozenset, bytes)


class NotPlainError(TypeError):
    """A value that only its own code could rebuild: a function, or an instance of some class."""


def encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Any value but an atom or a list becomes ``{its type: its parts}``. Numeric arrays are added to ``arrays``."""
    kind = type(value)
    if kind in _ATOMS:
        return value
    if kind is list:
        return [item if type(item) in _ATOMS else encode(item, arrays) for item in value]
    if kind in _COLLECTIONS:
        return {kind.__name__: encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"Counter" if kind is Counter else "dict": encode([list(value), list(value.values())], arrays)}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": encode([list(value.flat), list(value.shape)], arrays)}
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays[name := f"attribute_{len(arrays)}"] = np.asarray(value)
        return {"array" if isinstance(value, np.ndarray) else "scalar": name}
    if kind is np.random.RandomState:
        return {"RandomState": encode(value.get_state(legacy=False), arrays)}
    raise NotPlainError(kind.__name__)


def decode(saved: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(saved, list):
        return [item if type(item) in _ATOMS else decode(item, arrays) for item in saved]
    if not isinstance(saved, dict):
        return saved
    builders: dict[str, Callable[[Any], Any]] = {
        **{kind.__name__: lambda items, kind=kind: kind(list(items)) for kind in _COLLECTIONS},
        "dict": lambda parts: dict(zip(*parts, strict=True)),
        "Counter": lambda parts: Counter(dict(zip(*parts, strict=True))),
        "objects": lambda parts: object_array(*parts),
        "array": lambda name: np.array(arrays[name]),
        "scalar": lambda name: arrays[name][()],
        "RandomState": random_state,
    }
    [(kind, parts)] = saved.items()
    return builders[kind](decode(parts, arrays))


def object_array(items: list[Any], shape: Any) -> np.ndarray:
    return np.fromiter(items, object, len(items)).reshape(shape)


def random_state(state: dict[str, Any]) -> np.random.RandomState:
    if not 0 <= state["state"]["pos"] <= len(state["state"]["key"]) == 624:  # NumPy would read past the key
        raise ValueError("its random state is out of range")
    random = np.random.RandomState(0)
    random.set_state(state)
    return random
