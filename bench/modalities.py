"""MuData, beside mudata."""

from pathlib import Path

from converting import beside_peer, convert
from measure import ADATA, DATA, compare, generated, measure, peer_cost, report_growth, script


def multiome(cells: int = 10_000) -> Path:
    return generated(f"multiome-{cells}.h5mu", script("make_multiome.py"), str(cells))


def subset_command(source: Path, target: Path) -> list[str | Path]:
    return [ADATA, "subset", source, "-q", "batch == a", "-o", target, "--quiet"]


def h5mu() -> None:
    source, tenfold, target = multiome(), multiome(100_000), DATA / "out.h5mu"
    beside_peer("h5mu to h5mu", "mudata", "h5mu_copy", source, ".h5mu", floor=5)
    beside_peer("h5mu to h5ad", "mudata", "h5mu_to_h5ad", source, ".h5ad", "--mod", "rna", floor=5)
    ours = measure(subset_command(source, target), target, runs=3)
    theirs = peer_cost("h5mu_subset", source, output=DATA / "peer.h5mu")
    compare("subset of an h5mu", "mudata", theirs, ours, floor=5)
    larger = measure(subset_command(tenfold, target), target, runs=1)
    report_growth("subset of an h5mu, 100,000 cells", larger, ours)
    base = convert(source, target)
    report_growth("h5mu to h5mu, 100,000 cells", convert(tenfold, target, runs=1), base)
