"""Use an installed adatakit and its command, for scripts/check-python-install.sh.

usage: try_installation.py INPUTS with-footprinting|without-footprinting [system-libraries]

INPUTS has in.loom, reads.bam and reads.fa. Outputs go into the current folder.
"""

import re
import subprocess
import sys
from pathlib import Path

import anndata
import scanpy as sc

import adatakit as ak

PREFIX = Path(sys.prefix).resolve()
ADATA = PREFIX / "bin/adata"
REFUSAL = "built without footprinting"

# What a manylinux wheel may expect of every system.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|resolv|rt|stdc\+\+|z))\.so")

# The wheel has an HDF5 of its own, so two are loaded, each with a file open. Importing ssl
# fails if adatakit has loaded an older OpenSSL than Python's.
BESIDE_H5PY = """
import sys, {}, ssl
with h5py.File(sys.argv[1]) as loom:
    data = adatakit.read(sys.argv[1])
    adatakit.write(data, "beside.loom", overwrite=True)
    with h5py.File("beside.loom") as ours:
        assert (ours["layers/spliced"][:] == loom["layers/spliced"][:]).all()
"""


def check_libraries() -> None:
    """The machine that built a package has its libraries, which would hide that one is missing."""
    package = Path(ak.__file__).resolve().parent
    assert package.is_relative_to(PREFIX), package
    (module,) = package.glob("_core.abi3.so")
    in_wheel = package.with_name("adatakit.scripts") / "adata"
    for binary in (module, in_wheel if in_wheel.exists() else ADATA):
        listing = subprocess.check_output(["ldd", binary], text=True)
        for name, path in re.findall(r"(\S+) => (\S+)", listing):
            inside = Path(path).resolve().is_relative_to(PREFIX)
            assert inside or SYSTEM_LIBRARY.match(Path(name).name), f"{binary} needs {name}"


def check_scanpy(loom: Path) -> None:
    data = ak.read(loom, var_names="gene_symbols", dtype="float32")
    assert {"spliced", "unspliced"} <= set(data.layers)
    sc.pp.calculate_qc_metrics(data, percent_top=None, inplace=True)
    sc.pp.normalize_total(data)
    sc.pp.log1p(data)
    sc.pp.pca(data, n_comps=5)
    ak.write(data, "analysed.h5ad")
    assert (anndata.read_h5ad("analysed.h5ad").obsm["X_pca"] == data.obsm["X_pca"]).all()


def check_command(loom: Path) -> None:
    subprocess.check_call([ADATA, "convert", loom, "-o", "converted.h5ad", "--quiet"])
    subprocess.check_call([ADATA, "diff", loom, "converted.h5ad"])


def check_beside_h5py(loom: Path) -> None:
    for order in ("h5py, adatakit", "adatakit, h5py"):
        subprocess.check_call([sys.executable, "-c", BESIDE_H5PY.format(order), loom])


def check_footprinting(bam: Path, expected: bool) -> None:
    assert ak.smf.available == expected
    fasta = bam.with_suffix(".fa")
    command = subprocess.run(
        [ADATA, "smf", "run", bam, "--fasta", fasta, "--modality", "direct", "-o", "by-command"],
        capture_output=True,
        text=True,
    )
    assert command.returncode == (0 if expected else 2), command.stderr
    assert (REFUSAL in command.stderr) != expected, command.stderr
    try:
        run = ak.smf.run(bam, "by-function", fasta=fasta, modality="direct")
    except ak.UsageError as error:
        if expected or REFUSAL not in str(error):
            raise
    else:
        assert expected
        assert ak.validate(run["hmm"].output).valid
        assert (run.output / "report.html").stat().st_size > 0


def main(inputs: Path, footprinting: bool, system_libraries: bool) -> None:
    if not system_libraries:
        check_libraries()
    check_scanpy(inputs / "in.loom")
    check_command(inputs / "in.loom")
    check_beside_h5py(inputs / "in.loom")
    check_footprinting(inputs / "reads.bam", footprinting)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "with-footprinting", "system-libraries" in sys.argv[3:])
