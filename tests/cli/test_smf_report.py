"""The report: its numbers against NumPy and SciPy, and its page in headless Chromium."""

import base64
import io
import json
import os
import re
import subprocess
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from PIL import Image

from reads import record, simulate, write_sam
from support import CORPUS, read, refusal, run

CHROMIUM = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-logging=stderr",
    "--virtual-time-budget=2000",
    "--dump-dom",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
NO_CALL = 0
ALL_GROUPS = ("--min-correlation-reads", "1")
NAMES = [
    "</script><script>document.title='ran'</script>",
    "</style>",
    "a/b \"c\" 'd' &amp;",
    "{data}",
]


def stages(modality, *inputs, last="hmm", **flags):
    """Runs the stages up to `last`, each with its flags, and returns the last one's file."""
    arguments = (*inputs, "--modality", modality)
    for name in ("raw", "preprocess", "spatial", "hmm"):
        output = Path(f"{name}.h5ad").resolve()
        run("smf", name, *arguments, *flags.get(name, ()), "-o", output)
        if name == last:
            return output
        arguments = (output,)
    raise ValueError(last)


def report(source, *flags):
    """Writes report.html, and returns the data that it holds."""
    run("smf", "report", source, "-o", "report.html", "--overwrite", *flags)
    page = Path("report.html").read_text()
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def pixels(picture):
    """Positions in the palette that the page's legend shows."""
    image = Image.open(io.BytesIO(base64.b64decode(picture["url"].split(",")[1])))
    colours = bytes(image.getpalette()[: 3 * len(picture["palette"])]).hex()
    assert colours == "".join(picture["palette"]).replace("#", "")
    return np.array(image)


def floats(values):
    return np.array(values, float)


