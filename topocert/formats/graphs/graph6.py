"""graph6, read and written by networkx."""

import re
from pathlib import Path
from typing import TextIO

import networkx as nx

from topocert.formats.graph_objects import from_networkx, to_networkx
from topocert.formats.text import bad_line, library_errors, line_at
from topocert.verify.network import ListedNetwork, Network


def read(path: Path, text: str) -> ListedNetwork:
    first, *others = re.finditer(r"\S+", text)
    if others:
        raise bad_line(path, line_at(text, others[0].start()), "a second graph starts here. Give one a file")
    # networkx would find links in the characters below ?.
    if not re.fullmatch(r"(>>graph6<<)?[?-~]+", first[0]):
        what = "this is not graph6, which has only the characters from ? to ~"
        raise bad_line(path, line_at(text, first.start()), what)
    with library_errors(path, "graph6", nx.NetworkXError):
        return from_networkx(nx.from_graph6_bytes(first[0].encode()), str(path))


def write(file: TextIO, network: Network) -> None:
    file.write(nx.to_graph6_bytes(nx.Graph(to_networkx(network)), header=False).decode())
