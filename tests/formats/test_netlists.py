"""Netlists: the reader against the format's description and Yosys, and the three ways in which gates are run."""

import os
import pickle
import random
import re
import shutil
import subprocess
from pathlib import Path

import numba
import numpy as np
import pytest

import topocert
from topocert import InputError, Verdict
from topocert.formats.chips.aiger import MAX_GATES
from topocert.names import load_network
from topocert.user_code.loading import load_object
from topocert.verify.function_routing import FunctionRouting
from topocert.verify.routing import States
from topocert.verify.smt.terms import evaluate, variable
from topocert.verify.smt.translate import Translator
from topocert.verify.symbolic.compiled_gates import compile_netlist
from topocert.verify.symbolic.compiling import compile_if_safe

EXAMPLE = Path(__file__).parents[2] / "examples" / "netlist"
GOOD, FAULTY = (f"{EXAMPLE}/routing.py:{name}" for name in ("west_first", "faulty"))
# Its first gate reads a later one, and two variables are unused.
ADDER = b"aag 7 2 0 2 3\n2\n4\n6\n12\n6 13 15\n12 2 4\n14 3 5\ni0 x\ni1 y\no0 s\no1 c\nc\nhalf adder\n"
BINARY_ADDER = b"aig 5 2 0 2 3\n10\n6\n\x02\x02\x03\x02\x01\x02i0 x\ni1 y\no0 s\no1 c\n"


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "gates.aag").write_bytes(data)
        return topocert.netlist(tmp_path / "gates.aag")

    return read


@pytest.mark.parametrize("data", [ADDER, BINARY_ADDER, b"\xef\xbb\xbf" + ADDER.replace(b"\n", b" \r\n\r\n")])
def test_a_half_adder_adds_and_cuts_its_inputs(read, data):
    add = pickle.loads(pickle.dumps(read(data)))
    for x in (0, 1, 2, -1, 2**70 + 1, True, np.int64(3)):
        for y in (0, 1):
            assert vars(add(x=x, y=y)) == {"s": (x + y) % 2, "c": x & y}


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "AIGER header"),
        (b"aag 1 0 1 2 0\n2 3\n2\n3\n", "latches"),
        (b"aag 1 1 0 1 0 0 1\n2\n2\n2\n", "invariant constraints"),
        (b"aig %d 0 0 1 %d\n" % (MAX_GATES + 1, MAX_GATES + 1), "above the limit"),
        (ADDER.replace(b"12 2 4", b"12 2 6"), "combinational loop"),
        (ADDER.replace(b"12 2 4", b"12 2 8"), "no input or gate defines"),
        (ADDER.replace(b"12 2 4", b"4 2 2"), "defined already"),
        (ADDER.replace(b"i1 y\n", b""), "nothing drives"),
        (ADDER.partition(b"i0")[0], "-symbols"),
        (ADDER.replace(b"o0 s", b"o0 x"), "inout"),
        (ADDER.replace(b"i1 y", b"i1 x"), "two inputs"),
        (ADDER.replace(b"o0 s", b"o0 s[1]"), "not numbered"),
        (ADDER.replace(b"o0 s", b"o0 \x1b[2J"), "expected the name"),
        *((BINARY_ADDER[:end], "gates.aag") for end in range(10, len(BINARY_ADDER), 3)),
    ],
)
def test_what_is_not_whole_combinational_logic_is_refused(read, data, words):
    with pytest.raises(InputError, match=words):
        read(data)


def test_a_call_must_fit_the_ports(read):
    add = read(ADDER)
    for ports, words in [({}, "needs a value"), ({"y": 0, "z": 0}, "no input 'z'"), ({"y": 0.5}, "integer")]:
        with pytest.raises(InputError, match=words):
            add(x=1, **ports)
        if "y" not in ports:
            assert Translator().apply(add, x=1, **ports).trouble is True
    with pytest.raises(AttributeError, match="no output 'sum'"):
        _ = add(x=1, y=1).sum


def test_a_name_is_only_text(read):
    add = read(ADDER.replace(b"i0 x", b"i0 x=exit()").replace(b"o0 s", b"o0 s,exit()"))
    assert vars(add(**{"x=exit()": 1, "y": 0})) == {"s,exit()": 1, "c": 0}


