"""The data in a pickle, read without importing or calling anything that it names. Models of format 1 hold one.

Even NumPy's own unpicklers trust their input, so a list of allowed names would not be enough. Each
call is only recorded, and the few kinds that are plain data are then rebuilt from the record.
"""

import io
import pickle
from collections import Counter
from typing import Any

import numpy as np

from .plain_data import NotPlainError, object_array, random_state


class _Call:
    """What the pickle would have done with a function or class."""

    name = ""
    arguments: tuple[Any, ...]
    state: Any
    entries: dict[Any, Any]

    def __new__(cls, *arguments: Any, **_: Any) -> "_Call":
        call = super().__new__(cls)
        call.arguments, call.state, call.entries = arguments, None, {}
        return call

    def __call__(self, *_: Any) -> "_Call":
        return _Call()

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries[key] = value

    def extend(self, _: Any) -> None:
        """Only subclasses of list are filled this way, and none is rebuilt."""


class _Recorder(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return type("Recorded", (_Call,), {"name": f"{module}.{name}".replace("numpy.core.", "numpy._core.")})


def record(data: bytes) -> Any:
    """The pickled value, with a record in place of each object. Pass its parts to :func:`rebuild`."""
    return _Recorder(io.BytesIO(data)).load()


def is_named(recorded: Any, name: str) -> bool:
    return isinstance(recorded, type) and issubclass(recorded, _Call) and recorded.name == name


def rebuild(recorded: Any) -> Any:
    """Raises NotPlainError if any part of the value needs code."""
    if isinstance(recorded, list | tuple | set | frozenset):
        return type(recorded)(item if type(item) in (str, int) else rebuild(item) for item in recorded)
    if isinstance(recorded, dict):
        return dict(zip(rebuild(list(recorded)), rebuild(list(recorded.values())), strict=True))
    if isinstance(recorded, type):
        raise NotPlainError(getattr(recorded, "name", ""))
    return _rebuild_call(recorded) if isinstance(recorded, _Call) else recorded


def _rebuild_call(call: _Call) -> Any:
    match call.name:
        case "collections.defaultdict" | "collections.OrderedDict":
            return rebuild(call.entries)
        case "collections.Counter":
            return Counter(rebuild(call.arguments[0]))
        case "numpy.dtype" if call.state[2:5] == (None, None, None) and len(call.state) == 8:  # no fields, no unit
            return np.dtype(str(call.arguments[0])).newbyteorder(call.state[1])
        case "numpy._core.multiarray.scalar":
            return np.frombuffer(call.arguments[1], rebuild(call.arguments[0]))[0]
        case "numpy._core.multiarray._reconstruct":
            _, shape, dtype, fortran, data = rebuild(call.state)
            if dtype == np.dtype(object):
                return object_array(data, shape)
            return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C").copy()
        case "numpy.random._pickle.__randomstate_ctor":
            return random_state(rebuild(call.state))
    raise NotPlainError(call.name)
