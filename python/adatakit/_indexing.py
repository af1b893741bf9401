"""From what stands between brackets to positions along one axis."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Positions: TypeAlias = range | NDArray[np.int32]


def as_array(positions: Positions) -> NDArray[np.int32]:
    if isinstance(positions, range):
        return np.arange(positions.start, positions.stop, positions.step).astype(np.int32)
    return positions


def _by_name(wanted: Any, names: pd.Index, side: str) -> NDArray[np.intp]:
    single = ~names.duplicated(keep=False) if not names.is_unique else None
    found = (names if single is None else names[single]).get_indexer(wanted)
    absent = [str(name) for name in np.asarray(wanted)[found < 0][:5]]
    if not absent:
        return np.asarray(found if single is None else np.flatnonzero(single)[found])
    if absent[0] in names:
        raise KeyError(f"{absent[0]!r} is in {side}_names more than once. Use a mask or positions.")
    raise KeyError(f"{absent} are not among the {side}_names, such as {list(names[:3])}.")


def _by_mask(mask: Any, length: int, names: Callable[[], pd.Index], side: str) -> NDArray[np.intp]:
    if len(mask) != length:
        raise IndexError(f"The mask for {side} has {len(mask):,} values, not {length:,}.")
    labels = mask.index if isinstance(mask, pd.Series) else None
    if not (labels is None or labels.equals(pd.RangeIndex(length)) or labels.equals(names())):
        raise IndexError(
            f"The mask's index is not {side}_names in their order. Reindex it, or pass its values."
        )
    if hasattr(mask, "to_numpy"):
        mask = mask.to_numpy(bool, na_value=False)
    return np.flatnonzero(mask)


def _by_number(numbers: NDArray[Any], length: int, side: str) -> NDArray[np.intp]:
    if numbers.min() < -length or numbers.max() >= length:
        beyond = numbers.max() if numbers.max() >= length else numbers.min()
        raise IndexError(f"{beyond} is no position among the {length:,} of {side}.")
    return numbers.astype(np.intp) % length


def choose(positions: Positions, key: Any, names: Callable[[], pd.Index], side: str) -> Positions:
    """Those of `positions` that the key picks. `names` is called only if the key needs them."""
    if key is Ellipsis:
        return positions
    if isinstance(key, slice):
        start, stop = key.start, key.stop
        # As in anndata, a slice between names includes both.
        if isinstance(start, str):
            start = _by_name([start], names(), side)[0]
        if isinstance(stop, str):
            stop = _by_name([stop], names(), side)[0] + 1
        return positions[start : stop : key.step]

    if hasattr(key, "toarray"):  # A comparison of a sparse column.
        key = key.toarray()
    values = key if hasattr(key, "dtype") and np.ndim(key) == 1 else np.atleast_1d(key)
    if values.ndim == 2 and 1 in values.shape:
        values = np.asarray(values).ravel()
    kind = pd.api.types.infer_dtype(np.asarray(values)) if values.ndim == 1 else None
    if kind is not None and len(values) == 0:
        return positions[:0]
    if kind == "boolean" and np.ndim(key) > 0:
        found = _by_mask(values, len(positions), names, side)
    elif kind == "integer":
        found = _by_number(np.asarray(values), len(positions), side)
    elif kind == "string":
        found = _by_name(values, names(), side)
    else:
        raise IndexError(f"Index {side} with positions, names, a slice or a mask.")
    if isinstance(positions, range):
        return (positions.start + found * positions.step).astype(np.int32)
    return positions[found]
