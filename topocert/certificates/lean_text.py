"""A proof for all sizes as one Lean file: the model, the code, the witness, the proofs, and the theorem.

Nothing here is trusted. Lean checks the proofs, and a reader checks that the theorem says what is wanted.
"""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

from topocert.certificates.lean_invariant import needed_invariant
from topocert.certificates.lean_terms import LeanTerms
from topocert.verify.lean.names import lean_name
from topocert.verify.lean.printer import Printer
from topocert.verify.lean.running import VERSION, file_of
from topocert.verify.lean.types import INT, INTS, Tuple, Type, lean_type
from topocert.verify.routing import MAX_VCS
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, and_, le
from topocert.verify.smt.values import leaves
from topocert.verify.symbolic.witnessed import Proof

THEOREM = "verdict"
_FIXED = (
    *("Python", "Packets", "Routes"),
    *(f"Certificate.{name}" for name in ("Claims", "Rules", "Plans", "Facts", "Bounds", "Cases", "Local")),
)
_ADDRESSES = ("node", "dst", "src", "prev")
_OUR_NAMES = re.compile(
    r"(node|dst|src|prev|next|vc|part|size)\d*|[A-Z]\w+|port|packet|channel|design|router|sizes|verdict"
    r"|invariant|distance|progress|rank|escape|floor"
)
_WIDTH = 110


def lean_text(proof: Proof, words: str) -> str:
    """The file for a verdict, which `words` states. Raises Untranslatable."""
    return "\n\n".join(_Certificate(proof).parts(_as_comment(words))) + "\n"


