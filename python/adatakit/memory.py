"""Between files and AnnData objects."""

from typing import Unpack

import anndata

from adatakit import _core
from adatakit._arguments import keywords_of, path_of, take
from adatakit._calls import Engine, notes_of, tell
from adatakit._from_python import dataset_of
from adatakit._to_python import anndata_of
from adatakit.lazy import LazyAnnData
from adatakit.options import Elements, PathLike, ReadOptions, WriteOptions, documented
from adatakit.results import Outcome, Result


@documented
def read(path: PathLike, **options: Unpack[ReadOptions]) -> anndata.AnnData:
    """Read a loom, an h5ad file, a Zarr store or a count matrix into memory.

    The result is what anndata reads from the file that `convert` makes with the same options.
    Counts keep their dtype, so pass `dtype="float32"` for scanpy, whose QC fails on unsigned ones.

    >>> data = ak.read("velocyto.loom", var_names="gene_symbols", dtype="float32")
    """
    file, keywords = path_of(path), keywords_of(options)
    elements = take(keywords, Elements)

    def load(call: _core.Call) -> _core.Dataset:
        return _core.Dataset.open(call, file, keywords).chosen(call, elements).loaded(call)

    loaded, call = Engine(keywords).run(load)
    tell(notes_of(_core.notes_about(call, elements)))
    return anndata_of(loaded)


@documented
def write(
    data: anndata.AnnData | LazyAnnData, path: PathLike, **options: Unpack[WriteOptions]
) -> Result:
    """Write an AnnData, or a view of one, in the format that the extension names.

    The output appears whole or not at all, and `data` is not changed. What `open` returns is
    written a slab at a time, without being loaded.

    >>> ak.write(data, "out.loom", scope=True)
    """
    if not isinstance(data, anndata.AnnData | LazyAnnData):
        raise TypeError(f"write takes an AnnData and then a path, not a {type(data).__name__}")
    output, keywords = path_of(path), keywords_of(options)
    held = data if isinstance(data, LazyAnnData) else dataset_of(data)

    def save(call: _core.Call) -> Outcome:
        dataset = held._dataset(call) if isinstance(held, LazyAnnData) else held
        return dataset.save(call, output, keywords)

    return Engine(keywords, output).write(output, keywords, save)
