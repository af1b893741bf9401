"""Cell Ranger's and STARsolo's matrices, against scanpy, SciPy and h5py."""

import gzip
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from support import CORPUS, assert_same, converted, corpus_files, dense, elements, findings, refusal

TENX = CORPUS / "tenx"
BANNER = "%%MatrixMarket matrix coordinate integer general\n"
FEATURES = "id1\tA\tGene Expression\nid2\tA\tGene Expression\nid3\tCD3\tAntibody Capture\n"


def folder(matrix=BANNER + "%\n3 2 3\n3 1 7\n1 1 5\n2 2 1\n", name="in", prefix="", **files):
    os.makedirs(name, exist_ok=True)
    texts = {"matrix.mtx": matrix, "barcodes.tsv": "AA-1\nCC-1\n", "features.tsv": FEATURES}
    for file, text in (texts | files).items():
        if text is not None:
            Path(name, prefix + file).write_text(text)
    return name


def refused(*arguments):
    return refusal("convert", *arguments, "-o", "new.h5ad")


@pytest.mark.corpus
@pytest.mark.parametrize("name", corpus_files("tenx"))
def test_corpus_against_the_stored_values(name):
    data = converted(TENX / name)[0]
    assert findings("out.h5ad")[0] == {}
    if name.endswith(".h5"):
        with h5py.File(TENX / name) as file:
            parts = [
                scipy.sparse.csr_matrix(
                    (g["data"], g["indices"], g["indptr"]), g["shape"][()][::-1]
                )
                for g in file.values()
            ]
            assert data.obs_names.tolist() == list(next(iter(file.values()))["barcodes"].asstr())
        assert_same(data.X, scipy.sparse.hstack(parts))
    elif name == "starsolo_velocyto_one_file":
        entries = np.loadtxt(TENX / name / "matrix.mtx", int, comments="%", skiprows=3)
        for column, layer in enumerate(["spliced", "unspliced", "ambiguous"], 2):
            found = data.layers[layer]
            assert found.sum() == entries[:, column].sum()
            assert (
                dense(found[entries[:, 1] - 1, entries[:, 0] - 1]).ravel().tolist()
                == entries[:, column].tolist()
            )
    else:
        for path in (TENX / name).rglob("*.mtx*"):
            found = data.X if "matrix" in path.name else data.layers[path.stem]
            assert (found != scipy.io.mmread(path).T).nnz == 0


@pytest.mark.corpus
@pytest.mark.newest
@pytest.mark.parametrize(
    "name", ["cellranger1_hg19.h5", "cellranger3.h5", "citeseq_antibodies.h5", "mtx_v2", "mtx_v3"]
)
def test_corpus_against_scanpy(name):
    import scanpy

    reader = scanpy.read_10x_h5 if name.endswith(".h5") else scanpy.read_10x_mtx
    theirs = reader(TENX / name, gex_only=False)
    theirs.var_names_make_unique()
    ours = converted(TENX / name, "--var-names", "gene_symbols", "--make-unique")[0]
    assert (ours.X != theirs.X).nnz == 0
    assert ours.obs_names.tolist() == theirs.obs_names.tolist()
    assert ours.var_names.tolist() == theirs.var_names.tolist()
    for column in theirs.var:
        assert ours.var[column].astype(object).fillna("").tolist() == theirs.var[column].tolist()


@pytest.mark.corpus
def test_choosing_features():
    both = converted(TENX / "cellranger1_two_genomes.h5")[0]
    genome = both.var["genome"].iloc[-1]
    one = converted(TENX / "cellranger1_two_genomes.h5", "--genome", genome)[0]
    assert_same(one.X, both.X[:, 343:])
    assert genome in refused(TENX / "cellranger1_two_genomes.h5", "--genome", "mm10")
    cite = converted(TENX / "citeseq_antibodies.h5", "--feature-type", "Antibody Capture")[0]
    assert cite.shape == (200, 30)
    assert "chemistry_description" in converted(TENX / "cellranger3.h5")[0].uns["cellranger"]


