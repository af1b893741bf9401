"""`adata attach`: matching cells and genes, and never guessing."""

import json

import numpy as np
import pandas as pd
import pytest

from datasets import Maker, assert_same_dataset, save, small
from looms import counts, text, write_loom
from support import dense, elements, read, refusal, run

RNG = np.random.default_rng(0)
BARCODES = ["".join(RNG.choice(list("ACGT"), 16)) for _ in range(600)]
IDS = [f"ENSG{i:011d}" for i in range(5)]
SYMBOLS = ["A", "B", "C", "D", "E"]


def loom(name, cells, ids=IDS, symbols=SYMBOLS):
    """Returns its unspliced counts, cells x genes."""
    spliced, unspliced = (
        counts(len(ids), len(cells), "u2", seed + ord(name[0]), 0.8) for seed in (0, 100)
    )
    members = {
        "col_attrs/CellID": text(*cells),
        "row_attrs/Accession": text(*ids),
        "row_attrs/Gene": text(*symbols),
    }
    write_loom(
        spliced,
        members | {"layers/spliced": spliced, "layers/unspliced": unspliced},
        path=f"{name}.loom",
    )
    return unspliced.T


def velocyto(name, barcodes, **genes):
    return loom(name, [f"{name}:{barcode}x" for barcode in barcodes], **genes)


def analysed(cells, genes=SYMBOLS, **slots):
    data = small(len(cells), len(genes), **slots)
    data.obs_names, data.var_names = cells, genes
    save(data)


def attach(*arguments):
    result = run("attach", "in.h5ad", *arguments, "-o", "out.h5ad", "--overwrite", "--json")
    data = read("out.h5ad")
    return dense(data.layers["unspliced"]), data, json.loads(result.stdout)


def refused(*arguments):
    return refusal("attach", "in.h5ad", *arguments, "-o", "new.h5ad")


@pytest.mark.parametrize(
    "form", ["{s}_{b}", "{s}_{b}-1", "{b}-1-{s}", "{b}_{s}", "{S}#{b}-1", "{s}:{b}x", "{b}.1_{s}"]
)
def test_samples_by_name(form):
    first, second = velocyto("a", BARCODES[:4]), velocyto("b", BARCODES[2:6])
    order = [("b", 3), ("a", 3), ("a", 0), ("b", 5), ("b", 2)]
    analysed([form.format(s=sample, S=sample.upper(), b=BARCODES[i]) for sample, i in order])
    layer, _, summary = attach("a.loom", "b.loom")
    np.testing.assert_array_equal(layer, [second[1], first[3], first[0], second[3], second[0]])
    assert summary["cells_by_name" if ":" in form else "cells_by_sample_and_barcode"] == 5


def test_a_shared_barcode_is_never_guessed():
    first, second = velocyto("a", BARCODES[:4]), velocyto("b", BARCODES[3:6])
    cells = [f"{BARCODES[3]}-1", f"{BARCODES[3]}-2", f"{BARCODES[0]}-2"]
    analysed(
        cells,
        obs={"sample": list("baa"), "group": pd.Categorical(["treated", "control", "control"])},
    )
    message = refused("a.loom", "b.loom")
    assert f"could be a:{BARCODES[3]}x in a.loom or b:" in message
    assert "--sample-column" in message
    assert "--keys" in refused("a.loom", "b.loom", "--sample-column", "group")
    assert "could be" in refused("a.loom")
    for flags in (
        ["--sample-column", "sample"],
        ["--keys", "2,1"],
        ["--sample-column", "group", "--keys", "control,treated"],
    ):
        np.testing.assert_array_equal(
            attach("a.loom", "b.loom", *flags)[0], [second[0], first[3], first[0]]
        )


