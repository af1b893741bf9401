"""The count matrices of tools other than Cell Ranger, as each lays out its files."""

import gzip
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from support import assert_same, converted, dense, elements, findings, refusal, run

# Square, so that the names cannot show which axis has the cells.
COUNTS = np.array([[1, 0, 4, 0], [0, 3, 0, 6], [2, 0, 0, 7], [0, 9, 5, 0]], "i4")
CELLS = ["AAAC", "CCAC", "GGAC", "TTAC"]
IDS = [f"ENSG{i:011}" for i in range(4)]
SYMBOLS = ["Aa1", "Bb2", "Cc3", "Dd4"]
BY_SYMBOL = ("--var-names", "gene_symbols")


def write(folder, files):
    """An array is written by SciPy as a sparse matrix, and a list as lines."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with (gzip.open if name.endswith(".gz") else open)(path, "wb") as file:
            if isinstance(content, np.ndarray):
                scipy.io.mmwrite(file, scipy.sparse.coo_matrix(content), symmetry="general")
            else:
                file.write("".join(f"{line}\n" for line in content).encode())
    return folder


def tenx(folder, prefix=""):
    features = [f"{i}\t{s}\tGene Expression" for i, s in zip(IDS, SYMBOLS, strict=True)]
    files = {"matrix.mtx": COUNTS.T, "barcodes.tsv": CELLS, "features.tsv": features}
    return write(folder, {prefix + name: content for name, content in files.items()})


def kb(folder, matrices, stem="cells_x_genes", cells=CELLS):
    files = {".barcodes.txt": cells, ".genes.txt": IDS, ".genes.names.txt": SYMBOLS} | matrices
    return write(folder, {stem + name: content for name, content in files.items()})


def refused(*arguments):
    return refusal("convert", *arguments, "-o", "new.h5ad")


def left_out(source, *flags):
    return sorted(elements(converted(source, *flags)[1], "left_out"))


def assert_counts(data, x=COUNTS, genes=IDS):
    assert_same(data.X, x)
    assert (data.obs_names.tolist(), data.var_names.tolist()) == (CELLS, genes)


@pytest.mark.parametrize("stem", ["cells_x_genes", "GSM1_cells_x_genes", "output"])
def test_kb_symbols(stem):
    kb("kb/counts_unfiltered", {".mtx": COUNTS}, stem)
    for source in ("kb", "kb/counts_unfiltered/", f"kb/counts_unfiltered/{stem}.mtx"):
        data, summary = converted(source, *BY_SYMBOL)
        assert_counts(data, genes=SYMBOLS)
        assert (data.var["gene_ids"].tolist(), summary["left_out"]) == (IDS, [])
    write("kb/counts_unfiltered", {f"{stem}.genes.names.txt": SYMBOLS[:3]})
    assert left_out("kb") == [f"kb/counts_unfiltered/{stem}.genes.names.txt"]
    assert "has no gene_symbols" in refused("kb", *BY_SYMBOL)


def test_kb_batches_prefix_their_barcodes():
    kb("kb", {".mtx": COUNTS, ".barcodes.prefix.txt": ["A", "A", "C", "C"]}, cells=["G", "T"] * 2)
    assert converted("kb")[0].obs_names.tolist() == ["AG", "AT", "CG", "CT"]


def test_kb_nac():
    parts = {"mature": COUNTS, "nascent": COUNTS[::-1] * 10, "ambiguous": COUNTS.T * 100}
    total = sum(parts.values())
    sums = {"cell": total - parts["nascent"], "nucleus": total - COUNTS, "total": total}
    for layers, x in ((parts, "mature + nascent + ambiguous"), (parts | sums, "total")):
        kb("kb", {f".{name}.mtx": values for name, values in layers.items()})
        data, summary = converted("kb")
        assert_counts(data, total)
        assert (summary["X"], summary["left_out"], data.X.has_canonical_format) == (x, [], True)
        for name, values in layers.items():
            assert_same(data.layers[name], values)
            assert_counts(converted(f"kb/cells_x_genes.{name}.mtx")[0], values)


def test_kb_spliced_and_unspliced_have_their_own_barcodes():
    kb("kb", {".mtx": COUNTS[:3]}, "spliced", CELLS[:3])
    kb("kb", {".mtx": COUNTS[[3, 0]] * 10}, "unspliced", [CELLS[3], CELLS[0]])
    data = converted("kb")[0]
    assert_counts(data, COUNTS * np.int32([[1], [1], [1], [0]]))
    assert_same(data.layers["unspliced"], COUNTS * np.int32([[10], [0], [0], [10]]))
    assert converted("kb/unspliced.mtx")[0].obs_names.tolist() == [CELLS[3], CELLS[0]]
    assert "kb/spliced.mtx" in left_out("kb/unspliced.mtx")
    write("kb", {"unspliced.genes.txt": IDS[::-1]})
    assert "has other genes" in refused("kb")


def alevin(values, columns):
    files = {".mtx": values, "_rows.txt": CELLS, "_cols.txt": columns}
    write("af/alevin", {"quants_mat" + name: content for name, content in files.items()})


def test_alevin_fry():
    alevin(COUNTS, IDS)
    write("af", {"quant.json": ["{}"]})
    for source in ("af", "af/alevin", "af/alevin/quants_mat.mtx"):
        assert_counts(converted(source)[0])
    assert left_out("af") == ["af/quant.json"]
    assert "has no gene_symbols" in refused("af", *BY_SYMBOL)
    write("af", {"gene_id_to_name.tsv": [f"{IDS[i]}\t{SYMBOLS[i]}" for i in (2, 0, 1)]})
    for source in ("af", "af/alevin/quants_mat.mtx"):
        data, summary = converted(source, *BY_SYMBOL)
        assert_counts(data, genes=SYMBOLS[:3] + IDS[3:])
        assert "1 missing symbol" in elements(summary, "warnings")["var"]


@pytest.mark.parametrize("genes", [1, 4, 700])
def test_alevin_fry_usa_mode(genes):
    thirds = np.random.default_rng(genes).poisson(0.7, (3, 4, genes)) / 2
    ids = [f"g{i}" for i in range(genes)]
    alevin(np.hstack(thirds), [name + end for end in ("", "-U", "-A") for name in ids])
    data = converted("af", "--memory", "1M")[0]
    assert_counts(data, thirds[0] + thirds[2], ids)
    for name, values in zip(["spliced", "unspliced", "ambiguous"], thirds, strict=True):
        assert_same(data.layers[name], values)


def test_genes_that_only_end_like_usa_columns():
    names = ["HLA-B", "HLA-U", "HLA-A"]
    alevin(COUNTS[:, :3], names)
    assert_counts(converted("af")[0], COUNTS[:, :3], names)


@pytest.mark.parametrize("matrix, genes", [("count_matrix", "all_genes"), ("DGE", "genes")])
def test_parse(matrix, genes):
    cells = pd.DataFrame(
        {
            "bc_wells": CELLS,
            "sample": ["b", "a", "b", None],
            "plate": ["01", "02", "03", "04"],
            "tscp_count": [5, 9, 9, 14],
            "share": [0.5, 1e-7, None, 2],
            "passed": [True, False, True, True],
        }
    )
    var = pd.DataFrame({"gene_id": IDS, "gene_name": SYMBOLS, "genome": ["hg38", "mm10"] * 2})
    folder = write("sample/DGE_filtered", {f"{matrix}.mtx": COUNTS})
    cells.to_csv(f"{folder}/cell_metadata.csv", index=False)
    var.to_csv(f"{folder}/{genes}.csv", index=False)
    expected = cells.astype({"sample": "category"}).set_index("bc_wells")
    for source in ("sample", f"{folder}/{matrix}.mtx"):
        data = converted(source)[0]
        assert_counts(data)
        pd.testing.assert_frame_equal(data.obs, expected, check_names=False)
    reordered = cells[["sample", "bc_wells", *cells.columns[2:]]]
    reordered.to_csv(f"{folder}/cell_metadata.csv", index=False, sep=";", decimal=",")
    pd.testing.assert_frame_equal(converted(folder)[0].obs, expected, check_names=False)
    mouse = converted(folder, "--genome", "mm10", *BY_SYMBOL)[0]
    assert_counts(mouse, COUNTS[:, 1::2], SYMBOLS[1::2])


def test_numbers_that_could_mean_two_things_stay_text():
    rows = [f"{cell};{i}.200;{i},200;{i / 8 + 1}" for i, cell in enumerate(CELLS, 1)]
    obs = converted(write(tenx("in"), {"barcodes.tsv": ["cell;a;b;c", *rows]}))[0].obs
    assert obs.iloc[0].tolist() == ["1.200", "1,200", 1.125]


@pytest.mark.parametrize("labels", [["1.1", "1.10", "1.2", "1.20"], ["1E5", "2E3", "1E10", "3E4"]])
def test_labels_that_look_like_numbers_stay_apart(labels):
    rows = [f"{cell}\t{label}" for cell, label in zip(CELLS, labels, strict=True)]
    obs = converted(write(tenx("in"), {"barcodes.tsv": ["cell\twell", *rows]}))[0].obs
    assert obs["well"].tolist() == labels


@pytest.mark.parametrize(
    "header",
    [
        "ensembl_gene_id,chromosome_name,external_gene_name",
        "gene_id,seqnames,gene_name",
        "ensembl,chr_name,symbol",
        "sep=,\ngene_id,place,gene_name",
    ],
)
def test_the_chromosome_is_not_taken_for_the_symbol(header):
    rows = [f"{i},chr1,{s}" for i, s in zip(IDS, SYMBOLS, strict=True)]
    data = converted(write(tenx("in"), {"features.tsv": [header, *rows]}))[0]
    assert_counts(data)
    assert data.var.gene_symbols.tolist() == SYMBOLS


def test_a_gene_title_does_not_choose_the_names_of_cells():
    rows = [f"liver,GSM1,{cell}" for cell in CELLS]
    files = {"barcodes.tsv": ["sample,Accession,CellID", *rows]}
    assert_counts(converted(write(tenx("in"), files))[0])


def test_the_file_with_a_line_too_many_is_the_one_named():
    files = {"matrix.mtx": COUNTS.T[:3], "features.tsv": ["Exported today", *IDS[:3]]}
    assert "features.tsv: has 4 lines" in refused(write(tenx("in"), files))


def test_a_gene_without_a_symbol_in_a_list():
    kb("kb", {".mtx": COUNTS, ".genes.names.txt": [SYMBOLS[0], "", *SYMBOLS[2:]]})
    assert list(converted("kb", *BY_SYMBOL)[0].var_names) == [SYMBOLS[0], IDS[1], *SYMBOLS[2:]]


SPANS = [("1", 100, 700), ("1", 100000, 100500), ("2", 100, 700), ("2", 5, 3_000_000_000)]
SPAN_NAMES = [f"{chromosome}:{start}-{end}" for chromosome, start, end in SPANS]


@pytest.mark.parametrize(
    "name, above, line",
    [
        ("peaks.bed", [], "{}\t{}\t{}"),
        ("peaks.bed.gz", ["# id=a, b", "#", "track name=x"], "{}\t{}\t{}"),
        ("peaks.bed", ["#chrom\tstart\tend"], "{}\t{}\t{}"),
        ("peaks.bed", [], "{} {} {}"),
        ("peaks.csv", ["seqnames,start,end"], "{},{:g},{}"),
    ],
)
def test_atac_peaks(name, above, line):
    peaks = [*above, *(line.format(*span) for span in SPANS)]
    files = {"matrix.mtx": COUNTS.T, "barcodes.tsv": CELLS, name: peaks}
    write("outs/filtered_peak_bc_matrix", files)
    data = converted("outs", "--feature-type", "Peaks")[0]
    assert_counts(data, genes=SPAN_NAMES)
    assert list(data.var[["chromosome", "start", "end"]].itertuples(False, None)) == SPANS


def test_a_peak_without_a_position():
    files = {"matrix.mtx": COUNTS.T, "barcodes.tsv": CELLS, "peaks.bed": ["chr1\tn/a\t9"] * 4}
    assert "peaks.bed: has 'n/a' for a start or an end" in refused(write("in", files))


def test_starsolo_junctions():
    lines = ["{}\t{}\t{}\t2\t1\t0\t40\t3\t30".format(*span) for span in SPANS]
    write("Solo.out/SJ/raw", {"matrix.mtx": COUNTS.T, "barcodes.tsv": CELLS})
    os.symlink("../../../SJ.out.tab", "Solo.out/SJ/raw/features.tsv")
    assert "is a link to ../../../SJ.out.tab, which is not there" in refused("Solo.out")
    write(".", {"SJ.out.tab": lines})
    data = converted("Solo.out")[0]
    assert_counts(data, genes=SPAN_NAMES)
    assert data.var.iloc[0][["strand", "unique_reads", "max_overhang"]].tolist() == [2, 40, 30]
    assert "has no gene_symbols" in refused("Solo.out", *BY_SYMBOL)


@pytest.mark.parametrize("seed", range(4))
def test_array_form(seed):
    rng = np.random.default_rng(seed)
    values = rng.poisson(0.5, rng.integers(1, 400, 2)).astype("i4")
    values = values * 0.25 if seed % 2 else values
    names = [[f"n{i}" for i in range(length)] for length in values.shape]
    write("in", {"features.tsv": names[0], "barcodes.tsv": names[1]})
    scipy.io.mmwrite("in/matrix.mtx", values)
    text = Path("in/matrix.mtx").read_text()
    assert " array " in text
    data = converted("in", "--memory", "1M")[0]
    assert_same(data.X, values.T)
    assert data.X.nnz == np.count_nonzero(values)
    for changed in (text + "1\n", text[: text.rindex("\n", 0, -1)]):
        Path("in/matrix.mtx").write_text(changed)
        assert "but its header says" in refused("in")


def test_array_form_with_several_values_a_line():
    lines = ["%%MatrixMarket matrix array integer general", "4 4"]
    lines += [" ".join(map(str, row)) + " % 1 2\r" for row in COUNTS]
    assert_counts(converted(write(tenx("in"), {"matrix.mtx": lines}))[0])


def test_what_a_folder_has_besides_is_named():
    for name in ("Gene/filtered", "Gene/raw", "GeneFull/filtered", "GeneFull/raw"):
        tenx(f"Solo.out/{name}")
    others = ["Barcodes.stats", "Gene/Summary.csv", "Gene/filtered/cell_metadata.csv"]
    write("Solo.out", {name: ["a"] for name in [*others, ".DS_Store"]})
    matrices = ["Gene/filtered/UniqueAndMult-EM.mtx", "Gene/filtered/matrix.mtx.gz"]
    write("Solo.out", dict.fromkeys(matrices, COUNTS * 2))
    unread = sorted([*others, *matrices, "Gene/raw", "GeneFull"])
    for root in ("Solo.out", "./Solo.out/"):
        assert left_out(root) == [os.path.join(root, name) for name in unread]
        assert_counts(converted(root)[0])
    assert left_out("Solo.out/Gene/raw") == []


def test_other_samples_are_no_part_of_a_chosen_matrix():
    for prefix in ("GSM1_", "GSM10_", "GSM1_rep2_", ""):
        write(tenx("geo", prefix), {f"{prefix}metadata.csv.gz": ["a"]})
    write("geo", {"paper.pdf": ["a"]})
    for prefix in ("GSM1_", "GSM10_", "GSM1_rep2_", ""):
        assert left_out(f"geo/{prefix}matrix.mtx") == [f"geo/{prefix}metadata.csv.gz"]
    assert "several samples" in refused("geo")


def test_options_that_cannot_be_honoured():
    write(tenx("in"), {"features.tsv": IDS})
    assert "has no gene_symbols" in refused("in", *BY_SYMBOL)
    assert "has no genome" in refused("in", "--genome", "hg38")
    assert "has no feature_types" in refused("in", "--feature-type", "Peaks")
    write("in", {"features.tsv": ["gene_name", *SYMBOLS]})
    assert_counts(converted("in", *BY_SYMBOL)[0], genes=SYMBOLS)
    assert "has no gene_ids" in refused("in", "--var-names", "gene_ids")
    write(
        "in", {"features.tsv": ["id,type,genome", "a,Peaks,hg38", "b,,hg38", *["c,RNA,mm10"] * 2]}
    )
    assert converted("in", "--feature-type", "Peaks")[0].var_names.tolist() == ["a"]
    assert "no feature of" in refused("in", "--feature-type", "Peaks", "--genome", "mm10")


def hdf5(arrays, group="matrix", cells=CELLS):
    matrix = scipy.sparse.csr_matrix(COUNTS)
    names = ("features/id", "features/name") if group == "matrix" else ("genes", "gene_names")
    texts = {"barcodes": cells, names[0]: IDS, names[1]: SYMBOLS}
    own = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": [4, 4]}
    with h5py.File("in.h5", "w") as file:
        for name, values in (own | {k: np.array(v, "S") for k, v in texts.items()}).items():
            file[f"{group}/{name}"] = values
        for name, values in arrays.items():
            file[name] = values
    return "in.h5"


AMBIENT = np.array([0.1, 0.2, 0.3, 0.4])
CHANCES = np.array([0.9, 0.8, 0.7, 0.6], "f4")
ENCODING = np.arange(12, dtype="f4").reshape(4, 3)


def by_barcode(values, analysed):
    result = np.full_like(values, np.nan)
    result[analysed] = values[: len(analysed)]
    return result


@pytest.mark.parametrize("group", ["matrix", "background_removed"])
@pytest.mark.parametrize("analysed", [[3, 0], [2, 0, 3, 1], None])
def test_cellbender_0_2(group, analysed):
    rows = analysed or [0, 1, 2, 3]
    arrays = {
        "ambient_expression": AMBIENT,
        "latent_cell_probability": CHANCES[: len(rows)],
        "latent_gene_encoding": ENCODING[: len(rows)],
        "test_elbo": AMBIENT,
        "lambda_multiplier": 2.5,
    } | ({"barcode_indices_for_latents": analysed} if analysed else {})
    data, summary = converted(hdf5({f"{group}/{k}": v for k, v in arrays.items()}, group))
    assert_counts(data)
    assert_same(data.obs["latent_cell_probability"], by_barcode(CHANCES, rows))
    assert_same(data.obsm["latent_gene_encoding"], by_barcode(ENCODING, rows))
    assert_same(data.var["ambient_expression"], AMBIENT)
    assert_same(data.uns["cellbender"]["test_elbo"], AMBIENT)
    assert ("genome" in data.var, summary["left_out"], findings("out.h5ad")[0]) == (False, [], {})


@pytest.mark.parametrize(
    "positions, names, rows",
    [
        ([3, 0], ["TTAC", "AAAC"], [3, 0]),
        ([2, 0, 3, 1], ["GGAC", "AAAC", "TTAC", "CCAC"], [2, 0, 3, 1]),
        # The filtered file keeps the full one's positions.
        ([70, 2, 31, 0, 9], [*CELLS, "ACGT"], [0, 1, 2, 3]),
        ([2, 0, 3, 1], CELLS, [0, 1, 2, 3]),
    ],
)
def test_cellbender_0_3(positions, names, rows):
    arrays = {
        "droplet_latents/barcode_indices_for_latents": positions,
        "droplet_latents/cell_probability": CHANCES[: len(rows)],
        "droplet_latents/gene_expression_encoding": ENCODING[: len(rows)],
        "global_latents/ambient_expression": AMBIENT,
        "global_latents/cell_size_lognormal_std": 0.5,
        "metadata/barcodes_analyzed": np.array(names, "S"),
        "metadata/barcodes_analyzed_inds": positions,
        "metadata/features_analyzed_inds": [1, 2],
        "metadata/learning_curve_train_elbo": AMBIENT,
    }
    data, summary = converted(hdf5(arrays))
    assert_same(data.obs["cell_probability"], by_barcode(CHANCES, rows))
    assert_same(data.obsm["gene_expression_encoding"], by_barcode(ENCODING, rows))
    assert_same(data.var["ambient_expression"], AMBIENT)
    assert data.var["cellbender_analyzed"].tolist() == [False, True, True, False]
    assert data.uns["cellbender"]["cell_size_lognormal_std"] == 0.5
    assert (summary["left_out"], findings("out.h5ad")[0]) == ([], {})


def test_atac_hdf5_and_members_without_a_place():
    unread = {"matrix/note": 1, "matrix/odd": [1, 2], "matrix/deep/a": [1], "metadata/a": [1]}
    derivation = {"matrix/features/derivation": np.array([""] * 4, "S1")}
    hdf5(unread | derivation | {"matrix/features/feature_type": np.array(["Peaks"] * 4, "S")})
    with h5py.File("in.h5", "r+") as file:
        file["matrix/link"] = h5py.SoftLink("/nowhere")
    data, summary = converted("in.h5", "--feature-type", "Peaks")
    assert (dense(data.X).tolist(), "derivation" in data.var) == (COUNTS.tolist(), True)
    assert sorted(elements(summary, "left_out")) == [
        *(f"matrix/{name}" for name in ("deep", "link", "note", "odd")),
        "metadata",
    ]


@pytest.mark.parametrize(
    "names", [("barcode_idx", "feature_idx", "count", "umi"), ("barcode", "gene", "reads", "umi")]
)
def test_molecule_info(names):
    with h5py.File("in.h5", "w") as file:
        for name in names:
            file[name] = np.arange(4)
    assert "a row for each molecule" in refused("in.h5")
    assert "umi" in run("ls", "in.h5").stdout