def _as_comment(text: str) -> str:
    """Only the end of a line ends such a comment, so whatever the text has in it stays text."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return "\n".join(f"-- {line}" for line in textwrap.wrap(shown, _WIDTH, break_on_hyphens=False))


def _fixed_text() -> Iterator[str]:
    for module in _FIXED:
        text = (files("topocert.proofs") / "lean" / file_of(module)).read_text(encoding="utf-8")
        yield re.sub(r"(?m)^import .*\n", "", text).strip()


def _type_of(value: Any) -> Type:
    if not isinstance(value, tuple):
        return INT
    return Tuple(tuple(map(_type_of, value))) if len(value) > 1 else INTS


class _Certificate:
    def __init__(self, proof: Proof) -> None:
        self._system, self._witness, self._claim, self._model = proof
        system = self._system
        if system.network.is_hypercube:
            raise Untranslatable("proofs about hypercubes work on bits")
        if unusual := system.routing.reads - {*_ADDRESSES, "vc"}:
            raise Untranslatable(f"the routing reads {min(unusual)}")
        if system.messages.chains:
            raise Untranslatable("its packets are not messages that cause others")
        if self._model.choice == "port":
            raise Untranslatable("its routers do not include --choice port")
        if isinstance(system.sizes.ports, Term):
            raise Untranslatable("the number of ports varies with the size")
        self._address = _type_of(system.address(system.node))
        if self._address == INTS:
            raise Untranslatable("an address is a tuple of one number")
        self._names: dict[Term, str] = {}
        for place, size in enumerate(system.sizes.unknowns):
            if not (name := size.label.name).isidentifier():
                raise Untranslatable(f"the side {name} is not linear")
            is_free = name.isascii() and not _OUR_NAMES.fullmatch(name)
            self._names[size] = lean_name(name) if is_free else f"size{place}"
        self._witness = self._witness._replace(invariant=needed_invariant(proof))
        self._sizes = " ".join(self._names.values())
        self._plain = LeanTerms(self._names)
        self._design = f"(design {self._sizes})"

    def parts(self, words: str) -> Iterator[str]:
        yield words
        yield _as_comment(
            f"Check this with `lean FILE.lean`, in Lean {VERSION}. It must end with no error, and list no axiom but "
            "propext, Classical.choice and Quot.sound. What is proved is at the end, under THE THEOREM."
        )
        yield "import Lean"
        yield from _fixed_text()
        printer = Printer("Code")
        design = self._design_from(printer)
        yield "/-! # The Python functions -/"
        yield printer.text()
        yield "/-! # THE DESIGN: the network and its routing, at each size -/"
        yield design
        yield "/-! # The witness that z3's proof used -/\nnoncomputable section\nnamespace Witness"
        yield "set_option linter.unusedVariables false\nset_option maxRecDepth 100000"
        yield from self._witness_definitions()
        yield "end Witness\nend"
        yield "/-! # The proof -/\nnamespace Steps"
        yield "set_option Elab.async false\nset_option maxHeartbeats 0\nset_option maxRecDepth 100000"
        yield from self._steps()
        yield "end Steps"
        statements, proofs = zip(*self._conclusions(), strict=True)
        yield "/-! # THE THEOREM\n\nIts terms are defined in `Claims`, in `Packets` and under THE DESIGN. -/"
        yield (
            f"{words}\ntheorem {THEOREM} ({self._sizes} : Int) (sizes : {self._premise()}) :\n    "
            + " ∧\n    ".join(statements)
            + " :=\n  "
            + (proofs[0] if len(proofs) == 1 else "⟨" + ",\n    ".join(proofs) + "⟩")
        )
        yield f"#print axioms {THEOREM}"

    def _value(self, value: Any) -> str:
        if not isinstance(value, tuple):
            return self._plain.text(value)
        return ("({})" if len(value) > 1 else "[{}]").format(", ".join(map(self._value, value)))

    def _premise(self) -> str:
        """The ranges, and what else it takes for a network to exist."""
        ends: list[Expr] = []
        implied: list[Expr] = [True]
        for size in self._system.sizes.unknowns:
            low, high = size.label.low, size.label.high
            ends += [le(low, size), high == math.inf or le(size, high)]
            implied += [le(least, size) for least in (0, 1) if least <= low]
        text = self._plain.text(
            and_(*ends, *(part for part in _conjuncts(self._system.sizes.premise) if part not in implied))
        )
        return text[1:-1]

    def _design_from(self, printer: Printer) -> str:
        system, address = self._system, self._address

        def call(
            function: Callable[..., Any], given: dict[str, Type], state: Sequence[str] = (), **options: Any
        ) -> str:
            bound = function.keywords if isinstance(function, partial) else {}
            sized = {name: value for name, value in bound.items() if Term in map(type, leaves(value))}
            types = {name: INT if name == "vc" else address for name in state}
            types |= {name: _type_of(value) for name, value in sized.items()}
            printed = printer.add(function, given.values(), types, **options)
            arguments = [*given, *(f"packet.{name}" for name in state), *map(self._value, sized.values())]
            return " ".join([f"Code.{printed.name}", *arguments])

        routing = system.routing
        neighbour = call(system.resized(system.network.neighbour), {"node": address, "port": INT})
        return f"""def design ({self._sizes} : Int) : Claims.Design {lean_type(address, True)} where
  isNode node := {call(system.sizes.is_node, {"node": address})}
  ports := {system.sizes.ports}
  neighbour node port := {neighbour}
  route packet := {call(system.resized(routing.function), {}, routing.arguments, offers=address)}
  vcs := {MAX_VCS}
  halfDuplex := {str(self._model.half_duplex).lower()}"""

    def _witness_definitions(self) -> Iterator[str]:
        system, witness, address = self._system, self._witness, lean_type(self._address, True)
        groups = {name: getattr(system, name) for name in (*_ADDRESSES, "next")}
        names = self._names | {x: f"{name}{axis}" for name in groups for axis, x in enumerate(groups[name])}
        names |= {system.vc: "vc0", system.next_vc: "vc1"}
        ranked = self._claim == "deadlock"
        roots = [witness.invariant, *witness.distance, *witness.progress]
        terms = LeanTerms(names, roots + [*witness.rank, witness.escape, *witness.floor] * ranked)
        yield "\n".join(terms.definitions)

        def coordinates(name: str, source: str) -> dict[str, str]:
            count = len(groups[name])
            return {f"{name}{i}": source + ".2" * i + ".1" * (i < count - 1) for i in range(count)}

        def define(name: str, binders: str, type_: str, sources: dict[str, str], body: str) -> str:
            words = set(re.findall(r"\w+", body))
            lets = "".join(
                f"  let {local} := {source}\n" for local, source in sources.items() if local in words
            )
            return f"def {name} ({self._sizes} : Int) {binders} : {type_} :=\n{lets}  {body}"

        def listed(parts: Sequence[Expr]) -> str:
            return "[" + ",\n    ".join(map(terms.text, parts)) + "]"

        packet, channel = f"(packet : Claims.State {address})", f"(channel : Claims.Channel {address})"
        state = {"vc0": "packet.vc"}
        for name in _ADDRESSES:
            state |= coordinates(name, f"packet.{name}")
        hop = (
            coordinates("node", "channel.tail") | coordinates("next", "channel.head") | {"vc1": "channel.vc"}
        )
        yield define("invariant", packet, "Prop", state, terms.text(witness.invariant))
        if witness.distance:
            ends = coordinates("node", "node") | coordinates("dst", "dst")
            total = " + ".join(map(terms.text, witness.distance))
            yield define("distance", f"(node dst : {address})", "Int", ends, total)
        elif not self._by_rank:
            yield define("progress", f"{packet} {channel}", "List Int", hop | state, listed(witness.progress))
        if ranked:
            yield define("rank", channel, "List Int", hop, listed(witness.rank))
            yield define("escape", channel, "Prop", hop, terms.text(witness.escape))
        if ranked and not self._by_rank:
            yield define("floor", packet, "List Int", state, listed(witness.floor))

    @property
    def _by_rank(self) -> bool:
        return self._claim == "deadlock" and self._witness.escape is True

    @property
    def _shortest(self) -> bool:
        return self._claim != "deadlock" and bool(self._witness.distance)

    def _step(self, name: str) -> str:
        return f"(Steps.{name} {self._sizes} sizes)"

    def _steps(self) -> Iterator[str]:
        system, design, step = self._system, self._design, self._step
        invariant, distance, progress, rank, escape, floor = (
            f"(Witness.{name} {self._sizes})"
            for name in ("invariant", "distance", "progress", "rank", "escape", "floor")
        )
        address = "⟨" + ", ".join("_" * len(system.node)) + "⟩" if len(system.node) > 1 else "_"
        patterns = dict.fromkeys(_ADDRESSES, address) | {"packet": f"⟨{', '.join([address] * 4)}, _⟩"}
        heading = f"({self._sizes} : Int) (sizes : {self._premise()})"

        def run(facts: dict[str, str], *variables: str) -> Iterator[str]:
            """Facts about the same variables are proved together, as they share most of their cases."""
            over, cases = " ".join(variables), " ".join(patterns[variable] for variable in variables)
            claims = {name: f"Local.{fact} {over}" for name, fact in facts.items()}
            whole = "_and_".join(claims)
            yield (
                f"theorem {whole} {heading} : ∀ {over},\n    "
                + " ∧\n    ".join(claims.values())
                + f" := by\n  rintro {cases}; revert sizes; by_running"
            )
            for place, (name, claim) in enumerate(claims.items() if len(claims) > 1 else ()):
                part = f"({step(whole)} {over})" + ".2" * place + ".1" * (place < len(claims) - 1)
                yield f"theorem {name} {heading} : ∀ {over},\n    {claim} :=\n  fun {over} => {part}"

        both = f"{design} {invariant}"
        extents = [
            part for value in getattr(system.sizes.is_node, "keywords", {}).values() for part in leaves(value)
        ]
        bounded = f"Bounded {design} (6 * ({' + '.join(map(self._plain.text, extents))}))"
        yield from run({"bounded": bounded}, "node")
        yield from run({"starts": f"Starts {both}"}, "src", "dst")
        facts, ends = {"moves": f"Moves {both}"}, f"ends_by_progress {step('bounded')} {step('rises')}"
        if self._by_rank:
            facts["rises"] = f"Rises {both} (fun _ channel => {rank} channel)"
        elif self._witness.distance:
            facts["nears"] = f"Nears {both} {distance}"
            ends = f"ends_by_distance {step('bounded')} {step('nears')}"
        else:
            facts["rises"] = f"Rises {both} {progress}"
        if self._claim == "deadlock":
            facts["alike"] = f"Alike {both} {escape} {rank}"
            if not self._by_rank:
                holds_many = str(self._model.switching != "packet").lower()
                facts["escapes"] = f"Escapes {both} {escape} {rank} {floor} {holds_many}"
        yield from run(facts, "packet")
        yield (
            f"theorem keeps {heading} :\n    Packets.Invariant {design}.routing (Local.Sound {both}) :=\n"
            f"  Local.invariant (show (0 : Int) < {MAX_VCS} by decide) {step('starts')} {step('moves')}"
        )
        yield f"theorem ends {heading} : Local.Ends {both} :=\n  Local.{ends}"
        if self._shortest:
            yield from run({"zero": f"Zero {design} {distance}"}, "node")
            yield from run({"measures": f"Measures {design} {distance}"}, "node", "dst")

    def _conclusions(self) -> Iterator[tuple[str, str]]:
        """Each part of the theorem, and its proof."""
        design, model = self._design, self._model

        def by(rule: str, *steps: str) -> str:
            return " ".join([f"Local.{rule}", *map(self._step, steps)])

        yield f"{design}.DeliversEveryPacket", by("delivers", "keeps", "moves", "ends")
        if self._shortest:
            yield f"{design}.RoutesAreShortest", by("shortest", "keeps", "ends", "nears", "zero", "measures")
        elif self._by_rank:
            yield (
                f"∀ router, {design}.CannotDeadlock router",
                by("safe_by_rank", "keeps", "ends", "rises", "alike"),
            )
        elif self._claim == "deadlock":
            buffers = "shared" if model.buffers == "shared" else "onePacket"
            router = (
                f"{{ switching := .{model.switching}, choice := .{model.choice}, buffers := .{buffers} }}"
            )
            fits = "_ (by simp [Packets.Router.Ties, Packets.Router.Queues])"
            yield (
                f"{design}.CannotDeadlock {router}",
                f"{by('safe_by_escapes', 'keeps', 'ends', 'escapes', 'alike')} {fits}",
            )


def _conjuncts(statement: Expr) -> Iterator[Expr]:
    if isinstance(statement, Term) and statement.op == "and":
        for part in statement.args:
            yield from _conjuncts(part)
    else:
        yield statement
