"""Real looms, against h5py and, where it can read them, anndata."""

import h5py
import numpy as np
import pytest
import scipy.sparse

from looms import read_loom, stored_values
from support import CORPUS, assert_same, converted, corpus_files, dense

pytestmark = pytest.mark.corpus

READ_BY_ANNDATA = [
    "anndata_spliced_unspliced",
    "bioconductor_minimal",
    "kb_python_counts",
    "loomexperiment_one_based_graph",
    "loompy2_no_names",
    "loompy3_duplicate_genes",
    "loompy3_scenic_input_tiny",
    "loompy_edges_scenic_input",
    "scp_2d_attrs",
    "trex_accession_duplicate_symbol",
]


def datasets(group):
    names = []
    group.visit(names.append)
    return {name: group[name] for name in names if isinstance(group[name], h5py.Dataset)}


def assert_axis_kept(group, table, arrays):
    columns = table.reset_index()
    for path, dataset in datasets(group).items():
        if path.startswith(("Embedding", "Clusterings")):
            continue  # SCope's, which have tests of their own.
        name = "_index_1" if path == "_index" else path.replace("/", "_")
        if dataset.dtype.names:
            for field in dataset.dtype.names:
                np.testing.assert_array_equal(arrays[name][field], dataset[field])
        elif dataset.shape[1:] in [(), (1,)]:
            assert_same(columns[name], stored_values(dataset).ravel())
        else:
            assert_same(arrays[name], stored_values(dataset))


@pytest.mark.parametrize("name", corpus_files("loom"))
def test_nothing_is_lost(name):
    ours, summary = converted(CORPUS / "loom" / name, "--layer", "matrix", "--from", "loom")
    assert not summary["left_out"]
    with h5py.File(CORPUS / "loom" / name) as loom:
        assert_same(ours.X, loom["matrix"][()].T)
        for key, layer in loom.get("layers", {}).items():
            assert_same(ours.layers[key], layer[()].T)
        assert_axis_kept(loom["col_attrs"], ours.obs, ours.obsm)
        assert_axis_kept(loom["row_attrs"], ours.var, ours.varm)

        for key, edges in loom.get("col_graphs", {}).items():
            a, b = (edges[end][()].astype(int) - ("one_based" in name) for end in "ab")
            expected = scipy.sparse.coo_matrix((edges["w"][()], (a, b)), (ours.n_obs,) * 2)
            assert_same(ours.obsp[key], expected)

        stored = dict(loom.attrs) | {key: item[()] for key, item in loom.get("attrs", {}).items()}
        stored.pop("MetaData", None)
        for key, value in stored.items():
            expected = [v.decode() if isinstance(v, bytes) else v for v in np.ravel(value).tolist()]
            assert np.ravel(ours.uns["loom"]["attrs"][key]).tolist() == expected


@pytest.mark.parametrize("name", READ_BY_ANNDATA)
def test_agrees_with_anndata(name):
    path = CORPUS / "loom" / f"{name}.loom"
    ours, _ = converted(path, "--var-names", "gene_symbols")
    theirs = read_loom(path)
    assert_same(ours.X.astype("f4"), theirs.X)
    for key in filter(None, theirs.layers):
        np.testing.assert_array_equal(dense(ours.layers[key]), dense(theirs.layers[key]))
    for axis in ("obs", "var"):
        our_table, their_table = getattr(ours, axis), getattr(theirs, axis)
        if their_table.index.name:
            assert list(our_table.index) == list(their_table.index)
        for column in their_table:
            assert_same(our_table.reset_index()[column], their_table[column])
        for key, array in getattr(theirs, axis + "m").items():
            assert_same(getattr(ours, axis + "m")[key], array)


def test_seurat_reductions_go_where_scanpy_looks():
    path = CORPUS / "loom/scconvert_seurat.loom"
    ours, _ = converted(path)
    with h5py.File(path) as loom:
        assert_same(ours.obsm["X_pca"], loom["reductions/pca/embeddings"])
        assert_same(ours.obsm["X_umap"], loom["reductions/umap/embeddings"])
        assert_same(ours.varm["pca_loadings"], loom["reductions/pca/loadings"][()].T)
        kept = ours.uns["loom"]["extra"]["reductions"]["pca"]["stdev"]
        assert_same(kept, loom["reductions/pca/stdev"])
