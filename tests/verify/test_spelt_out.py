from collections import Counter

import pytest
from random_idioms import compare, defined

import topocert
from topocert.names import load_network, load_routing
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.translate import Translator
from topocert.verify.symbolic.safety import why_not_compile


def test_a_random_routing_that_is_spelt_out_answers_as_the_original_does():
    assert Counter(map(compare, range(100)))["answers alike"] > 50


def test_a_random_routing_that_is_compiled_offers_what_the_original_does():
    assert "compiled alike" in (compare(seed, with_numba=True) for seed in range(20))


def in_a_class(*lines):
    body = "".join(f"  {line}\n" for line in lines)
    return defined(
        f"import math\n__f, _C__f = sum, max\nclass C:\n def route(node):\n{body}route = C.route\n"
    )


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (["return __f(i for i in range(3))"], "__f may be mangled"),
        (["_C__i = 0", "return sum(_C__i for __i in range(3))"], "__i may be mangled"),
        (["_C__i = 3", "__i = 1", "return _C__i"], "__i may be mangled"),
        (["_C__i = 3", "return (lambda __i: _C__i)(1)"], "__i may be mangled"),
        (["return math.__i"], "__i may be mangled"),
        (["return sum(i async for i in range(3))"], "async"),
        (["return sum(await i for i in range(0))"], "async"),
        (["x, x = node + 1, node - 1", "return x % 5"], "x is unpacked into twice"),
        (["[x, y, x] = node + 1, 0, node - 1", "return x % 5"], "x is unpacked into twice"),
    ],
)
def test_what_only_looks_like_a_name_or_a_loop_is_neither_compiled_nor_translated(lines, why):
    function = in_a_class(*lines)
    assert why in why_not_compile(load_routing(load_network("ring:5"), function))
    with pytest.raises(Untranslatable, match=why):
        Translator().apply(function, 0)


def test_a_name_that_is_never_read_may_be_unpacked_into_twice():
    function = in_a_class("_, x, _ = node - 1, node + 1, node", "return x % 5")
    assert Translator().apply(function, 2).value == 3


@pytest.mark.parametrize(
    "lines",
    [
        ["if node == 4: return 0", *(f"elif node == {node}: return {node + 1}" for node in range(250))],
        ["return (node + sum(1 for _ in (0,)" + " if node >= 0" * 100 + ")) % 5"],
    ],
)
def test_a_routing_that_is_nested_too_deeply_to_spell_out_is_interpreted(lines, monkeypatch):
    monkeypatch.setattr("topocert.verify.delivery.explore.FEW_STATES", 0)
    monkeypatch.setattr("topocert.verify.delivery.explore.MANY_STATES", 0)
    assert topocert.paths("ring:5", in_a_class(*lines), method="exhaustive")
