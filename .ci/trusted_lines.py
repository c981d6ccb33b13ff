"""Check docs/trust.md against the source: each row's count of lines, and that the rows cover all of verify/.

A row names the files at which a kind of verdict starts. It rests on those, and on all that they import.
Run with --write to bring the counts up to date.
"""

import ast
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "trust.md"
ROW = re.compile(r"^(\|[^|\n]*\|([^|\n]*)\| )([\d,]+)( \|)$", re.MULTILINE)


def imported_by(file: Path) -> set[Path]:
    modules: set[str] = set()
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            modules |= {str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
    paths = (f"{name.replace('.', '/')}.py" for name in modules if name.startswith("topocert."))
    # Three of the package's folders lie beside it.
    files = (ROOT / re.sub(r"^topocert/(?=algorithms/|proofs/|verify/)", "", path) for path in paths)
    return {file for file in files if file.is_file()}


def rests_on(starts: set[Path]) -> set[Path]:
    found, waiting = set(starts), list(starts)
    while waiting:
        new = imported_by(waiting.pop()) - found
        found |= new
        waiting += new
    return found


def main() -> None:
    covered: set[Path] = set()

    def counted(row: re.Match[str]) -> str:
        starts = {ROOT / name for name in re.findall(r"`([\w/]+\.py)`", row[2])}
        covered.update(files := rests_on(starts))
        lines = sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files)
        return f"{row[1]}{round(lines, -2):,}{row[4]}"

    page = PAGE.read_text(encoding="utf-8")
    fresh = ROW.sub(counted, page)
    if left := sorted(
        f for f in (ROOT / "verify").rglob("*.py") if f not in covered and f.stem != "__init__"
    ):
        sys.exit(f"No row of {PAGE.name} covers {', '.join(str(file.relative_to(ROOT)) for file in left)}.")
    if "--write" in sys.argv:
        PAGE.write_text(fresh, encoding="utf-8")
    elif fresh != page:
        sys.exit(f"The counts in {PAGE.name} are out of date. Run: python .ci/trusted_lines.py --write")


if __name__ == "__main__":
    main()
