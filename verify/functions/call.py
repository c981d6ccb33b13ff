"""Call a user's function: within the time limit, and with its failures reported as the user's."""

import os
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from topocert.verify.functions.hashing import UnsteadyHash, watching_hash
from topocert.verify.network import show
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.errors import InputError, TooLarge
from topocert.verify.runtime.limits import OutOfTime, check_time

_VERIFY = os.path.dirname(os.path.dirname(__file__)) + os.sep
is_being_checked = ContextVar("is_being_checked", default=False)
"""Whether a guarded call is under way. The claim about it has been worded by then."""


@dataclass(frozen=True)
class GuardedCall:
    """Guards the calls of a user's function: its failures are the user's to mend, and so are bad input."""

    name: str
    hashing: tuple[FunctionType, ...] = ()
    """Those of the user's functions behind it that name `hash`."""

    @contextmanager
    def blamed(self, arguments: Callable[[], Mapping[str, Any]]) -> Iterator[None]:
        """Report an exception from the block as one of the function, called with the arguments of that moment."""
        token = is_being_checked.set(True)
        try:
            with interrupt_at_time_limit(), watching_hash(self.hashing):
                yield
        except (OutOfTime, TooLarge):
            raise
        except UnsteadyHash as value:
            raise InputError(
                f"{self.name} takes the hash of {value}, which differs from one run of Python to the next. "
                "Hash only numbers, or use zlib.crc32(repr(value).encode())"
            ) from None
        except (Exception, SystemExit) as error:
            check_time()
            # The line is that of the deepest frame in the function's own file.
            frames = [
                f for f in traceback.extract_tb(error.__traceback__)[2:] if not f.filename.startswith(_VERIFY)
            ]
            own = [frame.lineno for frame in frames if frame.filename == frames[0].filename]
            where = f" on line {own[-1]}" if own else ""
            raise self.complaint(f"raised {type(error).__name__}{where} ({error})", arguments()) from error
        finally:
            is_being_checked.reset(token)

    def complaint(self, what: str, arguments: Mapping[str, Any]) -> InputError:
        called = ", ".join(f"{name}={show(value)}" for name, value in arguments.items())
        return InputError(f"{self.name} {what} when called with {called}")
