"""What holds for every screen: a teacher's words, WCAG 2.2 AA by axe, and room on a phone."""

import re
import subprocess
from collections import deque

import pytest

from onetask.library import copies
from onetask.project import Project
from support.browser import watched
from support.page import TOKEN, Site

pytestmark = pytest.mark.slow
AXE = "axe-core@4.14.1"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# Without this, addresses are of one kind of screen. A quiz and a lesson count as kinds of their own.
ALIKE = r"motion|example|u\d[-\w]*|(?<=/gate/)(?!final).*|/version/.*|(?<=/file/|/edit/)(?!.*(quiz|lesson)).*"
NOT_THE_PAGES_OWN = "//textarea | //head | //*[@class='document' or contains(@class, 'typed') or @id='mended']"
JARGON = re.compile(
    r"\bexport [A-Z]|[A-Z]+_[A-Z]+|(?<!\S)--[a-z]|\b[a-z]+_[a-z]+\b|\w\[\d+\]|\bu\d+(-[om]\d+)?\b|/\w+\.md\b|\.yaml\b"
    r"|\$\d+\.\d{3}|(?i:\b(modules?|gates?|stale|workspaces?|milestones?|triage|yaml|frontmatter)\b)|a person's"
)


@pytest.fixture
def troubled(example):
    """The examples, one of them signed and then edited into failing its checks, and commented on."""
    copies.copy_example(Project(example.root), "motion")
    example.agents("approve", "example/final-sign-off")
    quiz = "workspaces/example/units/u1/quiz.yaml"
    example.write(quiz, re.sub(r"(?m)^(  options:\n  - ).*", r"\1''", example.read(quiz), count=1))
    example.edit("workspaces/example/units/u2/plan.md", "minutes: 50", "minutes: 55")
    example.agents("comment", "workspaces/example/units/u1/task.md", "-m", "Make it shorter.")
    example.agents("archive", "guide")
    return example


def screens(site):
    """Follows every link, and yields one page of each kind with its address."""
    waiting, kinds = deque([""]), {""}
    while waiting:
        tab = site.open(path := waiting.popleft())
        yield path, tab
        for link in (one.partition("#")[0] for one in tab.all("//body//a/@href") if one.startswith(f"/{TOKEN}/")):
            kind = re.sub(r"\d+|=[^&]*", "", link)
            if kind not in kinds and not re.search(r"/export/.|workflow=", link):
                kinds.add(kind)
                waiting.append(link.removeprefix(f"/{TOKEN}/"))


def test_no_screen_speaks_to_a_programmer(troubled):
    found = {}
    for path, tab in screens(Site(troubled.root)):
        for quoted in tab.tree.xpath(NOT_THE_PAGES_OWN):
            quoted.drop_tree()
        text = " ".join(" ".join(tab.tree.itertext()).split())
        found |= {
            word[0]: f"{path}: {text[max(word.start() - 40, 0) : word.end() + 40]}" for word in JARGON.finditer(text)
        }
    assert not found, "\n".join(found.values())


@pytest.fixture(scope="session")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, AXE], check=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


@pytest.mark.parametrize("width", [1280, 340])
def test_every_screen_passes_axe_and_fits_its_width(troubled, axe, browser, link, width):
    paths = {re.sub(ALIKE, "", path): path for path, _ in screens(Site(troubled.root))}
    faults = []
    with watched(browser, link, viewport={"width": width, "height": 800}, is_mobile=width < 500) as page:
        for path in paths.values():
            assert page.goto(link + path).ok
            page.evaluate(axe)
            report = page.evaluate("tags => axe.run({runOnly: tags, resultTypes: ['violations']})", WCAG)
            faults += [(path, one["id"], one["nodes"][0]["html"][:150]) for one in report["violations"]]
            faults += [(path, "is too wide")] * (page.evaluate("document.documentElement.scrollWidth") > width)
    assert len(paths) > 15 and faults == []