def test_names_and_types():
    data = converted(folder())[0]
    assert_same(data.X, np.array([[5, 0, 7], [0, 1, 0]], "i4"))
    assert data.var_names.tolist() == ["id1", "id2", "id3"]
    assert data.var["gene_symbols"].tolist() == ["A", "A", "CD3"]
    assert (
        "--make-unique"
        in elements(converted("in", "--var-names", "gene_symbols")[1], "warnings")["var"]
    )
    flags = ("--var-names", "gene_symbols", "--make-unique", "--feature-type", "Gene Expression")
    assert converted("in", *flags)[0].var_names.tolist() == ["A", "A-1"]


@pytest.mark.parametrize(
    "value, expected",
    [
        ("1e+05", np.int32(100000)),
        ("-3", np.int32(-3)),
        ("9007199254740993", np.int64(2**53 + 1)),
        ("0.1", np.float64(0.1)),
    ],
)
def test_values_that_the_header_does_not_promise(value, expected):
    data = converted(folder(f"{BANNER}3 2 2\r\n1 1 1\r\n\r\n 3\t2  {value}"))[0]
    assert data.X.dtype == expected.dtype
    assert data.X[1, 2] == expected


def test_files_as_people_save_them():
    clean = converted(folder())[0]
    features = pd.DataFrame(
        [line.split("\t") for line in FEATURES.splitlines()], columns=["Gene ID", "name", "type"]
    )
    files = {
        "barcodes.tsv": None,
        "features.tsv": None,
        "Barcodes.txt": '\ufeff"","x"\r\n"1","AA-1"\r\n"2","CC-1"\r\n\r\n',
        "genes.csv": features.to_csv(sep=";", index=False),
    }
    other = converted(folder(BANNER + "2 3 3\n1 3 7\n1 1 5\n2 2 1\n", "other", "GSM1_", **files))[0]
    assert_same(other.X, clean.X)
    assert other.obs.equals(clean.obs)
    assert other.var.equals(clean.var)


@pytest.mark.parametrize(
    "barcodes, features",
    [
        (",batch\nAA-1,x\nCC-1,y\n", ",gene_ids,feature_types\n{1},{0},{2}"),
        ('"x"\n"1"\t"AA-1"\n"2"\t"CC-1"\n', "V1\tV2\tV3\n{3}\t{0}\t{1}\t{2}"),
        ("AA-1,\rCC-1,\r", "\n{2}\t{1}\t{0}\t"),
    ],
)
def test_tables_from_pandas_r_and_spreadsheets(barcodes, features):
    rows = [(f"ENSG{i:011}", f"G{i}", "Gene Expression", i) for i in (1, 2, 3)]
    header, line = features.split("\n")
    text = "\n".join([header, *(line.format(*row) for row in rows)])
    data = converted(folder(**{"barcodes.tsv": barcodes, "features.tsv": text}))[0]
    assert data.obs_names.tolist() == ["AA-1", "CC-1"]
    assert list(data.obs) == ["batch"] * ("batch" in barcodes)
    var = data.var[["gene_symbols", "feature_types"]]
    assert (list(var.itertuples(name=None)), data.var.shape[1]) == ([row[:3] for row in rows], 2)


def test_a_folder_of_several_samples():
    folder(prefix="GSM1_")
    folder(BANNER + "3 2 1\n1 2 9\n", prefix="GSM2_")
    assert "GSM1_matrix.mtx, GSM2_matrix.mtx" in refused("in")
    assert converted("in/GSM2_matrix.mtx")[0].X.sum() == 9


