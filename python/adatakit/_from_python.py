"""An AnnData as the engine's elements. Arrays of numbers are lent, not copied."""

import io
from collections.abc import Mapping
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from adatakit._anndata_versions import write_elem
from adatakit._core import Dataset, Element
from adatakit.errors import DataError, FormatError

_MOST_NESTING = 60


def _unfit(path: str, problem: str, remedy: str = "Convert it to text or numbers") -> DataError:
    return DataError(f"{path}: {problem}. {remedy}.", "wrong_type", element=path)


def _numbers(values: NDArray[Any], path: str) -> Element:
    if values.dtype.kind not in "biufc" or values.dtype.type in (np.longdouble, np.clongdouble):
        raise _unfit(path, f"has the dtype {values.dtype}, which no AnnData file can hold")
    if values.ndim == 2 and values.flags.f_contiguous and not values.flags.c_contiguous:
        return _numbers(values.T, path).transposed()
    flat = np.require(values, values.dtype.newbyteorder("="), ["C", "A"]).reshape(-1)
    return Element.numbers(flat.view(np.uint8), flat.dtype.name, values.shape)


def _text(values: NDArray[Any], path: str) -> Element:
    try:
        items = values.ravel().tolist()
        if items and isinstance(items[0], bytes):
            items = [item.decode() for item in items]
        return Element.text(items, values.shape)
    except UnicodeError as error:
        raise _unfit(path, f"has text that is not UTF-8 ({error})", "Decode it first") from None


def _objects(values: NDArray[np.object_], path: str, na_value: str = "") -> Element:
    missing = np.asarray(pd.isna(values))
    present = values[~missing]
    kind = pd.api.types.infer_dtype(present, skipna=False)
    if kind in ("string", "bytes", "empty"):
        if not missing.any() and na_value != "NA":
            return _text(values, path)
        filled = np.where(missing, np.array(b"" if kind == "bytes" else "", object), values)
        return Element.nullable(_text(filled, path), _numbers(missing, path), na_value)
    numbers = np.array(present.tolist()) if kind in _NUMBER_KINDS else present
    if numbers.dtype == object or numbers.tolist() != present.tolist():
        types = ", ".join(sorted({type(item).__name__ for item in present}))
        raise _unfit(path, f"holds Python objects ({types}) that make no array")
    spread = np.zeros(values.shape, numbers.dtype)
    spread[~missing] = numbers
    return _masked(spread, missing, path) if missing.any() else _numbers(spread, path)


_NUMBER_KINDS = ("boolean", "integer", "floating", "mixed-integer-float", "complex")


def _masked(values: NDArray[Any], missing: NDArray[np.bool_], path: str) -> Element:
    if values.dtype.kind in "fc":
        return _numbers(np.where(missing, np.array(np.nan, values.dtype), values), path)
    if values.ndim != 1:
        raise _unfit(path, "has missing values, but is no column", "Make it floats with NaN")
    return Element.nullable(_numbers(values, path), _numbers(missing, path), "")


def _array(values: NDArray[Any], path: str) -> Element:
    if np.ma.is_masked(values):
        return _masked(np.ma.getdata(values), np.ma.getmaskarray(values), path)
    values = np.asarray(values)
    if values.dtype.names:
        fields = {name: _array(values[name], f"{path}/{name}") for name in values.dtype.names}
        return Element.records(fields, values.shape)
    if values.dtype.kind in "US":
        return _text(values, path)
    if values.dtype.kind in "OT":
        return _objects(values.astype(object, copy=False), path)
    return _numbers(values, path)


