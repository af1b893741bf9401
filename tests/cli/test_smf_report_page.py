"""The report in Chromium: what it draws against the h5ad, and how it answers hands and history."""

import re
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.stats
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

import make_smf_genome
from browser import Browser
from reads import record, simulate, stage, write_sam
from reports import ALL_GROUPS, deaminase_reads, promoter, report, stages
from support import CORPUS, read

# Under the sanitizers, test_smf_report.py runs the same C++ in far less time.
pytestmark = pytest.mark.release

MAP = "figure.footprints canvas"
TWO = "#sample=barcode01&sample=barcode02"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("downloads"))
    yield browser
    browser.driver.quit()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The page, and the reads that were used."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("finished"))
        report(promoter())
        data = read("hmm.h5ad")
        return Path("report.html").resolve(), data[data.obs["passes_dedup"]].copy()


def of_sample(data, sample):
    return data[data.obs["Sample"] == sample]


def at_bases(heatmap, bases):
    """The pixel at the middle of each base."""
    return heatmap[:, ((np.arange(bases) + 0.5) * heatmap.shape[1] / bases).astype(int)]


def rows_of(matrix):
    return sorted(map(tuple, np.array(matrix).tolist()))


def drawn_states(browser, bases, number=0):
    """As in hmm_state_calls."""
    colours = browser.legend("footprints")
    drawn = at_bases(browser.heatmaps("footprints")[number], bases)
    return np.select([drawn == colours["Accessible"], drawn == colours["No state"]], [1, -1], 0)


def share_accessible(reads):
    states = np.array(reads.layers["hmm_state_calls"])
    return (states == 1).sum(0), (states >= 0).sum(0)


def test_every_figure_is_drawn_and_names_its_sample_and_strand(browser, finished):
    browser.open(finished[0], "#sample=barcode03&strand=bottom")
    own = "footprints calls sizes autocorrelation pairs model learned-lengths contexts convergence"
    for kind in own.split():
        assert all("barcode03 · bottom strand" in one for one in browser.texts(f".{kind} .about"))
    kinds = {figure.get_attribute("class") for figure in browser.all("figure:has(h3)")}
    assert kinds == {*own.split(), "coverage", "umap", "samples", "funnel", "histogram"}
    assert browser.driver.title.startswith("sim.bam: barcode03")
    assert browser.texts("#history h3")[3] == "4. hmm"
    assert "the promoter" in browser.text(".footprints .tracks")
    assert "Keeps reads with at least 1250 aligned bases." in browser.texts(".funnel text")
    assert len(browser.all(".histogram .cutoff")) >= 4
    assert all(len(axis.text.split()) >= 2 for axis in browser.all(".pairs .x-axis"))
    assert "default-src 'none'" in finished[0].read_text()
    assert browser.run("return performance.getEntriesByType('resource').length") == 0


def test_heatmaps_show_each_reads_footprints_without_slivers(browser, finished):
    page, data = finished
    browser.open(page, TWO)
    colours = browser.legend("footprints")
    features = data.uns["hmm_features"].query("~merged and ~touches_end and group == 'footprint'")
    names = {
        "small_bound_stretch": "Small bound stretch, 6–39 bases",  # noqa: RUF001
        "medium_bound_stretch": "Medium bound stretch, 40–99 bases",  # noqa: RUF001
        "putative_nucleosome": "Putative nucleosome, 100–199 bases",  # noqa: RUF001
        "large_bound_stretch": "Large bound stretch, from 200 bases",
    }
    by_state = [colours[name] for name in ("No state", "Protected, no class", "Accessible")]
    for sample, drawn in zip(
        ("barcode01", "barcode02"), browser.heatmaps("footprints"), strict=True
    ):
        reads = of_sample(data, sample)
        expected = np.array(by_state)[reads.layers["hmm_state_calls"] + 1]
        for one in features[features["read"].isin(reads.obs_names)].itertuples():
            row = reads.obs_names.get_loc(one.read)
            expected[row, one.start - 100 : one.end - 100] = colours[names[one.feature_class]]
        middles = ((np.arange(drawn.shape[1]) + 0.5) * 900 / drawn.shape[1]).astype(int)
        assert rows_of(drawn) == rows_of(expected[:, middles])

    # With several bases to a pixel, every pixel still has the colour of one of them.
    (drawn,) = browser.open(page, "#sample=barcode02", width=390).heatmaps("footprints")
    middles = ((np.arange(drawn.shape[1]) + 0.5) * 900 / drawn.shape[1]).astype(int)
    assert np.mean(np.array(rows_of(drawn)) == np.array(rows_of(expected[:, middles]))) > 0.999


