"""A run's folder. It is replaced only by a whole run, and only where the files are our own."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, listing
from ..support.drafts import clear_abandoned, draft_folder, replacing

CORPUS, MODEL, REPORT = "corpus.npz", "model.npz", "report.html"
USAGE = "usage.npz"
DRAFT = "unfinished-"
RECORD = ".gensim-geo.json"  # file name -> checksums of what we wrote there


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class OutputFolder:
    """``names`` are all the files that this kind of run may write."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        self.path, self.names = path, names
        nearest = next(folder for folder in (self.path.absolute(), *self.path.absolute().parents) if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(
                f"cannot write to {self.path}: {nearest} is not a folder that you may write in. Choose another --out."
            )
        if path.is_dir():
            clear_abandoned(path, DRAFT)
            self._clear_lockless_drafts()
        self._check_replaceable()

    def _clear_lockless_drafts(self) -> None:
        """Version 0.1.0 locked nothing. Its drafts are known by their names and by what they hold."""
        for draft in self.path.glob(f"{DRAFT}*"):
            if re.fullmatch(rf"{DRAFT}\w{{8}}", draft.name) and draft.is_dir() and not draft.is_symlink():
                held = [path.name for path in draft.iterdir()]
                if held and all(name in self.names or re.fullmatch(r"\.\w{32}\.part", name) for name in held):
                    shutil.rmtree(draft, ignore_errors=True)

    def _record(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads((self.path / RECORD).read_text("utf-8")))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _present(self) -> list[Path]:
        return [self.path / name for name in self.names if os.path.lexists(self.path / name)]

    def _check_replaceable(self) -> None:
        record, present = self._record(), self._present()
        if foreign := [
            path.name for path in present if not path.is_file() or _checksum(path) not in record.get(path.name, ())
        ]:
            raise InputError(
                f"{self.path} has files that gensim-geo did not write, or that were changed since: {listing(foreign)}. "
                "Move them, or choose another --out."
            )
        for path in present:
            _move(path, path)  # changes nothing, but fails as a real move would

    def _write_record(self, record: dict[str, list[str]]) -> None:
        with replacing(self.path / RECORD) as file:
            file.write(json.dumps(record).encode())

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A folder to write the files in. They move into place if the block ends well."""
        self.path.mkdir(parents=True, exist_ok=True)
        with draft_folder(self.path, DRAFT) as draft:
            (new := draft / "new").mkdir()
            yield new
            try:
                self._check_replaceable()
                self._swap(new, draft / "old")
            except InputError as error:
                kept = new.replace(self.path / draft.name.removeprefix("un"))
                raise InputError(f"{error} This run's files are in {kept}.") from None

    def _swap(self, new: Path, old: Path) -> None:
        """All the old files leave before any new one arrives, so the folder never holds parts of two runs."""
        before, after = self._record(), {path.name: [_checksum(path)] for path in new.iterdir()}
        # Both versions are ours while the files move, in case this is cut short.
        self._write_record(before | {name: before.get(name, []) + sums for name, sums in after.items()})
        old.mkdir()
        moves = [(path, old / path.name) for path in self._present()] + [
            (new / name, self.path / name) for name in after
        ]
        begun = []
        try:
            for move in moves:
                begun.append(move)
                _move(*move)
        except BaseException:
            for source, target in reversed(begun):
                if not source.exists():
                    target.replace(source)
            self._write_record(before)
            raise
        self._write_record({name: sums for name, sums in before.items() if name not in self.names} | after)


def _move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError as error:  # as on Windows, for any file that a program has open
        raise InputError(
            f"cannot replace {source}. If another program, such as Excel, has it open, close it there."
        ) from error


def saved(run_folder: Path, name: str) -> Path:
    if not (run_folder / name).is_file():
        raise InputError(f"{run_folder} has no {name}. Give the folder that gensim-geo compare wrote with --out.")
    return run_folder / name
