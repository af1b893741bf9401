"""Elements that the engine has loaded, as the objects that anndata would have read."""

import io
import math
from typing import Any, NamedTuple

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from adatakit import _core
from adatakit._anndata_versions import new_anndata, read_elem, sparse_class
from adatakit._calls import tell
from adatakit.results import Note

Shape = tuple[int, ...]


class _Stored(NamedTuple):
    """A group or an array in an encoding that only anndata may know, such as an awkward array."""

    attributes: dict[str, Any]
    content: Any

    def write(self, parent: h5py.Group, name: str) -> None:
        if isinstance(self.content, dict):
            node = parent.create_group(name)
            for member_name, member in self.content.items():
                member.write(node, member_name)
        elif self.content is None:
            node = parent.create_dataset(name, data=h5py.Empty("f"))
        else:
            is_text = self.content.dtype == object
            dtype = h5py.string_dtype() if is_text else None
            node = parent.create_dataset(name, data=self.content, dtype=dtype)
        for key, value in self.attributes.items():
            node.attrs[key] = value.tolist() if value.dtype == object else value

    def decoded(self) -> Any:
        with h5py.File(io.BytesIO(), "w") as file:
            self.write(file, "element")
            return read_elem(file["element"])


def _finished(members: dict[str, Any]) -> dict[str, Any]:
    finished = {}
    for name, member in members.items():
        if isinstance(member, np.ndarray) and member.ndim == 0 and not member.dtype.names:
            member = member.item()
        elif isinstance(member, _Stored):
            try:
                member = member.decoded()
            except Exception as error:
                reason = f"anndata cannot read it ({error})"
                tell([Note("left_out", name, reason, "unsupported", "")])
                continue
        finished[name] = member
    return finished


class _Builder:
    """The engine calls one method for each element, from the inside out."""

    def numbers(self, memory: NDArray[np.uint8], dtype: str, shape: Shape) -> NDArray[Any]:
        return memory.view(dtype).reshape(shape)

    def text(self, strings: list[str], shape: Shape) -> NDArray[np.object_]:
        return np.fromiter(strings, object, math.prod(shape)).reshape(shape)

    def sparse(
        self,
        data: NDArray[Any],
        indices: NDArray[Any],
        indptr: NDArray[Any],
        shape: Shape,
        by_rows: bool,
    ) -> Any:
        # The constructor would scan the indices again, and might copy them.
        matrix = getattr(scipy.sparse, sparse_class(by_rows))(shape, dtype=data.dtype)
        matrix.data, matrix.indices = data, indices
        matrix.indptr = indptr.astype(indices.dtype, copy=False)
        return matrix

    def categorical(self, codes: NDArray[Any], categories: NDArray[Any], ordered: bool) -> Any:
        return pd.Categorical.from_codes(codes, categories=categories, ordered=ordered)

    def nullable(self, values: NDArray[Any], missing: NDArray[np.bool_], na_value: str) -> Any:
        if values.ndim != 1:
            return np.ma.masked_array(values, missing)
        if values.dtype == object:
            values[missing] = None
            with_nan = na_value == "NaN" and hasattr(pd.options, "future")
            return pd.array(values, pd.StringDtype(na_value=np.nan) if with_nan else "string")
        kind = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
        return kind(values, missing)

    def table(self, index_name: str, index: Any, columns: dict[str, Any]) -> pd.DataFrame:
        names = pd.Index(index, name=index_name or None, copy=False)
        return pd.DataFrame(_finished(columns), index=names, copy=False)

    def records(self, fields: dict[str, NDArray[Any]], shape: Shape) -> NDArray[np.void]:
        dtype = [(name, field.dtype, field.shape[len(shape) :]) for name, field in fields.items()]
        records = np.empty(shape, dtype)
        for name, field in fields.items():
            records[name] = field
        return records

    def mapping(self, members: dict[str, Any]) -> dict[str, Any]:
        return _finished({name: members[name] for name in sorted(members)})

    def opaque(self, attributes: dict[str, Any], content: Any) -> _Stored:
        return _Stored(attributes, content)


def slots_of(loaded: _core.Dataset) -> dict[str, Any]:
    slots: dict[str, Any] = loaded.build(_Builder())
    for side in ("obs", "var"):
        # pandas warns at each new column of a frame whose many columns all lie apart.
        if slots[side].shape[1] > 64:
            slots[side] = slots[side].copy()
    return slots


def anndata_of(loaded: _core.Dataset, **replaced: Any) -> anndata.AnnData:
    slots = slots_of(loaded) | replaced
    if "raw" in slots and "X" not in slots["raw"]:
        del slots["raw"]
        reason = "without an X of its own, anndata would fill it with the main X and its genes"
        tell([Note("left_out", "raw", reason, "no_place", "")])
    return new_anndata(slots)
