"""A link that is down or has no weight may be no link, so every graph format refuses it."""

import networkx as nx
import pytest
from files import saved

from topocert import InputError
from topocert.formats.networks import read_network

WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
}
TEXTS = {
    "json": '{{"nodes": [0, 1], "edges": [{{"source": 0, "target": 1, "{}": "{}"}}]}}',
    "dot": 'graph {{ edge [{}="{}"]; 0 -- 1 }}',
    "default.graphml": '<graphml><key id="k" for="edge" attr.name="{}"><default>{}</default></key>'
    '<graph><node id="0"/><node id="1"/><edge source="0" target="1"/></graph></graphml>',
}


def one_link(tmp_path, suffix, title, value):
    if suffix in TEXTS:
        return saved(tmp_path, f"g.{suffix}", TEXTS[suffix].format(title, value))
    WRITERS[suffix](nx.Graph([(0, 1, {title: value})]), tmp_path / f"g.{suffix}")
    return tmp_path / f"g.{suffix}"


@pytest.mark.parametrize("suffix", [*WRITERS, *TEXTS])
@pytest.mark.parametrize(("title", "good", "bad"), [("capacity", 0.5, 0), ("status", "up", "down")])
def test_a_link_that_may_be_absent_is_refused(tmp_path, suffix, title, good, bad):
    assert len(read_network([one_link(tmp_path, suffix, title, good)]).links) == 2
    with pytest.raises(InputError, match=f"from '0' to '1', '{title}' is '{bad}.*may be no link"):
        read_network([one_link(tmp_path, suffix, title, bad)])


def test_a_weight_in_dot_only_steers_the_layout(tmp_path):
    assert len(read_network([one_link(tmp_path, "dot", "weight", 0)]).links) == 2
