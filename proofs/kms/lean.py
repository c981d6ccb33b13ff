"""What Lean proves about the KMS-cube, and the functions that those theorems speak of."""

from topocert.algorithms.kms import network, routing
from topocert.verify.lean.paper import Function, LeanPaper
from topocert.verify.lean.types import INT
from topocert.verify.network import is_below

PAPER = LeanPaper(
    "Kms",
    functions=(
        Function(is_below, (INT, INT)),
        Function(network.neighbour, (INT,) * 4),
        Function(network.diameter, (INT,) * 3),
        Function(routing.first_column, (INT,) * 3),
        Function(routing.tour, (INT,) * 7),
        Function(routing.two_vc, (INT,) * 7),
    ),
    results=(),
)