def test_a_sample_without_a_loom_gets_nothing_from_another():
    first = velocyto("a", BARCODES[:3])
    analysed([f"a_{BARCODES[0]}", f"c_{BARCODES[1]}"])
    message = refused("a.loom")
    assert f"no match for 1 of its 2 cells (1 matched), such as c_{BARCODES[1]}" in message
    assert "--drop-unmatched" in message
    assert "--keep-unmatched" in message
    both = ("--keep-unmatched", "--drop-unmatched")
    refusal("attach", "in.h5ad", "a.loom", *both, "-o", "new.h5ad", status=2)
    layer, data, summary = attach("a.loom", "--keep-unmatched")
    np.testing.assert_array_equal(layer, [first[0], [0] * 5])
    assert data.obs["attached"].tolist() == [True, False]
    assert "not measured" in elements(summary, "warnings")["obs"]
    assert attach("a.loom", "--drop-unmatched")[1].n_obs == 1

    analysed([f"{BARCODES[0]}-1", f"{BARCODES[1]}-2"])
    assert "both the cells like" in refused("a.loom")


def test_barcodes_alone_must_overlap_beyond_chance():
    first = velocyto("possorted_X1", BARCODES[:300])
    analysed([f"ctrl_{barcode}-1" for barcode in BARCODES[299:49:-1]])
    layer, _, summary = attach("possorted_X1.loom")
    np.testing.assert_array_equal(layer, first[299:49:-1])
    assert summary["cells_by_barcode"] == 250
    analysed([f"{barcode}-1" for barcode in BARCODES[297:]])
    assert "share only 3 barcodes" in refused("possorted_X1.loom")
    analysed([f"{barcode}-1" for barcode in BARCODES[300:]])
    message = refused("possorted_X1.loom")
    assert BARCODES[300] in message
    assert BARCODES[0] in message


def test_names_that_the_barcodes_contradict():
    first, second = velocyto("1", BARCODES[:100]), velocyto("2", BARCODES[97:200])
    analysed([f"{b}-1-0" for b in BARCODES[:100]] + [f"{b}-1-1" for b in BARCODES[97:200]])
    assert "share 3 barcodes with those, and 103 with those like 2:" in refused("1.loom", "2.loom")
    assert "but they share 3" in refused("1.loom", "2.loom", "--keys", "1,0")
    assert "share only 3" in refused("1.loom", "--keys", "1")
    np.testing.assert_array_equal(
        attach("1.loom", "2.loom", "--keys", "0,1")[0], np.r_[first, second]
    )
    analysed([f"pbmc_{BARCODES[98]}-2", f"pbmc_{BARCODES[98]}-1"])
    np.testing.assert_array_equal(
        attach("1.loom", "2.loom", "--keys", "1,2")[0], [second[1], first[98]]
    )


def test_replaced_layers_get_new_flags_and_antibodies_nothing():
    velocyto("a", BARCODES[:1])
    velocyto("b", BARCODES[1:2])
    types = ["Gene Expression", "Antibody Capture"]
    analysed([f"a_{BARCODES[0]}", f"b_{BARCODES[1]}"], ["A", "B"], var={"feature_types": types})
    attach("a.loom", "--keep-unmatched")[1].write_h5ad("in.h5ad")
    data = attach("b.loom", "--replace-layers", "--keep-unmatched")[1]
    assert data.obs.to_dict("list") == {"attached": [False, True]}
    assert data.var["attached"].tolist() == [True, False]


def test_merged_looms_and_plates():
    merged = loom("m", [f"{sample}:{BARCODES[0]}x" for sample in "ab"] + ["run:P1_A01.bam"])
    analysed([f"b_{BARCODES[0]}-1", "P1_A01", f"a_{BARCODES[0]}-1"])
    np.testing.assert_array_equal(attach("m.loom")[0], merged[[1, 2, 0]])


@pytest.mark.parametrize("in_loom", ["run:{}x", "run:{}", "{}", "run_{}", "{}-1"])
@pytest.mark.parametrize("numbers", [[101, 2002, 30003, 44], [0, 1, 2, 3], [7, 10**11, 10**18, 5]])
def test_numbers_as_names(in_loom, numbers):
    source = loom("run", [in_loom.format(number) for number in numbers])
    analysed([str(numbers[i]) for i in (2, 0, 3)])
    np.testing.assert_array_equal(attach("run.loom")[0], source[[2, 0, 3]])


@pytest.mark.parametrize("form", ["{s}_{n}", "{n}_{s}", "{n}-1-{s}", "{s}_{n}-1", "{s}:{n}x"])
@pytest.mark.parametrize("samples", [("a", "b"), ("day_1", "day_2")])
def test_numbers_with_samples(form, samples):
    first, second = (velocyto(sample, [1, 2, 11, 12]) for sample in samples)
    cells = [(1, 11), (0, 11), (0, 1), (1, 2)]
    analysed([form.format(s=samples[sample], n=number) for sample, number in cells])
    layer = attach(*(f"{sample}.loom" for sample in samples))[0]
    np.testing.assert_array_equal(layer, [second[2], first[2], first[0], second[1]])