def _column(values: Any, path: str) -> Element:
    """Takes anything with one of pandas' dtypes."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return _array(np.asarray(values), path)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = _numbers(pd.Categorical(values).codes, path)
        categories = _array(dtype.categories.to_numpy(), f"{path}/categories")
        return Element.categorical(codes, categories, bool(dtype.ordered))
    if isinstance(dtype, pd.StringDtype):
        # Only text with missing values needs the encoding that older readers lack.
        return _objects(values.to_numpy(object), path, "NA" if dtype.na_value is pd.NA else "NaN")
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        filled = values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _masked(filled, np.asarray(values.isna()), path)
    return _array(values.to_numpy(), path)


def _table(frame: pd.DataFrame, path: str) -> Element:
    index = frame.index
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise _unfit(path, f"has several columns called {repeated!r}", "Rename them")
    if index.nlevels > 1 or index.hasnans:
        raise _unfit(path, "has several levels or missing names in its index", "Reset the index")
    columns = {
        _name(name, path): _column(column, f"{path}/{name}") for name, column in frame.items()
    }
    index_name = "" if index.name is None else _name(index.name, path)
    where = f"{path}/{index_name or 'index'}"
    is_categorical = isinstance(index.dtype, pd.CategoricalDtype)
    typed = _column(index, where)
    is_plain = not is_categorical and getattr(index.dtype, "na_value", None) is not pd.NA
    names = typed if is_plain else _array(index.to_numpy(), where)
    return Element.table(index_name, names, typed, columns)


def _name(name: object, path: str) -> str:
    if not isinstance(name, str):
        raise _unfit(path, f"has the name {name!r}, which is no string", "Rename it with str()")
    return str(name)


def _sparse(matrix: Any, path: str) -> Element:
    if len(matrix.shape) != 2:
        raise _unfit(path, "is sparse, but no matrix", "Make it dense")
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    parts = (_numbers(part, path) for part in (matrix.data, matrix.indices, matrix.indptr))
    data, indices, indptr = parts
    return Element.sparse(data, indices, indptr, matrix.shape, matrix.format == "csr", path)


def _as_stored(node: h5py.HLObject, path: str) -> Element:
    attributes = {key: _array(np.asarray(value), path) for key, value in node.attrs.items()}
    if isinstance(node, h5py.Group):
        members = {name: _as_stored(member, path) for name, member in node.items()}
        return Element.opaque(attributes, members)
    content = Element.none() if node.shape is None else _array(np.asarray(node[()]), path)
    return Element.opaque(attributes, content)


def _by_anndata(value: object, path: str) -> Element:
    """For whatever else anndata can encode, such as an awkward array."""
    with h5py.File(io.BytesIO(), "w") as file:
        try:
            write_elem(file, "element", value)
        except Exception:
            problem = f"is a {type(value).__name__}, which no AnnData file can hold"
            raise _unfit(path, problem, "Convert it, or remove it") from None
        return _as_stored(file["element"], path)


def _in_memory(value: Any) -> Any:
    """The matrices of a backed AnnData, and Dask's arrays."""
    if isinstance(value, anndata.AnnData):
        return value
    if isinstance(value, h5py.Dataset):
        return value[()]
    reader = next((name for name in ("to_memory", "compute") if hasattr(type(value), name)), None)
    return getattr(value, reader)() if reader else value


def _element(value: Any, path: str, depth: int = 0) -> Element:
    if depth > _MOST_NESTING:
        message = f"{path}: is nested more than {_MOST_NESTING} deep. Flatten it."
        raise FormatError(message, "limit", element=path)
    value = _in_memory(value)
    if value is None:
        return Element.none()
    if isinstance(value, Mapping):
        members = {
            _name(name, path): _element(member, f"{path}/{name}".removeprefix("/"), depth + 1)
            for name, member in value.items()
        }
        return Element.mapping(members)
    if isinstance(value, pd.DataFrame):
        return _table(value, path)
    if isinstance(value, pd.Series):
        return _table(value.to_frame("0" if value.name is None else value.name), path)
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _column(value, path)
    if scipy.sparse.issparse(value):
        return _sparse(value, path)
    if isinstance(value, np.ndarray):
        return _array(value, path)
    if isinstance(value, np.generic):
        return _array(np.asarray(value), path)
    if isinstance(value, list | tuple | range):
        return _sequence(value, path)
    if isinstance(value, str | bytes | int | float | complex):
        return _array(np.array(value, object if isinstance(value, str | bytes) else None), path)
    return _by_anndata(value, path)


def _sequence(items: Any, path: str) -> Element:
    try:
        values = np.array(items)
    except ValueError:
        raise _unfit(path, "is a list of unequal lists", "Make it a dict") from None
    # NumPy would turn the numbers of a mixed list into text.
    return _array(np.array(items, object) if values.dtype.kind in "US" else values, path)


def dataset_of(data: anndata.AnnData) -> Dataset:
    slots: dict[str, Any] = {"X": data.X, "obs": data.obs, "var": data.var, "uns": data.uns}
    for slot in ("layers", "obsm", "varm", "obsp", "varp"):
        # Since anndata 0.13, X is also the layer called None.
        mapping = getattr(data, slot)
        slots[slot] = {name: mapping[name] for name in mapping if name is not None}
    if data.raw is not None:
        slots["raw"] = {"X": data.raw.X, "var": data.raw.var, "varm": dict(data.raw.varm)}
    for holder in (slots, slots.get("raw", {})):
        if holder.get("X") is None:
            holder.pop("X", None)
    return Dataset.of_slots(_element(slots, ""))
