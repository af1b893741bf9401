"""Where the supported versions of anndata differ. Debian 12 has 0.8."""

from typing import Any

import anndata
import h5py


def _element_io() -> Any:
    if hasattr(anndata, "io"):
        return anndata.io
    from anndata import experimental

    return experimental


def read_elem(node: h5py.HLObject) -> Any:
    return _element_io().read_elem(node)


def write_elem(parent: h5py.Group, name: str, value: object) -> None:
    _element_io().write_elem(parent, name, value)


def sparse_class(by_rows: bool) -> str:
    as_array = getattr(getattr(anndata, "settings", None), "use_sparse_array_on_read", False)
    return ("csr" if by_rows else "csc") + ("_array" if as_array else "_matrix")


def new_anndata(slots: dict[str, Any]) -> anndata.AnnData:
    if "X" in slots and _CASTS_X:
        return anndata.AnnData(**slots, dtype=slots["X"].dtype)
    return anndata.AnnData(**slots)


_CASTS_X = vars(anndata).get("__version__", "").startswith("0.8.")
