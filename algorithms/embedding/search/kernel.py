"""Runs the loop of backtrack.py: in the interpreter until compiling pays, and then as machine code."""

from inspect import isfunction
from typing import Any

import numpy as np

from topocert.algorithms.embedding.search import backtrack
from topocert.algorithms.embedding.search.backtrack import SearchState
from topocert.verify.runtime.jit import SECONDS_PER_STEP, WORTH_COMPILING, HotLoop, jitted

STEPS_PER_WORK = 10


def _compiled() -> Any:
    from numba import extending, types

    @extending.intrinsic  # type: ignore[untyped-decorator]
    def ones(_: Any, word: Any) -> Any:
        return word(word), lambda _, builder, __, values: builder.ctpop(values[0])

    @extending.intrinsic  # type: ignore[untyped-decorator]
    def bare(_: Any, state: Any) -> Any:
        """A pointer fits in a register, and numba does not test its index for a sign."""
        kinds = [types.CPointer(kind.dtype) if isinstance(kind, types.Array) else kind for kind in state]

        def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = [builder.extract_value(values[0], i) for i in range(len(state))]
            for i, kind in enumerate(state):
                if isinstance(kind, types.Array):
                    assert kind.layout == "C"
                    parts[i] = context.make_array(kind)(context, builder, parts[i]).data
            return context.make_tuple(builder, signature.return_type, parts)

        return types.NamedTuple(kinds, SearchState)(state), code

    extending.overload(backtrack.bare)(lambda s: lambda s: bare(s))
    extending.overload(backtrack.ones)(lambda word: lambda word: ones(word))
    extending.overload(backtrack.lowest)(lambda word: lambda word: ones((word & -word) - 1))
    # Nothing is allocated, and counting references to the arrays would take most of the time.
    options = {"_nrt": False, "error_model": "numpy"}
    for name, helper in vars(backtrack).items():
        if name.startswith("_") and isfunction(helper):
            extending.register_jitable(forceinline=True, no_cfunc_wrapper=True, **options)(helper)
    return jitted(backtrack.advance, error_model="numpy")


class Backtracker(HotLoop):
    def __init__(self, worth: float = WORTH_COMPILING / 2) -> None:
        """It is compiled once it has run, or is about to, for `worth` seconds."""
        super().__init__(backtrack.advance)
        self._worth = worth

    def expect(self, steps: int) -> None:
        if not self._compiled and self._seconds + steps * SECONDS_PER_STEP > self._worth:
            self._compiled = _compiled()

    def advance(self, state: SearchState, work: int, beginning: int = backtrack.RESUME) -> int:
        self.expect(STEPS_PER_WORK * work)
        if not self._compiled:
            state = SearchState(*(part.data if isinstance(part, np.ndarray) else part for part in state))  # type: ignore[arg-type]
        return int(self(state, work, beginning))


advance = Backtracker().advance
