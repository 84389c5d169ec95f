"""Reports as a reader gets them: from files, in Chromium, with the network off."""

import csv
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
from small_project import MARKUP, PAGES, ROOT

from vidlex.report.blocks import Sheet
from vidlex.report.html import document

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def tab():
    api = pytest.importorskip("playwright.sync_api", reason="`make browser` installs Playwright")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the path")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_context(offline=True, viewport={"width": 390, "height": 800}).new_page()
        browser.close()


def faults(tab, path):
    found = []
    listeners = {
        "requestfailed": lambda request: found.append(f"request {request.url}"),
        "console": lambda message: found.append(message.text),  # what the page's policy blocked
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(path.as_uri())
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    for link in map(urlsplit, tab.evaluate("[...document.links].map(a => a.href)")):
        beside = link.scheme == "file" and Path(url2pathname(link.path)).is_file()
        found += [f"link {link.path}"] * (not beside and link.scheme != "data")
    checks = {
        "missing image": "[...document.images].some(i => !i.naturalWidth || !i.alt)",
        "script": "document.scripts.length",
        "no finding": "!document.querySelector('.finding p')",
        "wider than a phone": "document.documentElement.scrollWidth > innerWidth",
    }
    return found + [name for name, check in checks.items() if tab.evaluate(check)]


def test_a_faulty_page_is_caught(tab, tmp_path):
    body = '<a href="gone.html">a</a><img alt="b" src="gone.png"><script></script>'
    (tmp_path / "page.html").write_text(document(body, "test", "page"))
    found = " ".join(faults(tab, tmp_path / "page.html"))
    assert all(word in found for word in ("gone.html", "gone.png", "missing image", "script"))


@pytest.mark.parametrize(
    "path",
    sorted((ROOT / "reports").rglob("*.html")),
    ids=lambda path: str(path.relative_to(ROOT / "reports")),
)
def test_the_projects_own_reports(tab, path):
    assert faults(tab, path) == []


def test_new_reports_and_a_caption_with_markup(tab, project):
    pages = list((project / "reports/own").rglob("*.html"))
    assert len(pages) == 2 * (1 + len(PAGES))
    assert {page: found for page in pages if (found := faults(tab, page))} == {}
    tab.goto((project / "reports/own/full/examples.html").as_uri())
    assert MARKUP in tab.inner_text("body")


def test_a_downloaded_table_holds_no_formula(tab, tmp_path):
    table = Sheet(tmp_path).table(pd.DataFrame({"Caption": ["=1+1", MARKUP]}), "said", "")
    (tmp_path / "page.html").write_text(document(table.html, "test", "page"))
    tab.goto((tmp_path / "page.html").as_uri())
    assert tab.locator("td").all_inner_texts() == ["=1+1", MARKUP]
    with tab.expect_download() as download:
        tab.click("text=CSV")
    rows = csv.reader(download.value.path().read_text().splitlines())
    assert list(rows) == [["Caption"], ["'=1+1"], [MARKUP]]
