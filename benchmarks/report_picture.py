"""Takes docs/report.png from the report on the example recording. Needs Chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

from measuring import HIERDECODE, REPOSITORY, run_timed
from playwright.sync_api import sync_playwright

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder, "report.html")
    run_timed(HIERDECODE, "decode", REPOSITORY / "examples/data/speech.wav", "--report", report)
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.set_viewport_size({"width": 1400, "height": 900})
    page.goto(report.as_uri())
    word = page.locator(".chosen-word").bounding_box()
    top = {"x": 0, "y": 0, "width": 1400, "height": word["y"] + word["height"] + 8}
    page.screenshot(path=REPOSITORY / "docs/report.png", full_page=True, clip=top)
