"""From what users pass to the few plain types that the engine takes."""

import os
import re
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from adatakit.errors import UsageError
from adatakit.options import PathLike


def path_of(path: PathLike) -> Path:
    text = os.path.expanduser(os.fsdecode(path))
    if not text:
        raise UsageError("a path is empty. Name a file.", "usage")
    return Path(text)


def paths_of(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [path_of(path) for path in several]


def plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return str(path_of(value))
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return value


def _bytes_in(size: str) -> int:
    match = re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:([kmgt])(?:i?b)?|b)?\s*", size.lower())
    if not match:
        raise UsageError(f'memory= is {size!r}. Give a size such as "500M" or "2G".', "usage")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def keywords_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for the default, except that it means no compression, as it does to anndata."""
    given = {name: value for name, value in options.items() if value is not None}
    if options.get("compression", "") is None:
        given["compression"] = "none"
    if "dtype" in given:
        given["dtype"] = np.dtype(given["dtype"]).name
    if isinstance(given.get("memory"), str):
        given["memory"] = _bytes_in(given["memory"])
    if "temp_dir" in given:
        given["temp_dir"] = path_of(given["temp_dir"])
    return {name: plain(value) for name, value in given.items()}


def take(keywords: dict[str, Any], group: type) -> dict[str, Any]:
    """Takes out those that belong to one of the TypedDicts of options."""
    return {name: keywords.pop(name) for name in group.__annotations__ if name in keywords}


def command_line(function: str, paths: Iterable[Path], keywords: Mapping[str, Any]) -> list[str]:
    """The call, as a file's history records it."""
    brief = reprlib.Repr()
    brief.maxlist, brief.maxstring = 100, 10_000
    settings = [f"{name}={brief.repr(value)}" for name, value in keywords.items()]
    return [f"adatakit.{function}", *map(str, paths), *settings]
