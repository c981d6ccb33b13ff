"""Each goal of the check for all sizes can fail, whatever a search hands it."""

from pathlib import Path

import pytest

from topocert import Hop
from topocert.algorithms.families import FAMILIES
from topocert.algorithms.ranking.search import Search
from topocert.names import load_network, load_routing
from topocert.verify.model import Model
from topocert.verify.runtime.errors import NothingThere
from topocert.verify.smt.terms import absolute, add, arithmetic, eq, ite, le, lt, sub, variable
from topocert.verify.symbolic.all_sizes import System, Witness, substitute
from topocert.verify.symbolic.induction import first_gap
from topocert.verify.symbolic.witnessed import sizes_of

EXAMPLES = Path(__file__).parents[2] / "examples"
K = variable("k", 1, 64)


def system(family, routing=None, axes=1):
    network = load_network(f"{family}:{'x'.join('2' * axes)}")
    return System(load_routing(network, routing), sizes_of(network, [K] * axes, [K], True))


def gap(s, witness, claim="deadlock", **model):
    found = first_gap(s, witness, claim, Model(**model))
    return found and found.goal


def along_a_path(s):
    (x,), (y,) = s.node, s.next
    return (ite(lt(x, y), x, sub(0, x)),)


def test_a_right_rank_is_accepted_and_wrong_ones_are_not():
    s = system("path")
    assert gap(s, Witness(rank=along_a_path(s))) is None
    assert gap(s, Witness(rank=s.node)) == gap(s, Witness()) == "the rank rises"
    assert gap(s, Witness(rank=along_a_path(s)), half_duplex=True) == "both ways over a link rank alike"
    assert gap(s, Witness(), "paths") == "no packet loops"


def test_an_invariant_cannot_hide_states():
    s = system("ring")
    assert gap(s, Witness(False)) == "the invariant holds at injection"
    assert gap(s, Witness(eq(*s.node, *s.src))) == "each hop keeps the invariant"
    with pytest.raises(NothingThere):
        gap(s.where(le(K, 1)), Witness())


def test_a_witness_may_not_read_what_it_is_not_about():
    s = system("ring")
    nearness = sub(0, arithmetic("mod", sub(*s.dst, *s.node), K))
    for witness in (Witness(rank=(nearness,)), Witness(le(*s.next, K)), Witness(distance=s.src)):
        with pytest.raises(ValueError, match="where it may not"):
            gap(s, witness)


@pytest.mark.parametrize(
    ("routing", "goal"),
    [
        (lambda node, dst: node + (dst - node) // abs(dst - node) + 0 // (node - 50), "without fault"),
        (lambda node, dst: Hop(node + (1 if dst > node else -1), 5 * node), "without fault"),
        (lambda node, dst: node + 1 if dst > node else None, "a hop is offered"),
        (lambda node: node + 1, "leads to a node"),
        (lambda dst: dst, "each hop is a link"),
        (lambda node: node, "each hop is a link"),
    ],
)
def test_a_wrong_hop_is_a_gap(routing, goal):
    s = system("path", routing)
    assert goal in gap(s, Witness(rank=along_a_path(s)))


def test_a_distance_must_be_the_true_one():
    s = system("ring", "line")
    straight = absolute(sub(*s.dst, *s.node))
    assert gap(s, Witness(distance=(straight,)), "minimal") == "no link gains more than 1"
    assert gap(s, Witness(distance=(0,)), "minimal") == gap(s, Witness(), "minimal") == "each hop is nearer"
    s = system("path")
    assert gap(s, Witness(distance=(straight,)), "minimal") is None
    assert gap(s, Witness(distance=(add(straight, 1),)), "minimal") == "the distance is 0 on arrival"
    assert gap(s, Witness(distance=(straight, straight)), "minimal") == "no link gains more than 1"


def test_escapes_count_only_where_duatos_condition_does():
    s = system("mesh", "duato", 2)
    witness = Search(s, "deadlock", Model()).run().witness
    assert gap(s, witness) is gap(s, witness, switching="circuit", buffers="shared") is None
    for tied in ({"choice": "oblivious"}, {"buffers": "shared"}):
        assert gap(s, witness, **tied) == "a blocked packet may take any hop"
    assert gap(s, witness._replace(escape=False)) == "an escape is offered"
    assert gap(s, witness._replace(floor=(9, 0))) == "an escape is offered"
    assert gap(s, witness._replace(floor=(-1, 0))) == "the rank of escapes rises"


def test_indirect_dependencies_matter_to_worms():
    s = system("mesh", f"{EXAMPLES}/routings.py:north_last_with_a_spare", 2)
    witness = Search(s, "deadlock", Model("packet")).run().witness
    assert gap(s, witness) == gap(s, witness, switching="circuit") == "other hops lead to no lower escape"


@pytest.mark.parametrize("family", [name for name, family in FAMILIES.items() if family.resize])
def test_unknown_sizes_stand_for_the_real_networks(family):
    axes = 2 if family in ("mesh", "torus") else 1
    s = system(family, axes=axes)
    for k in range(1, 3 if family == "hex-cell" else 5):
        real = load_network(f"{family}:{'x'.join([str(k)] * axes)}")
        assert real.neighbour.func is s.network.neighbour.func
        for name, value in real.parameters.items():
            ours = s.sizes.parameters[name]
            assert substitute(ours if axes > 1 else [ours], [K], [k]) == (value if axes > 1 else (value,))
        nodes = [node if len(s.node) > 1 else (node,) for node in real.addresses]
        for tail in nodes:
            for head in [*nodes, (-1,) * len(tail), (real.size,) * len(tail)]:
                (linked,) = substitute([s.linked], [K, *s.node, *s.next], [k, *tail, *head])
                assert linked == real.linked(s.address(tail), s.address(head))
