"""The cut-off for hypercubes accepts what people write, and only what survives the deletion of dimensions."""

import inspect
import textwrap
from functools import partial

import cube_routings
import pytest
from cube_programs import PRELUDE, least_price, program, states, with_fuel
from files import saved

from topocert.names import load_network, load_routing
from topocert.user_code.loading import load_module
from topocert.verify.model import Model
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import add, and_, arithmetic, eq, le, sub
from topocert.verify.symbolic.all_sizes import Witness
from topocert.verify.symbolic.cut_off.goals import dimensions_needed, price_of_a_call
from topocert.verify.symbolic.cut_off.kinds import LOW
from topocert.verify.symbolic.witnessed import cubes

CUBE = load_network("hypercube:3")
USUAL = [
    function
    for _, function in inspect.getmembers(cube_routings, inspect.isfunction)
    if function.__code__.co_varnames[0] == "node"
]
# Each sets `bad` only on large cubes.
DISGUISES = """
bad = n == 65 | bad = n > LIMIT | bad = n > limit | bad = over(n) | bad = n - 99 > 0 and n - 500 > 0
bad = n // 100 | bad = n % 100 == 0 | bad = n * n > 9999 | bad = n >> 7 | bad = n & 128 | bad = n.bit_length() > 7
bad = node >> 70 | bad = node >> 70 & 1 | bad = node & 1 << 70 | bad = node > 2**64 | bad = node > 10**30
bad = node & MASK | bad = node & ~0xFFFFFFFFFFFFFFFF | bad = node % 2**70 != node | bad = node.bit_length() == 100
bad = node.bit_count() > 70 | bad = bin(node).count("1") > 70 | bad = len(str(node)) > 30 | bad = float(node) > 1e30
bad = node.bit_length() > 7 * 10 | bad = node.bit_length() > dst | bad = 1 << n == node * dst | bad = n in (65, 100)
bad = len(range(n)) > 99 | bad = len(list(ones(node, n))) == 70 | bad = list(range(n))[99:] | bad = sum(range(n)) > 9999
bad = list(range(0, n, 100))[-1] | bad = list(range(99, n)) | bad = n is 100 | bad = (n, 0) > (99, 0)
bad = deep(n, 99)
bad = (node >> 7 >> 7 >> 7 >> 7 >> 7 >> 7 >> 7 >> 7 >> 7 >> 7) & 1 | bad = node + dst == 1 << n | bad = TABLE[n]
for d in range(n):; bad = d == 99 | for d in range(100):; bad = bit(node, d) | for d in range(n):; bad = d % 2
for d in range(n):; bad += 1 | for d in range(n):; bad ^= bit(node, d)
for d in range(n):; bad = bit(node, d + 1)
for d in range(n):; bad = bit(node, d) != bit(node, n - 1 - d)
for d in range(n):; bad = node & (1 << d) - 1 == 0
for d in range(n):; for e in range(d): bad = 1 | for d in range(n):; bad = any(bit(node, e) for e in range(d))
for d in range(n):; bad, last = last, bit(node, d) | for d in range(n):; bad = 0 if bad else 1
it = reversed((0, 1, 1, 1)) then for d in range(n):; bad = next(it, 0)
it = ones(node, n) then for d in range(n):; last = list(it)
while bad < n:; bad += 2 | while bad < n:; bad += 1; bad += 1 | while last < n:; last += 1; bad -= 1
while node:; node &= node - 1; bad += 1 | while node > 255:; node >>= 1 | while node:; node >>= 1; n -= 1
"""


def price(routing):
    return price_of_a_call(load_routing(CUBE, routing))


