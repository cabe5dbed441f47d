"""The site and the reports. Those with a browser skip without Chromium and its driver."""

import re
import shutil
from urllib.parse import unquote

import pytest
from lexprobe import LexprobeError, compare
from lexprobe.leaderboards.report import write_report
from lexprobe.leaderboards.site import write_site

HOSTILE = "</script><img src=x onerror=alert(1)>\"'$\\frac{$ 猫"
LAYERS = {0: {"p@1": 0.2}, 1: {"p@1": 0.4}}


@pytest.fixture(scope="module")
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-background-networking"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """Open a file, and get a function that finds elements in it. Any error in the console fails the test."""

    def visit(path, width=1280):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(path.as_uri())
        return lambda selector: browser.find_elements("css selector", selector)

    yield visit
    assert browser.get_log("browser") == []


@pytest.fixture
def site(evaluation, submit, board, tmp_path):
    submit(evaluation("alpha", 30, layers=LAYERS), evaluation("beta", 29), evaluation("gamma", 3))
    submit(evaluation("tuned", 40, track="supervised"), baseline="gamma")
    write_site(tmp_path / "site", board())
    return tmp_path / "site/index.html"


def shown(elements):
    return [element.text for element in elements if element.is_displayed()]


def test_every_link_stays_within_the_site_and_leads_somewhere(site):
    pages = {path.name: path.read_text(encoding="utf-8") for path in site.parent.iterdir()}
    assert {"submission-alpha.html", "change-tuned.html"} < pages.keys()
    for name, html in pages.items():
        for file, anchor in re.findall(r'(?:<a href|src)="([^"#]*)#?([^"]*)"', html):
            assert f'id="{anchor}"' * bool(anchor) in pages[unquote(file) or name]


def test_the_site_publishes_none_of_a_downloaded_tasks_words(
    evaluation, submit, board, tmp_path, monkeypatch
):
    monkeypatch.setattr("lexprobe.comparison.terms._task_terms", lambda *_: {"1": "licensed"})
    submit(evaluation("base", [2], terms=["1"]))
    submit(evaluation("tuned", [1], terms=["1"]), baseline="base")
    assert "licensed (2→1)" in compare("base", "tuned", submissions=board().root).details()
    write_site(tmp_path / "site", board())
    page = tmp_path / "site/change-tuned.html"
    assert "item 1 (2→1)" in page.read_text(encoding="utf-8")


def test_writing_again_removes_old_pages_and_never_a_users_own(evaluation, submit, board, root, tmp_path):
    folder = tmp_path / "site"
    submit(evaluation("a", 9), evaluation("gone", 9, "second"))
    write_site(folder, board())
    shutil.rmtree(root / "gone")
    (folder / "submission-guide.html").write_text("mine")
    write_site(folder, board())
    index = folder / "index.html"
    assert sorted(p.name for p in folder.glob("sub*")) == ["submission-a.html", "submission-guide.html"]
    index.write_text("my home page")
    with pytest.raises(LexprobeError, match="was not written by lexprobe"):
        write_site(folder, board())
    assert index.read_text() == "my home page"


def test_the_leaderboard_sorts_filters_and_draws(site, page):
    find = page(site)
    table = "#task-first figure:first-of-type"
    assert shown(find(f"{table} .tied")) == ["1=", "1="]
    assert all(line.size["width"] > 5 for line in find("#task-first .interval"))
    assert len(find("#task-first .plot title")) == len(find("#task-first .interval")) == 4
    score = find(f"{table} th")[3]
    for expected in (["alpha", "beta", "gamma"], ["gamma", "beta", "alpha"]):
        score.click()
        assert shown(find(f"{table} a")) == expected
    [search] = find("#filter")
    search.send_keys("BETA cosine")
    assert shown(find("main tbody a")) == ["beta"]
    search.send_keys("zzz")
    assert shown(find("#nothing")) == ["No row matches."]


def test_no_page_is_wider_than_a_phone(site, page, browser):
    for name in ("index.html", "submission-alpha.html", "change-tuned.html"):
        page(site.with_name(name), 360)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360, name


def test_a_report_finds_the_queries_that_failed(evaluation, page, tmp_path):
    terms = ["café", "oak", *(f"word{number}" for number in range(98))]
    run = evaluation("mine", [2, 0] + [1] * 98, terms=terms, tags={"group": ["x", "y"] * 50}, layers=LAYERS)
    find = page(write_report(tmp_path / "report.html", [run, evaluation("mine", 3, "second")], {}))
    assert ("P@1 by group" in shown(find("figcaption")), len(find("#layers svg"))) == (True, 1)
    find("#more")[0].click()
    assert len(find("#queries tbody tr")) == 100
    find("#verdict option[value=missed]")[0].click()
    assert shown(find("#queries td:first-child")) == ["oak"]
    find("#verdict option")[0].click()
    find("#search")[0].send_keys("CAFE")
    assert shown(find("#queries td"))[:4] == ["café", "lower down", "2", "wrong1, gold, wrong3"]
    assert shown(find("#queries mark")) == ["gold"]
    find("#listing option")[1].click()
    assert shown(find("#count")) == ["0 of 40 queries."]


def test_names_and_words_stay_text(evaluation, submit, board, page, tmp_path):
    def run(name, right):
        fields = {"terms": [HOSTILE, "b"], "tags": {HOSTILE: [HOSTILE, "b"]}, "layers": LAYERS}
        return evaluation(name, right, HOSTILE, method=HOSTILE, provenance={"hardware": HOSTILE}, **fields)

    submit(run("base", [0, 1]))
    submit(run("a#b%20&amp;", [1, 1]), baseline="base", description=HOSTILE)
    folder = tmp_path / "site"
    write_site(folder, board())
    write_report(folder / "report.html", [run(HOSTILE, [1, 0])], {})
    for path in folder.iterdir():
        find = page(path)
        assert (find("img"), HOSTILE in find("main")[0].text) == ([], True), path.name
    find = page(folder / "index.html")
    find("#submissions a")[0].click()
    assert shown(find("h1")) == ["a#b%20&amp;"]
