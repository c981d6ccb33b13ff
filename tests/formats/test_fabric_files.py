"""InfiniBand dumps in each form, as people save them, cut short, at odds with each other, and garbled."""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from fabric_models import ring, routed

import topocert
from topocert.formats.infiniband import forwarding, lines, looks_like_fabric, read_fabric
from topocert.verify.runtime.errors import InputError, TooLarge

FIXTURES = Path(__file__).parents[1] / "fixtures" / "infiniband"
FOLDERS = [Path(__file__).parents[2] / "examples" / "fabric" / "ring-with-lanes", FIXTURES / "ring6_lash"]
RING = {path.name: path.read_text() for folder in FOLDERS for path in folder.iterdir()}
TOPOLOGIES = ["opensm-subnet.lst", "ibnetdiscover.txt"]
TABLES = ["opensm.fdbs", "opensm-lfts.dump", "dump_fts.txt"]
LANES = ["path-sl.txt", "opensm-sl2vl.dump"]
DUMPS = TOPOLOGIES + TABLES + LANES


def needing(name):
    """A set of files in which nothing can stand in for this one."""
    names = [name if name in forms else forms[0] for forms in (TOPOLOGIES, TABLES)] + LANES
    return {name: RING[name] for name in names}


def decide(folder, files, **options):
    """The files get names that say nothing of what they hold."""
    for old in folder.iterdir():
        old.unlink()
    for name, text in files.items():
        (folder / name[::-1]).write_bytes(text.encode() if isinstance(text, str) else text)
    return topocert.deadlock(read_fabric([folder]), **options)


def is_the_ring(result):
    return result and (result.facts["dependencies"], result.facts["vcs"]) == (56, 2)


def test_every_form_gives_the_same_answer(tmp_path):
    for names in [*product(TOPOLOGIES, TABLES), RING]:
        assert is_the_ring(decide(tmp_path, {name: RING[name] for name in (*names, *LANES)}, all_paths=True))


def test_the_tools_options_lmc_and_a_host_with_two_ports():
    files = sorted((FIXTURES / "two_switches_lmc2").iterdir())
    topologies = [path for path in files if re.search("disc|subnet", path.name)]
    tables = [path for path in files if re.search("fdbs|fts(?!-M)", path.name)]
    for paths in [*product(topologies, tables), files]:
        result = topocert.paths(read_fabric(list(paths)))
        assert result and result.facts["pairs"] == 4 * 3 * 4
    assert topocert.route(files, "dual HCA-1/P1", "dual HCA-1/P2").facts["path"][1:3] == ["leaf one", "sw2"]


def test_the_order_of_the_files_makes_no_difference():
    files = sorted(FOLDERS[0].iterdir())
    assert topocert.deadlock(files) == topocert.deadlock(files[::-1])
    assert replace(topocert.deadlock(files), read=()) == replace(topocert.deadlock(FOLDERS[0]), read=())


def test_one_ibroute_file_for_each_switch(tmp_path):
    files = needing("dump_fts.txt")
    tables = ["Unicast" + part for part in files.pop("dump_fts.txt").split("Unicast")[1:]]
    gave_up = "/usr/sbin/ibroute: iberror: failed: dump tables"
    tables[0] = tables[0].replace("12 valid lids dumped", gave_up)
    assert is_the_ring(decide(tmp_path, files | {str(n): text for n, text in enumerate(tables)}))
    with pytest.raises(InputError, match="none for the switch 'sw3'"):
        decide(tmp_path, files | {str(n): text for n, text in enumerate(tables[1:])})
    with pytest.raises(InputError, match="cut short"):
        decide(tmp_path, files | {"all": re.sub("0x000c .*\n", "", "".join(tables), count=1)})


def test_the_other_forms_of_lane_data(tmp_path):
    model = ring(5)
    levels = {path: int({"s0", "s4"} <= {hop[0] for hop in model.walk(*path)[0]}) for path in model.paths()}
    packed = "".join(
        f"0x{model.node_guid(node):016x} {i} {o} 0x01 0x23 0x45 0x67 0x01 0x23 0x45 0x67\n"
        for node, i, o in model.rows()
    )
    queried = "".join(
        f"# SL2VL table: Lid {model.lid[node]}\nports: in {i:2}, out {o:2}: |{' 0| 1|' * 8}\n"
        for node, i, o in model.rows()
    )
    records = "".join(
        f"PathRecord dump:\n\t\tdlid......{lid}\n\t\tslid......{model.lid[source]}\n\t\tsl........{sl:#x}\n"
        for (source, lid), sl in levels.items()
    )
    model.sl = levels
    for topology, maps, sls in product(
        (model.subnet_list(), model.port_list()), (packed, queried), (records, model.path_sls())
    ):
        result = decide(tmp_path, {"a": topology, "b": model.fdbs(), "c": maps, "d": sls})
        assert result and result.facts["vcs"] == 2


