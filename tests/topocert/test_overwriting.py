"""No output replaces an input or another output."""

import os
import py_compile
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

import topocert
from topocert import InputError, cli
from topocert.formats.output import writing

RING = "src,dst\n" + "".join(f"{i},{(i + 1) % 5}\n" for i in range(5))
ONWARD = "def route(node):\n    return (node + 1) % 5\n"
FILES = {
    "net.csv": RING,
    "g1.csv": RING,
    "g2.csv": RING,
    "flows.csv": "src,dst\n0,2\n",
    "loads.csv": "node,load\n0,4\n",
    "map.csv": "guest,host\n" + "".join(f"{i},{i}\n" for i in range(5)),
    "mine.py": ONWARD,
    "neighbour_of_importer.py": ONWARD,
    "importer.py": "from neighbour_of_importer import route\n",
    "reader.py": f"try:\n    open('flows.csv').close()\nexcept Exception:\n    pass\n{ONWARD}",
    "fabric/opensm-subnet.lst": "never read\n",
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(line):
    command, *words = line.split()
    positional, named, _ = cli.parse(command, words)
    return getattr(topocert, command)(*positional, **named)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    os.mkdir("fabric")
    for name, text in FILES.items():
        Path(name).write_text(text)
    os.symlink("net.csv", "soft.svg")
    os.symlink("new.csv", "dangling.svg")
    os.symlink("mine.py", "page.html")
    os.link("net.csv", "hard.csv")
    py_compile.compile("neighbour_of_importer.py")
    yield
    sys.modules.pop("neighbour_of_importer", None)


@pytest.mark.parametrize(
    "line",
    [
        "repair net.csv --output net.csv",
        "repair net.csv --output hard.csv",
        "repair net.csv --output fabric/../net.csv",
        "repair ring:5 --flows flows.csv --output flows.csv",
        "repair ring:5 --output new.csv --certificate ./new.csv",
        "repair ring:5 --output new.csv --draw dangling.svg",
        "repair net.csv --output new.csv --certificate net.csv",
        "deadlock ring:5 --routing mine.py:route --certificate mine.py",
        "deadlock ring:5 --routing mine.py:route:k=1 --save-test mine.py",
        "deadlock ring:5 --routing importer.py:route --certificate new.json --save-test neighbour_of_importer.py",
        "deadlock ring:5 --routing reader.py:route --certificate flows.csv",
        "deadlock fabric --certificate fabric/opensm-subnet.lst",
        "deadlock g{k}.csv --for k=0..1 --certificate g{k+1}.csv",
        "deadlock g{k}.csv --for k=1.. --certificate g{3-k}.csv",
        "deadlock ring:{k} --for k=3..4 --certificate c{k//9}.json",
        "deadlock ring:{k} --for k=5 --routing importer.py:route --save-test neighbour_of_importer.py",
        "paths net.csv --certificate soft.svg",
        "info net.csv --draw soft.svg",
        "route net.csv 0 1 --draw soft.svg",
        "embed path:3 net.csv --output net.csv",
        "score ring:5 ring:5 map.csv --certificate map.csv",
        "draw net.csv --output soft.svg",
        "convert net.csv hard.csv",
        "compare ring:4 net.csv --output net.csv",
        "balance ring:5 --loads loads.csv --output loads.csv",
        "audit mine.py --report page.html",
        "simulate ring:4 --output new.csv --draw dangling.svg",
    ],
)
def test_it_is_refused_and_nothing_is_written(line):
    before = contents()
    with pytest.raises(InputError, match=r"cannot write .*(one of the inputs|same file as another output)"):
        run(line)
    assert contents() == before


def test_a_module_that_was_imported_earlier_is_spared(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    route = __import__("neighbour_of_importer").route
    with pytest.raises(InputError, match="one of the inputs"):
        topocert.deadlock("ring:5", route, save_test=Path("neighbour_of_importer.py"))


def test_standard_output_is_an_output_too():
    with open("out.json", "w") as out:
        line = [sys.executable, "-m", "topocert", "paths", "ring:4", "--certificate", "out.json"]
        done = subprocess.run(line, stdout=out, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "standard output" in done.stderr


def test_an_earlier_output_is_replaced_and_keeps_its_mode():
    line = "repair net.csv --output t.csv --certificate c.json"
    run(line)
    assert os.stat("t.csv").st_mode == os.stat("net.csv").st_mode
    Path("t.csv").write_text("old")
    os.chmod("t.csv", 0o640)
    assert run(line) and run("deadlock net.csv --routing t.csv --certificate c.json")
    assert stat.S_IMODE(os.stat("t.csv").st_mode) == 0o640


def test_a_device_is_written_to():
    assert run(f"paths ring:4 --certificate {os.devnull}").facts["certified"]


def test_threads_that_write_one_path_do_not_collide():
    before, together = contents(), Barrier(4, timeout=30)

    def write(letter):
        with writing("one.txt") as temporary:
            temporary.write_text(letter * 1000)
            together.wait()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert contents().keys() - before.keys() == {Path("one.txt")}
    assert Path("one.txt").read_text() in {letter * 1000 for letter in "abcd"}
