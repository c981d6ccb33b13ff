"""A routing or a map is checked as it runs, and its claim names all that it depends on."""

import pickle
import runpy
from functools import partial
from pathlib import Path
from textwrap import dedent

import pytest

import topocert
from topocert import InputError
from topocert.names import load_network, load_routing
from topocert.verify.symbolic.safety import why_not_compile

HEAD = """
import functools
from topocert import replace, routing

def steps(node, dst):
    return [replace(node, a, node[a] + (1 if dst[a] > node[a] else -1)) for a in (0, 1) if node[a] != dst[a]]

def xy(node, dst):
    return steps(node, dst)[0]

def turning(node, dst, prev=None):
    return steps(node, dst) if prev is not None and prev != node else steps(node, dst)[:1]

def flagged(node, dst, congested=False):
    return steps(node, dst) if congested else steps(node, dst)[:1]

def passing(f):
    def wrapper(*args, **kwargs):
        try:
            return f(*args, **kwargs)
        finally:
            pass
    return wrapper
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(source="", name="route"):
    Path("mine.py").write_text(HEAD + dedent(source))
    return f"mine.py:{name}"


def on_mesh(routing, **options):
    return topocert.deadlock("mesh:4x4", routing, **options)


@pytest.mark.parametrize(
    "source",
    [
        "route = functools.wraps(xy)(turning)",
        "import inspect; turning.__signature__ = inspect.signature(xy); route = turning",
        "route = functools.partial(functools.wraps(xy)(turning))",
        "route = functools.update_wrapper(functools.partial(turning), xy)",
        "route = functools.cache(functools.wraps(xy)(turning))",
        "route = functools.wraps(xy)(passing(passing(turning)))",
        "class R:\n  @functools.wraps(xy)\n  def __call__(self, node, dst, prev=None): return turning(node, dst, prev)"
        "\nroute = R()",
        "class R:\n  @passing\n  def go(self, node, dst, prev=None): return turning(node, dst, prev)\nroute = R().go",
    ],
)
def test_arguments_come_from_the_code_that_runs(source):
    assert on_mesh(written(source)).counterexample["kind"] == "deadlock"


def test_a_function_that_numba_has_compiled_names_its_arguments():
    route = written("import numba\n@numba.njit\ndef route(node, n): return (node + 1) % n")
    assert topocert.paths("ring:4", route)


@pytest.mark.parametrize(
    "body",
    [
        "turning(*args, **kwargs) if 'prev' in kwargs else xy(*args, **kwargs)",
        "(turning if len(HERE) else xy)(*args, **kwargs)",
        "xy(*args[:2])",
        "[lambda: kwargs, xy(*args, **kwargs)][1]",
    ],
)
def test_a_wrapper_that_does_more_than_pass_its_arguments_on_is_refused(body):
    with pytest.raises(InputError, match="does not say what it reads"):
        on_mesh(written(f"HERE = 'a'\n@functools.wraps(xy)\ndef route(*args, **kwargs): return {body}"))


def test_an_unknown_argument_is_refused_until_it_is_bound():
    with pytest.raises(InputError, match=r"takes 'congested'.*FILE.py:NAME:congested=False"):
        on_mesh(written(name="flagged"))
    with pytest.raises(InputError, match="takes 'previous'"):
        on_mesh(lambda node, dst, previous=None: dst)
    assert "congested=False" in (safe := on_mesh("mine.py:flagged:congested=False")).claim and safe
    assert on_mesh("mine.py:flagged:congested=True").verdict == "refuted"
    by_partial = on_mesh(partial(runpy.run_path("mine.py")["flagged"], congested=0))
    assert by_partial and by_partial.claim.startswith("flagged (with congested=0) routing")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("congested=yes", "Python literal"),
        ("True", "Python literal"),
        ("congested=1,congested=0", "each name once"),
        ("congested=1,busy=2", "does not take.*busy"),
        ("congested=1,dst=None", "sets dst"),
    ],
)
def test_values_that_cannot_be_bound_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        on_mesh(written(name=f"flagged:{values}"))


def test_bound_values_serve_sweeps_saved_tests_and_certificates():
    route = written("def route(node, dst, on, among): return flagged(node, dst, on in among)")
    swept = on_mesh(route + ":on={v},among={2,3}", for_="v=0..2", jobs=1, save_test="test_it.py")
    assert swept.counterexample["parameters"] == {"v": 2}
    on_mesh(partial(runpy.run_path("mine.py")["flagged"], congested=True), certificate="c.json")
    assert "congested=True" in topocert.check("c.json").facts["statement"][0]
    with pytest.raises(AssertionError, match=r"on=2,among=\{2,3\} .*routing on mesh:4x4 can deadlock"):
        runpy.run_path("test_it.py")["test_deadlock"]()


@pytest.mark.parametrize(
    ("setup", "draw", "why"),
    [
        ("import random; rng = random.Random(1)", "rng.random()", "random numbers, through rng"),
        ("from random import random", "random()", "random"),
        ("import random", "random.Random().random()", "random"),
        ("import numpy as np", "np.random.rand()", "random"),
        ("import numpy as np; rngs = {0: [np.random.default_rng(1)]}", "rngs[0][0].random()", "random"),
        ("import secrets", "secrets.randbelow(2)", "random"),
        ("import os", "os.urandom(1)", "random"),
        ("import uuid", "uuid.uuid4()", "random"),
        ("import networkx as nx", "nx.gnp_random_graph(2, 0.5)", "random"),
        ("def coin():\n  import random\n  return random.random()", "coin()", "random"),
        ("import random\ncoin = (lambda r: lambda: r.random())(random.Random())", "coin()", "random"),
        ("import random\ndef coin(r=random.Random()): return r.random()", "coin()", "random"),
        (
            "import random\nclass A:\n  def __init__(s): s.r = random.Random()\na = A()",
            "a.r.random()",
            "random",
        ),
        ("import random\nclass A:\n  def __init__(s): s.r = random.random()", "A().r", "random"),
        ("import random, types; a = types.SimpleNamespace(r=random)", "a.r.random()", "random"),
        ("import random", "getattr(random, 'random')()", "random"),
        (
            "import random\nf = functools.singledispatch(abs)\nf.register(str, lambda _: random.random())",
            "f(1)",
            "random",
        ),
        ("import dice", "dice.toss()", "random"),
        ("import time", "time.time()", "clock"),
        ("from datetime import datetime", "datetime.now()", "clock"),
        ("import os", "os.environ.get('A')", "process"),
        ("import itertools; turns = itertools.count()", "next(turns)", "counter"),
        ("n = 0\ndef tick():\n  global n\n  n += 1", "tick()", "changes n"),
    ],
)
def test_a_source_of_chance_is_refused_however_rarely_it_is_used(setup, draw, why):
    Path("dice.py").write_text("import random\ndef toss(): return random.random()")
    never = f"{setup}\ndef route(node, dst): return {draw} if node == (9, 9) else xy(node, dst)"
    written(never + f"\ndef place(node): return {draw} if node == 99 else node")
    with pytest.raises(InputError, match=why):
        on_mesh("mine.py:route")
    with pytest.raises(InputError, match=why):
        topocert.score("ring:4", "ring:4", "mine.py:place")


@pytest.mark.parametrize(
    ("setup", "change"),
    [
        ("first = {0: [1]}", "first[0].append(2)"),
        ("first = {}", "first.setdefault(dst, node)"),
        ("import numpy as np; first = np.zeros(1)", "first[0] += 1"),
        ("class A: n = 0\nfirst = A()", "first.n += 1"),
        ("import collections; first = collections.defaultdict(list)", "first[dst].append(node)"),
    ],
)
def test_a_function_that_changes_its_data_is_refused(setup, change):
    written(f"{setup}\ndef route(node, dst):\n  {change}\n  return xy(node, dst)")
    with pytest.raises(InputError, match="changes first"):
        on_mesh("mine.py:route")
    written(f"{setup}\ndef place(node, dst):\n  {change}\n  return node")
    with pytest.raises(InputError, match="changes first"):
        topocert.score("ring:4", "ring:4", "mine.py:place:dst=0")


def test_a_seeded_table_and_other_harmless_things_are_accepted():
    result = on_mesh(
        written("""
        import collections, logging, math, random
        import networkx as nx
        import numpy as np
        rng, log, LIMIT = random.Random(1), logging.getLogger("mine"), 4
        TABLE = [rng.random() for _ in range(5000)]
        LOAD, GRAPH = collections.defaultdict(int), nx.path_graph(3)
        def route(node, dst):
            log.debug(getattr(log, "name"), np.array(node).sum() + math.floor(LOAD[node]))
            assert nx.shortest_path(GRAPH, 0, 2)
            return steps(node, dst)[TABLE[node[0]] > LIMIT]
        """)
    )
    assert result and "(5,000 items)" in result.claim and "LIMIT = 4" in result.claim
    assert len(result.claim) < 350


BUSY = """
BUSY = set()
def route(node, dst):
    axis = 0 if node[0] != dst[0] and (len(BUSY) == 0 or node[1] == dst[1]) else 1
    return replace(node, axis, node[axis] + (1 if dst[axis] > node[axis] else -1))
