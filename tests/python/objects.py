"""Small AnnData objects, a strict comparison of two, and scripts in a process of their own."""

import subprocess
import sys
import textwrap

import anndata
import numpy as np
import pandas as pd
import scipy.sparse

from datasets import SLOTS


def atlas(cells=300, genes=40, form=scipy.sparse.csr_matrix, seed=0):
    """Its first gene counts the cells from 1, so that a row tells which cell it is."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(0.4, (cells, genes)).astype("f4")
    counts[:, 0] = np.arange(1, cells + 1)
    obs = pd.DataFrame(
        {
            "type": pd.Categorical(rng.choice(["B", "NK", "T"], cells, p=[0.49, 0.02, 0.49])),
            "number": np.arange(1, cells + 1),
        },
        index=[f"c{i}" for i in range(cells)],
    )
    var = pd.DataFrame({"length": np.arange(genes)}, index=[f"g{i}" for i in range(genes)])
    return anndata.AnnData(
        form(counts),
        obs,
        var,
        uns={"type_colors": np.array(["red", "green", "blue"], object)},
        layers={"twice": form(2 * counts)},
        obsm={"X_umap": rng.random((cells, 2))},
        varm={"PCs": rng.random((genes, 3))},
        obsp={"next": scipy.sparse.eye(cells, k=1, format="csr")},
    )


def assert_identical(actual, expected, path=""):
    """The same types, dtypes, order of sparse entries and values."""
    assert type(actual) is type(expected), path
    if isinstance(expected, anndata.AnnData):
        for slot in ("X", "obs", "var", "raw"):
            assert_identical(getattr(actual, slot), getattr(expected, slot), slot)
        for slot in (*SLOTS, "uns"):
            assert_identical(dict(getattr(actual, slot)), dict(getattr(expected, slot)), slot)
    elif isinstance(expected, anndata.Raw):
        for slot in ("X", "var"):
            assert_identical(getattr(actual, slot), getattr(expected, slot), f"raw/{slot}")
        assert_identical(dict(actual.varm), dict(expected.varm), "raw/varm")
    elif isinstance(expected, dict):
        assert set(actual) == set(expected), path
        for name in expected:
            assert_identical(actual[name], expected[name], f"{path}/{name}")
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(
            actual, expected, check_exact=True, check_column_type=len(expected.columns) > 0
        )
    elif isinstance(expected, pd.api.extensions.ExtensionArray):
        pd.testing.assert_extension_array_equal(actual, expected, check_exact=True)
    elif scipy.sparse.issparse(expected):
        assert actual.shape == expected.shape, path
        assert_identical(actual.data, expected.data, path)
        assert actual.indices.tolist() == expected.indices.tolist(), path
        assert actual.indptr.tolist() == expected.indptr.tolist(), path
    elif isinstance(expected, np.ndarray) and expected.dtype.names:
        assert actual.dtype.names == expected.dtype.names, path
        for name in expected.dtype.names:
            assert_identical(actual[name], expected[name], f"{path}/{name}")
    else:
        assert getattr(actual, "dtype", None) == getattr(expected, "dtype", None), path
        assert np.shape(actual) == np.shape(expected), path
        np.testing.assert_array_equal(actual, expected, path)


def run_script(text, *arguments, **options):
    """Returns the finished process, which must have succeeded."""
    command = [sys.executable, "-c", textwrap.dedent(text), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stderr
    return result
