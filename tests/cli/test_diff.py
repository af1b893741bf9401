"""diff: what it calls the same, what it calls different, and what it admits it did not compare."""

import json
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import scope_looms
from datasets import Maker, save, small
from looms import counts, graph, write_loom
from support import ADATA, CORPUS, convert, corpus_files, elements, read, run


def differences(first, second, *flags):
    result = subprocess.run(
        [ADATA, "diff", first, second, "--json", *flags], capture_output=True, text=True
    )
    assert result.stdout, result.stderr
    found = json.loads(result.stdout)
    assert result.returncode == (0 if found["same"] else 1)
    return elements(found, "differences")


def example():
    return small(
        obs={"kind": pd.Categorical(list("abab"))},
        obsm={"X_pca": np.ones((4, 2))},
        uns={"k": {"n": 15}},
    )


@pytest.mark.parametrize("seed", range(500, 512))
def test_copies_in_any_layout_do_not_differ(seed):
    maker = Maker(seed)
    convert(save(maker.dataset()), "out.zarr", "--layout", maker.pick(["csr", "csc", "dense"]))
    assert differences("in.h5ad", "out.zarr") == differences("out.zarr", "in.h5ad") == {}


def set_value(container, key, value):
    container[key] = value


@pytest.mark.parametrize(
    "edit, path, message",
    [
        (lambda d: set_value(d.X, (2, 1), 9), "X", "at [2, 1]: 2.0 against 9.0"),
        (lambda d: set_value(d.X, (0, 0), 9), "X", "at [0, 0]: 0.0 against 9.0"),
        (
            lambda d: set_value(d.obsm["X_pca"], (3, 0), np.nan),
            "obsm/X_pca",
            "at [3, 0]: 1.0 against nan",
        ),
        (
            lambda d: set_value(d.obsm, "X_pca", np.ones((4, 3))),
            "obsm/X_pca",
            "shape: 4 x 2 against 4 x 3",
        ),
        (
            lambda d: set_value(d.obs, "kind", pd.Categorical(list("abaa"))),
            "obs/kind",
            "at [3]: 'b' against 'a'",
        ),
        (
            lambda d: set_value(d.obs, "kind", pd.Categorical(["a", None, "a", "b"])),
            "obs/kind",
            "at [1]: missing only in the second",
        ),
        (
            lambda d: set_value(d.obs, "kind", pd.Categorical(list("abab"), ["b", "a"])),
            "obs/kind/(categories)",
            "at [0]: 'a' against 'b'",
        ),
        (
            lambda d: setattr(d, "var_names", ["g0", "g1", "x"]),
            "var/(index)",
            "at [2]: 'g2' against 'x'",
        ),
        (lambda d: set_value(d.uns["k"], "n", "15"), "uns/k/n", "15 against '15'"),
        (lambda d: set_value(d.uns, "k", 1), "uns/k", "kind: a mapping against a scalar"),
        (lambda d: d.obsm.pop("X_pca"), "obsm/X_pca", "only in the first"),
        (lambda d: setattr(d, "raw", d), "raw", "only in the second"),
    ],
)
def test_diff_says_where(edit, path, message):
    edited = example()
    edit(edited)
    assert differences(save(example()), save(edited, "edited.h5ad")) == {path: message}


def test_tolerance_and_form():
    save(small(X=np.full((4, 3), 100, "i4")))
    save(small(X=np.full((4, 3), 100.5)), "near.h5ad")
    assert differences("in.h5ad", "near.h5ad", "--atol", "0.4")
    assert not differences("in.h5ad", "near.h5ad", "--rtol", "0.01")
    assert (
        "Form: X: int32 against float64"
        in run("diff", "in.h5ad", "near.h5ad", "--tolerance", 1).stdout
    )
    run("diff", "in.h5ad", "near.h5ad", "--tolerance", 1, "--strict", status=1)


def test_what_a_conversion_loses_is_a_difference():
    convert(write_loom(counts(), graph("col_graphs/bad", [0], [9], [1.0])), "out.h5ad")
    assert list(differences("in.loom", "out.h5ad")) == ["col_graphs/bad"]
    write_loom(counts(), graph("col_graphs/bad", [0], [9], [2.0]), path="other.loom")
    assert list(differences("in.loom", "other.loom")) == ["col_graphs/bad"]

    columns = {
        "big": pd.array([2**53 + 1, None, 0, 0], "Int64"),
        "few": pd.array([1, None, 0, 0], "Int8"),
    }
    convert(save(small(obs=columns, uns={"title": "kept"})), "out.loom")
    assert list(differences("in.h5ad", "out.loom")) == ["obs/big"]


