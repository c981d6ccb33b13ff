"""Run the examples in the README, docs/ and the docstrings."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted(str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
SOURCES = {
    file
    for folder in ("algorithms", "proofs", "verify", "topocert")
    for file in (ROOT / folder).rglob("*.py")
}
WITH_EXAMPLES = sorted(str(file.relative_to(ROOT)) for file in SOURCES if ">>> " in file.read_text())


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists() and (not anchor or anchor in _anchors(target)), f"{name}#{anchor}"


@pytest.mark.parametrize("page", PAGES)
def test_a_page_runs(page, tmp_path):
    """A `sh` line ends in `# exit N` unless it succeeds. A `python` block that opens with `# NAME.py` is saved.

    A `text` block right after a `sh` block is what its last command prints, where … stands for any text.
    """
    text = (ROOT / page).read_text()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(command, status=0):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == status, f"{command[-1]}\n{done.stdout}{done.stderr}"
        return done.stdout

    program = ""
    blocks = r"^```(sh|python)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?"
    for language, block, shown in re.findall(blocks, text, re.MULTILINE | re.DOTALL):
        if language == "sh":
            for line in _commands(block):
                status = re.search(r"# exit (\d)", line)
                printed = run(["bash", "-c", line], int(status[1]) if status else 0)
            expected = ".*".join(map(re.escape, re.split(r" *… *\n?", shown)))
            assert not shown or re.fullmatch(expected, printed, re.DOTALL), printed
        elif name := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / name[1]).write_text(block)
        else:
            program += block
    if program:
        (tmp_path / "page.py").write_text(program)
        run([sys.executable, "page.py"])


def _commands(block):
    """Each command of a block, with its continuation lines or its here-document."""
    pattern = r"^[^\n]*<<\s*'?(\w+)'?[^\n]*\n.*?^\1$|^[^\s#](?:\\\n|[^\n])*"
    return [found[0] for found in re.finditer(pattern, block, re.MULTILINE | re.DOTALL)]


@pytest.mark.parametrize("file", WITH_EXAMPLES)
def test_the_examples_in_docstrings(file):
    name = file.removeprefix("topocert/").removesuffix(".py").replace("/", ".")
    outcome = doctest.testmod(import_module(f"topocert.{name}".removesuffix(".__init__")))
    assert outcome.attempted and not outcome.failed
