"""The scope of a proved theorem, in words that are derived from its annotations, its assumptions and its data."""

from collections.abc import Mapping, Sequence

from topocert.verify.functions.values import explained, values_read, where
from topocert.verify.smt.bounds import INF
from topocert.verify.smt.domains import Domain, Functions, NumberRange, Tuples
from topocert.verify.theorems.obligations import TranslatedTheorem
from topocert.verify.theorems.theorem import Proposition


def annotated(theorem: Proposition) -> str:
    groups: dict[str, list[str]] = {}
    for name, domain in theorem.domains.items():
        groups.setdefault(_words(domain), []).append(name)
    ranges = "; ".join(f"{', '.join(names)} in {words}" for words, names in groups.items())
    return f"all {ranges}" if ranges else "this instance"


def scope(cases: Sequence[TranslatedTheorem]) -> str:
    """Such as "all u in 0..2^64-1; d in 0..255 with d < 64"."""
    theorem = cases[0].theorem
    derived = annotated(theorem)
    assumed = dict.fromkeys(text for case in cases for text in case.assumed)
    if assumed:
        derived += " with " + " and ".join(
            f"({text})" if " or " in text or " if " in text else text for text in assumed
        )
    return completed(theorem, derived, {name: value for case in cases for name, value in case.values.items()})


def completed(theorem: Proposition, derived: str, named: Mapping[str, str] = {}) -> str:
    """With the values that the theorem reads, and then its author's words."""
    values = values_read(theorem.function)
    values |= {name: value for name, value in named.items() if name not in values}
    values |= {f"{name} in an assumption": value for name, value in named.items() if values[name] != value}
    return explained(derived + where(values, theorem.first_values), theorem.scope)


def _words(domain: Domain) -> str:
    match domain:
        case NumberRange(is_bool=True):
            return "{False, True}"
        case NumberRange(low, high):
            large = high != INF and high > 1024 and (high + 1).bit_count() == 1
            return "ℤ" if high == INF else f"{low}..{f'2^{high.bit_length()}-1' if large else high}"
        case Tuples(parts):
            if len(parts) > 1 and len(set(parts)) == 1:
                return f"{'ℤ' if parts[0] == NumberRange() else f'({_words(parts[0])})'}^{len(parts)}"
            return f"({' × '.join(map(_words, parts))})"
        case Functions(_, result):
            return f"functions to {_words(result)}"
    raise AssertionError(domain)
