"""The errors that a user can cause. Any other exception is a bug in topocert."""


class InputError(ValueError):
    """Bad input. The message names the cause and quotes the bad value."""


class TooLarge(InputError):
    """A job past a stated limit, refused before it starts."""

    def __init__(self, excess: str, advice: str = "") -> None:
        super().__init__(excess, advice)
        self.excess, self.advice = excess, advice

    def __str__(self) -> str:
        return f"{self.excess}. {self.advice}" if self.advice else self.excess


class NothingThere(InputError):
    """No such network exists, or it leaves nothing to check. A sweep's claim then leaves that size out."""


def refuse_above(limit: int, amount: int, what: str, advice: str) -> None:
    """Refuse a job of `amount` units, described as in "ring:9 has {} nodes", that is past `limit`."""
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**30 else f"about 2^{amount.bit_length() - 1}"
        raise TooLarge(f"{what.replace('{}', shown)}, above the limit of {limit:,}", advice)
