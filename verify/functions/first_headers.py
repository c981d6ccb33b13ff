"""The `headers` of a routing function: those from which a source may pick."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, repeat
from typing import Any

import numpy as np

from topocert.verify.functions.user_function import UserFunction
from topocert.verify.graphs.links import Ints
from topocert.verify.headers import MAX_HEADERS, WANTED, Headers, as_header
from topocert.verify.hop import Header
from topocert.verify.network import Address
from topocert.verify.runtime.errors import refuse_above

MAX_STARTS = 2**24
"""Pairs of a flow and a header, to a few destinations."""


class FirstHeaders:
    """A function that names what it reads: `src`, `dst`, `message` and the network's parameters."""

    def __init__(
        self, function: Callable[..., Any], routing: str, network: str, parameters: Mapping[str, Any]
    ) -> None:
        state = ("src", "dst", "message")
        self.user = UserFunction(function, f"`headers` of {routing}", network, parameters, state)
        self.function = self.user.function
        self.reads = tuple(argument.name for argument in self.user.taken if argument.name in state)

    def _answer(self, arguments: Mapping[str, Any]) -> Any:
        answer = self.function(**arguments)
        keeps = isinstance(answer, range | str) or not isinstance(answer, Iterable)
        return answer if keeps else list(islice(answer, MAX_HEADERS + 1))

    def _read(self, answer: Any, arguments: Mapping[str, Any]) -> list[Header]:
        complaint = self.user.call.complaint
        if not isinstance(answer, range | list):
            raise complaint(f"gave {answer!r:.40}, not a list of headers,", arguments)
        if not answer or answer[MAX_HEADERS:]:
            raise complaint(f"gave more than {MAX_HEADERS:,} headers" if answer else "gave none", arguments)
        headers = []
        for value in answer:
            if (header := as_header(value)) is None:
                raise complaint(f"gave the header {value!r:.40}, not {WANTED},", arguments)
            headers.append(header)
        return list(dict.fromkeys(headers))

    def between(self, src: Address, dst: Address) -> list[Header]:
        arguments = {name: value for name, value in (("src", src), ("dst", dst)) if name in self.reads}
        with self.user.call.blamed(lambda: arguments):
            answer = self._answer(arguments)
        return self._read(answer, arguments)

    def numbered(self, src: Sequence[Address], dst: Sequence[Address], headers: Headers) -> list[Ints]:
        """For each flow, the numbers of its headers."""
        names = [name for name in ("src", "dst") if name in self.reads]
        columns = [src if name == "src" else dst for name in names]
        keys = list(zip(*columns, strict=True) if names else repeat((), len(src)))
        answers: list[Any] = []
        place: dict[tuple[Address, ...], int] = {}
        asked: list[dict[str, Any]] = []
        arguments: dict[str, Any] = {}
        total = 0
        with self.user.call.blamed(lambda: arguments):
            for key in dict.fromkeys(keys):
                answer = self._answer(arguments := dict(zip(names, key, strict=True)))
                # Most flows have the same headers as the one before, and to compare is quicker than to read.
                if not answers or answer != answers[-1]:
                    answers.append(answer)
                    asked.append(arguments)
                    total += len(answer) if type(answer) is list else 0
                    _limit_starts(total)
                place[key] = len(answers) - 1
        numbers, total = [], 0
        for answer, arguments in zip(answers, asked, strict=True):
            numbers.append(headers.numbers(self._read(answer, arguments)))
            _limit_starts(total := total + len(numbers[-1]))
        each = [numbers[place[key]] for key in keys]
        _limit_starts(int(np.sum(list(map(len, each)))))
        return each


def _limit_starts(count: int) -> None:
    what = "the packets for a few destinations start in {} states or more"
    refuse_above(MAX_STARTS, count, what, "Try fewer headers, or a smaller network.")
