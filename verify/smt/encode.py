"""Write a formula as standard SMT-LIB, over the integers or over bit-vectors that are too wide to wrap."""

import hashlib
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from topocert.verify.runtime.limits import check_time
from topocert.verify.smt.bounds import INF, Bounds, Interval, finite, signed_bits
from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Symbol, Term, bottom_up

BITWISE = frozenset({"bitand", "bitor", "bitxor", "shl", "shr", "bit_count", "bit_length"})
_FEW = 16
"""A factor or a divisor with no more values than this is split into cases, which are linear."""
_MAX_SPELT_BITS = 256


class Script(NamedTuple):
    text: str
    logic: str
    names: dict[Symbol, str]
    signed: set[Symbol]
    """The unknowns that are words in two's complement."""

    def save(self, folder: Path, name: str) -> Path:
        """Write it under a name that tells its content apart, so that several processes can share a folder."""
        path = folder / f"{name}-{hashlib.sha256(self.text.encode()).hexdigest()[:12]}.smt2"
        folder.mkdir(parents=True, exist_ok=True)
        if not (path.is_file() and path.read_bytes() == self.text.encode()):
            with tempfile.NamedTemporaryFile("wb", dir=folder, suffix=".part", delete=False) as file:
                file.write(self.text.encode())
            Path(file.name).replace(path)
        return path


def encode(facts: Sequence[Expr], prefer_words: bool | None = None) -> Script:
    """A script that is satisfiable if the facts can all be true. Raises Untranslatable."""
    bounds = Bounds(facts)

    def operands(term: Term) -> Iterable[Expr]:
        if term.op == "ite" and len(set(bounds[term.args[0]])) == 1:
            return [term.args[1 if bounds[term.args[0]][0] else 2]]
        return term.args[:2] if term.op == "hidden" else term.args

    terms = list(bottom_up([*facts, *bounds.narrowed], below=operands))
    stand_ins = {term.args[0] for term in terms if term.op == "hidden"}
    ends = [end for term in terms if term not in stand_ins for end in bounds[term]]
    products = (term for term in terms if term.op in ("mul", "div", "mod", "isqrt"))
    if prefer_words is None and finite(*ends):
        small = any(isinstance(term.args[-1], Term) for term in products) and signed_bits(0, *ends) <= 20
        prefer_words = small or any(term.op in BITWISE for term in terms)
    return (_Words if prefer_words and finite(*ends) else _Integers)(bounds, terms).script(facts)


