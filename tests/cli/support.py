"""Running adata, and reading what it writes."""

import json
import os
import subprocess
from pathlib import Path

import anndata
import numpy as np
import scipy.sparse

ROOT = Path(__file__).resolve().parents[2]
ADATA = ROOT / os.environ.get("ADATA_BUILD", "build/release") / "adata"
CORPUS = Path(os.environ.get("ADATA_CORPUS", ROOT.parent / "shared/corpus")).resolve()


def corpus_files(folder):
    """Without the corpus this gives one name that does not exist, so that the test fails."""
    return sorted(path.name for path in (CORPUS / folder).glob("*")) or ["no corpus"]


def run(*arguments, status=0, **options):
    command = [ADATA, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == status or (status is None and result.returncode >= 0), result.stderr
    return result


def convert(source, target, *flags):
    """Returns the JSON summary."""
    return json.loads(run("convert", source, "-o", target, "--overwrite", "--json", *flags).stdout)


def read(path):
    reader = anndata.read_h5ad if str(path).endswith(".h5ad") else anndata.read_zarr
    return reader(str(path))


def converted(source, *flags):
    """The source as anndata reads it from our h5ad, and the summary."""
    summary = convert(source, "out.h5ad", *flags)
    return read("out.h5ad"), summary


def refusal(*arguments, status=1, **options):
    """Runs a command that must fail with one line and leave nothing behind; returns the line."""
    before = sorted(os.listdir())
    result = run(*arguments, status=status, **options)
    assert result.stderr.startswith("Error: ")
    assert result.stderr.count("\n") == 1, result.stderr
    assert result.stdout == ""
    assert sorted(os.listdir()) == before
    return result.stderr


def peak_megabytes(*arguments):
    """GNU time forks from a small process, so that Python's own memory is not counted."""
    command = ["/usr/bin/time", "-f", "%M", ADATA, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def elements(summary, kind):
    return {note["element"]: note["message"] for note in summary[kind]}


def findings(path, *flags):
    """The errors and the warnings of `adata validate`, each by element."""
    result = subprocess.run(
        [ADATA, "validate", path, "--json", *flags], capture_output=True, text=True
    )
    assert result.stdout, result.stderr
    found = json.loads(result.stdout)
    assert result.returncode == (1 if found["errors"] else 0)
    return elements(found, "errors"), elements(found, "warnings")


def replace(file, path, values):
    attributes = dict(file[path].attrs)
    # With pandas 3, text is stored as a group.
    if attributes.get("encoding-type") == "nullable-string-array":
        attributes = {"encoding-type": "string-array", "encoding-version": "0.2.0"}
    del file[path]
    file.create_dataset(path, data=values, compression="gzip").attrs.update(attributes)


def dense(matrix):
    return matrix.toarray() if scipy.sparse.issparse(matrix) else np.asarray(matrix)


def assert_same(actual, expected):
    """Equal in shape, values and, for numbers, dtype."""
    actual, expected = dense(actual), dense(expected)
    assert actual.shape == expected.shape
    if expected.dtype.kind in "OUT":
        assert actual.tolist() == expected.tolist()
    else:
        assert actual.dtype == expected.dtype.newbyteorder("=")
        np.testing.assert_array_equal(actual, expected)
