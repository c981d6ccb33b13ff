from pathlib import Path

import pytest
from files import saved

import topocert
from topocert import InputError, Verdict

EXAMPLE = Path(__file__).parents[2] / "examples" / "noxim"
TABLE, TRAFFIC = (EXAMPLE / "table.rt").read_text(), EXAMPLE / "traffic.txt"


def xy_table(width, height):
    def step(node, dst):
        across = dst % width - node % width
        return node + (across // abs(across) if across else width if dst > node else -width)

    rows = set()
    for src, dst in ((src, dst) for src in range(width * height) for dst in range(width * height)):
        prev = node = src
        while node != dst:
            rows.add(f" {node} {prev}->{node} {dst}".ljust(22) + f"{node}->{step(node, dst)},\n")
            prev, node = node, step(node, dst)
    return "".join(sorted(rows))


def test_four_clockwise_flows_deadlock_and_three_do_not(tmp_path):
    assert (
        len(topocert.deadlock("mesh:2x2", EXAMPLE / "table.rt", flows=TRAFFIC).counterexample["cycle"]) == 4
    )
    silenced = saved(tmp_path, "flows.txt", TRAFFIC.read_text().replace("2 1 0.1", "2 1 0"))
    result = topocert.deadlock("mesh:2x2", EXAMPLE / "table.rt", flows=silenced)
    assert result and not any("read as it was meant" in step for step in result.assumptions)


def test_nodes_are_numbered_row_by_row(tmp_path):
    table = saved(tmp_path, "xy.rt", xy_table(4, 3))
    assert topocert.deadlock("mesh:4x3", table)
    assert topocert.route("mesh:4x3", (0, 0), (3, 1), table).facts["path"][-2:] == [[3, 0], [3, 1]]
    with pytest.raises(InputError, match="Check the mesh's width"):
        topocert.deadlock("mesh:3x4", table)


def test_a_missing_row_or_a_hop_over_no_link_refutes(tmp_path):
    for text in (TABLE.replace(" 1 0->1 3 ", "%"), TABLE.replace("0->1,", "0->3,", 1)):
        result = topocert.paths("mesh:2x2", saved(tmp_path, "t.rt", text), flows=TRAFFIC)
        assert result.counterexample["flow"] == [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("text", "quirk"),
    [
        (TABLE.replace("\n 3 3", "\n\n 3 3"), "stops at the empty row on line 6"),
        (TABLE.replace("\n ", "\n"), "skips the first character on line 2"),
        (TABLE.replace("             ", " "), "looks for the outgoing links from column 23"),
        (TABLE.replace(",", ""), "needs a comma"),
        ("%" * 127 + "\n" + TABLE, "stops after 126 characters on line 1"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_typed_table_that_noxim_would_misread_can_fail_but_not_hold(tmp_path, text, quirk):
    result = topocert.deadlock("mesh:2x2", saved(tmp_path, "t.rt", text), flows=TRAFFIC)
    assert result.counterexample["kind"] == "deadlock" and quirk in str(result)
    result = topocert.paths("mesh:2x2", tmp_path / "t.rt", flows=TRAFFIC)
    assert result.verdict is Verdict.UNKNOWN and quirk in result.reason


def test_a_rate_on_any_row_shows_a_traffic_table(tmp_path):
    flows = saved(tmp_path, "flows.txt", "0 3\n1 2\n3 0 0.1\n2 1\n")
    assert (
        topocert.deadlock("mesh:2x2", EXAMPLE / "table.rt", flows=flows).counterexample["kind"] == "deadlock"
    )


@pytest.mark.parametrize(
    ("network", "row", "cause"),
    [
        ("torus:2x2", "", "needs a 2-D mesh"),
        ("mesh:2x2", " 0 0->0 4   0->1,", "only the nodes 0 to 3"),
        ("mesh:2x2", " 0 0->1 3   0->1,", "must end at node 0"),
        ("mesh:2x2", " 0 0->0 3   east", "line 10: expected a row"),
    ],
)
def test_a_row_that_is_not_understood_is_refused(tmp_path, network, row, cause):
    with pytest.raises(InputError, match=cause):
        topocert.deadlock(network, saved(tmp_path, "t.rt", TABLE.rstrip("\n") + f"\n{row}\n"))