def place(node): return node + len(BUSY)
"""


@pytest.mark.parametrize(
    "ask",
    [
        lambda: on_mesh("mine.py:route"),
        lambda: on_mesh("mine.py:route", method="smt"),
        lambda: topocert.paths("mesh:2x2", "mine.py:route", faults=0),
        lambda: topocert.paths("mesh:{k}x{k}", "mine.py:route", for_="k=2.."),
        lambda: topocert.deadlock("mesh:{k}x{k}", "mine.py:route", for_="k=2..3", jobs=1),
        lambda: topocert.repair("mesh:3x3", "mine.py:route"),
        lambda: topocert.score("ring:4", "ring:4", "mine.py:place"),
        lambda: topocert.score("ring:4", "ring:4", "mine.py:place", method="smt"),
        lambda: topocert.score("ring:{n}", "ring:{n}", "mine.py:place", for_="n=3..4", jobs=1),
    ],
)
def test_the_claim_names_the_data_that_was_read(ask):
    written(BUSY)
    result = ask()
    assert result and "with BUSY = set()" in result.claim


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("BUSY = False\ndef route(node, dst): return flagged(node, dst, BUSY)", "BUSY = False"),
        (
            "N = 0\ndef tick():\n  global N\n  N = 1\ndef route(node, dst): return flagged(node, dst, N)",
            "N = 0",
        ),
        ("route = (lambda busy: lambda node, dst: flagged(node, dst, busy))([])", "busy = []"),
        ("import state\ndef route(node, dst): return flagged(node, dst, state.QUEUE)", "state.QUEUE = {}"),
        (
            "class R:\n  busy = 0\n  def __call__(self, node, dst): return flagged(node, dst, self.busy)\nroute = R()",
            "self.busy = 0",
        ),
    ],
)
def test_data_is_named_wherever_it_is_kept(source, words):
    Path("state.py").write_text("QUEUE = {}")
    assert words in on_mesh(written(source)).values


def test_a_list_of_many_objects_is_named_once():
    route = written("""
        class Router:
            def __init__(self): self.busy = []
        ROUTERS = [Router() for _ in range(2000)]
        def route(node, dst): return flagged(node, dst, ROUTERS[node[0]].busy)
        """)
    claim = on_mesh(route).claim
    assert "(2,000 items)" in claim and len(claim) < 250


def test_a_map_takes_no_unknown_argument():
    place = written("def place(node, n, shift=0): return node * (1 + shift) % n", "place")
    with pytest.raises(InputError, match="takes 'shift'"):
        topocert.score("ring:5", "ring:5", place)
    assert topocert.score("ring:5", "ring:5", place + ":shift=0", dilation=1)
    assert topocert.score("ring:5", "ring:5", place + ":shift=1", dilation=1).verdict == "refuted"


@topocert.routing(buffers="shared")
def onward(node, n, step):
    return (node + step) % n


def test_a_routing_states_its_router():
    routing = load_routing(load_network("ring:4"), partial(onward, step=1))
    assert (routing.buffers, routing.choice) == ("shared", None)
    assert why_not_compile(routing) is None and onward(0, 4, 1) == 1
    other = topocert.routing(choice="oblivious")(partial(onward, step=1))
    assert load_routing(routing.network, other).choice == "oblivious"
    assert pickle.loads(pickle.dumps(onward)) is onward
    with pytest.raises(InputError, match="buffers must be"):
        topocert.routing(buffers="large")
    with pytest.raises(InputError, match="already states"):
        topocert.routing(buffers="one-packet")(onward)


def test_a_routing_that_states_its_router_is_proved_for_all_hypercubes():
    route = written("""
        @routing(buffers="shared")
        def route(node, dst):
            differ = node ^ dst
            return node ^ (differ & -differ)
        """)
    assert topocert.paths("hypercube:{n}", route, for_="n=1..")


def defined(source):
    written(source)
    return runpy.run_path("mine.py")["route"]


@pytest.mark.parametrize("cached", ["route", "helper"])
def test_a_cache_does_not_answer_for_earlier_values(cached):
    route = defined(f"""
        state = {{"adaptive": False}}
        def helper(node, dst): return flagged(node, dst, state["adaptive"])
        def route(node, dst): return helper(node, dst)
        route.state = state
        {cached} = functools.cache({cached})
        """)
    assert on_mesh(route)
    route.state["adaptive"] = True
    assert on_mesh(route).verdict == "refuted"


@pytest.mark.parametrize(
    ("setup", "read"),
    [
        ("@functools.cache\ndef settings(): return {'on': False}", "settings()"),
        ("class A:\n  @functools.cached_property\n  def s(self): return {'on': False}\na = A()", "a.s"),
    ],
)
def test_a_single_cached_value_is_neither_lost_nor_believed(setup, read):
    source = f"{setup}\ndef route(node, dst): return flagged(node, dst, {read}['on'])\n{read}['on'] = "
    assert on_mesh(written(source + "False"))
    with pytest.raises(InputError, match="not what it would compute now"):
        on_mesh(written(source + "True"))


def test_only_a_hash_that_is_the_same_in_every_run_is_accepted():
    source = """
        import dataclasses
        @dataclasses.dataclass(frozen=True)
        class Key: name: str
        def route(node, dst): return [xy(node, dst)][{{Key("a"): 0}}[Key("a")] * hash({})]
        def place(node): return node + 0 * hash(str(node))
        """
    assert on_mesh(written(source.format("(node, dst)")))
    for salted in ("(node, str(dst))", "Key('a')"):
        with pytest.raises(InputError, match="takes the hash of"):
            on_mesh(written(source.format(salted)))
    with pytest.raises(InputError, match="takes the hash of '0'"):
        topocert.score("ring:4", "ring:4", "mine.py:place")


GRAPH = "import networkx as nx, random; G = nx.path_graph(3); nx.set_edge_attributes(G, 0, 'load')"


@pytest.mark.parametrize(
    ("setup", "step", "why"),
    [
        (GRAPH, "G[0][1]['load'] += 1", "changes G"),
        (GRAPH + "; E = G.edges", "E[0, 1]['load'] += 1", "changes E"),
        (GRAPH + "; G.graph['rng'] = random.Random(1)", "G.graph['rng'].random()", "random"),
        ("import array; A = array.array('i', [0])", "A[0] += 1", "changes A"),
        ("import queue; Q = queue.Queue()", "Q.put(1)", "changes Q"),
        ("import collections; C = collections.defaultdict(lambda: 1)", "C[node] = 0", "changes C"),
        (
            "import enum, random\nrng = random.Random()\nclass P(enum.Enum):\n  A = 1\n"
            "  def pick(self): return rng.random()\np = P.A",
            "p.pick()",
            "random",
        ),
        (
            "import random\nclass A:\n  r = random.Random()\n"
            "  def __eq__(self, other): return self.r.random() < 1\na = A()",
            "a == 1",
            "random",
        ),
    ],
)
def test_memory_and_chance_are_found_inside_other_objects(setup, step, why):
    with pytest.raises(InputError, match=why):
        on_mesh(written(f"{setup}\ndef route(node, dst):\n  {step}\n  return xy(node, dst)"))


@pytest.mark.parametrize(
    ("setup", "read", "words"),
    [
        ("import os; ALGO = os.environ.get('NO_SUCH_NAME', '')", "ALGO", "ALGO = ''"),
        ("import collections; C = collections.namedtuple('C', 'on')(False)", "C.on", "C = C(on=False)"),
        ("import argparse; args = argparse.Namespace(on=0)", "args.on", "args.on = 0"),
        ("def on(flag=0): return flag", "on()", "on's default flag = 0"),
        ("def never(): return 0\npolicy = never", "policy()", "policy = never"),
    ],
)
def test_routings_and_theorems_name_the_same_values(setup, read, words):
    route = written(f"{setup}\ndef route(node, dst): return steps(node, dst)[: 2 if {read} else 1]")
    assert f"(with {words})" in on_mesh(route).claim
    assert (
        topocert.theorem(defined(f"{setup}\ndef route(): return not {read}")).exhaust().scope.endswith(words)
    )


@pytest.mark.parametrize(
    "source",
    [
        "import collections\nleft = collections.defaultdict(lambda: 4)\n"
        "def route(node, dst): return max(steps(node, dst), key=lambda hop: left[hop])",
        *(
            f"import dataclasses, random\n@dataclasses.dataclass(frozen={frozen})\nclass Sim:\n"
            "  rng: random.Random = dataclasses.field(default_factory=random.Random)\n"
            "  def route(self, node, dst): return xy(node, dst)\nroute = Sim().route"
            for frozen in (False, True)
        ),
    ],
)
def test_reading_a_default_or_holding_an_unused_generator_is_harmless(source):
    assert on_mesh(written(source))