def test_interpreter_compiler_and_translator_agree_on_random_gates(read):
    rng = random.Random(1)
    names = [f"a[{bit}]" for bit in range(70)] + [f"b[{bit}]" for bit in range(3)]
    rng.shuffle(names)
    gates = {g: (rng.randrange(2 * g), rng.randrange(2 * g)) for g in range(74, 200)}
    results = [rng.randrange(400) for _ in range(60)]
    lines = ["aag 199 73 0 60 126", *range(2, 148, 2), *results]
    lines += [f"{2 * g} {a} {b}" for g, (a, b) in reversed(gates.items())]
    lines += [f"i{i} {name}" for i, name in enumerate(names)]
    lines += [f"o{i} {'pq'[i // 30]}[{i % 30}]" for i in range(60)]
    circuit = read("".join(f"{line}\n" for line in lines).encode())
    compiled, terms = compile_netlist(circuit), Translator().apply(circuit, a=variable("a"), b=variable("b"))
    both = numba.njit(lambda a, b: (compiled(b=b, a=a).p, compiled(a=a, b=b).q))
    for _ in range(40):
        given = {"b": rng.randrange(-20, 20), "a": rng.randrange(-(2**62), 2**62)}
        truth = [0, 1]
        for name in names:
            truth += [bit := given[name[0]] >> int(name[2:-1]) & 1, 1 - bit]
        for a, b in gates.values():
            truth += [bit := truth[a] & truth[b], 1 - bit]
        q, p = divmod(sum(truth[literal] << i for i, literal in enumerate(results)), 2**30)
        assert vars(circuit(**given)) == {"p": p, "q": q}
        assert both(**given) == (p, q)
        assert evaluate(terms.value.q, lambda symbol, given=given: given[symbol.name]) == q


@pytest.mark.parametrize("method", ["exhaustive", "smt"])
def test_the_example_holds_and_its_fault_is_found(method):
    result = topocert.deadlock("mesh:4x4", routing=GOOD, method=method)
    assert result and repr(topocert.netlist(EXAMPLE / "route.aag")) in result.claim
    assert topocert.deadlock("mesh:2x2", routing=FAULTY).verdict is Verdict.REFUTED
    assert topocert.paths("mesh:2x17", routing=GOOD, method=method).verdict is Verdict.REFUTED


def test_the_example_is_certified_and_compiled(tmp_path):
    assert topocert.deadlock("mesh:4x4", routing=GOOD, certificate=tmp_path / "proof.json")
    assert topocert.check(tmp_path / "proof.json")
    plain = FunctionRouting(load_network("mesh:5x5"), load_object(GOOD), "gates")
    states = States(*np.nonzero(~np.eye(25, dtype=bool)), None, None, None)
    ours, theirs = compile_if_safe(plain).offers(states), plain.offers(states)
    assert np.array_equal(ours.rows, theirs.rows) and np.array_equal(ours.link, theirs.link)


def test_a_claim_names_each_netlist_that_is_read():
    held = {
        "a key that is long enough to push the value out of the claim": topocert.netlist(
            EXAMPLE / "route.aag"
        )
    }

    def on_a_line(node, dst):
        return node + (1 if [*held.values()][0](x=node, y=0, dst_x=dst, dst_y=0).ports & 1 else -1)  # noqa: RUF015

    def reads_late(node, dst):
        return topocert.netlist(EXAMPLE / "route.aag")

    assert "netlist('route.aag', sha256=" in topocert.paths("path:4", routing=on_a_line).claim
    with pytest.raises(InputError, match="outside the function"):
        topocert.paths("path:4", routing=reads_late)


@pytest.mark.skipif(not (shutil.which("yosys") or os.environ.get("TOPOCERT_NEEDS_YOSYS")), reason="no Yosys")
@pytest.mark.parametrize(("stored", "options"), [("route.aag", []), ("faulty.aag", ["-D", "FAULT"])])
def test_the_stored_netlists_are_what_yosys_makes_and_evaluates(tmp_path, stored, options):
    ports = ("x", "y", "dst_x", "dst_y")
    states = [{port: n >> 4 * i & 15 for i, port in enumerate(ports)} for n in range(2**16)]
    sample = random.Random(1).sample(states, 100)
    script = ["prep -flatten -top route"]
    script += [f"eval {' '.join(f'-set {k} {v}' for k, v in s.items())} -show ports" for s in sample]
    script += [
        "techmap; aigmap; opt_clean; write_aiger -ascii -symbols new.aag; write_aiger -symbols new.aig"
    ]
    command = ["yosys", *options, "-p", "; ".join(script), EXAMPLE / "route.v"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    old, *fresh = map(topocert.netlist, (EXAMPLE / stored, tmp_path / "new.aag", tmp_path / "new.aig"))
    evaluated = [int(bits, 2) for bits in re.findall(r"Eval result: \\ports = 5'([01]+)", log)]
    assert [old(**state).ports for state in sample] == evaluated
    assert all(new(**state) == old(**state) for new in fresh for state in states[::7])
