"""How near `pileup` and `sites` come to the truth of simulated reads."""

import subprocess
import tempfile
from pathlib import Path

from measure import ADATA


def called_sites(prefix: Path, modality: str, *flags: str) -> Path:
    called, sites = prefix.with_suffix(".called.bam"), prefix.with_suffix(".h5ad")
    reads, fasta, bed = (prefix.with_suffix(suffix) for suffix in (".bam", ".fa", ".bed"))
    commands: list[list[str | Path]] = [
        ["call", reads, "--modality", modality, "--fasta", fasta, "-o", called],
        ["pileup", called, "-o", prefix.with_suffix(".bedgraph")],
        ["sites", called, "--bed", bed, "--flank", "0", *flags, "-o", sites],
    ]
    for command in commands:
        subprocess.run([ADATA, "smf", *command, "--quiet", "--overwrite"], check=True)
    return sites


def on_amplicons(prefix: Path, modality: str, seed: int) -> list[float]:
    """The track's correlation, and the AUC among all molecules and among the open ones."""
    import anndata
    import numpy as np
    import scipy.stats

    import make_smf_reads

    make_smf_reads.main(str(prefix), modality, 1600, 3000, seed, varied=True)
    obs = anndata.read_h5ad(called_sites(prefix, modality)).obs.query("state != 'unknown'")
    truth = np.load(prefix.with_suffix(".npz"))
    runs = np.loadtxt(prefix.with_suffix(".bedgraph"), usecols=(1, 2, 3))
    track = np.repeat(runs[:, 2], (runs[:, 1] - runs[:, 0]).astype(int))
    shares = truth["accessible"].mean(axis=0)[int(runs[0, 0]) : int(runs[-1, 1])]
    reads = obs["read"].astype(str).str[4:].astype(int)
    bound = truth["bound"][reads, obs["site"].astype(str).str[6:].astype(int)]
    figures = [np.corrcoef(track, shares)[0, 1]]
    for chosen in (np.ones(len(obs), bool), truth["promoter_open"][reads]):
        ones, zeros = (obs["bound_probability"][chosen & (bound == own)] for own in (True, False))
        figures.append(scipy.stats.mannwhitneyu(ones, zeros)[0] / len(ones) / len(zeros))
    return figures


def on_genomes(prefix: Path, modality: str, seed: int) -> list[float]:
    """Errors of occupancy, the intervals' coverage, and small p-values without a cause."""
    import anndata
    import numpy as np

    import make_smf_genome

    make_smf_genome.main(str(prefix), modality, 1_000_000, 40, seed)
    uns = anndata.read_h5ad(called_sites(prefix, modality, "--compare", "barcode01,barcode02")).uns
    table = (
        uns["site_occupancy"]
        .assign(truth=np.load(prefix.with_suffix(".npz"))["occupancy"])
        .dropna()
    )
    errors = table["occupancy"] - table["truth"]
    differences, pairs = (
        uns["site_differences"].dropna(),
        uns["site_pairs"].dropna(subset="p_value"),
    )
    return [
        *(
            errors[table["site"].str.match(kind)].mean()
            for kind in ("first|second", "idle", "closed")
        ),
        table["truth"].between(table["occupancy_low"], table["occupancy_high"]).mean(),
        (differences["p_value"] < 0.05).mean(),
        (differences["q_value"] < 0.05).sum(),
        (pairs.query("measure == 'occupancy_if_depleted'")["p_value"] < 0.05).mean(),
    ]


def sites_accuracy() -> None:
    """Prints the least and the greatest figure of four seeds."""
    tables = {
        on_amplicons: "Track's correlation | AUC | AUC among open molecules",
        on_genomes: "Error where a factor binds | In open chromatin | In closed | "
        "Intervals that hold | Differences with p < 0.05 | With q < 0.05 | Pairs with p < 0.05",
    }
    with tempfile.TemporaryDirectory() as folder:
        for score, columns in tables.items():
            print(f"\n| | {columns} |")
            for modality in ("direct", "deaminase", "conversion"):
                seeds = [score(Path(folder) / "sim", modality, seed) for seed in range(4)]
                cells = [f"{min(own):.3f} to {max(own):.3f}" for own in zip(*seeds, strict=True)]
                print(f"| {modality} | {' | '.join(cells)} |", flush=True)
