"""`adata concat`, against anndata.concat."""

import json
import resource
import shutil

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import Maker, assert_same_element, save, small
from looms import counts, write_loom
from support import assert_same, dense, elements, read, refusal, run

FORMS = [np.asarray, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix]


def concat(*arguments, **options):
    result = run("concat", *arguments, "-o", "out.h5ad", "--overwrite", "--json", **options)
    return read("out.h5ad"), json.loads(result.stdout)


def saved(*parts):
    return [save(part, f"{'abcd'[i]}.h5ad") for i, part in enumerate(parts)]


def random_part(maker, number, same_genes):
    rng = maker.rng
    genes = [
        f"g{i}" for i in (range(30) if same_genes else rng.permutation(40)[: rng.integers(30, 40)])
    ]
    cells = maker.pick([1, 7, 90])

    def matrix(width):
        values = rng.poisson(0.5, (cells, width)).astype(maker.pick(["u1", "i2", "i8", "f4", "f8"]))
        return maker.pick(FORMS)(values)

    obs = pd.DataFrame(
        {
            "n": rng.integers(9, size=cells),
            "kind": pd.Categorical(rng.choice(["2", "10", f"x{number}"], cells)),
        },
        index=[f"c{i}" for i in range(cells)],
    )
    var = pd.DataFrame(
        {"length": [len(name) for name in genes], "own": number, f"only{number}": 0.5}, index=genes
    )
    part = anndata.AnnData(
        obs=obs, var=var, uns={"same": 1, "deep": {"own": number, f"k{number}": "v", "s": "s"}}
    )
    part.X = matrix(len(genes))
    part.layers["counts"] = matrix(len(genes))
    part.obsm["X_pca"] = rng.random((cells, maker.pick([2, 3])))
    part.obsp["graph"] = matrix(cells)
    part.varm["loadings"] = np.array([[len(name), 1.5] for name in genes])
    return part


def plain(column):
    return [None if pd.isna(value) else value for value in column.astype(object)]


