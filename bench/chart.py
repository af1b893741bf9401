"""Draws docs/images/speed.svg from the tables of docs/benchmarks.md."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
JOBS = [
    "loom to h5ad",
    "h5ad to loom",
    "SCope loom to h5ad",
    "attach two looms",
    "concat two h5ad",
    "subset on both axes",
    "MTX folder to h5ad",
]
PEER, OURS = "#999999", "#0072b2"
LEFT, PANEL, BARS, TOP, ROW = 150, 340, 250, 56, 38


def figures() -> dict[tuple[str, bool], tuple[float, float]]:
    """Seconds and megabytes, by the job and whether it is adata's row."""
    rows = [
        [cell.strip() for cell in line.split("|")[1:]]
        for line in (DOCS / "benchmarks.md").read_text().splitlines()
    ]
    return {
        (row[0], row[1] == "adata"): (float(row[2]), float(row[4].replace(",", "")))
        for row in rows
        if row and row[0] in JOBS
    }


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="13" fill="{colour}"/>'


def main() -> None:
    costs = figures()
    parts = [bar(LEFT, 8, 13, PEER), text(LEFT + 18, 19, "anndata, loompy or scanpy")]
    parts += [bar(LEFT + 200, 8, 13, OURS), text(LEFT + 218, 19, "adata")]
    parts += [
        text(LEFT - 10, TOP + ROW * i + 18, job, 'text-anchor="end"') for i, job in enumerate(JOBS)
    ]
    for column, (title, label) in enumerate((("Time", "{:.1f} s"), ("Peak memory", "{:,.0f} MB"))):
        left, longest = LEFT + PANEL * column, max(cost[column] for cost in costs.values())
        parts.append(text(left, TOP - 10, title, 'font-weight="bold"'))
        for (job, is_ours), cost in costs.items():
            top, width = TOP + ROW * JOBS.index(job) + 15 * is_ours, BARS * cost[column] / longest
            parts += [
                bar(left, top, width, OURS if is_ours else PEER),
                text(left + width + 5, top + 11, label.format(cost[column])),
            ]
    size = f'width="{LEFT + 2 * PANEL}" height="{TOP + ROW * len(JOBS)}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    (DOCS / "images/speed.svg").write_text(
        "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
    )


if __name__ == "__main__":
    main()
