"""Find the words whose meaning, grammar or frequency differs between regions."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.2.0"

# The stub lists the public names for editors. Here they load on first use, so that importing and --help stay quick.
_STUB = Path(__file__).with_suffix(".pyi").read_text("utf-8")
_HOMES = {name: home for home, name in re.findall(r"^from \.(\S+) import (\w+)", _STUB, re.MULTILINE)}
_MODULES = ("evaluation", "plot")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_MODULES, "__version__"]
