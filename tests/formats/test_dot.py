"""The DOT reader, beside Graphviz's own parser."""

import random
import shutil
import subprocess

import pytest
from files import links_of, refusal, saved

from topocert.names import load_network

CASES = {
    "graph { a--b [key=1]; b--a [key=1]; b--c }": "ab ba bc cb",
    "digraph { a->b [key=1]; a->b [key=2]; a->b }": "ab ab ab",
    "digraph { subgraph s { edge [dir=both]; a->b } subgraph s { b->c } }": "ab ba bc cb",
    "digraph { subgraph s { a } subgraph t { subgraph s { b } -> c } }": "bc",
    "digraph { subgraph s { a } edge [dir=back]; subgraph s { a->b } }": "ba",
    "strict digraph { a->b; a->b [dir=back] }": "ba",
    "strict digraph { a->b; edge [dir=back]; a->b }": "ab",
    "strict graph { a--b; b--a [dir=forward] }": "ab",
    "strict graph { a--b; a--b [style=invis]; a--c }": "ac ca",
    'digraph { edge [dir=both]; a->b [dir=""]; }': "ab",
    "digraph { a->b [arrowhead=none]; b->c [dir=both, arrowhead=none] }": "ab ba cb",
}
LIST_EDGES = r"""N { printf("%s\n", $.name) }
E { printf("%s,%s,%d,%s,%s,%s,%s\n", $.tail.name, $.head.name, isDirect($G),
    aget($, "dir"), aget($, "arrowtail"), aget($, "arrowhead"), aget($, "style")) }
END_G { printf("=\n") }"""


@pytest.mark.parametrize("text", CASES)
def test_links_are_those_that_graphviz_draws(tmp_path, text):
    assert [u + v for u, v in links_of(load_network(saved(tmp_path, "g.dot", text)))] == CASES[text].split()


def test_two_keys_for_one_link_of_a_strict_graph_are_refused(tmp_path):
    path = saved(tmp_path, "g.dot", "strict graph { a--b [key=1]; a--b [key=2, dir=back] }")
    assert "another key" in refusal(load_network, path, 1)


def test_a_node_with_and_without_angle_brackets_is_refused(tmp_path):
    path = saved(tmp_path, "g.dot", "graph { a [label=<a>]; a--b\n <b>--c }")
    assert "'b' is written with and without < >" in refusal(load_network, path, 2)


def generated(seed):
    draw = random.Random(seed)
    strict, arrow = draw.random() < 0.4, draw.choice(["--", "->"])
    looks = [
        'dir=""',
        "dir=both",
        "dir=back",
        "dir=forward",
        "dir=none",
        "dir=up",
        "style=invis",
        "style=bold",
    ]
    looks += ["arrowhead=none", "arrowtail=none", "color=red", *["key=1", "key=1", "key=2"] * (not strict)]

    def attributes():
        return f"[{', '.join(draw.sample(looks, draw.randrange(3)))}]"

    def operand(depth):
        if depth < 3 and draw.random() < 0.3:
            return draw.choice(["", "subgraph ", "subgraph s ", "subgraph t "]) + block(depth + 1)
        return draw.choice(["a", "b", "c", '"d"', "a:p:n", "<e>", "d, c", "a, a"])

    def statement(depth):
        if draw.random() < 0.25:
            return f"{draw.choice(['edge', 'edge', 'node'])} {attributes()}"
        return f" {arrow} ".join(operand(depth) for _ in range(draw.randint(1, 3))) + attributes()

    def block(depth):
        return "{ " + "; ".join(statement(depth) for _ in range(draw.randint(1, 5 - depth))) + " }"

    return f"{'strict ' * strict}{'di' * (arrow == '->')}graph {{ z; {block(0)[1:]}"


def drawn(rows):
    for tail, head, directed, way, arrowtail, arrowhead, style in rows:
        if way not in ("forward", "back", "both", "none"):
            way = "forward" if directed == "1" else "none"
        forward = way in ("forward", "both") and arrowhead != "none"
        back = way in ("back", "both") and arrowtail != "none"
        if style != "invis" and tail != head:
            yield from [(tail, head)] * (forward or not back) + [(head, tail)] * (back or not forward)


@pytest.mark.skipif(not shutil.which("gvpr"), reason="Graphviz is not installed")
@pytest.mark.parametrize("texts", [CASES, map(generated, range(300))], ids=["cases", "generated"])
def test_graphviz_finds_the_same_nodes_and_links(tmp_path, texts):
    paths = [saved(tmp_path, f"{place}.dot", text) for place, text in enumerate(texts)]
    listed = subprocess.run(["gvpr", "-q", LIST_EDGES, *paths], capture_output=True, text=True, check=True)
    for path, listing in zip(paths, listed.stdout.split("=\n")[:-1], strict=True):
        rows, network = [line.split(",") for line in listing.splitlines()], load_network(path)
        assert list(network.addresses) == [row[0] for row in rows if len(row) == 1], path.read_text()
        assert links_of(network) == sorted(drawn(row for row in rows if len(row) > 1)), path.read_text()
