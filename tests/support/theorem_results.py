"""What a theorem's result says, once its verdict is checked."""

from topocert.verify.result import Verdict


def failing(result):
    assert result.verdict is Verdict.REFUTED, result
    assert result.counterexample["kind"] == "values"
    return result.counterexample["values"]


def gap(result):
    assert result.verdict is Verdict.UNKNOWN, result
    return result.reason
