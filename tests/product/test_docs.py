"""The manual's tables, limits, links, commands and examples are the product's."""

import ast
import dataclasses
import functools
import inspect
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import click
import pytest
import yaml

import onetask
from onetask import events
from onetask.cli import agents
from onetask.project import limits
from support import course
from support.home import REPOSITORY
from support.manual import DOCS, refreshed
from support.wire import Say, data, use, verdict

RUNTIME = REPOSITORY / "runtime/onetask"
PAGES = sorted(
    [
        *DOCS.glob("*.md"),
        REPOSITORY / "CHANGELOG.md",
        *(REPOSITORY / name / "README.md" for name in (".", "gates", "comments")),
    ]
)
CODE_BLOCK = r"(?sm)^```.*?^```"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))


def examples(page, language):
    return re.findall(rf"(?sm)^```{language}\n(.*?)^```", (DOCS / page).read_text())


def prose(page):
    return re.sub(CODE_BLOCK, "", page.read_text())


def inline_code(page):
    return re.findall(r"(?<!`)`([^`\n]+)`(?!`)", prose(page))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def shell_commands(script):
    """Returns the words of each command in a shell example."""
    lines = (line for joined in script.splitlines() for line in re.split(r" && | \| ", joined))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def flags_of(command):
    return {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)} | {"--help"}


@functools.cache
def workflow_flags():
    """Returns the flags that the built-in workflows and the manual's own example declare as options."""
    texts = [path.read_text() for path in (REPOSITORY / "prompts/workflows").glob("*.yaml")]
    names = [name for text in [*texts, examples("workflows.md", "yaml")[0]] for name in options_of(text)]
    return {f"--{prefix}{name.replace('_', '-')}" for name in names for prefix in ("", "no-")}


def options_of(workflow):
    return yaml.safe_load(workflow).get("options", {})


def all_flags(command):
    names = command.list_commands(None) if isinstance(command, click.Group) else []
    return flags_of(command).union(*(all_flags(command.get_command(None, name)) for name in names))


@each_page
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert "<!-- generated" not in text or refreshed(text) == text, "run: make docs"
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_each_command_exists_and_takes_the_flags_that_it_is_given(page):
    inline = [code for code in inline_code(page) if code.startswith("agents ")]
    for program, *words in shell_commands("\n".join([*examples(page, "sh"), *inline])):
        if program != "agents":
            continue
        command = agents
        while isinstance(command, click.Group) and words and re.fullmatch("[a-z]+", words[0]):
            command = command.get_command(None, words.pop(0))
            assert command is not None, words
        known = flags_of(command) | (workflow_flags() if command.name in ("run", "batch") else set())
        assert {word for word in words if word.startswith("-")} <= known, (command.name, words)


def test_each_flag_that_is_mentioned_alone_exists():
    mentioned = {code.split()[0] for page in PAGES for code in inline_code(page) if re.match("--[a-z]", code)}
    made_up_as_examples = {"--reading-level", "--fun", "--no-fun"}
    assert mentioned - all_flags(agents) - workflow_flags() == made_up_as_examples


def test_each_make_target_that_is_mentioned_exists():
    targets = set(re.findall(r"(?m)^([a-z-]+):", (REPOSITORY / "Makefile").read_text()))
    assert {name for page in PAGES for name in re.findall(r"(?m)(?:^|`)make ([a-z-]+)[ `]", code_of(page))} <= targets


def code_of(page):
    return "\n".join([*examples(page, "sh"), *(f"`{code}`" for code in inline_code(page))])


@functools.cache
def definitions(file):
    """Returns the classes, functions and methods that a file of the runtime defines, such as `Run.execute`."""
    top = [node for node in ast.parse((RUNTIME / file).read_text()).body if hasattr(node, "name")]
    return {node.name for node in top} | {
        f"{node.name}.{member.name}" for node in top for member in node.body if hasattr(member, "name")
    }


