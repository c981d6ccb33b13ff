"""Small files for the tests of readers and writers."""

import networkx as nx
import pytest

from topocert import InputError
from topocert.formats.graph_objects import to_networkx


def saved(folder, name, text):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def links_of(network):
    """Each one-way link, as a pair of addresses."""
    ends = zip(network.links.tail, network.links.head, strict=True)
    return sorted(((network.address(u), network.address(v)) for u, v in ends), key=repr)


def both_ways(*pairs):
    return sorted([*pairs, *(pair[::-1] for pair in pairs)], key=repr)


def is_same_graph(network, graph):
    ours = to_networkx(network)
    return set(ours) == set(graph) and nx.utils.edges_equal(ours.edges(), graph.edges())


def refusal(function, path, line, *arguments):
    """The message with which the function refuses the file. It must name the file and the line."""
    with pytest.raises(InputError) as caught:
        function(path, *arguments)
    assert str(caught.value).startswith(f"{path}, line {line}: ")
    return str(caught.value)


def ways_to_save(text):
    """A comma-separated table with a header, as different people and programs would save it."""
    header, *rows = text.splitlines()
    return {
        "Windows": "\ufeff" + text.replace("\n", "\r\n"),
        "semicolons": "sep=;\n" + text.replace(",", ";"),
        "tabs": text.replace(",", "\t"),
        "aligned with tabs": text.replace(",", "\t\t"),
        "spaces": "  " + text.replace(",", "   ").replace("\n", " \n  "),
        "padded": text.replace(",", " , "),
        "capitals": "\n".join([header.upper(), *rows]),
        "title": "Results of 3 May, final\n\n" + text,
        "comments": "# from gen.py\n" + text + "# the end\n",
        "comments after rows": text.replace("\n", "  # so, # what\n"),
        "Markdown": "\n".join(f"| {row.replace(',', ' | ')} |" for row in [header, "---,---", *rows]),
        "blank rows": text.replace("\n", "\n\n,,\n"),
        "quoted": "\n".join('"' + row.replace(",", '","') + '"' for row in [header, *rows]),
        "index": "\n".join([f",{header}", *(f"{place},{row}" for place, row in enumerate(rows))]),
        "remarks": "\n".join([f"{header},note", *(f'{row},"a, b\nc"' for row in rows)]),
        "joined": "\n".join([header, *rows[:2], header, *rows[2:]]),
        "floats": "\n".join([header, *(row.replace(",", ".0,") for row in rows)]),
    }
