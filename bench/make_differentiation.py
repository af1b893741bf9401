"""Write two samples' looms and an analysed h5ad of cells that differentiate along a known time.

usage: make_differentiation.py FOLDER

Progenitors become neurons or astrocytes, beside microglia that do not change. Each gene is
transcribed for a while, and its RNA follows the model that RNA velocity assumes:

    d unspliced / dt = transcription - unspliced
    d spliced / dt = unspliced - degradation * spliced

Time is counted in the mean time that splicing takes. obs["true_time"] scales it to between 0 and 1.
The h5ad has nine tenths of the cells and of the genes, in another order and under Cell Ranger's
names. One barcode in a hundred occurs in both samples.
"""

import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

import make_velocyto_loom
from make_velocity_study import SAMPLES

CELLS_A_SAMPLE = 500
GENES = 600
FATES = ["Neuron", "Astrocyte", "Microglia"]
NEURON, ASTROCYTE, MICROGLIA = range(3)
BRANCHING, END = 6.0, 14.0

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def since_switching_on(elapsed: Floats, degradation: Floats) -> Floats:
    """Solves the model for a transcription of 1. Gives the unspliced RNA, then the spliced."""
    elapsed = elapsed.clip(min=0)
    unspliced_left, spliced_left = np.exp(-elapsed), np.exp(-degradation * elapsed)
    spliced = (1 - spliced_left) / degradation - (spliced_left - unspliced_left) / (1 - degradation)
    return np.stack([1 - unspliced_left, spliced])


def counts_of(time: Floats, fate: Integers, rng: np.random.Generator) -> dict[str, Integers]:
    """The three layers of velocyto, with a row for each cell."""
    on = rng.uniform(-END, END, GENES)
    off = on + rng.uniform(0.5, 1.5, GENES) * END
    degradation = rng.uniform(0.25, 0.6, GENES)
    elapsed = time[:, None]
    rna = since_switching_on(elapsed - on, degradation)
    rna -= since_switching_on(elapsed - off, degradation)

    # A gene that comes on after the branching belongs to one fate.
    owner = rng.choice([NEURON, ASTROCYTE], GENES)
    rna *= (on < BRANCHING) | (owner == fate[:, None])
    steady = since_switching_on(np.full(GENES, np.inf), degradation)
    rna[:, fate == MICROGLIA] = (steady * (rng.random(GENES) < 0.3))[:, None]

    transcription = rng.lognormal(0.0, 0.7, GENES)
    depth = rng.lognormal(0.0, 0.25, (len(time), 1))
    unspliced, spliced = rna.clip(min=0) * transcription * depth
    means = {"spliced": spliced, "unspliced": unspliced, "ambiguous": spliced / 10}
    return {name: rng.poisson(mean) for name, mean in means.items()}


def write_loom(path: Path, names: list[str], layers: dict[str, Integers]) -> None:
    """Takes the layout and the genes' attributes from a synthetic loom, and replaces the rest."""
    make_velocyto_loom.main(str(path), len(names), GENES)
    with h5py.File(path, "r+") as loom:
        del loom["col_attrs/CellID"]
        loom["col_attrs/CellID"] = np.array(names, "S")
        loom["matrix"][:] = np.sum(list(layers.values()), axis=0).T
        for name, counts in layers.items():
            loom["layers"][name][:] = counts.T


def analyse(counts: Integers, obs: pd.DataFrame, genes: Integers) -> anndata.AnnData:
    """Normalised logarithms and their principal components, which know nothing of the splicing."""
    totals = counts.sum(axis=1, keepdims=True)
    logs = np.log1p(counts / totals * np.median(totals))
    var = pd.DataFrame({"gene_ids": [f"ENSG{i:011d}" for i in genes]}, [f"GENE{i}" for i in genes])
    data = anndata.AnnData(scipy.sparse.csr_matrix(logs, dtype=np.float32), obs, var)
    left, lengths, _ = np.linalg.svd(logs - logs.mean(axis=0), full_matrices=False)
    data.obsm["X_pca"] = (left * lengths)[:, :30]
    return data


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    cells = len(SAMPLES) * CELLS_A_SAMPLE
    sample = np.arange(cells) // CELLS_A_SAMPLE
    barcodes = np.array(["".join(bases) for bases in rng.choice(list("ACGT"), (cells, 16))])
    barcodes[CELLS_A_SAMPLE::100] = barcodes[:CELLS_A_SAMPLE:100]
    time = rng.uniform(0, END, cells)
    fate = rng.choice(len(FATES), cells, p=[0.45, 0.45, 0.1])
    layers = counts_of(time, fate, rng)
    for number, name in enumerate(SAMPLES):
        own = sample == number
        names = [f"{name}:{barcode}x" for barcode in barcodes[own]]
        own_layers = {layer: counts[own] for layer, counts in layers.items()}
        write_loom(folder / f"{name}.loom", names, own_layers)

    resting = fate == MICROGLIA
    stages = [resting | (time > BRANCHING + 2), time > BRANCHING - 2]
    obs = pd.DataFrame(
        {
            "sample": np.take(SAMPLES, sample),
            "cell_type": np.select(stages, [np.take(FATES, fate), "Progenitor"], "Stem cell"),
            "true_time": np.where(resting, np.nan, time / END),
        },
        index=[f"{barcode}-{number + 1}" for barcode, number in zip(barcodes, sample, strict=True)],
    )
    kept, genes = (rng.permutation(count)[: 9 * count // 10] for count in (cells, GENES))
    counts = (layers["spliced"] + layers["ambiguous"])[np.ix_(kept, genes)]
    analyse(counts, obs.iloc[kept].copy(), genes).write_h5ad(folder / "analysed.h5ad")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