def test_the_architecture_names_real_files_and_every_package():
    text = (DOCS / "architecture.md").read_text()
    files = set(re.findall(r"[\w/]+\.py\b", text))
    packages = set(re.findall(r"`(\w+)/`", text))
    assert [name for name in files | packages if not (RUNTIME / name).exists()] == []
    assert packages == {path.parent.name for path in RUNTIME.glob("*/__init__.py")}


def test_each_class_and_function_in_the_architecture_is_in_a_file_named_beside_it():
    page = prose(DOCS / "architecture.md")
    core = re.findall(r"(?m)^\| `([\w/]+\.py)` \|", page)
    passages = re.split(r"\n(?=\n|\||\d+\. )", page)
    checked = 0
    for passage in passages:
        defined = set().union(*map(definitions, re.findall(r"`([\w/]+\.py)`", passage) or core))
        names = {name.removesuffix("()") for name in re.findall(r"`([A-Z][\w.]+|[\w.]+\(\))`", passage)}
        assert names <= defined, passage
        checked += len(names)
    assert checked > 40


def test_each_page_opens_with_an_example():
    openings = {page.name: page.read_text().partition("\n## ")[0] for page in DOCS.glob("*.md")}
    example = re.compile(r"```(sh|python|markdown|figure|yaml)\n")
    assert [name for name, opening in openings.items() if not example.search(opening)] == []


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


def type_commands(home, monkeypatch, script):
    """Types a shell example's `cd` and `agents` commands, and returns the exit codes of the latter."""
    codes = []
    for program, *words in shell_commands(script):
        words = [str(Path(word).expanduser()) if word.startswith("~") else word for word in words]
        if program == "cd":
            monkeypatch.chdir(words[0])
        elif program == "agents" and words[0] != "serve":
            home.agents(*words, exits=None)
            codes.append(home.code)
    return codes


def test_a_teacher_can_follow_the_course_page_from_brief_to_export(home, monkeypatch):
    home.scripts[""] = course.sound
    start, review = examples("course.md", "sh")[:2]
    review = review.replace("export fractions", "export fractions --format docx")  # one format is quicker
    assert type_commands(home, monkeypatch, start + review) == [0, 3, 0, 3, 0, 0]
    assert any("Start from sharing food." in asked.text for asked in home.requests)
    assert list(Path("exports/fractions").glob("*.docx"))


def test_the_readme_leads_to_a_course_that_awaits_its_signature(home, monkeypatch):
    home.scripts[""] = course.sound
    assert type_commands(home, monkeypatch, examples(REPOSITORY / "README.md", "sh")[2]) == [0, 3]
    assert "fractions/final-sign-off" in home.out


def test_the_example_course_can_be_renamed_copied_and_archived_for_nothing(home, monkeypatch):
    start, _, moves = examples("projects.md", "sh")
    assert set(type_commands(home, monkeypatch, start + moves)) == {0}
    home.agents("run", "course", "--workspace", "sampling-year-8", exits=3)
    assert home.requests == []


def test_the_batch_example_runs_and_pays_once(home, monkeypatch):
    home.scripts[""] = course.sound
    home.write("courses.csv", examples("batch.md", "csv")[0])
    assert type_commands(home, monkeypatch, examples("batch.md", "sh")[0]) == [0, 0, 0]
    assert home.sent == [] and (home.root / "workspaces/tides/units/u1/quiz.yaml").exists()


@pytest.mark.parametrize(("page", "agent"), [("agents.md", "explainer"), ("tools.md", "tester")])
def test_the_example_agents_run(home, monkeypatch, page, agent):
    home.write(f"prompts/{agent}.md", examples(page, "markdown")[0])
    home.scripts[""] = lambda asked, number: Say("Here is why.")
    assert set(type_commands(home, monkeypatch, examples(page, "sh")[0])) == {0}
    assert "Here is why." in home.out


