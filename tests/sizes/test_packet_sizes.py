"""Proofs about packets with a header, and about messages that cause messages, against enumeration."""

import random
import re
from pathlib import Path

import pytest
from header_routings import BY_CLASS, EITHER_ORDER, FAMILIES, LINE, MESH, PRELUDE

from topocert import InputError, deadlock, paths
from topocert.names import load_network, load_routing
from topocert.verify.model import Model
from topocert.verify.smt.terms import variable
from topocert.verify.symbolic.all_sizes import System, Witness
from topocert.verify.symbolic.induction import first_gap
from topocert.verify.symbolic.witnessed import sizes_of

VALIANT = Path(__file__).parents[2] / "examples" / "valiant.py"
MESHES = {"network": "mesh:{a}x{b}", "for_": ["a=2..", "b=2.."]}
APART = {"messages": "req>rsp", "vnets": "req=0,rsp=1"}


@pytest.fixture
def saved(tmp_path):
    def save(source):
        path = tmp_path / f"mine{len(list(tmp_path.glob('*.py')))}.py"
        path.write_text(PRELUDE + source)
        return f"{path}:route"

    return save


def is_proved(result):
    return result.verdict == "holds" and result.method == "smt"


def test_valiant_holds_for_all_sizes_and_on_a_huge_mesh():
    assert is_proved(deadlock("path:{n}", f"{VALIANT}:on_line", for_="n=2..", choice="port"))
    assert is_proved(deadlock(routing=f"{VALIANT}:on_mesh", **MESHES))
    assert is_proved(deadlock("mesh:100000x100000", f"{VALIANT}:on_mesh"))
    assert is_proved(paths("mesh:40x40", f"{VALIANT}:on_mesh"))


def test_booksims_valiant_fails_at_its_smallest_size():
    result = deadlock("path:{n}", f"{VALIANT}:booksim", for_="n=2..", jobs=1)
    assert result.verdict == "refuted" and result.headline.startswith("for n=3:")


def test_a_failure_far_out_is_found(saved):
    source = LINE.replace("range(0, n)", "range(n + (n > 50))")
    result = paths("path:{n}", saved(source), for_="n=2..", jobs=1)
    assert result.verdict == "refuted" and result.headline.startswith("for n=51:")


@pytest.mark.parametrize("source", FAMILIES, ids=range(len(FAMILIES)))
def test_other_uses_of_a_header(saved, source):
    assert is_proved(deadlock(FAMILIES[source], saved(source), for_="n=2.."))


def test_only_a_routing_without_detours_is_minimal(saved):
    assert is_proved(paths(routing=saved(EITHER_ORDER), minimal=True, **MESHES))
    assert paths("path:{n}", saved(LINE), minimal=True, for_="n=2..", jobs=1).verdict == "refuted"


def with_headers(headers):
    return f"def first(src, dst, n):\n    {headers}\n" + re.sub("headers=.*", "headers=first)", LINE, count=1)


@pytest.mark.parametrize(
    "headers",
    [
        "return [-1, *range(END)]",
        "return [src] + [m for m in range(END) if m != dst]",
        "return (m for m in range(min(src, dst), END))",
        "return range(END - 1, -1, -1)",
        "for m in range(END):\n        if m != src:\n            yield m",
        "yield from range(END)",
        "return [END - 1]",
    ],
)
def test_every_first_header_is_covered(saved, headers):
    right, wrong = (saved(with_headers(headers.replace("END", end))) for end in ("n", "n + 1"))
    assert is_proved(paths("path:{n}", right, for_="n=2.."))
    assert not paths("path:1000000000", wrong, method="smt")


@pytest.mark.parametrize(
    "headers",
    [
        "return range(src)",
        "return [m for m in range(n) if m != src and m != dst and m > n - 3]",
        "return [m // (m - 7) * 0 for m in range(n)]",
        "return [None]",
        "return [len([m for m in range(n)])]",
        "ends = (m for m in (0, n))\n    return [next(ends) for m in range(max(2, n - n))]",
        "last = 0\n    for m in range(n):\n        yield last\n        last = m + 2",
        "for m in range(n):\n        yield 0\n    yield m + 1",
    ],
)
def test_first_headers_that_are_missing_or_depend_on_each_other_prove_nothing(saved, headers):
    assert not paths("path:1000000000", saved(with_headers(headers)), method="smt", timeout=3)


def test_a_header_that_rises_for_ever_is_no_progress(saved):
    endless = saved(
        "def route(node, dst, header):\n    return Hop(node - 1 if node else 1, header=header + 1)\n"
    )
    network = load_network("path:2")
    n = variable("n", 2)
    system = System(load_routing(network, endless), sizes_of(network, [n], [n], True))
    gap = first_gap(system, Witness(progress=system.header, limit=n), "paths", Model())
    assert gap.goal == "the progress is bounded"


HINTS = """
def rank(node, next, header):
    return header == -1, node if next > node else -node
def nearness(node, next, header):
    return header == -1, -abs(header - node) if header != -1 else node if next > node else -node
def distance(node, dst, header):
    return (0, abs(dst - node)) if header == -1 else (1, abs(header - node))
def invariant(header, n):
    return -1 <= header < n
def wrong(header):
    return header >= 0
"""


def test_a_witness_may_name_the_header(saved):
    route = saved(LINE + HINTS)
    for command, part in [(deadlock, "rank"), (paths, "distance"), (paths, "invariant")]:
        result = command("path:{n}", route, for_="n=2..", **{part: route.replace(":route", f":{part}")})
        assert is_proved(result) and f"The proof uses the {part}" in result.details[-1]
    result = paths("path:4", route, invariant=route.replace(":route", ":wrong"))
    assert "header=" in result.details[-1] and "each hop keeps the invariant" in result.details[-1]
    assert not paths("path:4", route, minimal=True, distance=route.replace(":route", ":distance"))