class _Encoder(ABC):
    def __init__(self, bounds: Bounds, terms: list[Term]) -> None:
        self.bounds, self.terms = bounds, terms
        self.lines: list[str] = []
        self.names: dict[Symbol, str] = {}
        self.signed: set[Symbol] = set()
        self.text: dict[Term, str] = {}

    @abstractmethod
    def theory(self) -> str: ...

    @abstractmethod
    def sort(self, term: Term) -> str: ...

    @abstractmethod
    def arguments(self, term: Term) -> list[tuple[str, str]]:
        """The sort and the text of each argument of an unknown function."""

    @abstractmethod
    def compare(self, op: str, a: Expr, b: Expr) -> str: ...

    @abstractmethod
    def value(self, operand: Expr, like: Term) -> str:
        """An integer operand, in the sort of the term `like`."""

    @abstractmethod
    def operation(self, term: Term) -> str: ...

    def script(self, facts: Sequence[Expr]) -> Script:
        for count, term in enumerate(self.terms):
            if count % 1024 == 0:
                check_time()
            self.text[term] = self.define("Bool" if term.is_bool else self.sort(term), self._body(term))
            if not term.is_bool and (term.label or term in self.bounds.narrowed):
                self.require(self._within(term, self.bounds[term]))
        for fact in facts:
            self.require(self.flag(fact))
        functions = any(term.label and term.args for term in self.terms)
        logic = f"QF_{'UF' * functions}{self.theory()}"
        text = "\n".join([f"(set-logic {logic})", *self.lines, "(check-sat)", ""])
        return Script(text, logic, self.names, self.signed)

    def define(self, sort: str, body: str) -> str:
        if " " not in body:
            return body
        self.lines.append(f"(define-fun t{len(self.lines)} () {sort} {body})")
        return f"t{len(self.lines) - 1}"

    def fresh(self, sort: str) -> str:
        self.lines.append(f"(declare-fun t{len(self.lines)} () {sort})")
        return f"t{len(self.lines) - 1}"

    def require(self, condition: str) -> None:
        if condition != "true":
            self.lines.append(f"(assert {condition})")

    def flag(self, operand: Expr) -> str:
        return self.text[operand] if isinstance(operand, Term) else "true" if operand else "false"

    def _within(self, term: Expr, interval: Interval) -> str:
        low, high = interval
        above = self.compare("le", low, term) if low != -INF else "true"
        below = self.compare("le", term, high) if high != INF else "true"
        return "true" if above == below == "true" else f"(and {above} {below})"

    def _body(self, term: Term) -> str:
        args = term.args
        if term.label:
            return self._application(term)
        if term.op in ("not", "and"):
            return f"({term.op} {' '.join(map(self.flag, args))})"
        if term.op in ("le", "eq"):
            return self.compare(term.op, *args)
        if term.op == "ite":

            def branch(operand: Expr) -> str:
                return self.flag(operand) if term.is_bool else self.value(operand, term)

            surely, possibly = self.bounds[args[0]]
            if surely == possibly:
                return branch(args[1 if surely else 2])
            return f"(ite {self.flag(args[0])} {branch(args[1])} {branch(args[2])})"
        if term.op == "hidden":
            # Where the value is void nothing depends on it, and any one in the range will do.
            (low, high), fails = self.bounds[args[2]], self.flag(args[1])
            self.require(f"(or {fails} {self._within(args[0], (low, high))})")
            if args[1] is False:
                return self.value(args[0], term)
            return f"(ite {fails} {self.value(max(low, min(0, high)), term)} {self.value(args[0], term)})"
        return self.operation(term)

    def _application(self, term: Term) -> str:
        arguments, symbol = self.arguments(term), term.label
        if symbol not in self.names:
            self.names[symbol] = f"v{len(self.names)}_{re.sub('[^A-Za-z0-9]+', '_', symbol.name)[:40]}"
            sorts, result = " ".join(s for s, _ in arguments), "Bool" if term.is_bool else self.sort(term)
            self.lines.append(f"(declare-fun {self.names[symbol]} ({sorts}) {result})")
        name = self.names[symbol]
        return f"({name} {' '.join(text for _, text in arguments)})" if arguments else name


