"""Is a certificate valid?"""

from pathlib import Path

from topocert.built_in import built_in_network, named_routing
from topocert.formats.output import PathLike
from topocert.formats.text import collector_paused
from topocert.questions.deciding import is_for_lean
from topocert.verify import checker
from topocert.verify.certificates.validity import BuiltIns, check_certificate
from topocert.verify.result import Result
from topocert.verify.runtime.errors import InputError, refuse_above

MAX_BYTES = 2**31


@collector_paused()
def check(certificate: PathLike) -> Result:
    """Check a certificate, whichever verdict it certifies.

    Where it names a built-in network or routing, its links and table must be those. The text leads with
    the certified verdict. The exit status, and the truth of the result, say whether the certificate is valid.

    Args:
        certificate: A file written by --certificate.
    """
    path = Path(certificate)
    if is_for_lean(path):
        raise InputError(f"checking a Lean file runs the code in it. If you trust {path}, run `lean` on it")
    try:
        refuse_above(
            MAX_BYTES, path.stat().st_size, f"{path} has {{}} bytes", "topocert writes none so large."
        )
        content = checker.read(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except checker.Unreadable as error:
        raise InputError(f"{path} is not a certificate: {error}") from error
    built_ins = BuiltIns(lambda name: built_in_network(name.partition(" (")[0]), named_routing)
    return check_certificate(str(certificate), content, built_ins)