def test_velocyto_layers_are_not_swapped():
    names = ["spliced", "unspliced", "ambiguous"]
    layers = {f"{name}.mtx": f"{BANNER}3 2 1\n2 1 {i + 1}\n" for i, name in enumerate(names)}
    folder(None, "solo/Velocyto/filtered", **layers)
    for source in ("solo", folder(BANNER + "3 2 1\n2 1 1 2 3\n")):
        data = converted(source)[0]
        assert [data.layers[name][0, 1] for name in names] == [1, 2, 3]
        assert_same(data.X, data.layers["spliced"])
    assert converted("solo/Velocyto/filtered/unspliced.mtx")[0].X.sum() == 2
    names = {"spliced.barcodes.txt": "a\nb\n", "spliced.genes.txt": "x\ny\nz\n"}
    assert converted(folder(None, "kb", **names, **layers) + "/spliced.mtx")[0].obs_names[1] == "b"
    folder(name="solo/GeneFull/filtered")
    data = converted("solo")[0]
    assert (data.X.sum(), data.layers["ambiguous"].sum()) == (13, 3)


def test_many_entries_in_any_order():
    rng = np.random.default_rng(0)
    matrix = scipy.sparse.coo_matrix(rng.poisson(0.3, (300, 400)))
    order = rng.permutation(matrix.nnz)
    lines = [f"{matrix.row[i] + 1} {matrix.col[i] + 1} {matrix.data[i]}\n" for i in order]
    names = {
        "barcodes.tsv": "".join(f"{i:01000}\n" for i in range(400)),
        "features.tsv": "g\n" * 300,
    }
    folder(None, **names)
    zipped = gzip.compress(f"{BANNER}300 400 {matrix.nnz}\n{''.join(lines)}".encode())
    Path("in/matrix.mtx.gz").write_bytes(zipped)
    data = converted("in", "--memory", "1M")[0]
    assert_same(data.X, matrix.T.astype("i4"))
    assert data.obs_names.astype(int).tolist() == list(range(400))
    Path("in/matrix.mtx.gz").write_bytes(zipped[:-5])
    assert "matrix.mtx.gz: its gzip stream is cut short" in refused("in")


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"matrix": BANNER + "3 2 2\n1 1 1\n"}, "has 1 entries, but its header says 2"),
        ({"matrix": BANNER + "3 2 1\n4 1 1\n"}, "'4 1 1' lies outside"),
        ({"matrix": BANNER + "3 2 2\n1 1 1\n0 1 1\n"}, "lies outside"),
        ({"matrix": BANNER + "3 2 2\n1 1 1\n1 2 3 4\n"}, "more fields"),
        ({"matrix": BANNER + "3 2 2\n1 1 1\n1 2 1,5\n"}, "lacks a number"),
        ({"matrix": BANNER.replace("general", "symmetric") + "3 2 0\n"}, "symmetric"),
        ({"barcodes.tsv": "AA-1\nCC-1\nGG-1\n"}, "barcodes.tsv: has 3 lines"),
        ({"features.tsv": None}, "has no features.tsv"),
    ],
)
def test_refusals(files, cause):
    assert cause in refused(folder(**files))


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize("marked", [[0], [1], [2], [0, 1], [1, 2]])
def test_a_separator_in_only_some_names_is_part_of_them(mark, marked):
    names = [f"A{mark * (i in marked)}C-{i}" for i in range(3)]
    lines = "\n".join(names)
    files = {"barcodes.tsv": lines, "features.tsv": lines}
    data, summary = converted(folder(BANNER + "3 3 1\n1 1 5\n", **files))
    assert list(data.obs_names) == list(data.var_names) == names
    assert f"only some lines have a '{mark}'" in str(summary)


@pytest.mark.parametrize(
    "text",
    [
        "AA,u\nCC,v\n",
        "AA;u\nCC;v,w\n",
        "AA;u,v\nCC;w\n",
        "AA\nCC\tu,v\n",
        "barcode,kind\nAA,u\nCC\n",
        "barcode;share\nAA;0,5\nCC;0,25\n",
        '"x"\n"1","AA"\n"2","CC"\n',
    ],
)
def test_the_separator_is_the_one_that_the_whole_table_has(text):
    data, summary = converted(folder(**{"barcodes.tsv": text}))
    assert list(data.obs_names) == ["AA", "CC"]
    assert "only some lines" not in str(summary)
