import re
from html.parser import HTMLParser

import pytest

import topocert
from topocert.questions.auditing import selected_papers
from topocert.reports import claim_pictures as pictures
from topocert.verify.result import Result, Verdict
from topocert.verify.runtime.errors import InputError

PAPER = '''"""A <i>paper</i>."""
import topocert
from topocert import claim, untestable

@claim("p/safe", "<b>page</b> 1", "<script>alert(1)</script>", if_refuted="a note")
def safe():
    return topocert.deadlock("ring:5")

safe.corrected("It is safe on four nodes")(lambda: topocert.deadlock("ring:4"))
claim("p/named", "page 2", "named", picture="lcq:7")(lambda: True)
claim("p/given", "page 2", "given", picture=lambda: topocert.draw("tree:2"))(lambda: True)
claim("p/broken", "page 3", "broken", picture=lambda: 1 / 0)(lambda: True)
claim("p/crash", "page 4", "crash")(lambda: 1 / 0)
claim("lcq/symmetry", "page 5", "named like one of ours")(lambda: True)
untestable("p/vague", "page 6", "vague", reason="No workload is given.")
'''


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.articles, self._text = set(), [], {}, []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        if tag == "article":
            self._text = self.articles[dict(attributes)["id"]] = []
        if tag == "svg":
            self._text.append("PICTURE")

    def handle_data(self, data):
        self._text.append(data.strip())


def test_a_report_on_a_users_paper(tmp_path):
    (tmp_path / "paper.py").write_text(PAPER, encoding="utf-8")
    audit = topocert.audit(tmp_path / "paper.py", report=tmp_path / "report.html", jobs=1)
    page = Page(tmp_path / "report.html")
    assert list(page.articles) == [result.name for result in audit.results]
    assert not page.tags & {"script", "i", "link", "img"} and all(link[0] == "#" for link in page.links)
    assert {name for name, text in page.articles.items() if "PICTURE" in text} == {
        "p/safe",
        "p/named",
        "p/given",
    }
    assert {
        *("refuted", "<script>alert(1)</script>", "a note", "Corrected", "It is safe on four nodes"),
        "0 to 2: holds 0→1, waits for 1→2",
    } <= set(page.articles["p/safe"])
    assert {"holds", "Drawing raised ZeroDivisionError: division by zero"} <= set(page.articles["p/broken"])
    assert "undecided" in page.articles["p/crash"] and audit.verdict == "unknown"
    assert {"not testable", "No workload is given."} <= set(page.articles["p/vague"])


def test_a_bad_name_is_refused_before_the_work(tmp_path):
    with pytest.raises(InputError, match=r"\.html"):
        topocert.audit("no such paper", report=tmp_path / "report.pdf")


@pytest.fixture(scope="module")
def library():
    return {claim.name: claim for paper in selected_papers(None) for claim in paper.claims}


@pytest.mark.parametrize("name", pictures._EXAMPLES)
def test_each_example_is_drawn_only_if_its_claim_holds(library, name):
    assert "<svg" in pictures.claim_svg(library[name], Result("", Verdict.HOLDS), True)
    assert pictures.claim_svg(library[name], Result("", Verdict.UNKNOWN), True) is None


@pytest.mark.parametrize("name", [*pictures._COUNTEREXAMPLES, *pictures._NETWORKS])
def test_each_counterexample_is_drawn(library, name):
    claim = library[name]
    result = claim.check.decide()
    svg = pictures.claim_svg(claim, result, True)
    assert result.verdict == "refuted" and "<svg" in svg
    if name == "lcq/diameter":
        values = result.counterexample["values"]
        assert re.search(f"lcq:{values['n']}: .* {values['computed']} hops", svg)


def test_a_remark_is_drawn_but_never_called_refuted(tmp_path):
    (tmp_path / "paper.py").write_text(
        'import topocert\ntopocert.claim("p/ring", "page 1", "Rings are safe too", remark="<i>Ours</i>")'
        '(lambda: topocert.deadlock("ring:5"))'
    )
    for subject, name in ((tmp_path / "paper.py", "p/ring"), ("hypercycles/backtrack-at-random",) * 2):
        topocert.audit(subject, report=tmp_path / "report.html")
        page = Page(tmp_path / "report.html")
        assert {"remark", "PICTURE", "Counterexample"} <= set(page.articles[name]) and "i" not in page.tags
        assert "refuted" not in " ".join(page.articles[name]).lower()
