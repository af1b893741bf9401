"""`adata subset` and `adata split`, against anndata's own indexing and pandas."""

import csv
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from datasets import Maker, assert_same_dataset, save, small
from looms import counts, read_loom, write_loom
from reads import raw, simulate
from support import assert_same, dense, elements, findings, read, refusal, run


def subset(*flags, source="in.h5ad", output="out.h5ad"):
    summary = json.loads(
        run("subset", source, *flags, "-o", output, "--overwrite", "--json").stdout
    )
    return read(output), summary


def random_dataset(seed):
    maker = Maker(seed)
    while 0 in (data := maker.dataset()).shape:
        pass
    return maker.rng, data


def indexed(data, cells, genes):
    """As anndata gives it, which drops unused categories even along an axis that is not cut."""
    part = data[cells, genes].copy()
    for side, mask in (("obs", cells), ("var", genes)):
        if mask.all():
            setattr(part, side, getattr(data, side))
            setattr(part, side + "m", getattr(data, side + "m"))
            continue
        # Only the newer versions do this too.
        for table in getattr(part, side + "m").values():
            for name in table.select_dtypes("category") if hasattr(table, "columns") else ():
                table[name] = table[name].cat.remove_unused_categories()
    return part


@pytest.mark.parametrize("seed", range(12))
def test_subset_equals_indexing(seed):
    rng, data = random_dataset(seed)
    cells, genes = (rng.random(n) < rng.choice([0.1, 0.6, 1]) for n in data.shape)
    cells[-1] = genes[0] = True
    data.obs["keep"], data.var["keep"] = cells, genes
    save(data, compression="gzip")
    suffix, *form = (".zarr", "--zarr-format", "2") if seed % 4 == 0 else (".h5ad",)
    flags = ("-q", "keep", "--var-query", "keep == 1", "--memory", "1M")
    ours = subset(*flags, *form, output=f"out{suffix}")[0]
    run("convert", "in.h5ad", "-o", f"whole{suffix}", *form)
    assert_same_dataset(ours, indexed(read(f"whole{suffix}"), cells, genes))


@pytest.mark.parametrize("seed", range(20, 28))
def test_split_equals_indexing(seed):
    rng, data = random_dataset(seed)
    side = ("obs", "var")[seed % 2]
    labels = rng.choice(["a", "b", "c"], data.shape[seed % 2])
    getattr(data, side)["part"] = np.sort(labels) if seed % 4 == 0 else labels
    save(data, compression="gzip")
    run("convert", "in.h5ad", "-o", "whole.h5ad")
    run("split", "in.h5ad", "--by", "part", "--axis", side, "-o", "parts", "--memory", "1M")
    whole = read("whole.h5ad")
    for label in set(labels):
        masks = [np.ones(n, bool) for n in data.shape]
        masks[seed % 2] = (getattr(whole, side)["part"] == label).to_numpy()
        ours = read(f"parts/{label}.h5ad")
        assert_same_dataset(ours, indexed(whole, *masks))
        assert getattr(ours.X, "format", None) == getattr(whole.X, "format", None)


OBS = {
    "n": np.array([2**53 + 1, 2**53, 5, -1]),
    "score": np.array([0.1, 0.2, np.nan, 1e-3], "f4"),
    "cell type": pd.Categorical(["B cell", "T", None, "and"]),
    "grade": pd.Categorical(["low", "high", "mid", None], ["low", "mid", "high"], ordered=True),
    "ok": pd.array([True, False, None, True], "boolean"),
    "cluster": pd.Categorical([3, 10, 3, 7]),
}


@pytest.mark.parametrize(
    "query, rows",
    [
        ("n == 9007199254740993", [0]),
        ("n>4.5 AND n<=5", [2]),
        ("score == 0.1 or score < 1e-2", [0, 3]),
        ("score != 0.1", [1, 2, 3]),
        ("score == nan", [2]),
        ("not (score > 0.05)", [2, 3]),
        ("'cell type' in (\"B cell\", 'and')", [0, 3]),
        ("`cell type` == ''", [2]),
        ("'cell type' not in T,and and ok", [0]),
        ("grade >= mid", [1, 2]),
        ("ok == FALSE or ok and n < 0", [1, 3]),
        ("cluster > 5", [1, 3]),
        ("obs_names in [c1, c2]", [1, 2]),
    ],
)
def test_queries(query, rows):
    save(small(obs=OBS))
    assert subset("-q", query)[0].obs_names.tolist() == [f"c{i}" for i in rows]


