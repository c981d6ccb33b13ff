"""Break the algorithms one small change at a time, and see whether `topocert prove` notices.

    python benchmarks/mutate.py [FAMILY ...] [--sample N] [--only TEXT] [--list]

Every function of a family that some theorem translates is mutated, in a scratch copy of the package. The
judge is `prove` on the theorems that reach that function, cheapest first. A mutant that survives must be
listed, with a reason, in benchmarks/equivalent_mutants/FAMILY.toml; otherwise the exit status is 1.
A mutant is *undecided* if its proof no longer finishes, and *crashed* if it cannot start.
"""

import argparse
import ast
import json
import os
import queue
import random
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from measure import print_table

import topocert
from topocert.proofs.library import PAPERS, library
from topocert.verify.runtime.threads import in_order, workers
from topocert.verify.smt import translate
from topocert.verify.theorems.prover import Prover

EQUIVALENT = Path(__file__).parent / "equivalent_mutants"
OUTCOMES = ("refuted", "undecided", "crashed", "equivalent", "survived")

SWAPS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.FloorDiv: (ast.Mod,),
    ast.Mod: (ast.FloorDiv,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr, ast.BitAnd),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
}


class Mutant(NamedTuple):
    name: str
    """The module, the function and the changed line. It does not depend on line numbers."""
    module: str
    function: str
    source: str


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """Each small change to this one node."""

    def changed(**fields: Any) -> ast.AST:
        return type(node)(**{**vars(node), **fields})

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (changed(op=other()) for other in SWAPS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for at, comparison in enumerate(ops):
                for other in SWAPS.get(type(comparison), ()):
                    yield changed(ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(operand=operand) | ast.Call(func=ast.Name(id="abs"), args=[operand]):
            yield operand
        case ast.Call(func=ast.Name(id="min" | "max" as name)):
            yield changed(func=ast.Name("max" if name == "min" else "min"))
        case ast.IfExp(body=body, orelse=orelse):
            yield changed(body=orelse, orelse=body)
        case ast.Constant(value=bool(value)):
            yield changed(value=not value)
        case ast.Constant(value=int(value)):
            yield from (changed(value=value + step) for step in (1, -1))
        case ast.Break() | ast.Continue():
            yield ast.Pass()


def places(parent: ast.AST, statement: ast.AST) -> Iterator[tuple[Any, Any, ast.AST]]:
    """Each (container, key) below a node that holds a node, with the statement that it is in."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list") or isinstance(value, ast.arguments):
            continue
        slots = (
            [(value, at) for at in range(len(value))] if isinstance(value, list) else [(vars(parent), field)]
        )
        for container, key in slots:
            if isinstance(child := container[key], ast.AST):
                yield container, key, statement
                yield from places(child, child if isinstance(child, ast.stmt) else statement)


def mutants(module: str, text: str, functions: set[str]) -> Iterator[Mutant]:
    tree, seen = ast.parse(text), Counter[str]()
    for function in tree.body:
        if isinstance(function, ast.FunctionDef) and function.name in functions:
            for container, key, statement in list(places(function, function)):
                original = container[key]
                for variant in variants(original):
                    container[key] = variant
                    line = ast.unparse(variant if isinstance(variant, ast.stmt) else statement).partition(
                        "\n"
                    )[0]
                    name = f"{module}.{function.name}: {line}"
                    seen[name] += 1
                    name += f" #{seen[name]}" * (seen[name] > 1)
                    yield Mutant(name, module, function.name, ast.unparse(tree))
                container[key] = original


def survey(family: str) -> dict[str, Any]:
    """For each theorem of the family, the seconds that it takes and the functions that it translates."""
    reached: set[str] = set()
    read = translate._definition

    def noting(function: Any, code: Any) -> Any:
        if function.__module__.startswith("topocert.algorithms."):
            reached.add(f"{function.__module__.removeprefix('topocert.algorithms.')}.{function.__name__}")
        return read(function, code)

    translate._definition = noting
    found = {}
    for name, theorem in library(family).items():
        if name.startswith(f"{family}/"):
            reached.clear()
            began = time.process_time()
            if not (result := Prover().attempt(theorem).result):
                sys.exit(f"Before any mutation: {result}")
            found[name] = {"seconds": time.process_time() - began, "functions": sorted(reached)}
    return found


def judge(names: list[str], seconds: float) -> str:
    theorems = library(names[0].partition("/")[0])
    result = topocert.prove([theorems[name] for name in names], fail_fast=True, jobs=1, timeout=seconds)
    return {"holds": "survived", "refuted": "refuted", "unknown": "undecided"}[result.verdict]


def in_copy(folder: Path, task: str, *arguments: Any, timeout: float | None = None) -> Any:
    """Run `survey` or `judge` in a new process that imports the copy of the package."""
    command = [sys.executable, "-B", __file__, "--in-copy", json.dumps([task, *arguments])]
    scratch = {**os.environ, "PYTHONPATH": str(folder), "TMPDIR": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=scratch, capture_output=True, text=True, timeout=timeout, check=True)
    return json.loads(done.stdout)


def try_mutant(mutant: Mutant, theorems: dict[str, Any], copies: "queue.Queue[Path]") -> str:
    reaching = [
        name for name in theorems if f"{mutant.module}.{mutant.function}" in theorems[name]["functions"]
    ]
    names = sorted(reaching or theorems, key=lambda name: theorems[name]["seconds"])
    seconds = 20 + 6 * sum(theorems[name]["seconds"] for name in names)
    folder = copies.get()
    file = folder / "topocert" / "algorithms" / f"{mutant.module.replace('.', '/')}.py"
    original = file.read_bytes()
    try:
        file.write_text(mutant.source, encoding="utf-8")
        return str(in_copy(folder, "judge", names, seconds, timeout=seconds + 30))
    except subprocess.TimeoutExpired:
        return "undecided"
    except subprocess.CalledProcessError:
        return "crashed"
    finally:
        file.write_bytes(original)
        copies.put(folder)


def score(family: str, options: argparse.Namespace, copies: "queue.Queue[Path]") -> Counter[str]:
    folder = copies.queue[0]
    try:
        theorems = in_copy(folder, "survey", family)
    except subprocess.CalledProcessError as error:
        sys.exit(error.stderr)
    listing = EQUIVALENT / f"{family}.toml"
    settings = tomllib.loads(listing.read_text(encoding="utf-8")) if listing.exists() else {}
    equivalent = settings.get("equivalent", {})
    reached = {name for theorem in theorems.values() for name in theorem["functions"]} | {
        *settings.get("also", ())
    }
    every: list[Mutant] = []
    for file in sorted((folder / "topocert" / "algorithms" / family.replace("-", "_")).glob("[a-z]*.py")):
        module = f"{file.parent.name}.{file.stem}"
        text = file.read_text(encoding="utf-8")
        defined = [node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
        every += mutants(module, text, {name for name in defined if f"{module}.{name}" in reached})
        if missed := [name for name in defined if f"{module}.{name}" not in reached]:
            print(f"No theorem translates, in {module}: {', '.join(missed)}", file=sys.stderr)
    chosen = [
        mutant for mutant in every if not options.only or any(text in mutant.name for text in options.only)
    ]
    if options.sample:
        chosen = random.Random(options.seed).sample(chosen, min(options.sample, len(chosen)))
    counts = Counter[str]()
    for name in equivalent.keys() - {mutant.name for mutant in every}:
        print(f"Listed as equivalent, but there is no such mutant: {name}", file=sys.stderr)
        counts["mislisted"] += 1
    if options.list:
        print("\n".join(mutant.name for mutant in chosen))
        return counts

    def outcome_of(mutant: Mutant) -> str:
        if mutant.name in equivalent and options.skip_equivalent:
            return "survived"
        return try_mutant(mutant, theorems, copies)

    for mutant, outcome in zip(chosen, in_order(outcome_of, chosen, options.jobs), strict=True):
        if mutant.name in equivalent and outcome == "refuted":
            print(f"Listed as equivalent, but refuted: {mutant.name}", file=sys.stderr)
            counts["mislisted"] += 1
        outcome = "equivalent" if outcome == "survived" and mutant.name in equivalent else outcome
        counts[outcome] += 1
        if outcome not in ("refuted", "equivalent"):
            print(f"{outcome:10}{json.dumps(mutant.name)}", file=sys.stderr, flush=True)
    return counts


def main() -> None:
    if sys.argv[1:2] == ["--in-copy"]:
        assert Path(topocert.__file__).is_relative_to(os.environ["PYTHONPATH"]), "this is not the copy"
        task, *arguments = json.loads(sys.argv[2])
        print(json.dumps({"survey": survey, "judge": judge}[task](*arguments)))
        return
    known = [family.replace("_", "-") for family in PAPERS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(known))
    parser.add_argument("--sample", type=int, help="try only this many mutants of each family")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", help="try only mutants whose name holds this text")
    parser.add_argument("--skip-equivalent", action="store_true", help="take the listed mutants on trust")
    parser.add_argument("--list", action="store_true", help="name the mutants and try none")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    if strays := set(options.families) - set(known):
        parser.error(f"there is no family {strays.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        copies: queue.Queue[Path] = queue.Queue()
        for job in range(workers(options.jobs)):
            folder = Path(scratch) / str(job)
            parts = ("algorithms", "proofs", "verify")
            shutil.copytree(topocert.__path__[0], folder / "topocert", ignore=shutil.ignore_patterns(*parts))
            for part in parts:
                shutil.copytree(import_module(f"topocert.{part}").__path__[0], folder / "topocert" / part)
            # Bytecode is matched to its source by time and size alone, which a mutant may share.
            for cache in list((folder / "topocert" / "algorithms").rglob("__pycache__")):
                shutil.rmtree(cache)
            copies.put(folder)
        scores = {family: score(family, options, copies) for family in options.families or known}
    if not options.list:
        rows = [[name, sum(c[o] for o in OUTCOMES), *(c[o] for o in OUTCOMES)] for name, c in scores.items()]
        print_table(["family", "mutants", *OUTCOMES], rows)
    sys.exit(any(counts["survived"] or counts["mislisted"] for counts in scores.values()))


if __name__ == "__main__":
    main()
