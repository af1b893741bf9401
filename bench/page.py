"""The report's size, and how soon and how smoothly Chromium draws it."""

import statistics
import sys
import tempfile
from pathlib import Path

from measure import ADATA, DATA, measure, report, run_once, script

sys.path.append(str(Path(__file__).parents[1] / "tests/cli"))

# Drags the view by a few pixels in each frame, and returns the time from each frame to the next.
DRAG = """const done = arguments[0], glass = document.querySelector(".glass"), times = [];
const fire = (target, type, x) => target.dispatchEvent(
  new MouseEvent(type, { view: window, bubbles: true, clientX: x, clientY: 300 }));
const step = (now) => {
  if (times.push(now) > 60) return done(times.slice(1).map((time, i) => time - times[i]));
  fire(window, "mousemove", 800 - 3 * times.length);
  requestAnimationFrame(step);
};
fire(glass, "mousedown", 800);
requestAnimationFrame(step);"""
# Runs before the page's own script, and notes when the first drawing has been painted.
WATCH = """new MutationObserver(() => {
  if (document.querySelector("main")?.ariaBusy === "false")
    requestAnimationFrame(() => setTimeout(() => { window.drawnAt ??= performance.now(); }));
}).observe(document, { attributeFilter: ["aria-busy"], subtree: true });"""


def hmm_stage(reads: int, barcodes: int) -> Path:
    stem = DATA / f"report-{reads}-{barcodes}"
    if not (stem / "hmm.h5ad").exists():
        run_once(
            script("make_smf_reads.py", stem, "direct", *map(str, (reads, 4000, 0, barcodes))), None
        )
        inputs = [f"{stem}.bam", "--fasta", f"{stem}.fa", "--modality", "direct"]
        run_once([ADATA, "smf", "run", *inputs, "-o", stem, "--quiet"], None)
    return stem / "hmm.h5ad"


def report_page() -> None:
    from browser import Browser

    with tempfile.TemporaryDirectory() as folder:
        browser = Browser(folder)
        browser.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        for reads, barcodes, most in (5000, 4, 5), (28_800, 96, 25):
            page = DATA / "report.html"
            cost = measure(
                [ADATA, "smf", "report", hmm_stage(reads, barcodes), "-o", page, "--quiet"],
                page,
                runs=3,
            )
            address = "#region=amp:1001-3000&sample=barcode01&sample=barcode02"
            drawn = [
                browser.open(page, address, height=900).settle(200).run("return drawnAt")
                for _ in range(3)
            ]
            frame = statistics.median(browser.driver.execute_async_script(DRAG))
            figures = f"target {most} MB; drawn in {statistics.median(drawn) / 1000:.2f} s"
            job = f"smf report, {reads:,} reads in {barcodes} barcodes"
            report(job, "adata", cost, f"{figures}; {frame:.0f} ms a frame")
        browser.driver.quit()