def test_profiles_their_intervals_and_their_difference(browser, finished):
    page, data = finished
    browser.open(page, f"{TWO}&region=amp:601-800")
    counts = [
        share_accessible(of_sample(data, name)[:, 500:700]) for name in ("barcode01", "barcode02")
    ]

    def in_view(x, y):
        inside = (x > 600.5) & (x < 800.5)
        np.testing.assert_allclose(np.unique(x[inside].round(1)), np.arange(601, 801))
        return y[inside]

    curves = browser.curves(".footprints .profile")
    bands = browser.curves(".footprints .profile", "band")
    for (ones, known), curve, band in zip(counts, curves, bands, strict=True):
        np.testing.assert_allclose(in_view(*curve), ones / known, atol=1e-3)
        interval = scipy.stats.binomtest(ones[0], known[0]).proportion_ci(method="wilson")
        np.testing.assert_allclose(in_view(*band)[[-1, 0]], interval, atol=1e-3)
    (difference,) = browser.curves(".footprints .difference")
    expected = np.divide(*counts[1]) - np.divide(*counts[0])
    np.testing.assert_allclose(in_view(*difference), expected, atol=1e-3)
    # The samples are alike, so the difference's interval holds 0 nearly everywhere.
    high, low = np.split(in_view(*browser.curves(".footprints .difference", "band")[0]), 2)
    assert np.mean((low[::-1] < 0) & (high > 0)) > 0.8
    assert {
        browser.texts(f".{kind} .profile .y-axis .tick")[-1] for kind in ("footprints", "calls")
    } == {"1"}

    browser.click("#pool")
    (pooled,) = browser.curves(".footprints .profile")
    np.testing.assert_allclose(in_view(*pooled), np.divide(*np.sum(counts, axis=0)), atol=1e-3)
    browser.choose("strand", "apart")
    sizes = data.obs.query("Sample in ['barcode01', 'barcode02']")["Strand"].value_counts()
    assert [len(one) for one in browser.heatmaps("calls")] == [sizes["top"], sizes["bottom"]]


def test_single_bases_show_the_sequence_and_each_call(browser, finished):
    page, data = finished
    browser.open(page, "#strand=top").type("region", "amp:501-560")
    sequence = page.with_name("sim.fa").read_text().split("\n", 1)[1].replace("\n", "")[500:560]
    assert "".join(browser.texts(".calls .sequence text")) == sequence
    assert browser.texts(".calls .sequence .site") == ["A"] * sequence.count("A")
    reads = of_sample(data[data.obs["Strand"] == "top"], "barcode01")[:, 400:460]
    colours = browser.legend("calls")
    expected = np.array([colours[name] for name in ("Unmodified", "No call", "Modified")])
    signs = reads.layers["nan0_0minus1"] * (np.array(list(sequence)) == "A")
    assert rows_of(at_bases(browser.heatmaps("calls")[0], 60)) == rows_of(expected[signs + 1])


@pytest.mark.parametrize(
    "typed, view",
    [
        ("amp:201-400", (201, 400)),
        (" AMP : 1,000 – 901 ", (901, 1000)),  # noqa: RUF001
        ("201..400", (201, 400)),
        ("amp:500", (450, 550)),
        ("amp:1-150", (101, 150)),
        ("amp:500-500", (496, 505)),
        ("The Promoter", (101, 1000)),
    ],
)
def test_a_region_is_taken_as_people_type_it(browser, finished, typed, view):
    assert browser.open(finished[0], "#region=amp:300-350").type("region", typed).view == view


def test_a_wrong_region_or_sample_says_so(browser, finished):
    browser.open(finished[0], "#region=chr9:1-5&sample=liver")
    assert re.search("nothing at chr9:1-5.*no sample “liver”", browser.text(".problem"))
    browser.type("region", "amp:5000-6000")
    assert "nothing at amp:5000-6000" in browser.one("#region").get_attribute("validationMessage")


