"""The solver's terms as Lean text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from topocert.verify.smt.source import Untranslatable
from topocert.verify.smt.terms import Expr, Term, bottom_up

_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "%", "le": "≤", "eq": "="}
_LONGEST_REPEATED = 60


class LeanTerms:
    """Some terms and all their parts. A long part that occurs twice among `roots` becomes a definition."""

    def __init__(self, names: Mapping[Term, str], roots: Iterable[Expr] = ()) -> None:
        self._names, self._texts = names, dict(names)
        self.definitions: list[str] = []
        self._defined: set[Term] = set()
        parts = list(bottom_up(roots, names))
        uses = Counter(argument for part in parts for argument in part.args)
        for part in parts:
            text = self.text(part)
            if uses[part] > 1 and len(text) > _LONGEST_REPEATED:
                self._define(part, text)

    def _define(self, term: Term, text: str) -> None:
        words = set(re.split(r"[\s()]", text))
        read = " ".join(name for name in self._names.values() if name in words)
        name, type_ = f"part{len(self.definitions)}", "Prop" if term.is_bool else "Int"
        self.definitions.append(f"def {name} ({read} : Int) : {type_} := {text}")
        self._texts[term] = f"({name} {read})"
        self._defined.add(term)

    def text(self, term: Expr) -> str:
        """In brackets, unless it is one word."""
        if not isinstance(term, Term):
            return str(term) if term >= 0 else f"({term})"
        for part in bottom_up([term], self._texts):
            self._texts[part] = f"({self._written(part)})"
        return self._texts[term]

    def _denial(self, term: Term) -> str:
        """With few signs of negation, since each is a step for Lean in every case."""
        if term not in self._defined:
            match term.op, term.args:
                case "le", [left, right]:
                    return f"{self.text(right)} < {self.text(left)}"
                case "not", [denied]:
                    return self.text(denied)
                case "and", parts:
                    return " ∨ ".join(self._denial(part) for part in parts if isinstance(part, Term))
        return f"¬ {self.text(term)}"

    def _written(self, term: Term) -> str:
        parts = [self.text(argument) for argument in term.args]
        match term.op, term.args:
            case "not", [Term() as denied]:
                return self._denial(denied)
            case "and", _:
                return " ∧ ".join(parts)
            case "ite", _ if term.is_bool:
                return f"{parts[0]} ∧ {parts[1]} ∨ ¬ {parts[0]} ∧ {parts[2]}"
            case "ite", _:
                return f"Cases.pick {' '.join(parts)}"
            case (("div" | "mod"), [_, divisor]) if isinstance(divisor, Term) or divisor < 1:
                return f"{parts[0]} {_INFIX[term.op]} max {parts[1]} 1"
            case "bitand", [_, int(mask)] if mask >= 0 and mask & (mask + 1) == 0:
                return f"{parts[0]} % {mask + 1}"
            case "shr", [_, int(places)] if places >= 0:
                return f"{parts[0]} / {1 << places}"
            case op, _ if op in _INFIX:
                return f" {_INFIX[op]} ".join(parts)
        raise Untranslatable(f"the proof uses the operation {term.op}", term.where)