@pytest.mark.parametrize(
    "query, cause, status",
    [
        ("n > ", "needs a value at its end", 2),
        ("n > 1 & ok", "'and', 'or' or the end at '& ok'", 2),
        ("(" * 500, "nested", 2),
        ("Score > 1", "it has score", 1),
        ("'cell type' < T", "without an order", 1),
        ("n == many", "holds numbers", 1),
        ("n == 77", "no row meets", 1),
        ("'cell type' == Tcell", "no row has the value Tcell", 1),
    ],
)
def test_bad_queries(query, cause, status):
    save(small(obs=OBS))
    assert cause in refusal("subset", "in.h5ad", "-q", query, "-o", "out.h5ad", status=status)


def test_name_lists_as_people_save_them():
    data = small()
    data.obs_names = ["c0", "a,b", "Cd4", "c0"]
    save(data)
    for text in (
        "c0\nCd4\n",
        '\ufeffMy cells\r\n\r\n,x\r\n1,"CD4"\r\n2,"c0"\r\n,\r\n',
        " Cd4 \rc0;7",
    ):
        Path("cells.txt").write_text(text)
        assert subset("--obs", "cells.txt")[0].obs_names.tolist() == ["c0", "Cd4", "c0"]
    Path("cells.txt").write_text("a,b\nnobody\n")
    ours, summary = subset("--obs", "cells.txt")
    assert ours.obs_names.tolist() == ["a,b"]
    assert "nobody" in elements(summary, "warnings")["cells.txt"]
    command = ("subset", "in.h5ad", "-o", "new.h5ad")
    assert "such as g0" in refusal(*command, "--var", "cells.txt")
    Path("cells.txt").write_text("c0,Cd4\n")
    assert "row 1: could mean any of" in refusal(*command, "--obs", "cells.txt")


def test_colours_and_raw():
    data = small(
        obs={"k": pd.Categorical(list("cabc"))}, uns={"k_colors": ["red", "green", "blue"]}
    )
    data.raw = small(genes=5)[:, ::-1].copy()
    save(data)
    ours = subset("-q", "k != b", "--var-query", "var_names != g1")[0]
    assert dict(zip(ours.obs["k"].cat.categories, ours.uns["k_colors"], strict=True)) == {
        "a": "red",
        "c": "blue",
    }
    assert ours.raw.shape == (3, 5)
    ours = subset("--var-query", "var_names != g1", "--subset-raw")[0]
    assert_same(ours.raw.X, data.raw[:, ["g2", "g0"]].X)


def test_loom_to_loom_and_in_place():
    write_loom(counts(), {"layers/spliced": counts(seed=1)})
    run("subset", "in.loom", "-q", "obs_names in c1,c3", "-o", "out.loom")
    ours = read_loom("out.loom", X_name="")
    np.testing.assert_array_equal(dense(ours.X), counts().T[[1, 3]])
    np.testing.assert_array_equal(dense(ours.layers["spliced"]), counts(seed=1).T[[1, 3]])

    save(small())
    assert "exactly one" in refusal("subset", "in.h5ad", "-q", "obs_names == c1", status=2)
    run("subset", "in.h5ad", "-q", "obs_names == c1", "--inplace")
    assert_same(read("in.h5ad").X, small().X[[1]])


@pytest.mark.footprinting
def test_history_is_extended():
    simulate("direct", reads=12, length=500)
    raw("direct", "sim.bam", fasta="sim.fa")
    run("split", "raw.h5ad", "--by", "Barcode", "-o", "parts")
    parts = sorted(Path("parts").glob("*.h5ad"))
    run("concat", *parts, "--merge", "same", "--uns-merge", "same", "-o", "all.h5ad")
    history = read("all.h5ad").uns["smftools"]["history"]
    assert [step["step"] for step in history.values()] == ["load", "split", "concat"]
    assert findings("all.h5ad")[0] == {}
    assert_same(read("all.h5ad")[read("raw.h5ad").obs_names].X, read("raw.h5ad").X)


def test_labels_stay_text():
    labels = ["../up", "=1+1", "A", "a", "NA", None, "rare"]
    save(small(cells=13, obs={"k": pd.Categorical(labels[:6] * 2 + labels[6:])}))
    command = ("split", "in.h5ad", "-b", "k", "-o", "parts", "--min-size", "2")
    run(*command, "--dry-run")
    assert os.listdir() == ["in.h5ad"]
    assert "rare" in elements(json.loads(run(*command, "--json").stdout), "left_out")["obs/k"]
    rows = list(csv.DictReader(Path("parts/in_manifest.csv").read_text().splitlines()))
    assert [row["label"] for row in rows] == ["../up", "'=1+1", "A", "a", "NA", "NA_1"]
    assert len({name.lower() for name in os.listdir("parts")}) == 7
    for first, row in enumerate(rows):
        assert read(f"parts/{row['file']}").obs_names.tolist() == [f"c{first}", f"c{first + 6}"]
    assert "--overwrite" in refusal(*command)
