import ast
import re
import runpy

import pytest
from gpufleet._tally import TASK_FAILED
from support.tools import REPO

PAGES = [REPO / "README.md", *sorted(REPO.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_references_match_their_sources():
    for page, text in runpy.run_path(str(REPO / "scripts/lib/reference.py"))["pages"]().items():
        assert page.read_text() == text, "run: python scripts/lib/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def problem_codes():
    """The texts that stand where the source has its codes: first in a call or a table's row, or as a table's key."""
    found = []
    for path in [*REPO.glob("plugins/**/*.py"), *REPO.glob("python_driver/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            found += (
                node.args[:1] if isinstance(node, ast.Call) else node.elts[:1] if isinstance(node, ast.Tuple) else []
            )
            found += node.keys if isinstance(node, ast.Dict) else []
    return {node.value for node in found if isinstance(node, ast.Constant)} | {TASK_FAILED}


def test_troubleshooting_names_only_codes_that_exist():
    cells = re.findall(r"^\|[^|]*\|([^|]*)\|[^|]*\|$", (REPO / "docs/troubleshooting.md").read_text(), re.MULTILINE)
    named = set(re.findall(r"`(\w+)`", " ".join(cells)))
    assert len(named) > 30 and named - problem_codes() == set()


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(REPO)})" not in readme] == []
