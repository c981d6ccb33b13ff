"""The command line, derived from the signature and docstring of each command's Python function."""

import collections.abc
import inspect
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer

import topocert
from topocert.commands import COMMANDS
from topocert.progress import progress_bar
from topocert.verify.errors import InputError
from topocert.verify.result import Result, Verdict, printable

EXIT = {Verdict.HOLDS: 0, Verdict.REFUTED: 1, Verdict.UNKNOWN: 3}
BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 2, 70, 130

SEVERAL_FILES = {"deadlock", "info", "paths", "repair"}
"""Commands whose one network may be given as several files."""


def _shell_type(annotation: Any) -> Any:
    """The nearest type that a shell can give."""
    is_union = get_origin(annotation) in (Union, type(int | str))
    kinds = [kind for kind in get_args(annotation) if kind is not type(None)] if is_union else [annotation]
    if any(get_origin(kind) is collections.abc.Sequence and get_args(kind) == (str,) for kind in kinds):
        return list[str]
    if len(kinds) == 1 and (kinds[0] in (bool, int, float) or get_origin(kinds[0]) is Literal):
        return kinds[0]
    return str


def _shell_parameter(command: str, parameter: inspect.Parameter, text: str) -> inspect.Parameter:
    kind, default = _shell_type(parameter.annotation), parameter.default
    several = parameter.kind is parameter.VAR_POSITIONAL or (
        parameter.name == "network" and command in SEVERAL_FILES
    )
    if several:
        kind = list[str]
    if default is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
        info = typer.Argument(help=text, show_default=False)
    else:
        flag = "--" + parameter.name.strip("_").replace("_", "-")
        flags = [flag, "--minimize"] if flag == "--minimise" else [flag]
        info = typer.Option(*flags, help=text, case_sensitive=False)
        default = None if default == () else default
    annotation = Annotated[kind | None if default is None else kind, info]  # type: ignore[valid-type]
    return inspect.Parameter(parameter.name, parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _shell_command(name: str, function: Callable[..., Result]) -> Callable[..., None]:
    docstring = inspect.getdoc(function) or ""
    section = re.search(r"^Args:\n((?: +.*\n?)+)", docstring, re.MULTILINE)
    entries = re.findall(r"^ {4}\*?(\w+): (.*(?:\n {6,}.*)*)", section[1] if section else "", re.MULTILINE)
    helps = {key: " ".join(text.split()) for key, text in entries}
    parameters = inspect.signature(function).parameters

    def run(as_json: bool, **given: Any) -> None:
        out = sys.stdout
        positional: list[Any] = []
        named: dict[str, Any] = {}
        for key, parameter in parameters.items():
            if key == "on_result":
                named[key] = lambda line: print(
                    printable(line), file=sys.stderr if as_json else out, flush=True
                )
            elif parameter.kind is parameter.VAR_POSITIONAL:
                positional += given[key]
            elif parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(given[key])
            elif given[key] is not None:
                named[key] = given[key]
        # Whatever a user's function prints must not spoil the result.
        with redirect_stdout(sys.stderr), progress_bar():
            result = function(*positional, **named)
        try:
            print(result.to_json() if as_json else result, flush=True)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())
        raise SystemExit(EXIT[result.verdict])

    shown = [
        _shell_parameter(name, p, helps.get(key, "")) for key, p in parameters.items() if key != "on_result"
    ]
    as_json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
    shown.append(
        inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=as_json)
    )
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    run.__doc__ = docstring.partition("\n\n")[0]
    return run


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"topocert {version('topocert')}")
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Prove or refute claims about interconnection networks.

    Exit status: 0 holds, 1 refuted, 2 bad input, 3 unknown.
    """


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # The arrays here are too small for BLAS, whose threads only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _interrupt)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)
        app.callback()(_about)
        # Load only the command that is asked for, so that small runs start at once.
        for name in arguments[:1] if arguments[:1] and arguments[0] in COMMANDS else COMMANDS:
            app.command(name)(_guarded(_shell_command(name, getattr(topocert, name))))
        typer.main.get_command(app).main(arguments, "topocert")
    except Exception:
        _report_bug()


def _guarded(run: Callable[..., None]) -> Callable[..., None]:
    """Set the exit status here, since typer would give some failures the status of a refutation."""

    def guarded(**given: Any) -> None:
        try:
            run(**given)
        except InputError as error:
            print(f"topocert: {printable(str(error))}", file=sys.stderr)
            raise SystemExit(BAD_INPUT) from None
        except MemoryError:
            print(
                "topocert: this job needs more memory than there is. Try a smaller network.", file=sys.stderr
            )
            raise SystemExit(BAD_INPUT) from None
        except KeyboardInterrupt:
            print("topocert: interrupted", file=sys.stderr)
            raise SystemExit(INTERRUPTED) from None
        except Exception:
            _report_bug()

    return wraps(run)(guarded)


def _report_bug() -> None:
    traceback.print_exc()
    print("topocert: internal error, so there is no verdict. Please report it.", file=sys.stderr)
    raise SystemExit(INTERNAL_ERROR)
