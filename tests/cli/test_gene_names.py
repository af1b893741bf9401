"""Reading, writing and attaching looms agree on which columns hold ids and which symbols."""

import loompy
import numpy as np
import pytest

from datasets import save, small
from looms import counts, text, write_loom
from support import convert, converted, dense, elements, read, run

IDS = [f"ENSG{i:011d}" for i in range(5)]
SYMBOLS = ["TP53", "ENSA", "CD4", "TBCE", "MS4A1"]
CELLS = ["a", "b", "c", "d"]
ID_TITLES = ["Accession", "gene_id", "gene_ids", "ensembl_id", "Ensembl_Gene_ID", "feature_id"]
SYMBOL_TITLES = ["Gene", "gene_name", "gene_symbols", "gene_symbol", "feature_name", "Symbol"]


def loom_with(cells="CellID", **genes):
    members = {f"row_attrs/{title}": text(*names) for title, names in genes.items()}
    return write_loom(members=members | {f"col_attrs/{cells}": text(*CELLS)}, names=False)


def with_genes(index, **columns):
    data = small(len(CELLS), len(index), var=columns)
    data.obs_names, data.var_names = CELLS, index
    return save(data)


def written(index, **columns):
    convert(with_genes(index, **columns), "out.loom")
    with loompy.connect("out.loom", "r") as loom:
        return {name: list(loom.ra[name]) for name in ("Accession", "Gene") if name in loom.ra}


@pytest.mark.parametrize("ids, symbols", list(zip(ID_TITLES, SYMBOL_TITLES, strict=False)))
def test_usual_columns_name_a_looms_genes(ids, symbols):
    assert list(converted(loom_with(**{ids: IDS}))[0].var_names) == IDS
    assert list(converted(loom_with(**{symbols: SYMBOLS}))[0].var_names) == SYMBOLS
    loom_with(var_names="vwxyz", **{ids: IDS, symbols: SYMBOLS})
    for kind, expected in (("gene_ids", IDS), ("gene_symbols", SYMBOLS)):
        ours, summary = converted("in.loom", "--var-names", kind)
        assert (list(ours.var_names), summary["warnings"]) == (expected, [])


def test_a_loom_from_scanpy_keeps_its_index_by_default():
    assert list(converted(loom_with(var_names=SYMBOLS, gene_ids=IDS))[0].var_names) == SYMBOLS


@pytest.mark.parametrize("title", ["Barcode", "barcodes", "cell_barcode", "cellid"])
def test_usual_columns_name_a_looms_cells(title):
    assert list(converted(loom_with(title, Gene=SYMBOLS))[0].obs_names) == CELLS


@pytest.mark.parametrize("names, kind", [(IDS, "gene_ids"), (SYMBOLS, "gene_symbols")])
def test_values_tell_the_kind_where_the_title_does_not(names, kind):
    loom_with(var_names=names)
    for asked in ("gene_ids", "gene_symbols"):
        warnings = elements(converted("in.loom", "--var-names", asked)[1], "warnings")
        assert ("row_attrs" in warnings) == (asked != kind)


def test_columns_in_another_letter_case_are_written_for_loom_readers():
    assert written(SYMBOLS, ENSEMBL_ID=IDS) == {"Accession": IDS, "Gene": SYMBOLS}


def test_a_column_called_gene_may_hold_ids():
    assert written(SYMBOLS, gene=IDS) == {"Gene": SYMBOLS}


def test_symbols_made_unique_are_not_written_as_ids():
    unique = ["TBCE", "TBCE-1", "CD4"]
    assert written(unique, gene_symbols=["TBCE", "TBCE", "CD4"]) == {"Gene": unique}


def test_attach_takes_the_column_that_names_every_gene():
    layer = counts(len(IDS), len(CELLS), "u2", 1, 0.8)
    members = {"col_attrs/CellID": text(*CELLS), "row_attrs/Accession": text(*IDS)}
    write_loom(layer, members | {"layers/unspliced": layer}, names=False)
    with_genes(list("vwxyz"), gene_ids=["", *IDS[-2::-1]], ensembl_id=IDS[::-1])
    run("attach", "in.h5ad", "in.loom", "-o", "out.h5ad")
    np.testing.assert_array_equal(dense(read("out.h5ad").layers["unspliced"]), layer.T[:, ::-1])