def test_numbers_that_every_sample_has_pair_none():
    source = velocyto("stim", range(1, 9))
    analysed([f"ctrl_{number}" for number in range(1, 9)])
    assert "only their numbers" in refused("stim.loom")
    np.testing.assert_array_equal(attach("stim.loom", "--keys", "ctrl")[0], source)
    velocyto("other", range(1, 9))
    analysed(list("123"))
    assert "could be" in refused("stim.loom", "other.loom")


def test_the_summary_is_of_the_result_and_not_of_the_looms():
    velocyto("a", BARCODES[:2])
    analysed(BARCODES[:2])
    summary = attach("a.loom")[2]
    assert {"X", "obs_names", "var_names"}.isdisjoint(summary)
    assert summary["layers"] == "spliced, unspliced, matrix"
    velocyto("a", [*BARCODES[:3], BARCODES[2]])
    assert [name[:7] for name in elements(attach("a.loom")[2], "warnings")] == ["a.loom:"]


def test_genes_by_id_then_by_an_unshared_symbol():
    source = velocyto(
        "a", BARCODES[:2], ids=[f"{name}.7" for name in IDS], symbols=["A", "B", "B", "D", "E"]
    )
    cells = [f"{barcode}-1" for barcode in BARCODES[:2]]
    analysed(cells, ["B", "B-1", "E", "Z"], var={"gene_ids": [IDS[2], IDS[1], "retired", "other"]})
    layer, data, summary = attach("a.loom")
    np.testing.assert_array_equal(layer, np.c_[source[:, [2, 1, 4]], [0, 0]])
    assert (summary["genes_by_id"], summary["genes_by_symbol"]) == (2, 1)

    analysed(cells, ["E", "B", "B-1", "D", "D-1", "A"])
    layer, data, summary = attach("a.loom")
    assert data.var["attached"].tolist() == [True, False, False, False, False, True]
    np.testing.assert_array_equal(layer, np.c_[source[:, 4], np.zeros((2, 4)), source[:, 0]])
    analysed(cells, IDS[::-1])
    np.testing.assert_array_equal(attach("a.loom")[0], source[:, ::-1])
    analysed(cells, ["x", "y"])
    assert "no gene matches. It has names such as x, y" in refused("a.loom")


def test_a_gene_that_one_loom_lacks_is_flagged():
    velocyto("a", BARCODES[:2])
    velocyto("b", BARCODES[2:4], ids=IDS[1:], symbols=SYMBOLS[1:])
    analysed(BARCODES[:4])
    assert attach("a.loom", "b.loom")[1].var["attached"].tolist() == [False] + [True] * 4
    assert attach("a.loom", "b.loom", "--drop-unmatched")[1].var_names.tolist() == SYMBOLS[1:]


@pytest.mark.parametrize("seed", range(60, 64))
def test_leaves_the_rest_as_it_was(seed):
    maker = Maker(seed)
    while min((data := maker.dataset()).shape) < 3:
        pass
    cells, genes = (
        maker.rng.permutation(200)[: data.n_obs],
        maker.rng.permutation(200)[: data.n_vars],
    )
    source = velocyto(
        "a",
        BARCODES[:200],
        ids=[f"id{i}" for i in range(200)],
        symbols=[f"g{i}" for i in range(200)],
    )
    data.obs_names, data.var_names = [f"{BARCODES[i]}-1" for i in cells], [f"g{i}" for i in genes]
    run("convert", save(data), "-o", "before.h5ad")
    layer, after, _ = attach("a.loom", "--layers", "unspliced", "--memory", "1M")
    np.testing.assert_array_equal(layer, source[cells][:, genes])
    del after.layers["unspliced"], after.obs["attached"], after.var["attached"]
    assert_same_dataset(after, read("before.h5ad"))
    assert "--replace-layers" in refusal("attach", "out.h5ad", "a.loom", "-o", "new.h5ad")