@pytest.mark.parametrize("seed", range(20))
def test_equals_anndata(seed):
    maker = Maker(seed)
    axis, join = seed % 2, ("inner", "outer")[seed // 2 % 2]
    merge = (None, "same", "unique", "first", "only")[seed % 5]
    parts = [random_part(maker, number, same_genes=seed % 7 == 0) for number in range(3)]
    parts = [part.T if axis else part for part in parts]
    flags = [
        "--axis",
        ("obs", "var")[axis],
        "--join",
        join,
        "--label",
        "batch",
        "--index-unique",
        "_",
    ]
    flags += ["--merge", merge or "drop", "--uns-merge", merge or "drop", "--memory", "1M"]
    ours = concat(*saved(*parts), *flags)[0]
    theirs = anndata.concat(
        dict(zip("abc", parts, strict=True)),
        axis=axis,
        join=join,
        label="batch",
        index_unique="_",
        merge=merge,
        uns_merge=merge,
        pairwise=True,
    )
    for slot in ("obs", "var"):
        table, expected = getattr(ours, slot), getattr(theirs, slot)
        assert table.index.tolist() == expected.index.tolist()
        assert {name: plain(table[name]) for name in table} == {
            name: plain(expected[name]) for name in expected
        }
    np.testing.assert_array_equal(dense(ours.X), dense(theirs.X))
    assert scipy.sparse.issparse(ours.X) == scipy.sparse.issparse(theirs.X)
    for slot in ("layers", "obsm", "varm", "obsp", "varp"):
        expected = {key: value for key, value in getattr(theirs, slot).items() if key is not None}
        assert set(getattr(ours, slot)) - {None} == set(expected)
        for key, value in expected.items():
            np.testing.assert_array_equal(dense(getattr(ours, slot)[key]), dense(value))
    assert_same_element(ours.uns, theirs.uns)


@pytest.mark.parametrize("seed", range(40, 46))
def test_undoes_a_split(seed):
    maker = Maker(seed)
    while min((data := maker.dataset()).shape) < 3:
        pass
    data.obs["part"] = np.where(np.arange(data.n_obs) < 2, "a", "b").astype(object)
    run("convert", save(data), "-o", "whole.h5ad")
    run("split", "in.h5ad", "--by", "part", "-o", "parts")
    ours = concat("parts/a.h5ad", "parts/b.h5ad", "--merge", "same", "--uns-merge", "same")[0]
    whole = read("whole.h5ad")
    for slot in ("X", "layers", "var", "varm", "varp"):
        assert_same_element(getattr(ours, slot), getattr(whole, slot))
    assert set(ours.obsm) == set(whole.obsm)
    for key, value in whole.obsm.items():
        # A split drops the categories that a part does not use.
        if isinstance(value, pd.DataFrame):
            assert ours.obsm[key].astype(object).equals(value.astype(object))
        else:
            assert_same_element(ours.obsm[key], value)
    assert {name: plain(ours.obs[name].dropna()) for name in ours.obs} == {
        name: plain(whole.obs[name].dropna()) for name in whole.obs
    }
    if whole.raw is not None:
        assert_same(ours.raw.X, whole.raw.X)


def test_keeps_what_only_some_have():
    first = small(obs={"n": [1, 2, 3, 2**60 + 1], "ok": True, "note": list("wxyz"), "mixed": 1.5})
    first.obsp["graph"] = scipy.sparse.eye(4, format="csr")
    first.layers["extra"] = np.ones((4, 3), "i4")
    second = small(cells=2, obs={"f": np.float32(0.5), "mixed": "text"})
    ours, summary = concat(*saved(first, second))
    assert plain(ours.obs["n"]) == [1, 2, 3, 2**60 + 1, None, None]
    assert plain(ours.obs["ok"]) == [True] * 4 + [None] * 2
    assert plain(ours.obs["note"]) == [*"wxyz", None, None]
    assert plain(ours.obs["f"]) == [None] * 4 + [0.5] * 2
    assert plain(ours.obs["mixed"]) == ["1.5"] * 4 + ["text"] * 2
    assert dense(ours.obsp["graph"]).diagonal().tolist() == [1, 1, 1, 1, 0, 0]
    assert "b.h5ad lacks it" in elements(summary, "left_out")["layers/extra"]
    assert "--index-unique" in elements(summary, "warnings")["obs"]
    assert np.isnan(concat("a.h5ad", "b.h5ad", "-j", "outer")[0].layers["extra"][4:]).all()
    filled = concat("a.h5ad", "b.h5ad", "-j", "outer", "--fill-value=-1")[0].layers["extra"]
    assert_same(filled, np.repeat([1, -1], [12, 6]).reshape(6, 3).astype("i4"))


def test_colours_follow_their_categories_and_raw_its_genes():
    first = small(obs={"k": pd.Categorical(list("bcbc"))}, uns={"k_colors": ["blue", "cyan"]})
    second = small(obs={"k": pd.Categorical(list("abab"))}, uns={"k_colors": ["amber", "black"]})
    first.raw, second.raw = small(genes=5), small(genes=6)[:, ::-1].copy()
    ours = concat(*saved(first, second), "--uns-merge", "first")[0]
    assert ours.obs["k"].cat.categories.tolist() == list("abc")
    assert list(ours.uns["k_colors"]) == ["amber", "blue", "cyan"]
    assert_same(ours.raw.X, anndata.concat([first, second]).raw.X)


def test_mixed_formats_and_dtypes_lose_nothing():
    write_loom(counts(3, 4, "u4") + np.uint32(2**24 + 1))
    run("convert", save(small()), "-o", "b.zarr")
    ours = concat("in.loom", "b.zarr", "--label", "sample")[0]
    assert_same(ours.X, np.vstack([counts(3, 4, "f8").T + 2**24 + 1, dense(small().X)]))
    assert ours.obs["sample"].tolist() == ["in"] * 4 + ["b"] * 4

    files = saved(small(X=np.full((4, 3), 2**53 + 1)), small())
    message = refusal("concat", *files, "-o", "new.h5ad")
    assert "new.h5ad: X: an integer beyond 2^53 would be rounded" in message


def test_refusals():
    repeated, other = small(), small()
    repeated.var_names, other.var_names = ["g0", "g0", "g1"], ["x", "y", "z"]
    saved(small(obs={"batch": 1}), repeated, other)
    command = ("concat", "-o", "new.h5ad", "a.h5ad")
    assert "b.h5ad: var: has the name g0 more than once" in refusal(*command, "b.h5ad")
    assert "x, y, z in c.h5ad" in refusal(*command, "c.h5ad")
    assert "--label" in refusal(*command, "a.h5ad", "--label", "batch")
    assert "1 name for 2 files" in refusal(*command, "a.h5ad", "--keys", "one", status=2)
    assert concat("b.h5ad", "b.h5ad")[0].var_names.tolist() == ["g0", "g0", "g1"]


def test_500_inputs_with_few_open_files():
    data = small(obs={"k": pd.Categorical(list("abab"))})
    save(data, "0.h5ad", compression="gzip")
    for suffix in ("loom", "zip"):
        run("convert", "0.h5ad", "-o", f"0.{suffix}")
    files = [f"{i + 1}.{('h5ad', 'loom', 'zip')[i % 3]}" for i in range(500)]
    for name in files:
        shutil.copy("0." + name.split(".")[1], name)
    ours = concat(
        *files,
        "--label",
        "file",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )[0]
    assert_same(ours.X, scipy.sparse.vstack([data.X] * 500))
    assert ours.obs["file"].tolist() == [str(i // 4 + 1) for i in range(2000)]


def test_booleans_do_not_become_numbers_unsaid():
    for path, dtype in [("a.h5ad", "u1"), ("b.h5ad", "?")]:
        flags = np.array([1, 0, 1, 0], dtype)
        save(small(obs={"keep": flags}, var={"chosen": flags[:3]}), path)
    said = run("concat", "a.h5ad", "b.h5ad", "--merge", "same", "-o", "out.h5ad").stderr
    assert "Warning: obs/keep: is boolean in only some inputs" in said
    assert "Left out: var: chosen" in said