class _Integers(_Encoder):
    linear = True

    def theory(self) -> str:
        return "LIA" if self.linear else "NIA"

    def sort(self, term: Term) -> str:
        return "Int"

    def arguments(self, term: Term) -> list[tuple[str, str]]:
        return [("Int", self.value(arg)) for arg in term.args]

    def compare(self, op: str, a: Expr, b: Expr) -> str:
        return f"({'<=' if op == 'le' else '='} {self.value(a)} {self.value(b)})"

    def value(self, operand: Expr, like: Term | None = None) -> str:
        if isinstance(operand, Term):
            return self.text[operand]
        return str(operand) if operand >= 0 else f"(- {-operand})"

    def _values(self, operand: Expr, most: int) -> range | None:
        low, high = self.bounds[operand]
        return range(low, high + 1) if finite(low, high) and high - low < most else None

    def _by_cases(self, operand: Expr, values: range, texts: list[str]) -> str:
        tests = (
            f"(ite {self.compare('le', operand, v)} {text} "
            for v, text in zip(values[:-1], texts, strict=False)
        )
        return "".join(tests) + texts[-1] + ")" * (len(values) - 1)

    def operation(self, term: Term) -> str:
        op, a, b = term.op, term.args[0], term.args[-1]
        x, y = self.value(a), self.value(b)
        if op in ("add", "sub"):
            return f"({'+' if op == 'add' else '-'} {x} {y})"
        if op == "mul":
            for factor, other in ((b, x), (a, y)):
                if values := self._values(factor, _FEW):
                    return self._by_cases(factor, values, [f"(* {self.value(v)} {other})" for v in values])
            self.linear = False
            return f"(* {x} {y})"
        if op in ("div", "mod"):
            return self._divide(op, x, b)
        if op == "isqrt":
            self.linear, root, square = False, self.fresh("Int"), f"(ite (< {x} 0) 0 {x})"
            self.require(
                f"(and (<= 0 {root}) (<= (* {root} {root}) {square}) (< {square} (* (+ {root} 1) (+ {root} 1))))"
            )
            return root
        if op in ("shl", "shr") and (values := self._values(b, _MAX_SPELT_BITS + 1)) and values[-1] < 8192:
            form = "(* {1} {0})" if op == "shl" else "(div {0} {1})"
            return self._by_cases(b, values, [form.format(x, 1 << max(v, 0)) for v in values])
        return self._spelt_in_bits(term)

    def _divide(self, op: str, x: str, divisor: Expr) -> str:
        if values := self._values(divisor, _FEW):
            return self._by_cases(divisor, values, [f"({op} {x} {max(v, 1)})" for v in values])
        self.linear, y = False, self.value(divisor)
        if self.bounds[divisor][0] < 1:
            y = self.define("Int", f"(ite (< {y} 1) 1 {y})")
        # Small quotients are spelt out, so that a step round a ring needs no nonlinear reasoning.
        text = f"({op} {x} {y})"
        for quotient in map(self.value, (2, -1, 1, 0)):
            rest = f"(- {x} (* {quotient} {y}))"
            text = f"(ite (and (<= 0 {rest}) (< {rest} {y})) {quotient if op == 'div' else rest} {text})"
        return text

    def _spelt_in_bits(self, term: Term) -> str:
        """Slow, but it lets a short word meet an unbounded integer."""
        short = [arg for arg in term.args if finite(*self.bounds[arg])]
        short.sort(key=lambda arg: signed_bits(*self.bounds[arg]))
        if term.op in ("shl", "shr") or not short or signed_bits(*self.bounds[short[0]]) > _MAX_SPELT_BITS:
            raise Untranslatable(
                "an operation on bits needs bounds on its operands: annotate them U8 to U64, or assume a range",
                term.where,
            )
        word = short[0]
        width = signed_bits(*self.bounds[word]) - 1
        x, y = self.value(word), self.value(term.args[-1] if term.args[0] is word else term.args[0])

        def bit(text: str, place: int) -> str:
            return f"(= (mod (div {text} {1 << place}) 2) 1)"

        def total(parts: Iterable[str]) -> str:
            return f"(+ 0 0 {' '.join(parts)})"

        if term.op == "bit_length":
            return total(f"(ite (>= {x} {1 << i}) 1 0)" for i in range(width))
        if term.op == "bit_count":
            return total(f"(ite (and (> {x} 0) {bit(x, i)}) 1 0)" for i in range(width))
        low_bits = total(f"(ite (and {bit(x, i)} {bit(y, i)}) {1 << i} 0)" for i in range(width))
        common = f"(+ {low_bits} (ite (< {x} 0) (- {y} (mod {y} {1 << width})) 0))"
        if term.op == "bitand":
            return common
        return f"(- (+ {x} {y}) (* {1 if term.op == 'bitor' else 2} {common}))"