@pytest.mark.parametrize("routing", USUAL, ids=lambda function: function.__name__)
def test_usual_routings_have_a_low_price(routing):
    assert price(routing) <= 12


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_no_way_to_name_a_high_dimension_is_accepted(tmp_path):
    bodies = [
        text.replace("; ", "\n    ").replace(" then ", "\n")
        for line in DISGUISES.split("\n")
        for text in line.split(" | ")
        if text
    ]
    source = PRELUDE + "LIMIT, MASK, TABLE = 99, 1 << 99, [0] * 99 + [1]\nover = lambda n: n > 999\n"
    source += "deep = lambda n, k: deep(n - 1, k - 1) if k else n > 0\n"
    for at, body in enumerate(["bad = n > 5", *bodies]):
        body = f"bad = last = 0\n{body}\ndiff = node ^ dst\nreturn None if bad else node ^ diff & -diff\n"
        source += f"def route{at}(node, dst, n, limit=99):\n{textwrap.indent(body, '    ')}"
    module = load_module(saved(tmp_path, "disguises.py", source))
    assert price(partial(module.route0, limit=99)) == 1
    for at, body in enumerate(bodies, 1):
        try:
            assert price(partial(getattr(module, f"route{at}"), limit=99)) > 500, body
        except Untranslatable as error:
            assert error.where.startswith("disguises.py, line"), body


@pytest.mark.parametrize(
    "body",
    [
        "yield -node",
        "yield node - 1",
        "yield ~node + 200",
        "yield int(node < dst)",
        "yield 1 << n - 2",
        "yield 1 << n >> 1 >> 1",
        "yield 1 << node.bit_length()",
        "yield 1 << (-node).bit_length()",
        "xs = list(ones(node, n)); yield 1 << xs[0]; yield 1 << max(xs); yield 1 << xs[-1]",
        "for d in range(n):;     if bit(node, d): p = d;     if bit(dst, d): q = d; yield 1 << p; yield 1 << q",
        "f = 0; for d in range(n):;     yield Hop(1 << d, f);     if bit(node, d): f = 1",
        "for d in range(n):;     if 1 << d < node: yield 1 << d",
        "d = 0; while node > 0:;     yield Hop(1 << d, node & 1);     node >>= 1;     d += 1",
    ],
)
def test_a_price_is_needed_and_is_enough(tmp_path, body):
    source = "def route(node, dst, n):\n    " + body.replace("; ", "\n    ")
    paid = price(load_module(saved(tmp_path, "priced.py", PRELUDE + source)).route)
    pairs = [(0b010110, 0b101001), (0b001000, 0b000100), (0b011100, 0b010011)]
    needs = [least_price(with_fuel(source), a << LOW, b << LOW, LOW + 6) for a, b in pairs]
    assert 0 < max(needs) <= paid


def test_random_programs_survive_the_deletion_of_dimensions(tmp_path):
    sources = {seed: program(seed) for seed in range(120)}
    module, needs = load_module(saved(tmp_path, "programs.py", PRELUDE + "".join(sources.values()))), []
    for seed, source in sources.items():
        try:
            paid = price(getattr(module, f"route{seed}"))
        except Untranslatable:
            continue
        if paid < 5:
            needs.append(max(least_price(with_fuel(source), *state) for state in states(seed, LOW + 5, 2)))
            assert needs[-1] <= paid, source
    assert len(needs) > 10 and any(needs)


def test_the_oracle_sees_a_program_that_needs_every_dimension():
    assert least_price(lambda node, dst, n: [node.bit_count() % 2], 0b11111 << LOW, 0, LOW + 5) == 5


def test_a_witness_is_priced_too():
    system = cubes(load_routing(CUBE, "e-cube"), 1, 30)
    (x,), (y,), (n,) = system.node, system.next, system.sizes.unknowns

    def needed(**parts):
        return dimensions_needed(system, Witness(**parts), "deadlock", Model())

    plain = needed(rank=(arithmetic("bitxor", x, y),))
    bounds = and_(*(le(x, sub(*system.dst, c)) for c in range(1, 11)))
    assert needed(rank=(arithmetic("bitxor", x, y),), invariant=bounds) >= plain + 25
    for wrong in (add(x, x), arithmetic("bit_count", x), arithmetic("shr", x, 70), add(x, n)):
        for parts in ({"rank": (wrong,)}, {"invariant": eq(wrong, 0)}):
            with pytest.raises(Untranslatable):
                needed(**parts)