def test_ports_of_one_host_that_use_different_levels_may_use_any(tmp_path):
    model = routed([(0, 1)], [2, 1])
    model.lanes, model.sl = (
        dict.fromkeys(model.rows(), [0, 1, 15] + [0] * 13),
        dict.fromkeys(model.paths(), 0),
    )

    def verdict():
        files = {"a": model.subnet_list(), "b": model.fdbs(), "c": model.lane_dump(), "d": model.path_sls()}
        one_host = {
            name: text.replace("0000000000200040", "0000000000200030") for name, text in files.items()
        }
        return decide(tmp_path, one_host).verdict

    assert verdict() == "holds"
    model.sl["h0_0", 5] = 1
    assert verdict() == "unknown"


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: re.sub(" +", "\t", text),
    "spaces": lambda text: text.expandtabs(),
    "semicolons": lambda text: re.sub("[ \t]+", ";", text),
    "from a web page": lambda text: text.replace(" ", "\xa0"),
    "coloured": lambda text: text.replace("0x", "\x1b[01;31m0x\x1b[m"),
    "upper": str.upper,
    "lower": str.lower,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "indented": lambda text: "".join(f"    {line}  \n" for line in text.splitlines()),
    "no last line end": str.rstrip,
    "title": lambda text: "Cluster café, after the move\n\n" + text,
    "prompts": lambda text: f"[root@head ~]# cat dump\n{text}[root@head ~]# ",
    "twice": lambda text: text + text,
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(tmp_path, save):
    for name in DUMPS:
        assert is_the_ring(decide(tmp_path, needing(name) | {name: save(RING[name])})), name
    assert is_the_ring(decide(tmp_path, {name: save(text) for name, text in RING.items()}))


@pytest.mark.parametrize("size", [97, 256])
def test_a_block_may_end_anywhere(tmp_path, monkeypatch, size):
    monkeypatch.setattr(lines, "BLOCK", size)
    assert is_the_ring(decide(tmp_path, RING))
    with pytest.raises(InputError, match="line 84: '0x000C'"):
        decide(tmp_path, RING | {"opensm.fdbs": RING["opensm.fdbs"].rsplit(" ", 9)[0]})


@pytest.mark.parametrize("name", TOPOLOGIES + TABLES)
def test_a_topology_or_table_that_is_cut_short_is_refused_with_file_and_line(tmp_path, name):
    text, rng = RING[name], random.Random(1)
    ends = [match.end() for match in re.finditer("\n", text)][:-1]
    for cut in ends[2::3] + ends[-3:] + rng.sample(range(100, len(text) - 12), 30):
        with pytest.raises(InputError, match=r", line \d+: "):
            decide(tmp_path, needing(name) | {name: text[:cut]})


@pytest.mark.parametrize("name", LANES)
def test_lane_data_that_is_cut_short_never_holds(tmp_path, name):
    text, outcomes = RING[name], Counter()
    for cut in range(60, len(text) - 3, 97):
        try:
            outcomes[decide(tmp_path, needing(name) | {name: text[:cut]}, all_paths=True).verdict] += 1
        except InputError as error:
            assert re.search(r", line \d+: ", str(error))
            outcomes["refused"] += 1
    assert set(outcomes) == {"refused", "unknown"}


@pytest.mark.parametrize("name", DUMPS)
@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\x08", b"0x00"])
def test_an_empty_or_packed_dump_is_not_passed_over(tmp_path, name, content):
    assert decide(tmp_path, RING)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}, line 1: the file is"):
        read_fabric([tmp_path])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("opensm.fdbs", "0x0004 : 002", "0x0004 : 003", "sends LID 4 to port . here, but to port"),
        ("opensm.fdbs", "0x0004 : 002", "0x0003 : 002", "line 6: LID 0x0003 is on 2 rows"),
        ("opensm.fdbs", "0x0004 : 002", "0x0004 : 302", "line 6: .* port 302 is out of range"),
        ("opensm.fdbs", "0x0000000000200000", "0x0000000000200077", "line 1: no node has the GUID"),
        ("opensm.fdbs", "0x0000000000200000", "0x0000000000100000", "a switch here, but a host"),
        ("opensm.fdbs", "LID    :", "PLFT_NUM: 1\nLID    :", "line 2: 'PLFT_NUM: 1'"),
        ("opensm.fdbs", "0x0004 :", "--More--\n0x0004 :", "line 6: '--More--' is followed by rows"),
        ("dump_fts.txt", "12 valid", "11 valid", "has 12 rows, but its footer says 11"),
        ("opensm-lfts.dump", "switch Lid 1 ", "switch Lid 2 ", "sw0 has LID 2 here, but 1"),
        (
            "opensm-lfts.dump",
            "portguid 0x0000000000100001",
            "portguid 0x0000000000100003",
            "line 3: LID 2 belongs",
        ),
        ("ibnetdiscover.txt", "lid 10 4x", "lid 13 4x", "LID 13 here, but 10"),
        ("ibnetdiscover.txt", "lid 8 lmc 0", "lid 8 lmc 1", "both own LID 9"),
        ("ibnetdiscover.txt", "lid 8 lmc 0", "lid 8 lmc 8", "LMC 8, which is too high"),
        ("opensm-subnet.lst", "LID:0003 PN:02", "LID:0003 PN:03", "line 3: .* has another cable there"),
        ("opensm-subnet.lst", "\n", "\n" + RING["path-sl.txt"], "line 2: this file holds both"),
        ("opensm-sl2vl.dump", "base LID 2,", "base LID 3,", "line 18: h0_0 has LID 3 here"),
        ("opensm-sl2vl.dump", "0   1   : 0 ", "0   1   : 16", "line 4: .* 16 lanes from 0 to 15"),
        ("smpquery-sl2vl.txt", "2: | 0|", "2: | 1|", "other lanes for these ports"),
        (
            "saquery-path.txt",
            "sl......................0x0",
            "sl......................0x1",
            "another SL elsewhere",
        ),
        ("path-sl.txt", " 3 0\n", " 1 1\n", "another SL elsewhere"),
        ("path-sl.txt", " 3 0\n", " 3 16\n", "line 2: an SL is from 0 to 15"),
        ("path-sl.txt", " 3 0\n", " 99999 0\n", "line 2: no port owns LID 99999"),
    ],
)
def test_inconsistent_dumps_are_refused(tmp_path, name, old, new, message):
    assert old in RING[name]
    with pytest.raises(InputError, match=message):
        decide(tmp_path, RING | {name: RING[name].replace(old, new, 1)})