class _Words(_Encoder):
    """Each term has the width of its own interval. It is signed only if it may be negative."""

    def __init__(self, bounds: Bounds, terms: list[Term]) -> None:
        super().__init__(bounds, terms)
        self._held = {term: bounds.natural(term) for term in terms if not term.label}
        self._held.update({term: bounds[term] for term in terms if term.label})
        self._held.update({t: bounds[t] for t in terms if not finite(*self._held[t])})
        # All uses of one function must agree on the sorts.
        ends: dict[Symbol, list[int]] = {}
        self._argument_bits: dict[Symbol, int] = {}
        for term in terms:
            if term.op == "hidden" and isinstance(stand_in := term.args[0], Term):
                ends.setdefault(stand_in.label, []).extend(self._held[term])
            elif term.label and term.args:
                ends.setdefault(term.label, []).extend(filter(finite, bounds[term]))
                bits = max(self._joint_width(*term.args), self._argument_bits.get(term.label, 1))
                self._argument_bits[term.label] = bits
        self._held.update({t: (min(ends[t.label]), max(ends[t.label])) for t in terms if t.label in ends})
        self.signed = {term.label for term in terms if term.label and self._held[term][0] < 0}

    def theory(self) -> str:
        return "BV"

    def _width(self, term: Term) -> int:
        low, high = self._held[term]
        return signed_bits(low, high) if low < 0 else max(int(high).bit_length(), 1)

    def _joint_width(self, *operands: Expr) -> int:
        """A signed width that holds every one of these."""
        return signed_bits(
            *(end for a in operands for end in (self._held[a] if isinstance(a, Term) else (a,)))
        )

    def _fit(self, operand: Expr, width: int) -> str:
        """The operand modulo 2**width."""
        if not isinstance(operand, Term):
            return f"#b{operand % (1 << width):0{width}b}"
        return _resize(self.text[operand], self._width(operand), width, self._held[operand][0] < 0)

    def sort(self, term: Term) -> str:
        return f"(_ BitVec {self._width(term)})"

    def arguments(self, term: Term) -> list[tuple[str, str]]:
        width = self._argument_bits.get(term.label, 0)
        return [(f"(_ BitVec {width})", self._fit(arg, width)) for arg in term.args]

    def compare(self, op: str, a: Expr, b: Expr) -> str:
        width = self._joint_width(a, b)
        return f"({'bvsle' if op == 'le' else '='} {self._fit(a, width)} {self._fit(b, width)})"

    def value(self, operand: Expr, like: Term) -> str:
        return self._fit(operand, self._width(like))

    def operation(self, term: Term) -> str:
        op, a, b = term.op, term.args[0], term.args[-1]
        if op in ("add", "sub", "mul", "bitand", "bitor", "bitxor"):
            # These commute with reduction modulo 2**width, and the result is known to fit.
            return f"(bv{op.removeprefix('bit')} {self.value(a, term)} {self.value(b, term)})"
        if op == "bit_count":
            return self._count(term)
        width = self._joint_width(term, a, b) + 1
        return _resize(self._at_width(term, width), width, self._width(term), True)

    def _at_least(self, least: int, operand: Expr, width: int) -> str:
        text = self._fit(operand, width)
        if self.bounds[operand][0] >= least:
            return text
        return f"(ite {self.compare('le', least, operand)} {text} {self._fit(least, width)})"

    def _at_width(self, term: Term, width: int) -> str:
        op, a, b = term.op, term.args[0], term.args[-1]
        x, zero, one = self._fit(a, width), self._fit(0, width), self._fit(1, width)
        if op in ("shl", "shr"):
            return f"({'bvshl' if op == 'shl' else 'bvashr'} {x} {self._at_least(0, b, width)})"
        if op in ("div", "mod"):
            y = self._at_least(1, b, width)
            if self.bounds[a][0] >= 0:
                return f"({'bvudiv' if op == 'div' else 'bvurem'} {x} {y})"
            if op == "mod":
                return f"(bvsmod {x} {y})"
            return f"(ite (bvslt {x} {zero}) (bvnot (bvudiv (bvnot {x}) {y})) (bvudiv {x} {y}))"
        if op == "bit_length":
            text = zero
            for place in range(max(self.bounds[a][1], 0).bit_length()):
                text = f"(ite {self.compare('le', 1 << place, a)} {self._fit(place + 1, width)} {text})"
            return text
        half = (width + 1) // 2
        root, wide = self.fresh(f"(_ BitVec {half})"), 2 * half + 1
        r, square, one = _resize(root, half, wide, False), self._at_least(0, a, wide), self._fit(1, wide)
        self.require(
            f"(and (bvule (bvmul {r} {r}) {square}) (bvult {square} (bvmul (bvadd {r} {one}) (bvadd {r} {one}))))"
        )
        return _resize(root, half, width, False)

    def _count(self, term: Term) -> str:
        operand, width = term.args[0], self._width(term)
        places = max(self.bounds[operand][1], 1).bit_length()
        word = self.define(f"(_ BitVec {places})", self._at_least(0, operand, places))
        text = self._fit(0, width)
        for place in range(places):
            bit = _resize(f"((_ extract {place} {place}) {word})", 1, width, False)
            text = f"(bvadd {text} {bit})"
        return text


def _resize(text: str, old: int, new: int, signed: bool) -> str:
    if new < old:
        return f"((_ extract {new - 1} 0) {text})"
    return text if new == old else f"((_ {'sign' if signed else 'zero'}_extend {new - old}) {text})"
