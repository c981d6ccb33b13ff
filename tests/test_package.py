import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import topocert

ROOT = Path(__file__).parent.parent
FOLDERS = ("algorithms", "proofs", "verify")


def test_the_wheel_holds_the_whole_tree_under_one_name_and_runs(tmp_path):
    source = tmp_path / "source"
    for folder in (*FOLDERS, "topocert"):
        shutil.copytree(
            ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))

    expected = {
        f"topocert/{file.relative_to(ROOT)}" for folder in FOLDERS for file in (ROOT / folder).rglob("*.py")
    }
    expected |= {f"topocert/{file.relative_to(ROOT)}" for file in (ROOT / "proofs").rglob("*.lean")}
    expected |= {str(file.relative_to(ROOT)) for file in (ROOT / "topocert").rglob("*.py")}
    assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected | {"topocert/py.typed"}

    wheel.extractall(tmp_path / "installed")
    program = "import topocert.verify as v, topocert; print(v.__file__, topocert.deadlock('ring:5').verdict)"
    out = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "installed", text=True)
    assert out.split() == [str(tmp_path / "installed/topocert/verify/__init__.py"), "refuted"]


def test_a_checkout_without_symbolic_links_runs_from_its_root(tmp_path):
    shutil.copytree(
        ROOT / "topocert", tmp_path / "topocert", ignore=shutil.ignore_patterns(*FOLDERS, "__pycache__")
    )
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
        (tmp_path / "topocert" / folder).write_text(f"../{folder}")
    program = "import topocert as t, topocert.proofs.kms as k\n"
    program += "print(k.__file__, t.deadlock('ring:5').verdict, *t.__path__)"
    out = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert out.split() == [str(tmp_path / "proofs/kms/__init__.py"), "refuted", str(tmp_path / "topocert")]


def test_every_public_name_exists():
    assert all(getattr(topocert, name) is not None for name in topocert.__all__)
    assert not hasattr(topocert, "absent")


def test_a_possessive_repeat_is_of_an_atomic_group():
    # Python 3.11.2 keeps what a failed last round of `(?:...)*+` matched, so a reader would skip that text.
    escapes_and_classes = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]")
    repeats = []
    for file in (file for folder in (*FOLDERS, "topocert") for file in (ROOT / folder).rglob("*.py")):
        for line in file.read_text(encoding="utf-8").splitlines():
            opened = []
            for mark in re.findall(r"\(\?>|\(|\)[*+?]\+|\)", escapes_and_classes.sub("x", line)):
                if mark[0] == "(":
                    opened.append(mark)
                    continue
                opening = opened.pop() if opened else None
                if mark != ")":
                    repeats.append((opening, line))
    assert repeats and not [line for opening, line in repeats if opening != "(?>"]
