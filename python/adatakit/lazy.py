"""Files that stay on disk until a part of them is asked for."""

import functools
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Unpack

import anndata
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adatakit import _core
from adatakit._arguments import keywords_of, path_of
from adatakit._indexing import Positions, as_array, choose
from adatakit._source import Source
from adatakit._to_python import anndata_of, slots_of
from adatakit.errors import UsageError
from adatakit.options import Elements, PathLike, ReadOptions, documented

if TYPE_CHECKING:
    import dask.array

_Make: TypeAlias = Callable[[_core.Call], _core.Dataset]

_SLOTS_ON_DISK = ("X", "layers", "obsm", "varm", "obsp", "varp", "uns", "raw")


class LazyAnnData:
    """A file, or some of its cells and genes. Make one with `open`.

    Indexing it by position, name or mask reads no matrix, and gives another such object. It can be
    pickled, shared between threads, and used after a fork. It is read-only, and fails if its file
    changes.
    """

    def __init__(self, source: Source, cells: Positions, genes: Positions) -> None:
        self._source = source
        self._cells = cells
        self._genes = genes
        # Parts with the same genes share it, as making it can take longer than reading their cells.
        self._var_once = functools.cache(functools.partial(_var_of, source, genes))

    @property
    def path(self) -> Path:
        return self._source.path

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._cells), len(self._genes)

    @property
    def n_obs(self) -> int:
        return len(self._cells)

    @property
    def n_vars(self) -> int:
        return len(self._genes)

    @property
    def obs(self) -> pd.DataFrame:
        """The cells' table, read when first used. Changing it changes nothing else."""
        return _apart(self._obs)

    @property
    def var(self) -> pd.DataFrame:
        """The genes' table, read when first used. Changing it changes nothing else."""
        return _apart(self._var_once())

    @property
    def obs_names(self) -> pd.Index:
        return self._obs_names.view()

    @functools.cached_property
    def _obs_names(self) -> pd.Index:
        return self[:, :0]._slots([])["obs"].index

    @property
    def var_names(self) -> pd.Index:
        return self._var_once().index.view()

    @functools.cached_property
    def _obs(self) -> pd.DataFrame:
        return self[:, :0].load("obs")

    def __getitem__(self, key: Any) -> Self:
        keys = key if isinstance(key, tuple) else (key,)
        if not 1 <= len(keys) <= 2:
            raise IndexError("Give an index for the cells, and perhaps one for the genes.")
        cells, genes = (*keys, ...)[:2]
        part = type(self)(
            self._source,
            choose(self._cells, cells, lambda: self.obs_names, "obs"),
            choose(self._genes, genes, lambda: self.var_names, "var"),
        )
        if genes is Ellipsis or (isinstance(genes, slice) and genes == slice(None)):
            part._var_once = self._var_once
        return part

    @documented
    def to_memory(self, **options: Unpack[Elements]) -> anndata.AnnData:
        """Read these cells and genes. As in anndata, categories that none of them has are dropped.

        >>> atlas[:1000, ["CD3E", "CD8A"]].to_memory(only=["X", "obs"])
        """
        elements = keywords_of(options)
        return self._anndata(lambda call: self._dataset(call, elements), elements)

    def load(self, element: str) -> Any:
        """Read one element for these cells and genes, such as "X", "obsm/X_umap" or "obs/type"."""
        found = self._slots([element])
        for name in filter(None, element.split("/")):
            found = found[name]
        return found

    @documented
    def blocks(
        self,
        size: int = 1024,
        *,
        shuffle: bool = False,
        seed: int | None = None,
        buffer: int = 16_384,
        **options: Unpack[Elements],
    ) -> Iterator[anndata.AnnData]:
        """Yield every cell once, in AnnData objects of `size` cells. The last may be smaller.

        Every block has all of the file's categories, so their codes can serve as labels, even among
        different parts of the file. Sparse matrices are CSR.

        With `shuffle`, runs of neighbouring cells are drawn at random until `buffer` cells are in
        memory, and those are yielded in random order. The same `seed` gives the same order.

        >>> for batch in atlas.blocks(256, shuffle=True, only=["X", "obs/type"]):
        ...     train(batch.X.toarray(), batch.obs["type"].cat.codes)
        """
        if size < 1 or buffer < 1:
            raise UsageError("size= and buffer= must be at least 1.", "usage")
        elements = keywords_of(options)
        whole = self._source.run(
            lambda call: self._dataset(call, elements, all_categories=True).kept_ready(call, True),
            elements,
        )
        if shuffle:
            pools = _shuffled_pools(self.n_obs, max(buffer // size, 1) * size, seed)
        else:
            cells, pool = np.arange(self.n_obs, dtype=np.int32), max(2048 // size, 1) * size
            pools = (cells[start : start + pool] for start in range(0, self.n_obs, pool))
        return self._cut(whole, pools, size, elements)

    def _cut(
        self,
        whole: _core.Dataset,
        pools: Iterator[NDArray[np.int32]],
        size: int,
        elements: dict[str, Any],
    ) -> Iterator[anndata.AnnData]:
        def rows_of(dataset: _core.Dataset, rows: NDArray[Any], call: _core.Call) -> _core.Dataset:
            return dataset.selected(call, 0, rows.astype(np.int32), True)

        for cells in pools:
            pool, rows = whole, cells
            if len(cells) > size:
                in_file_order = np.sort(cells)
                select = functools.partial(rows_of, whole, in_file_order)
                pool = self._source.run(functools.partial(_loaded, select), elements)
                rows = in_file_order.searchsorted(cells).astype(cells.dtype)
            for start in range(0, len(rows), size):
                yield self._anndata(functools.partial(rows_of, pool, rows[start:][:size]), elements)

    def to_dask(
        self, element: str = "X", *, chunk: int = 8192, dense: bool = False
    ) -> "dask.array.Array":
        """A Dask array of X, a layer, "raw/X" or an array of obsm, in blocks of `chunk` cells.

        The blocks of a sparse matrix are SciPy's, unless `dense`. A CSC matrix is cut into blocks
        of `chunk` genes. Every worker must see the file at the same path.

        >>> totals = atlas.to_dask(dense=True).sum(axis=1).compute()
        """
        import dask.array

        has_genes = element == "X" or element.startswith("layers/")
        of_cells = has_genes or element == "raw/X" or element.startswith("obsm/")
        empty = self[:0, :0].load(element) if of_cells else None
        if chunk < 1 or not hasattr(empty, "dtype"):
            problem = "chunk= must be at least 1" if chunk < 1 else f"{element} is no such array"
            raise UsageError(
                f"to_dask needs an array with a row for each cell: {problem}.", "usage"
            )
        assert empty is not None
        shape = self.shape if has_genes else (self.n_obs, *empty.shape[1:])
        axis = int(has_genes and getattr(empty, "format", None) == "csc")
        name = f"adatakit-{uuid.uuid4().hex}"
        graph, lengths = {}, []
        for number, start in enumerate(range(0, max(shape[axis], 1), chunk)):
            part = self[:, start : start + chunk] if axis else self[start : start + chunk]
            place = (number if other == axis else 0 for other in range(len(shape)))
            graph[name, *place] = (functools.partial(_load_block, part, element, dense),)
            lengths.append(part.shape[axis])
        chunks = [tuple(lengths) if other == axis else (n,) for other, n in enumerate(shape)]
        meta = _densified(empty, dense)
        return dask.array.Array(graph, name, tuple(chunks), meta=meta)  # type: ignore[no-untyped-call]

    def close(self) -> None:
        """Let go of the file, so that it can be replaced. A later read opens it again."""
        self._source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.n_obs

    # Otherwise Python would index it one cell at a time.
    __iter__ = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source, self._cells, self._genes)

    def __repr__(self) -> str:
        dataset = self._source.run(self._source.dataset, {"only": []})
        lines = [
            f"LazyAnnData of {self.n_obs:,} x {self.n_vars:,} in {self.path} ({dataset.format})"
        ]
        for slot, names in dataset.members().items():
            more = f", and {len(names) - 30:,} more" if len(names) > 30 else ""
            if names:
                lines.append(f"{slot}: {', '.join(map(repr, names[:30]))}{more}")
            elif slot in ("X", "raw"):
                lines.append(slot)
        return "\n    ".join(lines)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            hint = f"Read it with load({name!r}) or to_memory()." if name in _SLOTS_ON_DISK else ""
            raise AttributeError(f"A LazyAnnData has no attribute {name!r}. {hint}".strip())

    def _dataset(
        self, call: _core.Call, elements: dict[str, Any] | None = None, all_categories: bool = False
    ) -> _core.Dataset:
        elements = dict(elements or {})
        cast = {name: elements.pop(name) for name in ("dtype", "force") if name in elements}
        dataset = self._source.dataset(call).chosen(call, elements)
        # Genes first, since only then can a loom pass over those that are not wanted.
        for axis, positions in ((1, self._genes), (0, self._cells)):
            if not isinstance(positions, range) or positions != range(dataset.shape[axis]):
                dataset = dataset.selected(
                    call, axis, as_array(positions), all_categories and axis == 0
                )
        return dataset.chosen(call, cast if "dtype" in cast else self._source.cast | cast)

    def _anndata(self, make: _Make, elements: dict[str, Any]) -> anndata.AnnData:
        def load(call: _core.Call) -> tuple[_core.Dataset, list[str]]:
            dataset = make(call)
            return dataset.without_var(call).loaded(call), dataset.members()["var"]

        loaded, columns = self._source.run(load, elements)
        var = self._var_once()
        kept = var if len(columns) == var.shape[1] else var[columns]
        return anndata_of(loaded, var=kept.copy())

    def _slots(self, only: list[str]) -> dict[str, Any]:
        elements = {"only": only}
        make = functools.partial(self._dataset, elements=elements)
        return slots_of(self._source.run(functools.partial(_loaded, make), elements))


def _apart(table: pd.DataFrame) -> pd.DataFrame:
    """The same values, under names that can be changed."""
    copy = table.copy(deep=False)
    copy.index = table.index.view()
    return copy


def _loaded(make: _Make, call: _core.Call) -> _core.Dataset:
    return make(call).loaded(call)


def _var_of(source: Source, genes: Positions) -> pd.DataFrame:
    return LazyAnnData(source, range(0), genes).load("var")


def _shuffled_pools(cells: int, pool: int, seed: int | None) -> Iterator[NDArray[np.int32]]:
    """Single cells from all over a compressed file would each cost a whole chunk."""
    run = max(pool // 128, 1)
    random = np.random.default_rng(seed)
    starts = random.permutation(np.arange(0, cells, run, dtype=np.int32))
    order = (starts[:, None] + np.arange(run, dtype=np.int32)).ravel()
    order = order[order < cells]
    return (random.permutation(order[start : start + pool]) for start in range(0, cells, pool))


def _densified(block: Any, dense: bool) -> Any:
    return block.toarray() if dense and hasattr(block, "toarray") else block


def _load_block(part: LazyAnnData, element: str, dense: bool) -> Any:
    return _densified(part.load(element), dense)


@documented
def open(path: PathLike, **options: Unpack[ReadOptions]) -> LazyAnnData:
    """Open a file of any format that `read` takes, without reading its matrices.

    >>> atlas = ak.open("atlas.h5ad")
    >>> t_cells = atlas[atlas.obs.type == "T", ["CD3E", "CD8A"]].to_memory()
    """
    source = Source(path_of(path).absolute(), keywords_of(options))
    dataset = source.run(lambda call: source.dataset(call).chosen(call, source.cast))
    return LazyAnnData(source, range(dataset.shape[0]), range(dataset.shape[1]))