def test_the_python_examples_on_workspaces_run(home, capsys):
    home.scripts[""] = course.sound
    home.agents("init", "courses")
    printed = []
    for program in examples("python.md", "python"):
        if "Workspace" in program:
            exec(program, {})
            printed.append(capsys.readouterr().out)
    run, decide, look, many, show, error = printed
    assert "outline: writing" in run and run.splitlines()[-1].startswith("done 0.")
    assert decide == "done\n" and any("Start from sharing food." in asked.text for asked in home.requests)
    assert "final-sign-off approved" in look and look.splitlines()[-1].startswith("True 1 0.")
    assert many == "['tides: done', 'maps: done']\n"
    assert "outline cost 0." in show and show.endswith("The run is done\n")
    assert "final-sign-off" in error


def test_the_python_examples_on_one_agent_run(home, capsys):
    def script(asked, number):
        calls_the_tool = "Dover" in asked.text and asked.turn == 0
        return use("high_tide", harbour="Dover") if calls_the_tool else Say("The Moon pulls.")

    home.write("prompts/explainer.md", examples("agents.md", "markdown")[0])
    home.scripts[""] = script
    for program in examples("python.md", "python"):
        if "Workspace" not in program:
            exec(program, {})
            assert "The Moon pulls." in capsys.readouterr().out
    assert "a nine-year-old" in home.requests[0].system and "11:42" in str(home.requests[-1].body)


def test_the_python_page_names_every_public_name_and_argument():
    named = {word for code in inline_code(DOCS / "python.md") for word in re.findall(r"\w+", code)}
    functions = (onetask.invoke_subagent, onetask.Workspace.run, onetask.Workspace.reject)
    arguments = {name for function in functions for name in inspect.signature(function).parameters}
    records = (onetask.Consent, onetask.Entry, onetask.Problem, onetask.Remedy, onetask.Usage, onetask.Waiting)
    fields = {field.name for record in records for field in dataclasses.fields(record)}
    assert {*onetask.__all__, *arguments, *fields} - named == {"self", "environment"}


def test_the_python_page_lists_every_event_with_its_fields():
    rows = re.findall(r"(?m)^\| `(\w+)` \| (`.*?`) \|", prose(DOCS / "python.md").partition("## Events")[2])
    listed = {name: re.findall(r"\w+", fields) for name, fields in rows if hasattr(events, name)}
    kinds = events.Event.__subclasses__()
    assert {kind.__name__: list(inspect.signature(kind).parameters) for kind in kinds} == listed


def test_the_example_of_a_test_passes(home):
    names = {}
    exec(examples("development.md", "python")[0], names)
    [example] = [function for name, function in names.items() if name.startswith("test_")]
    example(home)


def test_the_workflow_and_gate_examples_run(home, monkeypatch):
    def script(asked, number):
        if asked.schema is None:
            return Say("## Summary\n\nThe sea rises.")
        outline = {"chapters": [{"id": "c1", "title": "Tides"}]}
        return verdict(asked, 9) if "scores" in asked.schema["properties"] else data(outline)

    home.write("prompts/author.md", examples("workflows.md", "markdown")[0])
    home.write("prompts/workflows/book.yaml", examples("workflows.md", "yaml")[0])
    home.write("prompts/gates/chapter-closure.md", examples("workflows.md", "markdown")[1])
    home.scripts[""] = script
    assert type_commands(home, monkeypatch, examples("workflows.md", "sh")[0]) == [0, 0]
    assert len(home.sent) == 3 and "in French" in home.sent[0].text


def test_the_suite_rubric_and_labelled_examples_run(example, lab):
    example.write("prompts/explainer.md", examples("agents.md", "markdown")[0])
    example.write("s.yaml", examples("evals.md", "yaml")[0])
    assert [arm["runs"] for arm in lab.eval("--repeats", "1", "--passes", "1")["arms"]] == [2, 2, 2]
    example.write("rubric.yaml", examples("evals.md", "yaml")[1])
    example.write("mine/guide.md", "## Steps")
    assert lab.score("mine", "--rubric", "rubric.yaml")["score"] == pytest.approx(1 / 1.5)
    example.write("suites/gates/mine.yaml", examples("evals.md", "yaml")[2])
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
