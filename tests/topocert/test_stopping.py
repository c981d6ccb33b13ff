import signal
from contextlib import closing

import pytest

import topocert
from topocert.verify.runtime.alarm import interrupt_at_time_limit
from topocert.verify.runtime.limits import OutOfTime, check_time, time_limit
from topocert.verify.runtime.threads import in_order


def test_code_that_never_looks_at_the_clock_is_cut_off():
    theirs = signal.signal(signal.SIGALRM, signal.SIG_DFL)
    try:
        with pytest.raises(OutOfTime), time_limit(0.05), interrupt_at_time_limit():
            while True:
                pass
        with time_limit(1e30), interrupt_at_time_limit():
            assert signal.getitimer(signal.ITIMER_REAL)[0] > 0
        assert signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
        assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    finally:
        signal.signal(signal.SIGALRM, theirs)


@pytest.mark.parametrize(
    "source",
    [
        "def route(node):\n    while True: pass",
        "def route(node):\n    while True:\n        if node < 0: yield 0",
        "def route(node):\n    try:\n        while True: pass\n    except Exception:\n        return 1 - node",
        "while True: pass",
    ],
)
def test_a_users_code_that_never_ends_is_unknown(source, tmp_path):
    (tmp_path / "mine.py").write_text(source)
    result = topocert.paths("path:2", f"{tmp_path}/mine.py:route", flows=[(0, 1)], timeout=0.1)
    assert result.verdict == "unknown" and "0.1 s" in result.reason


def _endless_but_the_first(number):
    while number:
        check_time()


def test_threads_stop_once_nobody_waits_for_them_or_time_is_up():
    with closing(in_order(_endless_but_the_first, range(9), jobs=2)) as answers:
        assert next(answers) is None
    with pytest.raises(OutOfTime), time_limit(0.05):
        list(in_order(_endless_but_the_first, range(9), jobs=2))


def test_a_handler_of_the_users_is_left_alone():
    theirs = signal.signal(signal.SIGALRM, print)
    try:
        with time_limit(60), interrupt_at_time_limit():
            assert signal.getsignal(signal.SIGALRM) is print
    finally:
        signal.signal(signal.SIGALRM, theirs)
