"""One module a command. The command line is derived from the signature and docstring of its function."""

COMMANDS = (
    "info",
    "route",
    "paths",
    "deadlock",
    "embed",
    "score",
    "repair",
    "check",
    "convert",
    "draw",
    "prove",
    "audit",
    "compare",
    "balance",
    "simulate",
    "protocol",
)
