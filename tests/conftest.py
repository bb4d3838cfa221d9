import hashlib
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
# Numba's cache notices neither an edit to a helper in another file nor NUMBA_BOUNDSCHECK.
_source = b"".join(
    path.read_bytes()
    for path in sorted(ROOT.glob("gensim_geo/**/*.py"))
    if b"kernel" in path.read_bytes() or b"intrinsic" in path.read_bytes()
)
_key = hashlib.sha256(_source + os.environ.get("NUMBA_BOUNDSCHECK", "").encode()).hexdigest()[:16]
os.environ["NUMBA_CACHE_DIR"] = str(ROOT / ".numba_cache" / _key)
os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GENSIM_GEO_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def nlp():
    return pytest.importorskip("en_core_web_sm").load()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture(scope="session")
def tab(browser):
    """One for all the tests, since each new one starts a process."""
    return browser.new_page(has_touch=True, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def open_page(tab):
    """Opens a report as a file. A request for anything else, an error or a dialog fails the test."""
    trouble, opened = [], set()

    def visit(path, address="", width=1280, height=800, color_scheme="light"):
        opened.add(url := path.as_uri())
        tab.set_viewport_size({"width": width, "height": height})
        tab.emulate_media(media="screen", color_scheme=color_scheme)
        if tab.url.startswith(url):  # a change of the address alone would not load it again
            tab.evaluate("history.replaceState(null, '', '?earlier')")
        tab.goto(url + address)
        return tab

    listeners = dict.fromkeys(["console", "pageerror", "dialog"], lambda event: trouble.append(event))
    listeners["request"] = lambda request: request.url.partition("#")[0] in opened or trouble.append(request.url)
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    tab.evaluate("location.protocol === 'file:' && localStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


@pytest.fixture(scope="session")
def two_regions(shifted, tmp_path_factory):
    from reports import two_region_run

    return two_region_run(shifted, tmp_path_factory.mktemp("two") / "report.html")


@pytest.fixture(scope="session")
def many_regions(tmp_path_factory):
    from reports import many_region_run

    return many_region_run(tmp_path_factory.mktemp("many") / "report.html")


@pytest.fixture(scope="session")
def shifted():
    """In region B, t0w0 belongs to topic 5."""
    from corpora import topical

    return topical({"A": 20, "B": 20}, moves=lambda author: {"t0w0": 5} if author["region"] == "B" else {})


@pytest.fixture(scope="session")
def shifted_model(shifted):
    from gensim_geo import GeoWord2Vec

    return GeoWord2Vec(shifted, vector_size=32, window=4, epochs=3, workers=1)


@pytest.fixture(scope="session")
def shifted_result(shifted, shifted_model):
    from gensim_geo import null_model

    return null_model(shifted, "A", "B", model=shifted_model)


@pytest.fixture(scope="session")
def states():
    """Six states. Only in NY does t0w0 belong to topic 5."""
    from corpora import topical

    sizes = dict.fromkeys(["CA", "NY", "OH", "TX", "VT", "WA"], 10)
    return topical(sizes, moves=lambda author: {"t0w0": 5} if author["region"] == "NY" else {})


@pytest.fixture(scope="session")
def states_result(states):
    from gensim_geo import null_model

    return null_model(states, by_region=True)
