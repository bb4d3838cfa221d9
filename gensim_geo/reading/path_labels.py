"""Columns that a file's path gives to all its rows."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError
from .files import printable_path

_PARTITION = re.compile(r"([^=]+)=(.*)")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_partition(folder: str) -> bool:
    return bool(_PARTITION.fullmatch(folder))


def partition_labels(path: Path) -> dict[str, str | None]:
    """From folders such as ``region=New%20York``, which pandas, Arrow and Spark write."""
    pairs = filter(None, map(_PARTITION.fullmatch, map(printable_path, path.parts[:-1])))
    return {unquote(pair[1]): None if pair[2] == _NO_VALUE else unquote(pair[2]) for pair in pairs}


def short_paths(paths: Sequence[Path]) -> list[str]:
    """The folder and name of each file, with as many more folders as it takes to tell them all apart."""
    parts, depth = [path.absolute().parts for path in paths], 2
    while len({whole[-depth:] for whole in parts}) < len(set(parts)):
        depth += 1
    return [printable_path("/".join(whole[-depth:])) for whole in parts]


class NamePattern:
    """Such as ``{country}_{year}_*.txt``, or a regular expression with named groups.

    >>> NamePattern("w_{region}_*").labels(Path("glowbe/w_gb_g01.txt"))
    {'region': 'gb'}
    """

    def __init__(self, pattern: str) -> None:
        try:
            self._regex = re.compile(pattern if "(?P<" in pattern else _as_regex(pattern))
        except re.error as error:
            raise InputError(f"cannot read the name pattern {pattern!r}: {error}.") from error
        self.fields = list(self._regex.groupindex)
        if not self.fields:
            raise InputError(f"the name pattern {pattern!r} names no label. Write it like '{{region}}_{{year}}_*.txt'.")
        self._folders = pattern.replace("[^/", "").count("/")

    def labels(self, path: Path) -> dict[str, str | None] | None:
        """None if the path does not fit. The pattern may leave out the name's endings."""
        folders = path.absolute().parts[-1 - self._folders : -1]
        without_endings = re.sub(r"(?:\.[A-Za-z][A-Za-z0-9]{1,6}){1,2}$", "", path.name)
        for name in (without_endings, path.stem, path.name):
            if found := self._regex.search(printable_path("/".join([*folders, name]))):
                return found.groupdict()
        return None


def _as_regex(pattern: str) -> str:
    def translate(piece: str) -> str:
        if piece in ("*", "{}"):
            return "[^/]*?"
        return f"(?P<{piece[1:-1]}>[^/]+?)" if re.fullmatch(r"\{\w+\}", piece) else re.escape(piece)

    pieces = re.split(r"(\{\w*\}|\*)", pattern)
    return rf"\A{''.join(map(translate, pieces))}\Z"
