"""The command line, derived from the signature and docstring of each command's Python function.

It uses argparse because typer takes longer to load than a small command takes to run.
"""

import argparse
import atexit
import gc
import inspect
import os
import re
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

import topocert
from topocert import COMMANDS
from topocert.progress import progress_bar
from topocert.spelling import unknown_word
from topocert.streams import prepare_streams, write_line
from topocert.verify.result import Verdict, printable
from topocert.verify.runtime.errors import InputError

EXIT = {Verdict.HOLDS: 0, Verdict.REFUTED: 1, Verdict.UNKNOWN: 3}
BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 2, 70, 130

SEVERAL_FILES = {"deadlock", "info", "load", "paths", "repair"}
"""Commands whose one network may be given as several files."""

_PLACEHOLDERS = {
    "for_": "NAME=RANGE",
    "timeout": "SECONDS",
    "pin": "GUEST=HOST",
    "scheduler": "ADDRESS",
    **dict.fromkeys(("certificate", "draw", "flows", "keep", "output", "report", "save_test"), "FILE"),
    **dict.fromkeys(("rank", "distance", "invariant"), "FILE.py:NAME"),
    **dict.fromkeys(("export", "recheck"), "FOLDER"),
    **dict.fromkeys(("faults", "node_faults", "jobs", "vcs"), "N"),
}
"""What `--help` writes after an option, where that is not its name."""


class Printing(NamedTuple):
    as_json: bool
    whole_assumptions: bool


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def print_help(self, file: object = None) -> None:
        write_line(sys.stdout, self.format_help().rstrip())


def _shell_form(annotation: Any) -> dict[str, Any]:
    """How a shell gives a value of this type. Whatever is not listed here arrives as a string."""
    kinds = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    kind, *others = (kind for kind in kinds if kind is not NoneType)
    if Sequence[str] in kinds:
        return {"action": "append"}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind), "type": str.lower}
    if kind is bool:
        return {"action": "store_true"}
    return {"type": kind} if kind in (int, float) and not others else {}


def command_parser(command: str) -> argparse.ArgumentParser:
    function = getattr(topocert, command)
    docstring = inspect.getdoc(function) or ""
    about, _, rest = docstring.partition("\nArgs:\n")
    helps = dict(re.findall(r"^ {4}\*?(\w+): (.*(?:\n {6,}.*)*)", rest, re.MULTILINE))
    parser = _Parser(f"topocert {command}", description=about.partition(">>>")[0], allow_abbrev=False)
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "on_result":
            continue
        form, text, default = _shell_form(parameter.annotation), helps.get(name, ""), parameter.default
        if default not in (parameter.empty, None, ()) and default is not False:
            text += f" [default: {default}]"
        form["help"] = text.replace("%", "%%")
        if parameter.kind is parameter.VAR_POSITIONAL or (name == "network" and command in SEVERAL_FILES):
            parser.add_argument(name, nargs="+", help=form["help"])
        elif default is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
            parser.add_argument(name, nargs=None if default is parameter.empty else "?", **form)
        else:
            flag = "--" + name.strip("_").replace("_", "-")
            if "choices" not in form and form.get("action") != "store_true":
                form["metavar"] = _PLACEHOLDERS.get(name, name.upper())
            parser.add_argument(*dict.fromkeys([flag, flag.replace("imise", "imize")]), dest=name, **form)
    parser.add_argument(
        "--assumptions", action="store_true", help="Print each assumption as a whole sentence."
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")
    return parser


def parse(command: str, arguments: Sequence[str]) -> tuple[list[Any], dict[str, Any], Printing]:
    """What to pass to the command's function, by position and by name; and how to print its result."""
    given = vars(command_parser(command).parse_intermixed_args(arguments))
    if command in SEVERAL_FILES and len(given["network"]) == 1:
        given["network"] = given["network"][0]
    positional: list[Any] = []
    named: dict[str, Any] = {}
    for name, parameter in inspect.signature(getattr(topocert, command)).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            positional += given[name]
        elif parameter.kind is parameter.POSITIONAL_ONLY:
            positional.append(given[name])
        elif given.get(name) is not None:
            named[name] = given[name]
    return positional, named, Printing(given["json"], given["assumptions"])


def _overview() -> str:
    summaries = ((name, (getattr(topocert, name).__doc__ or "").partition("\n")[0]) for name in COMMANDS)
    return "\n".join(
        [
            "usage: topocert COMMAND [ARGUMENTS]\n\nProve or refute claims about interconnection networks.\n",
            *(f"  {name:10}{summary}" for name, summary in summaries),
            "\nExit status: 0 holds, 1 refuted, 2 bad input, 3 unknown. `topocert COMMAND --help` says more.",
        ]
    )


def _run(command: str = "--help", *arguments: str) -> int:
    if command == "help" and arguments:
        return _run(arguments[0], "--help")
    if command in ("-h", "--help", "help", "--version"):
        from importlib.metadata import version

        write_line(sys.stdout, f"topocert {version('topocert')}" if command == "--version" else _overview())
        return 0
    if command not in COMMANDS:
        raise unknown_word("command", command, COMMANDS)
    positional, named, printing = parse(command, arguments)
    function, out = getattr(topocert, command), sys.stdout
    if "on_result" in inspect.signature(function).parameters:
        say = partial(write_line, sys.stderr if printing.as_json else out)
        named["on_result"] = lambda line: say(printable(line))
    # Whatever a user's function prints must not spoil the result.
    with redirect_stdout(sys.stderr), progress_bar():
        result = function(*positional, **named)
    write_line(out, result.to_json() if printing.as_json else result.to_text(printing.whole_assumptions))
    return EXIT[result.verdict]


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def main(arguments: list[str] | None = None) -> None:
    # The arrays here are too small for BLAS, whose threads only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Loading modules makes many objects and no garbage.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        prepare_streams()
        sys.exit(_run(*(sys.argv[1:] if arguments is None else arguments)))
    except InputError as error:
        status, message = BAD_INPUT, str(error)
    except MemoryError:
        status, message = BAD_INPUT, "this job needs more memory than there is. Try a smaller network."
    except KeyboardInterrupt:
        status, message = INTERRUPTED, "interrupted"
    except Exception:
        traceback.print_exc()
        status, message = INTERNAL_ERROR, "internal error, so there is no verdict. Please report it."
    write_line(sys.stderr, f"topocert: {printable(message)}")
    sys.exit(status)
