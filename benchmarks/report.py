"""A report's size, and how long it takes to open: python benchmarks/report.py RUN/report.html"""

import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

OPENINGS = 5


def open_once(browser: Browser, path: Path) -> tuple[float, float]:
    """Seconds until the table is drawn, on the clock and of the page's own thread."""
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(path.resolve().as_uri())
    clock = page.evaluate(
        "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    )
    metrics = {metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]}
    page.close()
    return clock / 1000, metrics["TaskDuration"]


if __name__ == "__main__":
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for report in map(Path, sys.argv[1:]):
            clock, busy = map(median, zip(*(open_once(chromium, report) for _ in range(OPENINGS)), strict=True))
            print(f"{report}: {report.stat().st_size / 1e6:.1f} MB, opens in {clock:.2f} s ({busy:.2f} s of CPU)")