def test_dragging_scrolling_and_keys_move_all_tracks(browser, finished):
    browser.open(finished[0], "#region=amp:401-600")
    width = browser.box(MAP)["width"]
    browser.at(MAP, 600, 20).click_and_hold().move_by_offset(
        -round(width / 4), 0
    ).release().perform()
    assert browser.settle().view == (451, 650)
    assert "read" not in browser.address
    assert (
        len({axis.text for axis in browser.all(".tracks svg > g > g > .x-axis") if axis.text}) == 1
    )

    origin = ScrollOrigin.from_element(browser.one(".calls .glass"))
    browser.at(MAP, 0, 0).scroll_from_origin(origin, 0, -500).perform()
    assert browser.settle(300).view == (501, 600)
    browser.at(MAP, 0, 0).scroll_from_origin(origin, round(width / 2), 0).perform()
    assert browser.settle(300).view == (551, 650)

    for keys, view in (Keys.LEFT * 5, (501, 600)), ("-", (451, 650)), (Keys.HOME, (101, 1000)):
        browser.one(".footprints .glass").send_keys(keys)
        assert browser.settle().view == view
    assert browser.click("#in").view == (326, 775)
    assert browser.one("#region").get_attribute("value") == "amp:326-775"


def test_two_fingers_zoom_and_one_does_not(browser, finished):
    def touch(kind, *across):
        top = browser.box(MAP)["top"] + 20
        points = [{"x": x, "y": top, "id": i} for i, x in enumerate(across)]
        browser.driver.execute_cdp_cmd(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points}
        )

    browser.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    try:
        browser.open(finished[0], "#region=amp:401-600", width=390)
        for start, end, width in ([150], [250], 200), ([180, 240], [150, 270], 100):
            touch("touchStart", *start)
            touch("touchMove", *end)
            touch("touchEnd")
            first, last = browser.settle(200).view
            assert last + 1 - first == width
            assert abs(first + last - 1000) < 10
    finally:
        browser.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})


def test_pointing_and_clicking_tell_of_one_molecule(browser, finished):
    page, data = finished
    browser.open(page, "#region=amp:301-700")
    box, drawn = browser.box(MAP), drawn_states(browser, 400)
    pointed = (box["width"] * 150.5 / 400, box["height"] * 7 / len(drawn) + 0.2)
    browser.at(MAP, *pointed).perform()
    place, state, name = browser.texts(".tip div")
    states = data[name].layers["hmm_state_calls"][0]
    assert place == "amp:451"
    assert list(states[200:600]) == list(drawn[7])
    assert state.startswith("Accessible") == (states[350] == 1)

    browser.at(MAP, *pointed).click().perform()
    assert browser.settle().address["read"] == [name] == browser.texts("aside h3")
    own = data.uns["hmm_features"].query("read == @name and ~merged")
    footprints = own[own["group"] == "footprint"]
    cells = [cell.replace(",", "") for cell in browser.texts("aside td:not(:first-child)")]
    expected = footprints.eval("first = start + 1\nbases = end - start")
    columns = ["first", "end", "bases", "score", "posterior"]
    np.testing.assert_allclose(
        np.array(cells, float), expected[columns].to_numpy(float).ravel(), atol=0.051
    )
    facts = dict(zip(browser.texts("aside dt"), browser.texts("aside dd"), strict=True))
    assert facts["Aligned bases"] == f"{data.obs['mapped_length'][name]:,.0f}"
    ((x, y),) = browser.curves("aside .posterior")
    for one in own.query("start > 300 and end < 700 and end - start > 4").itertuples():
        chance = 1 - one.posterior if one.group == "footprint" else one.posterior
        assert np.interp((one.start + one.end + 1) / 2, x, y) == pytest.approx(chance, abs=0.006)
    ticks = browser.all("aside .ticks path")[2].get_attribute("d").count("M")
    sites = data.var[f"{data.obs['Reference_strand'][name]}_A_site"].to_numpy()
    assert ticks == ((data[name].layers["nan0_0minus1"][0] > 0) & sites)[200:600].sum()

    browser.one(".footprints .glass").send_keys(Keys.DOWN)
    (below,) = browser.settle().address["read"]
    assert list(data[below].layers["hmm_state_calls"][0, 200:600]) == list(drawn[8])
    assert not browser.click("#close").one("aside").is_displayed()


def test_the_posterior_of_each_base_is_drawn_if_the_file_has_it(browser, finished):
    data, _ = stage(
        "hmm", finished[0].with_name("spatial.h5ad"), "--feature-layers", "posterior_modified"
    )
    report("hmm.h5ad")
    name = data.obs.query("passes_dedup and Sample == 'barcode01'").index[0]
    ((x, y),) = browser.open("report.html", f"#region=amp:401-600&read={name}").curves(
        "aside .posterior"
    )
    expected = data[name].layers["A_posterior_modified"][0, 300:500]
    np.testing.assert_allclose(np.interp(np.arange(401, 601), x, y), expected, atol=0.026)