def test_a_rank_must_be_the_same_for_all_packets_on_a_channel(saved):
    route = saved(LINE.replace("int(header == -1)", "0") + HINTS)
    for rank in ("rank", "nearness"):
        result = deadlock("path:4", route, rank=route.replace(":route", f":{rank}"))
        assert result.verdict == "refuted" and "give it one rank" in " ".join(result.details)


def test_the_cut_off_steps_aside_for_a_header_or_a_class(saved):
    source = "def route(node, dst, {}):\n    diff = node ^ dst\n    return node ^ (diff & -diff) if diff else EJECT\n"
    for name, options in [("header", {}), ("message", APART)]:
        result = deadlock("hypercube:{n}", saved(source.format(name)), for_="n=1..", **options)
        assert result.verdict == "unknown" and f"`{name}`" in result.reason
    assert deadlock("hypercube:{n}", for_="n=1..", messages="req>rsp", jobs=1).verdict == "refuted"
    assert not deadlock("hypercube:100", messages="req>rsp")
    assert is_proved(deadlock("hypercube:{n}", for_="n=1..", **APART))


def test_no_lean_file_leaves_out_a_header_or_a_message(saved, tmp_path):
    file = tmp_path / "proof.lean"
    for options in [APART, {"routing": saved(BY_CLASS), **APART}, {"routing": f"{VALIANT}:on_mesh"}]:
        result = deadlock(**MESHES, **options, certificate=file)
        assert is_proved(result) and result.facts["certified"] is False and not file.exists()


def test_virtual_networks_keep_messages_apart():
    result = deadlock(**MESHES, messages="req>rsp", vnets={"req": 0, "rsp": 1})
    assert is_proved(result) and "req=0,rsp=1" in result.scope
    assert not any("consumes each packet" in line for line in result.assumptions)
    assert "req=0,rsp=1" in deadlock("mesh:100000x100000", **APART).scope
    for messages, vnets in [("req>rsp", None), ("a>b>c", "a=0,b=1,c=0"), ("a>b,c>d", "a=0,b=1,c=1,d=0")]:
        assert deadlock(**MESHES, messages=messages, vnets=vnets, jobs=1).verdict == "refuted"
        assert not deadlock("mesh:100000x100000", messages=messages, vnets=vnets)
    with pytest.raises(InputError, match="rsp"):
        deadlock(**MESHES, messages="req>rsp", vnets="req=0", jobs=1)


def test_a_routing_may_read_the_class(saved):
    on_one_vc = saved(BY_CLASS.replace(", 1)", ", 0)"))
    assert is_proved(deadlock(routing=saved(BY_CLASS), messages="req>rsp", **MESHES))
    assert is_proved(deadlock(routing=on_one_vc, **MESHES, **APART))
    assert is_proved(paths(routing=on_one_vc, messages="req>rsp", minimal=True, **MESHES))
    for route, messages in [(on_one_vc, "req,rsp"), (saved(BY_CLASS), "req>fwd>rsp")]:
        assert deadlock(routing=route, messages=messages, jobs=1, **MESHES).verdict == "refuted"


_CHANGES = {
    "0": ["1", "2"], "1": ["0", "2"], "==": ["!=", ">="], "!=": ["=="], "and": ["or"], "node": ["dst"],
    "dst": ["node"], "xy": ["yx"], "yx": ["xy"], "phase": ["0", "1"], "+": ["-"], ">": [">=", "<"],
    "crossed": ["0", "header"], "EJECT": ["None"], "shape[1]": ["shape[1] + 1"], "n)": ["n + 1)"],
}  # fmt: skip


def mutants(source):
    for word in re.finditer(r"shape\[1\]|\bn\)|\w+|[=!]=|[+>]", source):
        for other in _CHANGES.get(word[0], ()):
            changed = source[: word.start()] + other + source[word.end() :]
            try:
                compile(changed, "mutant", "exec")
            except SyntaxError:
                continue
            yield changed


def verdict(network, route, **options):
    try:
        return deadlock(network, route, jobs=1, **options).verdict
    except InputError:  # The routing raises, or gives what is no hop or header.
        return "refuted"


def compare_with_enumeration(save, count, seed=0):
    """How many mutants are proved, and how many fail at some size. None may do both."""
    dice, proved, failing = random.Random(seed), 0, 0
    families = {**FAMILIES, BY_CLASS: FAMILIES[MESH]}
    cases = [(mutant, family) for source, family in families.items() for mutant in mutants(source)]
    for source, family in dice.sample(cases, count):
        route, options = save(source), dice.choice([{}, {}, {"choice": "port"}, {"half_duplex": True}, APART])
        options = dice.choice([APART, {"messages": "req>rsp"}]) if "message" in source else options
        network = family.replace("{n}", "3" if "x" in family else "5")
        verdicts = [verdict(network, route, method=method, **options) for method in ("smt", "exhaustive")]
        assert verdicts not in (["holds", "refuted"], ["refuted", "holds"]), (source, options)
        if verdicts[0] == "holds" and verdict(family, route, for_="n=2..", **options) == "holds":
            assert verdict(family, route, for_="n=2..4", method="exhaustive", **options) == "holds", source
        proved, failing = proved + (verdicts[0] == "holds"), failing + (verdicts[1] == "refuted")
    return proved, failing


def test_no_mutant_is_proved_where_enumeration_refutes_it(saved):
    proved, failing = compare_with_enumeration(saved, 36)
    assert proved >= 3 and failing >= 15
