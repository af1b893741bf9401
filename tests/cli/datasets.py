"""Random AnnData objects, and an exact comparison of two."""

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse
from anndata import experimental

from support import assert_same

REAL = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]
WORDS = ["", "a", "T&NK", "CD4&reg", "&amp;", "&#233;", "γδ T", "naïve", " pad ", "<b>", "😀", "NA"]
NAMES = ["a", "with space", "é", "-", "a.b", "0", "c", "=1+1", "&lt;", "x" * 200]
SLOTS = ("layers", "obsm", "varm", "obsp", "varp")


class Maker:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def named(self, make, prefix=""):
        chosen = self.rng.permutation(NAMES)[: self.rng.integers(4)]
        return {prefix + str(name): make() for name in chosen}

    def numbers(self, shape, dtype=None):
        """Any bit pattern, among zeros."""
        dtype = np.dtype(dtype or self.pick([*REAL, "f2"]))
        size = int(np.prod(shape))
        values = np.frombuffer(self.rng.bytes(size * dtype.itemsize), dtype).reshape(shape)
        if dtype.kind == "b":
            values = self.rng.random(shape) < 0.5
        keep = self.rng.random(shape) < self.pick([0, 0.02, 0.3, 1])
        return np.where(keep, values, np.zeros((), dtype))

    def words(self, shape):
        return self.rng.choice(np.array(WORDS, object), shape)

    def matrix(self, shape):
        form = self.pick([np.asarray, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
        return form(self.numbers(shape, None if form is np.asarray else self.pick(REAL)))

    def categorical(self, length):
        categories = self.pick([WORDS[::-1], [3, 1, 2], [0.5, -1.0], list(map(str, range(300)))])
        codes = self.rng.integers(self.pick([-1, 0]), len(categories), length)
        return pd.Categorical.from_codes(codes, categories, ordered=self.pick([False, True]))

    def column(self, length):
        mask = self.rng.random(length) < 0.3
        return self.pick(
            [
                lambda: self.numbers(length, self.pick(REAL)),
                lambda: self.words(length),
                lambda: self.categorical(length),
                lambda: pd.arrays.IntegerArray(self.numbers(length, self.pick(REAL[1:9])), mask),
                lambda: pd.arrays.BooleanArray(self.numbers(length, "?"), mask),
            ]
        )()

    def table(self, index):
        return pd.DataFrame(self.named(lambda: self.column(len(index))), index=index)

    def aligned(self, index):
        return self.pick(
            [
                lambda: self.matrix((len(index), 3)),
                lambda: self.numbers((len(index), 2, 3)),
                lambda: self.words((len(index), 2)),
                lambda: self.table(index),
            ]
        )()

    def free_value(self):
        records = np.array(
            [(1, "é", 0.5), (2, "", np.nan)], [("n", "i2"), ("a/b", "O"), ("x", "f4")]
        )
        return self.pick(
            [
                lambda: self.pick(WORDS),
                lambda: self.numbers((1,))[0],
                lambda: self.numbers((self.pick([0, 5]),), self.pick(["c8", "c16", "i8"])),
                lambda: self.words(4),
                lambda: self.matrix((3, 2)),
                lambda: self.categorical(4),
                lambda: self.table(pd.Index([5, 3], name="number")),
                lambda: records,
                lambda: {"inner": self.free_value(), "empty": {}},
            ]
        )()

    def index(self, letter):
        names = [f"{letter}{i}{self.pick(WORDS)}" for i in range(self.pick([0, 1, 3, 64, 70, 150]))]
        return pd.Index(names, dtype=object, name=self.pick([None, "names"]))

    def dataset(self):
        cells, genes = self.index("c"), self.index("g")
        shape = len(cells), len(genes)
        data = anndata.AnnData(obs=self.table(cells), var=self.table(genes))
        data.X = self.matrix(shape)
        if self.pick([False, True]) and len(cells):
            wider = anndata.AnnData(obs=data.obs[[]], var=self.table(self.index("r")))
            wider.X = self.matrix(wider.shape)
            data.raw = wider
        data.layers.update(self.named(lambda: self.matrix(shape)))
        data.obsm = self.named(lambda: self.aligned(cells), "m_")
        data.varm = self.named(lambda: self.aligned(genes), "m_")
        data.obsp = self.named(lambda: self.matrix((shape[0],) * 2))
        data.varp = self.named(lambda: self.matrix((shape[1],) * 2))
        data.uns = self.named(self.free_value)
        return data


def assert_same_element(actual, expected):
    if isinstance(expected, pd.DataFrame):
        assert actual.index.name == expected.index.name
        assert actual.index.tolist() == expected.index.tolist()
        assert list(actual) == list(expected)
        for name in expected:
            assert_same_element(actual[name].values, expected[name].values)
    elif isinstance(expected, pd.Categorical):
        assert actual.ordered == expected.ordered
        assert actual.categories.tolist() == expected.categories.tolist()
        assert actual.codes.tolist() == expected.codes.tolist()
    elif isinstance(expected, pd.arrays.IntegerArray | pd.arrays.BooleanArray):
        assert actual.equals(expected)
    elif hasattr(expected, "keys") and not scipy.sparse.issparse(expected):
        # The newest anndata lists X among the layers, as None.
        assert set(actual) - {None} == set(expected) - {None}
        for key in set(expected) - {None}:
            assert_same_element(actual[key], expected[key])
    elif getattr(getattr(expected, "dtype", None), "names", None):
        assert actual.dtype.names == expected.dtype.names
        for name in expected.dtype.names:
            assert_same_element(actual[name], expected[name])
    elif type(actual) in (int, float):
        # The newest anndata reads scalars as Python's own numbers.
        np.testing.assert_equal(actual, np.asarray(expected).item())
    elif expected is None:
        assert actual is None
    else:
        assert getattr(actual, "format", None) in ("csr", "csc") or not scipy.sparse.issparse(
            expected
        )
        assert scipy.sparse.issparse(actual) == scipy.sparse.issparse(expected)
        assert_same(actual, expected)


def assert_same_dataset(actual, expected):
    for slot in ("X", "obs", "var", "uns", *SLOTS):
        assert_same_element(getattr(actual, slot), getattr(expected, slot))
    assert (actual.raw is None) == (expected.raw is None)
    for slot in ("X", "var", "varm") if expected.raw is not None else ():
        assert_same_element(getattr(actual.raw, slot), getattr(expected.raw, slot))


def save(data, path="in.h5ad", **options):
    """Saves without anndata's habit of turning text into categories."""
    write_elem = (anndata.io if hasattr(anndata, "io") else experimental).write_elem
    with h5py.File(path, "w") as file:
        file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
        for slot in ("X", "obs", "var", "raw"):
            if getattr(data, slot) is not None:
                write_elem(file, slot, getattr(data, slot), dataset_kwargs=options)
        for slot in ("uns", *SLOTS):
            members = {key: value for key, value in getattr(data, slot).items() if key is not None}
            write_elem(file, slot, members, dataset_kwargs={} if slot == "uns" else options)
    return path


def small(cells=4, genes=3, **slots):
    values = np.arange(cells * genes, dtype="f4").reshape(cells, genes) % 5
    slots.setdefault("X", scipy.sparse.csr_matrix(values))
    obs = pd.DataFrame(slots.pop("obs", {}), index=[f"c{i}" for i in range(cells)])
    var = pd.DataFrame(slots.pop("var", {}), index=[f"g{i}" for i in range(genes)])
    x = slots.pop("X")
    data = anndata.AnnData(obs=obs, var=var, **slots)
    data.X = x
    return data
