"""A file that is opened again wherever it is needed: after a close, a fork or a pickle."""

import functools
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from adatakit import _core
from adatakit._arguments import take
from adatakit._calls import Engine, notes_of, tell
from adatakit.errors import FileError
from adatakit.options import Elements, Resources
from adatakit.results import Note

T = TypeVar("T")


class Source:
    def __init__(self, path: Path, keywords: dict[str, Any], stamp: int | None = None) -> None:
        self.path = path
        self._keywords = keywords
        self._stamp = _core.stamp_of(path) if stamp is None else stamp
        self._reading = dict(keywords)
        self._resources = take(self._reading, Resources)
        self._elements = take(self._reading, Elements)
        # The cast comes after any selection, which can then skip what it does not need.
        self.cast = {name: self._elements.pop(name) for name in _CAST if name in self._elements}
        self._told: set[Note] = set()
        self.close()

    def close(self) -> None:
        self._process = os.getpid()
        self._engine: Engine | None = None
        self._dataset: _core.Dataset | None = None

    def _leave_parent(self) -> None:
        """A forked child has neither its parent's threads nor its scratch space."""
        if self._process != os.getpid():
            self.close()

    def run(self, work: Callable[[_core.Call], T], elements: dict[str, Any] | None = None) -> T:
        """Warns, once, of each note that bears on the elements."""
        self._leave_parent()
        engine = self._engine = self._engine or Engine(dict(self._resources))
        result, call = engine.run(work)
        notes = set(notes_of(_core.notes_about(call, self._elements)))
        notes = notes.intersection(notes_of(_core.notes_about(call, elements or {}))) - self._told
        self._told |= notes
        tell(sorted(notes))
        return result

    def dataset(self, call: _core.Call) -> _core.Dataset:
        self._leave_parent()
        dataset = self._dataset
        if dataset is None:
            dataset = _core.Dataset.open(call, self.path, self._reading)
            if _core.stamp_of(self.path) != self._stamp:
                message = f"{self.path}: has changed since it was opened. Open it again."
                raise FileError(message, "changed", str(self.path))
            dataset = self._dataset = dataset.chosen(call, self._elements).kept_ready(call, False)
        return dataset

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (pickle.dumps((self.path, self._keywords, self._stamp)),)


_CAST = ("dtype", "force")


# A worker of a cluster is sent many small tasks on the same few files.
@functools.lru_cache(maxsize=4)
def _unpickled(recipe: bytes) -> Source:
    return Source(*pickle.loads(recipe))