@pytest.mark.parametrize(
    "first, second, message",
    [
        (np.array([True, False] * 2), np.array([1, 0] * 2, "u1"), "type: bool against uint8"),
        (
            pd.array([True, None] * 2),
            np.array([1, np.nan] * 2),
            "type: nullable bool against float64",
        ),
        (pd.Categorical(list("abab")), list("abab"), "type: a categorical against "),
        (
            np.array([3, 1] * 2),
            pd.Categorical([3, 1] * 2),
            "type: int64 against a categorical of int64",
        ),
        (
            pd.Categorical([True, False] * 2),
            pd.Categorical([1, 0] * 2),
            "type: a categorical of bool against a categorical of int64",
        ),
    ],
)
def test_a_type_that_behaves_otherwise_is_a_difference(first, second, message):
    save(small(obs={"k": first}))
    found = differences("in.h5ad", save(small(obs={"k": second}), "b.h5ad"))
    assert list(found) == ["obs/k"]
    assert found["obs/k"].startswith(message)


def test_long_strings_are_shown_where_they_part():
    save(small(uns={"note": "é" * 5000 + "left" + "z" * 5000}))
    save(small(uns={"note": "é" * 5000 + "right" + "z" * 5000}), "other.h5ad")
    message = differences("in.h5ad", "other.h5ad")["uns/note"]
    assert message.startswith("from character 5,001: ...ééé")
    assert "éleftz" in message
    assert "érightz" in message
    assert len(message) < 250


def test_what_was_not_read_is_listed_and_never_called_the_same():
    with h5py.File(save(small()), "r+") as file:
        file["X"].attrs["units"] = "counts"
    convert("in.h5ad", "out.h5ad")
    said = run("diff", "in.h5ad", "out.h5ad", status=1).stdout
    assert said.startswith("Not compared: X: not read from the first: only its attributes units")
    assert "the same" not in said


SYMBOLS, IDS = ["CD3E", "CD8A", "MS4A1"], [f"ENSG0000000000{i}" for i in range(3)]
LAYERS = {"spliced": counts(4, 3, seed=1), "unspliced": counts(4, 3, seed=2)}


def with_genes(names, **columns):
    data = small(var=columns)
    data.var_names = names
    return data


@pytest.mark.parametrize(
    "make, flags",
    [
        (lambda: with_genes(SYMBOLS, gene_ids=IDS), ()),
        (lambda: with_genes(IDS, feature_name=pd.Categorical(SYMBOLS)), ()),
        (lambda: with_genes(SYMBOLS, Accession=pd.Categorical(IDS), Gene=SYMBOLS), ()),
        (lambda: with_genes(list("abc"), Accession=IDS, Gene=SYMBOLS), ()),
        (lambda: small(layers=LAYERS), ()),
        (lambda: small(X=LAYERS["spliced"], layers=LAYERS), ()),
        (lambda: small(layers=LAYERS | {"matrix": counts(4, 3, seed=3)}), ()),
        (lambda: small(layers=LAYERS), ("--layer", "unspliced")),
        (lambda: small(layers={"counts": counts(4, 3)}), ("--layer", "counts")),
        (lambda: small(obsm={"one": np.ones((4, 1))}, uns={"a": ["x"], "b": True}), ()),
        (lambda: example_for_scope(), ("--scope", "--clusterings", "kind")),
    ],
)
def test_a_sound_loom_is_the_same_until_a_value_changes(make, flags):
    convert(save(make()), "out.loom", *flags)
    assert differences("in.h5ad", "out.loom") == differences("out.loom", "in.h5ad") == {}
    with h5py.File("out.loom") as file:
        paths = ["matrix", *(f"layers/{name}" for name in file["layers"])]
        paths += [f"row_attrs/{name}" for name in file["row_attrs"]]
    for path in paths:
        convert("in.h5ad", "out.loom", *flags)
        with h5py.File("out.loom", "r+") as file:
            file[path][1] = "other" if file[path].ndim == 1 else 77
        assert differences("in.h5ad", "out.loom"), path


def example_for_scope():
    obs = {"kind": pd.Categorical(list("abab")), "n": np.arange(4), "ok": [True, False] * 2}
    return small(obs=obs, obsm={"X_umap": counts(4, 2), "spatial": counts(4, 2, seed=1)})


def test_a_lost_main_matrix_is_a_difference():
    write_loom(counts(), {"layers/spliced": counts(seed=1)})
    convert("in.loom", "out.h5ad")
    with h5py.File("out.h5ad", "r+") as file:
        del file["layers/matrix"]
    assert differences("in.loom", "out.h5ad") == {"layers/matrix": "only in the first"}


@pytest.mark.parametrize("make", [scope_looms.pyscenic, scope_looms.aucell])
@pytest.mark.parametrize("encode", [json.dumps, scope_looms.compressed])
def test_a_scope_round_trip_is_the_same(make, encode):
    convert(scope_looms.write(*make(), encode), "a.h5ad")
    convert("a.h5ad", "back.loom", "--scope")
    convert("back.loom", "b.h5ad")
    for pair in [("in.loom", "back.loom"), ("a.h5ad", "back.loom"), ("a.h5ad", "b.h5ad")]:
        assert differences(*pair) == {}


