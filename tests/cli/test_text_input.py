"""Every reader of text takes a file as Windows and spreadsheets save it."""

import csv
import gzip
import os
import random
from pathlib import Path

import pytest

from datasets import save, small
from reads import simulate
from support import assert_same, converted, read, refusal, run

SAVED = {
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzipped": lambda text: gzip.compress(text.encode("utf-16")),
}
RAW = ("smf", "raw", "sim.bam", "--modality", "direct", "--overwrite", "-o", "out.h5ad")


@pytest.mark.parametrize("form", SAVED)
def test_matrix_market_in_utf16(form):
    # Enough names that a piece of the file ends within a character.
    genes = [f"é{i}\U0001f9ec\U0001f9ec" for i in range(60_000)]
    os.mkdir("in")
    for name, text in {
        "matrix.mtx": "%%MatrixMarket matrix coordinate integer general\n60000 1 1\n2 1 7\n",
        "features.tsv": "\n".join(genes),
        "barcodes.tsv": "a\n",
    }.items():
        Path("in", name).write_bytes(SAVED[form](text))
    data, _ = converted("in")
    assert list(data.var_names) == genes
    assert data.X[0, 1] == data.X.sum() == 7


@pytest.mark.parametrize("form", SAVED)
def test_footprinting_inputs_in_utf16(form):
    simulate("direct", 10)
    run(*RAW, "--fasta", "sim.fa", "--regions", "amp:101-300")
    expected = read("out.h5ad")
    for name, text in {
        "ref.fa": Path("sim.fa").read_text(),
        "loci.bed": "amp\t100\t300\n",
        "sheet.txt": "Barcode\tSample\nbarcode01\tµ\n",
        "config.csv": "variable,value\nfasta,ref.fa\n",
    }.items():
        Path(name).write_bytes(SAVED[form](text))
    run(*RAW, "--config", "config.csv", "--regions", "loci.bed", "--sample-sheet", "sheet.txt")
    assert_same(read("out.h5ad").X, expected.X)
    assert "µ" in set(read("out.h5ad").obs["Sample"])


def write_awkward_cells(path, separator):
    """Writes a table of one barcode with Python's csv, and returns its other cells by title."""
    rng = random.Random(separator)
    cells = {f"c{i}": "".join(rng.choices('a,;\t|"\n ', k=5)).strip() or '"' for i in range(200)}
    with open(path, "w", newline="") as table:
        rows = [["Barcode", *cells], ["barcode01", *cells.values()]]
        csv.writer(table, delimiter=separator).writerows(rows)
    return cells


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_as_pythons_csv_writes_them(separator):
    os.mkdir("in")
    Path("in/matrix.mtx").write_text("%%MatrixMarket matrix array integer general\n1 1\n5\n")
    Path("in/features.tsv").write_text("a\n")
    cells = write_awkward_cells("in/barcodes.csv", separator)
    assert converted("in")[0].obs.loc["barcode01"].to_dict() == cells


@pytest.mark.footprinting
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_sample_sheet_as_pythons_csv_writes_it(separator):
    simulate("direct", 10)
    cells = write_awkward_cells("sheet.csv", separator)
    run(*RAW, "--fasta", "sim.fa", "--sample-sheet", "sheet.csv")
    obs = read("out.h5ad").obs
    assert {name: obs[name].cat.categories[0] for name in cells} == cells


@pytest.mark.parametrize(
    "content, cause",
    [
        ("c0\nc1\né\n".encode("latin-1"), "line 3: is not UTF-8"),
        ("c0\n".encode("utf-16-le"), "line 1: is not UTF-8"),
        ("c0\n".encode("utf-16")[:-1], "cut short"),
    ],
)
def test_what_is_not_text(content, cause):
    Path("names.txt").write_bytes(content)
    assert cause in refusal("subset", save(small()), "--obs", "names.txt", "-o", "out.h5ad")