def test_rows_sort_by_the_state_at_a_position(browser, finished):
    browser.open(finished[0])
    assert np.count_nonzero(np.diff(drawn_states(browser, 900)[:, 150])) > 2
    browser.at(MAP, browser.box(MAP)["width"] * 150.5 / 900, -70).click().perform()
    assert browser.settle().address["sort"] == ["251"]
    column = drawn_states(browser, 900)[:, 150]
    assert list(column) == sorted(column, reverse=True)
    column = drawn_states(browser.type("sort", "700"), 900)[:, 599]
    assert list(column) == sorted(column, reverse=True)
    assert "sort" not in browser.choose("order", "cluster").address


def test_the_address_is_the_one_state_through_history_and_reloads(browser, finished):
    def shown():
        browser.settle()
        menu = browser.one("#sample").get_attribute("value")
        assert browser.text(".footprints .about").startswith(menu)
        return menu

    Path("other.html").write_text("<p>elsewhere")
    browser.open(finished[0], height=800).choose("sample", "barcode03")
    browser.driver.back()
    assert shown() == "barcode01"
    browser.driver.forward()
    browser.click("nav a[href$=reads]")
    assert abs(browser.box("#reads")["top"]) < 2
    browser.driver.refresh()
    assert shown() == "barcode03"
    browser.driver.get(Path("other.html").resolve().as_uri())
    browser.driver.back()
    assert shown() == "barcode03"
    browser.click(".samples tr:last-child a")
    assert shown() == "barcode04"
    assert abs(browser.box("#molecules")["top"]) < 2
    browser.driver.back()
    assert shown() == "barcode03"


def test_saved_figures_say_what_they_show(browser, finished):
    for sample in ("barcode01", "barcode02"):
        browser.open(finished[0], f"#sample={sample}&strand=top").click(".footprints button")
    browser.click(".histogram button")
    for _ in range(200):
        if len(files := sorted(browser.downloads.glob("*.svg"))) == 3:
            break
        time.sleep(0.05)
    assert files[1].name == "Footprints-barcode02-top-strand-amp-101-1000.svg"
    trees = [ElementTree.parse(file) for file in files]
    texts = [{text.text for text in tree.iterfind(".//{*}text")} for tree in trees]
    assert {"Footprints", "barcode02 · top strand · amp:101-1,000", "Position on amp"} <= texts[1]
    assert [text.text for text in trees[2].iterfind(".//{*}text")].count("Read length (bases)") == 2
    assert trees[1].find(".//{*}foreignObject") is None
    assert "data:image/png" in str(trees[1].find(".//{*}image").attrib)


def test_a_phone_gets_text_of_full_size_and_no_sideways_scrolling(browser, finished):
    page, data = finished
    browser.open(page, f"{TWO}&read={of_sample(data, 'barcode01').obs_names[0]}", width=390)
    root = "document.documentElement"
    assert browser.run(f"return {root}.scrollWidth <= {root}.clientWidth")
    heights = "return [...document.querySelectorAll(arguments[0])].filter((e) => e.textContent)"
    heights += ".map((e) => e.getBoundingClientRect().height)"
    assert min(browser.run(heights, ".tick text")) >= 12
    assert max(browser.run(heights, ".samples td")) < 30
    assert {one.value_of_css_property("opacity") for one in browser.all("figure button")} == {"1"}


def test_a_raw_stage_claims_no_qc(browser, finished):
    report(finished[0].with_name("raw.h5ad"))
    browser.open("report.html", "#sort=700")
    assert not re.search("[Uu]sed|100%", browser.text("#reads, body > header, .coverage"))
    assert "QC has not run yet" in browser.text("#reads")


def test_names_stay_text_and_apart_and_an_empty_sample_says_why(browser):
    long = "K562_dCas9-KRAB_sgNAPA_doxycycline_48h_replicate_1"
    names = [
        "</script><script>document.title='ran'</script>",
        "a/b \"c\" 'd' &amp; #+=%",
        "{data}",
        long,
        long[:-1] + "2",
        long.replace("sgNAPA", "sgCTRL"),
    ]
    records, references = deaminase_reads(names, 400, 8)
    records.append(record("short", references["amp"][:50].replace("C", "T"), tags=["BC:Z:~lost"]))
    write_sam(records, references)
    report(stages("deaminase", "in.sam", raw=("--fasta", "ref.fa"), spatial=ALL_GROUPS))
    browser.open("report.html", width=390)
    assert len(set(browser.texts("#sample option"))) == 7
    assert set(browser.texts(".samples a")) == {*names, "~lost"}
    browser.click("#all").driver.refresh()
    assert set(browser.settle().address["sample"]) == {*names, "~lost"}
    assert all(name in browser.text(".calls .tracks") for name in (names[2], *names[3:]))
    reason = browser.text(".calls .empty")
    assert reason == "Every read of this sample was filtered out: Aligned bases (1)."