@pytest.mark.parametrize(
    "edit, place",
    [
        (lambda m: set_value(m["ownKey"], "quote", "other"), "/ownKey/quote"),
        (lambda m: m["annotations"][0].pop("colors"), "/annotations/Tissue/colors"),
        (lambda m: m["annotations"][0]["values"].reverse(), "/annotations/Tissue/values/0"),
        (lambda m: m["embeddings"][1].pop("trajectory"), "/embeddings/UMAP/trajectory"),
        (lambda m: set_value(m["clusterings"][0], "group", "mine"), "/clusterings/Tissue/group"),
        (
            lambda m: m["clusterings"][0]["clusters"][0].pop("cell_type_annotation"),
            "/clusterings/Tissue/clusters/2/cell_type_annotation",
        ),
    ],
)
def test_metadata_is_compared_as_json(edit, place):
    members, metadata = scope_looms.vsn()
    members["col_attrs/Clusterings"]["5"][-1] = -1
    convert(scope_looms.write(members, metadata), "a.h5ad")
    scope_looms.write(members, metadata, lambda m: json.dumps(m, indent=4, sort_keys=True))
    assert differences("in.loom", "a.h5ad") == {}
    edit(metadata)
    found = differences(scope_looms.write(members, metadata), "a.h5ad")
    assert list(found) == ["uns/scope/metadata"]
    assert found["uns/scope/metadata"].startswith(f"at {place}: ")


def check_summary_against_diff(source, target, *flags):
    """Returns whether the conversion was made. SCope refuses scaled data, and a loom needs X."""
    result = run("convert", source, "-o", target, "--json", *flags, status=None)
    if result.returncode != 0:
        assert target.endswith(".loom")
        assert "Error: " in result.stderr
        assert ": X: " in result.stderr or "compound type" in result.stderr
        return False
    summary, found = json.loads(result.stdout), differences(source, target)
    if summary["left_out"]:
        assert found, (target, summary["left_out"])
    elif not summary["warnings"] and not summary["renamed"]:
        assert not found, target
    return True


def check_every_direction(source):
    for target, *flags in [("a.h5ad",), ("a.zarr",), ("a.loom",), ("scope.loom", "--scope")]:
        if check_summary_against_diff(source, target, *flags) and target != "a.zarr":
            onward = [("loom",), ("scope.loom", "--scope")] if target == "a.h5ad" else [("h5ad",)]
            for ending, *more in onward:
                check_summary_against_diff(target, f"{target}.{ending}", *more)


@pytest.mark.sweep(20)
@pytest.mark.corpus
@pytest.mark.long
@pytest.mark.parametrize(
    "path",
    [f"{kind}/{name}" for kind in ("loom", "h5ad", "zarr", "tenx") for name in corpus_files(kind)],
)
def test_the_summary_and_diff_agree_on_real_files(path):
    check_every_direction(CORPUS / path)


@pytest.mark.parametrize("seed", range(520, 530))
def test_the_summary_and_diff_agree_on_random_files(seed):
    data = Maker(seed).dataset()
    # Without what a loom never holds, so that most summaries are clean and the check has teeth.
    del data.raw
    data.uns = {
        key: value
        for key, value in data.uns.items()
        if np.ndim(value) < 2 and isinstance(value, str | np.generic)
    }
    for slot in (data.obsm, data.varm):
        for key in [key for key in slot if not isinstance(slot[key], np.ndarray)]:
            del slot[key]
    check_every_direction(save(data))


def test_an_x_that_is_left_only_as_a_layer():
    save(small(layers={"counts": counts(4, 3), "lognorm": small().X}))
    assert list(elements(convert("in.h5ad", "out.loom", "--layer", "counts"), "renamed")) == ["X"]
    assert differences("in.h5ad", "out.loom", "--layer", "counts") == {}
    assert list(differences("in.h5ad", "out.loom")) == ["X"]


def test_the_index_of_a_table_in_uns_keeps_its_type():
    index = pd.CategoricalIndex(["z", "b"], ["b", "z", "a"], ordered=True)
    convert(save(small(uns={"t": pd.DataFrame({"n": [1, 2]}, index)})), "out.h5ad")
    pd.testing.assert_index_equal(read("out.h5ad").uns["t"].index, index)
    assert differences("in.h5ad", "out.h5ad", "--strict") == {}
    save(small(uns={"t": pd.DataFrame({"n": [1, 2]}, ["z", "b"])}), "plain.h5ad")
    assert list(differences("in.h5ad", "plain.h5ad")) == ["uns/t/(index)"]


def test_a_lost_record_of_scope_is_a_difference():
    convert(scope_looms.write(*scope_looms.pyscenic()), "a.h5ad")
    with h5py.File("a.h5ad", "r+") as file:
        del file["uns/scope/clusterings"]
    assert list(differences("in.loom", "a.h5ad")) == ["uns/scope/clusterings"]


def test_stored_zeros_are_a_change_of_form():
    with_zero = scipy.sparse.csr_matrix(([0.0, 1.0], [1, 2], [0, 2, 2, 2, 2]), (4, 4))
    save(small(obsp={"d": with_zero}))
    save(small(obsp={"d": scipy.sparse.csr_matrix(with_zero.toarray())}), "other.h5ad")
    said = run("diff", "in.h5ad", "other.h5ad").stdout
    assert "Form: obsp/d: 2 stored values against 1 stored value" in said
