"""The manual's tables, limits, links and examples are the product's."""

import re
import subprocess
import tomllib

import pytest

import onetask
from onetask.project import limits
from support.home import REPOSITORY
from support.manual import DOCS, refreshed
from support.wire import Say, data, verdict

PAGES = sorted(
    [
        *DOCS.glob("*.md"),
        REPOSITORY / "CHANGELOG.md",
        *(REPOSITORY / name / "README.md" for name in (".", "gates", "comments")),
    ]
)


def examples(page, language):
    return re.findall(rf"(?sm)^```{language}\n(.*?)^```", (DOCS / page).read_text())


def anchors(page):
    prose = re.sub(r"(?sm)^```.*?^```", "", page.read_text())
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", prose)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert refreshed(text) == text, "run: make docs"
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_extra():
    readme = (REPOSITORY / "README.md").read_text()
    extras = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", readme)
    assert sorted(listed) == sorted(page.name for page in DOCS.glob("*.md"))
    assert set(re.findall(r"(?m)^\| `(\w+)` \|", readme)) == set(extras) - {"dev"}


@pytest.mark.parametrize("group", [(), ("evolve",), ("study",)], ids=lambda group: " ".join(("agents", *group)))
def test_no_summary_of_a_command_is_cut_short(home, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    home.agents(*group, "--help")
    summaries = re.findall(r"(?m)^  [a-z]+  +(.*)", home.out)
    assert summaries and [one for one in summaries if one.endswith("...") or not one.endswith(".")] == []


def test_every_limit_is_stated():
    stated = (DOCS / "limits.md").read_text()
    assert [name for name, most in vars(limits).items() if name.isupper() and f"| {most:,} " not in stated] == []


def test_the_public_surface_is_named():
    assert all(f"`{name}" in (DOCS / "agents.md").read_text() for name in onetask.__all__)


def test_the_agent_and_python_examples_run(home, capsys):
    home.write("prompts/explainer.md", examples("agents.md", "markdown")[0])
    home.scripts[""] = lambda asked, number: Say("The Moon pulls.")
    exec(examples("agents.md", "python")[0], {})
    assert "The Moon pulls." in capsys.readouterr().out and "a nine-year-old" in home.requests[0].system


def test_the_workflow_and_gate_examples_run(home):
    def script(asked, number):
        if asked.schema is None:
            return Say("## Summary\n\nThe sea rises.")
        outline = {"chapters": [{"id": "c1", "title": "Tides"}]}
        return verdict(asked, 9) if "scores" in asked.schema["properties"] else data(outline)

    home.write("prompts/author.md", examples("workflows.md", "markdown")[0])
    home.write("prompts/workflows/book.yaml", examples("workflows.md", "yaml")[0])
    home.write("prompts/gates/chapter-closure.md", examples("gates.md", "markdown")[0])
    home.scripts[""] = script
    assert len(home.agents("run", "book", "On tides.", "--language", "French")) == 3
    assert "in French" in home.sent[0].text


def test_the_suite_rubric_and_labelled_examples_run(example, lab):
    example.write("prompts/explainer.md", examples("agents.md", "markdown")[0])
    example.write("s.yaml", examples("evals.md", "yaml")[0])
    assert [arm["runs"] for arm in lab.eval("--repeats", "1", "--passes", "1")["arms"]] == [2, 2, 2]
    example.write("rubric.yaml", examples("scoring.md", "yaml")[0])
    example.write("mine/guide.md", "## Steps")
    assert lab.score("mine", "--rubric", "rubric.yaml")["score"] == pytest.approx(1 / 1.5)
    example.write("suites/gates/mine.yaml", examples("evals.md", "yaml")[1])
    example.agents("eval", "--gate", "unit-closure-m3", "--dry-run")
    assert "6 of 6 verdicts" in example.out


def test_git_ignores_what_a_run_in_the_checkout_makes():
    made = ["workspaces/course/outline.yaml", "workspaces/course.record.jsonl", "workspaces/other/brief.md"]
    made += ["gates/course/a.md", "comments/gates/course/a.md/001-judge.md", ".onetask/locks/a", "exports/a/a.docx"]
    made += ["evals/skill/results.json", "evolve/ledger.jsonl"]
    kept = ["workspaces/course/brief.md", "gates/README.md", "comments/README.md", "workspaces/example.record.jsonl"]
    kept += ["workspaces/example/outline.yaml", "gates/example/a.md", "comments/gates/example/a.md/001-judge.md"]
    if not (REPOSITORY / ".git").exists():
        pytest.skip("this is not a git checkout")
    asked = subprocess.run(["git", "check-ignore", "--no-index", *made, *kept], cwd=REPOSITORY, capture_output=True)
    assert asked.stdout.decode().split() == made