class Document(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.open = [ElementTree.Element("document")]
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        element = ElementTree.SubElement(self.open[-1], tag, {k: v or "" for k, v in attributes})
        if tag not in ("meta", "link"):
            self.open.append(element)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        self.open[-1].text = (self.open[-1].text or "") + data


def browse(fragment="", then=""):
    """The document that Chromium makes of report.html, after running the script `then`."""
    page = Path("report.html").read_text().replace("</body>", f"<script>{then}</script></body>")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "page.html").write_text(page)
        command = [*CHROMIUM, f"--user-data-dir={folder}", f"file://{folder}/page.html{fragment}"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    # Exceptions, malformed SVG and breaches of the security policy are all logged.
    assert [line for line in result.stderr.splitlines() if "CONSOLE" in line] == []
    document = Document(result.stdout).open[0]
    drawn = ElementTree.tostring(document.find(".//main"), encoding="unicode")
    assert not re.search(r"NaN|undefined|Infinity|\[object", re.sub(r'"data:[^"]*"', "", drawn))
    return document


def figures(document, kind):
    return document.findall(f".//figure[@class='{kind}']")


def texts(element, tag="text"):
    return [found.text for found in element.iter(tag)]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """An hmm stage of 900 positions that start at 100, so that a column is one base."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("finished"))
        truth = dict(simulate("direct", 400, 1400))
        path = stages(
            "direct",
            "sim.bam",
            raw=("--fasta", "sim.fa", "--regions", "amp:101-1000"),
            preprocess=("--mapped-length", "1250,none", "--read-quality", "26,none"),
            spatial=ALL_GROUPS,
        )
        return path, read(path), report(path), truth


def cohorts(data, content):
    for panel in content["panels"]:
        strand = content["references"][panel["reference"]]["name"]
        obs = data.obs
        chosen = (obs["Sample"] == panel["sample"]) & (obs["Reference_strand"] == strand)
        yield panel, strand, data[(chosen & obs["passes_dedup"]).to_numpy()]


def test_funnel_histograms_and_coverage_match_numpy(finished):
    _, data, content, _ = finished
    obs, used = data.obs, data.obs["passes_dedup"].to_numpy()
    left = {step["filter"]: step["left"] for step in content["funnel"]}
    long = obs["mapped_length"] >= 1250
    assert left[""] == 400 > left["mapped_length"] == long.sum()
    assert (
        left["mapped_length"] > left["read_quality"] == (long & (obs["read_quality"] >= 26)).sum()
    )
    assert content["funnel"][-1]["left"] == used.sum()
    assert list(obs["failed_filter"].isna()) == list(obs["passes_qc"])

    assert len(content["histograms"]) == 8
    for figure in content["histograms"]:
        values = obs[figure["column"]].to_numpy(float)
        edges = figure["begin"] + figure["step"] * np.arange(len(figure["used"]) + 1) - 1e-12
        assert figure["used"] == list(np.histogram(values[used], edges)[0])
        assert figure["others"] == list(np.histogram(values[~used], edges)[0])
        assert sum(figure["used"] + figure["others"]) + figure["beyond"] == 400
        assert figure["median"] == pytest.approx(np.median(values), abs=1e-3)

    for reference in content["references"]:
        own = obs[obs["Reference_strand"] == reference["name"]]
        at = np.arange(100, 1000)[:, None]
        covers = (own["reference_start"].to_numpy() <= at) & (at < own["reference_end"].to_numpy())
        depth = covers[:, own["passes_dedup"]].sum(1).reshape(-1, reference["coverage"]["step"])
        np.testing.assert_allclose(reference["coverage"]["used"], depth.mean(1), atol=0.051)


def test_heatmaps_hold_each_reads_calls_and_footprints(finished):
    _, data, content, _ = finished
    features = data.uns["hmm_features"]
    features = features[~features["merged"] & ~features["touches_end"]]
    assert len(content["panels"]) == 8
    for panel, strand, reads in cohorts(data, content):
        molecules = panel["molecules"]
        sites = data.var[f"{strand}_A_site"].to_numpy()
        signs = np.array(reads.layers["nan0_0minus1"]) * sites
        colours = np.array([1, NO_CALL, 15])[signs + 1][:, sites]
        lines = pixels(molecules["calls"][0]["picture"])[:, sites]
        order = [(colours == line).all(1).argmax() for line in lines]
        assert sorted(order) == list(range(reads.n_obs))
        assert (colours[order] == lines).all()
        labels = [c["label"] for c in molecules["clusters"] for _ in range(c["lines"])]
        assert labels == list(reads.obs["leiden"].iloc[order])

        binned = signs.reshape(reads.n_obs, -1, molecules["profileStep"])
        calls = (binned != 0).sum((0, 2))
        profile = floats(molecules["calls"][0]["profile"])
        expected = (binned > 0).sum((0, 2)) / calls
        np.testing.assert_allclose(profile[calls > 0], expected[calls > 0], atol=6e-4)

        picture = molecules["states"]["picture"]
        drawn = np.array(picture["labels"])[pixels(picture)]
        states = np.array(reads.layers["hmm_state_calls"])[order]
        assert ((drawn == "Accessible") == (states == 1)).all()
        assert ((drawn == "No call") == (states == -1)).all()
        own = features[features["read"].isin(reads.obs_names)]
        nucleosomes = np.zeros(drawn.shape, bool)
        for feature in own[own["feature_class"] == "putative_nucleosome"].itertuples():
            row = reads.obs_names.get_loc(feature.read)
            nucleosomes[row, feature.start - 100 : feature.end - 100] = True
        assert nucleosomes.any()
        assert ((drawn == "Nucleosome") == nucleosomes[order]).all()

        assert len(panel["sizes"]) == 2
        for figure in panel["sizes"]:
            whole = own[own["group"] == figure["group"]]
            bins = np.minimum((whole["end"] - whole["start"]) // 5, 100)
            assert [*figure["counts"], figure["longer"]] == list(np.bincount(bins, minlength=101))


def test_curves_pairs_and_models_are_the_stored_ones(finished):
    _, data, content, _ = finished
    models = data.uns["hmm_models"].set_index(["sample", "reference_strand"])
    repeats = data.uns["repeat_length"].set_index(["sample", "reference_strand"])
    for panel, strand, _ in cohorts(data, content):
        key = panel["sample"], strand
        (curve,) = panel["autocorrelation"]
        stored = data.uns["autocorrelation"]["A"][key[0]][strand].iloc[1:].fillna(0)
        sums = (stored["autocorrelation"] * stored["pairs"]).to_numpy().reshape(-1, curve["step"])
        expected = sums.sum(1) / stored["pairs"].to_numpy().reshape(sums.shape).sum(1)
        np.testing.assert_allclose(floats(curve["values"]), expected, atol=6e-5)
        assert panel["repeats"]["A"] == pytest.approx(repeats.loc[key, "median"], abs=0.06)

        (pairs,) = (figure for figure in panel["pairs"] if figure["method"] == "pearson")
        matrix = data.uns["positionwise_result"]["pearson"][key[0]][strand].astype(float)
        np.fill_diagonal(matrix, np.nan)
        bins = (data.uns["positionwise_positions"][strand] - pairs["begin"]) // pairs["step"]
        member = (np.unique(bins)[:, None] == bins).astype(float)
        means = (
            member @ np.nan_to_num(matrix) @ member.T / (member @ np.isfinite(matrix) @ member.T)
        )
        levels = pixels(pairs["picture"])[np.ix_(np.unique(bins), np.unique(bins))]
        exact = 8 + 7 * np.clip(means / pairs["picture"]["high"], -1, 1)
        np.testing.assert_allclose(levels, np.nan_to_num(exact, nan=NO_CALL), atol=0.501)

        (model,) = panel["models"]
        for name in ("emission_accessible", "leave_protected", "reads"):
            assert model[name] == pytest.approx(models.loc[key, name], abs=1e-7)

    for reference in content["references"]:
        reads = data[data.obs["passes_dedup"] & (data.obs["Reference_strand"] == reference["name"])]
        x, y, clusters, samples = zip(*reference["umap"]["points"], strict=True)
        np.testing.assert_allclose(np.c_[x, y], reads.obsm["X_umap"], atol=0.0051)
        assert list(clusters) == list(reads.obs["leiden"])
        assert [content["samples"][i]["name"] for i in samples] == list(reads.obs["Sample"])


def test_the_page_draws_every_figure_and_follows_the_choice(finished):
    path, data, content, _ = finished
    assert report(path, "--threads", "1", "--memory", "1M") == content
    assert "default-src 'none'" in Path("report.html").read_text()
    choose = """const menu = document.getElementById("sample");
        menu.value = 2; menu.dispatchEvent(new Event("change"));
        addEventListener("hashchange", () => [...document.querySelectorAll("button")]
            .find((button) => button.textContent === "Next").click(), { once: true });"""
    document = browse(then=choose)
    kinds = "funnel samples histogram calls footprints coverage autocorrelation pairs umap sizes"
    drawn = {figure.get("class") for figure in document.iter("figure")}
    assert drawn == {*kinds.split(), "model", "learned-lengths", "contexts", "convergence"}
    assert all(e.get("href", "#").startswith(("#", "data:")) for e in document.iter())
    assert texts(document.find(".//*[@id='history']"), "h3")[3] == "4. hmm"
    assert f"{data.obs['passes_dedup'].sum()}" in texts(figures(document, "funnel")[0])

    (panel,) = (p for p in content["panels"] if (p["sample"], p["reference"]) == ("barcode03", 1))
    (calls,) = figures(document, "calls")
    assert calls.find(".//image").get("href") == panel["molecules"]["calls"][0]["picture"]["url"]
    frame = calls.find(".//image/..")
    for tick in calls.findall(".//g[@class='x-axis']/text")[:-1]:
        across = (float(tick.get("x")) - float(frame.get("x"))) / float(frame.get("width"))
        assert int(tick.text.replace(",", "")) == pytest.approx(100 + 900 * across, abs=0.01)


def test_rows_are_clustered_before_there_are_leiden_clusters(finished):
    path, *_ = finished
    content = report(path.with_name("raw.h5ad"))
    assert content["funnel"] == [{"filter": "", "left": 400}]
    for panel in content["panels"]:
        assert panel["pairs"] == panel["models"] == []
        lines = pixels(panel["molecules"]["calls"][0]["picture"])
        is_open = (lines[:, 350:850] == 15).mean(1) > 0.5
        assert 0.2 < is_open.mean() < 0.8
        assert np.count_nonzero(np.diff(is_open)) <= 2


def test_a_file_without_the_failed_filters_or_with_fewer_reads(finished):
    path, data, content, _ = finished
    run("convert", path, "-o", "old.h5ad")
    with h5py.File("old.h5ad", "r+") as file:
        order = [name for name in file["obs"].attrs["column-order"] if name != "failed_filter"]
        file["obs"].attrs["column-order"] = order
        del file["obs/failed_filter"]
    left = {step["filter"]: step["left"] for step in report("old.h5ad")["funnel"]}
    assert left["passes_read_qc"] == data.obs["passes_read_qc"].sum()

    data[data.obs["Sample"] == "barcode02"].copy().write_h5ad("part.h5ad")
    sizes = [panel["sizes"] for panel in content["panels"] if panel["sample"] == "barcode02"]
    assert sorted(map(str, sizes)) == sorted(str(p["sizes"]) for p in report("part.h5ad")["panels"])


def deaminase_reads(samples, length, reads_each, span=None):
    rng = np.random.default_rng(0)
    reference, span = rng.choice(list("ACGT"), length), span or length
    records = []
    for i in range(len(samples) * reads_each):
        start = rng.integers(length - span + 1)
        bases = reference[start : start + span].copy()
        bases[(bases == "C") & (rng.random(span) < 0.3)] = "T"
        tags = [f"BC:Z:{samples[i % len(samples)]}"]
        records.append(record(f"r{i}", "".join(bases), start, tags=tags))
    return records, {"amp": "".join(reference)}


def test_names_stay_text_and_an_empty_sample_says_so():
    records, references = deaminase_reads(NAMES, 400, 8)
    records.append(record("short", references["amp"][:50].replace("C", "T"), tags=["BC:Z:~lost"]))
    write_sam(records, references)
    content = report(stages("deaminase", "in.sam", raw=("--fasta", "ref.fa"), spatial=ALL_GROUPS))
    assert all(panel["pairs"] and panel["models"] for panel in content["panels"])
    document = browse("#sample=4&strand=0")
    assert document.find(".//title").text == "hmm.h5ad: footprinting report"
    assert set(texts(document.find(".//select[@id='sample']"), "option")) == {*NAMES, "~lost"}
    assert set(texts(figures(document, "samples")[0], "a")) == set(NAMES)
    assert set(NAMES[1:]) <= set(texts(figures(document, "umap")[-1]))
    assert "No reads are used" in document.find(".//p[@class='empty']").text
    assert figures(document, "calls") == []


def test_96_barcodes_stay_small():
    write_sam(*deaminase_reads([f"barcode{i + 1}" for i in range(96)], 1000, 6))
    flags = {"raw": ("--fasta", "ref.fa"), "spatial": ("--max-sites", "60", *ALL_GROUPS)}
    report(stages("deaminase", "in.sam", **flags))
    assert os.path.getsize("report.html") < 1.5e6
    options = texts(browse().find(".//select[@id='sample']"), "option")
    assert options == [f"barcode{i + 1}" for i in range(96)]


def test_short_reads_on_a_long_block_are_sampled_binned_and_sorted():
    write_sam(*deaminase_reads(["one"], 200_000, 320, span=2000))
    content = report(stages("deaminase", "in.sam", last="raw", raw=("--fasta", "ref.fa")))
    lines = pixels(content["panels"][0]["molecules"]["calls"][0]["picture"])
    assert lines.shape == (300, 1000)
    assert (np.diff((lines != NO_CALL).argmax(1)) >= -1).all()
    (caption,) = texts(figures(browse(), "calls")[0], "figcaption")
    assert "300 of the 320 reads, in columns of 200 bases" in caption


def test_sparse_sites_reach_to_their_neighbours():
    simulate("conversion", 80, 1000)
    path = stages("conversion", "sim.bam", raw=("--fasta", "sim.fa"))
    data, content = read(path), report(path)
    panel, strand, rows = next(cohorts(data, content))
    assert [track["sites"] for track in panel["molecules"]["calls"]] == ["GpC", "CpG"]
    lines = pixels(panel["molecules"]["calls"][0]["picture"])
    sites = np.flatnonzero(data.var[f"{strand}_GpC_site"])
    distances = abs(np.arange(1000)[:, None] - sites)
    expected = np.where(distances.min(1) <= 40, lines[:, sites[distances.argmin(1)]], NO_CALL)
    drawn = lines != NO_CALL
    assert (lines == expected)[drawn].all()
    assert (lines == expected)[:, 100:-100].all()
    # No band reaches beyond a read's own ends.
    reads = rows.obs
    assert (np.sort(drawn.argmax(axis=1)) >= np.sort(reads["reference_start"])).all()
    assert len(figures(browse(), "calls")) == 2


def test_refusals(finished):
    path, *_ = finished
    report(path)
    assert "--overwrite" in refusal("smf", "report", path, "-o", "report.html")
    assert "input" in refusal("smf", "report", path, "-o", path, "--overwrite")
    run("convert", path, "-o", "bad.h5ad")
    with h5py.File("bad.h5ad", "r+") as file:
        del file["layers/raw_mods"]
    assert "bad.h5ad: is not a raw stage" in refusal("smf", "report", "bad.h5ad", "-o", "new.html")


@pytest.mark.corpus
def test_real_fiber_seq_shows_its_promoter():
    bam = CORPUS / "smf/fibertools/ONT.NAPA.bam"
    content = report(stages("direct", bam, raw=("--regions", "chr19:47511391-47519820")))
    panel = max(content["panels"], key=lambda panel: panel["reads"])
    molecules = panel["molecules"]
    peak = np.nanargmax(floats(molecules["states"]["profile"])) * molecules["profileStep"]
    assert 47_514_900 < 47_511_390 + peak < 47_515_600
    assert "47,515,000" in texts(figures(browse(), "footprints")[0])