def test_a_topology_that_is_older_or_newer_than_the_tables_is_refused(tmp_path):
    before, after = routed([(0, 1)], [1, 2]), routed([(0, 1)], [1, 3])
    for files, message in [
        ((before.subnet_list(), after.fdbs()), "LID 6 is routed here, but no port owns it"),
        ((after.subnet_list(), before.fdbs()), "does not cover LID 6"),
        ((before.subnet_list(), after.port_list(), before.fdbs()), "The two dumps disagree"),
    ]:
        with pytest.raises(InputError, match=message):
            decide(tmp_path, dict(zip("abc", files, strict=False)))


def test_a_missing_host_is_not_taken_for_the_second_lid_of_another(tmp_path):
    before, after = routed([(0, 1)], [1, 1]), routed([(0, 1)], [1, 2])
    with pytest.raises(InputError, match="LID 5 is routed here, but no port owns it"):
        decide(tmp_path, {"a": before.subnet_list(), "b": after.fdbs()})


@pytest.mark.parametrize("words", ["unknown node and type", "node info not available fabric scan"])
def test_an_entry_for_a_lid_that_nobody_answers_to_is_left_out(tmp_path, words):
    stale = RING["dump_fts.txt"].replace("-0xc]", "-0xd]")
    stale = stale.replace("12 valid", f"0x000d 002 : ({words})\n13 valid")
    assert is_the_ring(decide(tmp_path, RING | {"dump_fts.txt": stale}))


def test_names_stay_text_and_tell_nodes_apart(tmp_path):
    model = ring(5)
    listed = re.sub(r"\{s\d\}", "{a } LID:7 \x1b[2J'#}", model.subnet_list())
    result = decide(tmp_path, {"a": listed, "b": model.fdbs()})
    assert len({step["from"] for step in result.counterexample["cycle"]}) == 5
    assert "\x1b" not in str(result) and "a } LID:7 \\x1b[2J'#@0x0000000000200010" in str(result)


def test_other_files_are_passed_over(tmp_path):
    others = {
        "notes": "See dump_ucast_routes: and Unicast lids [0-3]\n",
        "picture": b"\x89PNG\0\xff" * 9,
        "none": "",
    }
    assert is_the_ring(decide(tmp_path, RING | others))
    assert [looks_like_fabric(tmp_path / name[::-1]) for name in [*others, *TABLES]] == [False] * 3 + [
        True
    ] * 3
    assert "seton, not recognised" in topocert.deadlock(read_fabric(sorted(tmp_path.iterdir()))).scope


def test_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="line 85: the line has more than"):
        decide(tmp_path, RING | {"opensm.fdbs": RING["opensm.fdbs"] + "x" * 2**22})
    monkeypatch.setattr(forwarding, "MAX_ENTRIES", 50)
    with pytest.raises(TooLarge):
        decide(tmp_path, RING)


def garbled(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice(
            [b"", b"\n", b" ", b"\0", b"\xff", b"9" * 30, b"%d" % rng.randrange(10), data[other : other + 90]]
        )
        data = data[:start] + piece + data[start + rng.choice([0, 1, 1, 1, 8, 200]) :]
    return data


@pytest.mark.parametrize("name", RING)
def test_a_garbled_dump_gives_a_verdict_or_a_message(tmp_path, name):
    rng, outcomes = random.Random(name), Counter()
    for _ in range(40):
        try:
            outcomes[decide(tmp_path, needing(name) | {name: garbled(RING[name].encode(), rng)}).verdict] += 1
        except InputError:
            outcomes["refused"] += 1
    assert outcomes["refused"] and outcomes["holds"]
