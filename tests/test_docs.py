"""Runs each page's ```console and ```python blocks in order, and looks for the output that the page shows."""

import os
import re
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.skipif(not shutil.which("bash"), reason="the docs' commands are written for bash")
@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=name)
def test_page_runs(page, program, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"}

    def output_of(command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", input="")
        return done.returncode, done.stdout + done.stderr

    code = ""
    for language, run in groupby(BLOCK.findall(page.read_text("utf-8")), key=lambda block: block[0]):
        block = "".join(text for _, text in run)
        if language == "python":
            code += block  # later blocks use the names of earlier ones
            status, output = output_of([sys.executable, "-c", code])
            assert status == 0, output
            continue
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            status, output = output_of(["bash", "-c", command])
            if status and "Graphviz" in output and not shutil.which("dot"):
                pytest.skip("needs Graphviz's dot")
            assert (status != 0) == ("Error" in shown), f"{command}\n{output}"
            for part in shown.replace("...", "\n").splitlines():
                assert squeezed(part) in squeezed(output), f"{command}\n{output}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("[bml]*s/*.md"))], ids=name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8")))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [(path, at) for path, at in targets if not path.exists() or (at and at not in anchors(path))] == []