def test_many_samples_are_pooled_in_proportion_to_their_reads(browser):
    samples = ["deep"] * 91 + [f"s{i}" for i in range(9)]
    write_sam(*deaminase_reads(samples, 200, 20))
    report(stages("deaminase", "in.sam", last="raw", raw=("--fasta", "ref.fa")))
    browser.open("report.html").click("#all")
    assert "all samples: 400 of 2,000 molecules" in browser.text(".calls .tracks")
    assert browser.one("#pool").is_selected()
    browser.at(".calls canvas", 100, 362).perform()
    assert int(browser.texts(".tip div")[-1][1:]) % 100 < 91
    browser.at(".calls canvas", 100, 366).perform()
    assert int(browser.texts(".tip div")[-1][1:]) % 100 >= 91


def test_sparse_sites_reach_to_their_neighbours_but_not_past_a_read(browser):
    simulate("conversion", 80, 1000)
    path = stages("conversion", "sim.bam", raw=("--fasta", "sim.fa"))
    report(path)
    browser.open("report.html", "#strand=top")
    assert browser.texts(".calls h3") == ["GpC calls", "CpG calls"]
    data = read(path)
    reads = data[data.obs.eval("passes_dedup and Sample == 'barcode01' and Strand == 'top'")]
    expected, at = [], np.arange(1000)
    signs = reads.layers["nan0_0minus1"] * data.var["amp_top_GpC_site"].to_numpy()
    for own, read_ in zip(signs, reads.obs.itertuples(), strict=True):
        distances = abs(at[:, None] - np.flatnonzero(own))
        shown = (
            (distances.min(1) <= 40) & (read_.reference_start <= at) & (at < read_.reference_end)
        )
        expected.append(own[own != 0][distances.argmin(1)] * shown)
    drawn = at_bases(browser.heatmaps("calls")[0], 1000)
    drawn = np.select([drawn == 0xFFFFFF, drawn == 0x0A2F66], [0, 1], -1)
    assert all((np.array(expected) == row).mean(1).max() > 0.99 for row in drawn)


def test_the_sites_stage_is_centred_sorted_by_state_and_compares_haplotypes(browser):
    make_smf_genome.main("sim", "direct", 20_000, 20)
    data, _ = stage("sites", "sim.bam", "--modality", "direct", "--bed", "sim.bed", "--flank", 100)
    report("sites.h5ad")
    browser.open("report.html", "#sample=barcode01%20HP=1").choose("compare", "barcode01 HP=2")
    for haplotype, (x, y) in zip("12", browser.curves(".footprints .profile"), strict=True):
        rows = of_sample(data[data.obs["HP"].astype(str) == haplotype], "barcode01")
        np.testing.assert_allclose(x, np.arange(-100, 101), atol=0.01)
        np.testing.assert_allclose(y, np.divide(*share_accessible(rows)), atol=1e-3)
    assert browser.texts(".footprints .cluster")[:3] == ["bound", "open", "nucleosome"]
    bound = rows[rows.obs["state"] == "bound"].layers["hmm_state_calls"]
    assert rows_of(drawn_states(browser, 201, 1)[: len(bound)]) == rows_of(bound)
    assert browser.type("region", "-50..-10").address["region"] == ["-50..-10"]

    best = data.uns["site_occupancy"].sort_values("occupancy_low").iloc[-1]
    assert browser.texts(".motifs td")[0] == best["site_id"]
    content = report("sites.h5ad", "--region", best["site"])
    assert sum(panel["reads"] for panel in content["panels"]) == best["molecules"]


@pytest.mark.corpus
def test_real_fiber_seq_shows_its_promoter_and_its_peak(browser):
    bam = CORPUS / "smf/fibertools/ONT.NAPA.bam"
    report(stages("direct", bam, raw=("--regions", "chr19:47511391-47519820")))
    browser.open("report.html").click("#all").click("#pool")
    ((x, y),) = browser.curves(".footprints .profile")
    assert 47_514_900 < x[y.argmax()] < 47_515_600
    browser.open("report.html", "#region=chr19:47515101-47515300")
    assert "47,515,200" in browser.texts(".footprints .x-axis text")
    assert browser.all(".peaks rect")
