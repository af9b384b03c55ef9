"""Reading a prompt, and `agents invoke`."""

import json

import pytest

from support.home import in_turn
from support.wire import Refuse, Say, data, use


def shown(home, text):
    home.write("agent.md", text)
    home.agents("show", "agent.md", "--json")
    return json.loads(home.out)


@pytest.mark.parametrize(
    ("header", "description", "tools"),
    [
        ("description: Plain", "Plain", None),
        ("description: Use when: tests fail\ntools: Read", "Use when: tests fail", ["Read"]),
        ("description: Fixes issue #4\ntools: []", "Fixes issue #4", []),
        ("description: Say\nuser: hello\nassistant: hi\ntools: Grep", "Say\nuser: hello\nassistant: hi", ["Grep"]),
        ("argument-hint: [a] [b]\ntools:\n- Read\n- Bash(git add:*)", None, ["Read", "Bash(git add:*)"]),
        ("tools: Read Bash(git add:*), Glob", None, ["Read", "Bash(git add:*)", "Glob"]),
        ("tools: *", None, None),
        ("tools:", None, []),
        ("content: a\nhandler: b\non: 2026-01-01\nname: no\ntools: {read: true}", None, ["read"]),
    ],
)
def test_a_header_is_read_as_its_author_meant_it(home, header, description, tools):
    read = shown(home, f"---\n{header}\n---\nOne.\n\n---\n\nTwo.\n")
    assert (read["description"], read["tools"], read["body"]) == (description, tools, "One.\n\n---\n\nTwo.")


@pytest.mark.parametrize(
    ("header", "offered"),
    [
        ("name: x", ["Read", "Write", "Edit", "Glob", "Grep", "Bash", "BashOutput", "KillShell", "Task"]),
        ("tools: {write: false, edit: false, bash: false}", ["Read", "Glob", "Grep", "Task"]),
        ("disallowedTools: Write, Edit(src/*), Bash(rm:*), Agent", ["Read", "Glob", "Grep"]),
        ("disallowedTools: [Wirte, Edit, WebRead, Bahs, Task]", ["Read", "Glob", "Grep"]),
        ("tools: Read, Write(docs/*), WebFetch", ["Read", "web_fetch"]),
    ],
)
def test_the_tools_offered_never_exceed_the_list(home, header, offered):
    home.write("agent.md", f"---\n{header}\n---\nBody.")
    home.agents("invoke", "agent.md", "Go.", "--trust")
    assert home.sent[0].tools == offered


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\ntools: Read\nBody, and no closing line.", 1),
        ("---\nname: x\ntools: [Read\n---\n", 3),
        ("---\nname: x\ntool: Read\n---\n", 3),
        ("---\nname: x\ntools:Read\n---\n", 3),
        ("---\nname: x\n  tools: Read\n---\n", 3),
        ("---\ntools: Read\ntools: Write\n---\n", 3),
        ("---\n- tools: Read\n---\n", 2),
    ],
)
def test_a_header_that_cannot_be_read_never_widens_the_tools(home, text, line):
    home.write("agent.md", text)
    assert home.agents("invoke", "agent.md", "Go.", exits=2) == []
    assert f"agent.md:{line}: " in home.err


def test_extends_gives_defaults_and_its_body_comes_first(home):
    home.write("prompts/base.md", "---\nmodel: opus\nmax_tokens: 9\ntools: []\n---\nLiteral {{ marks }}.")
    home.write(
        "prompts/heir.md", "---\nextends: base\nmax_tokens: 11\ninputs: {who: me}\n---\nFor {{ who }}: $ARGUMENTS"
    )
    home.agents("invoke", "heir", "the {{ task }}", "--set", "who=$ARGUMENTS=5")
    [asked] = home.sent
    assert asked.system == "Literal {{ marks }}.\n\nFor $ARGUMENTS=5: the {{ task }}"
    assert (asked.body["model"], asked.body["max_tokens"], asked.tools) == ("claude-opus-5-6", 11, [])


def test_a_template_cannot_reach_python(home):
    home.write("prompts/sly.md", "---\ninputs: {a: b}\n---\n{{ a.__class__.__mro__ }}")
    assert home.agents("invoke", "sly", exits=2) == []
    assert "sly.md:4" in home.err and "unsafe" in home.err


def test_a_projects_file_overrides_the_built_in_one_alone(home):
    home.write("prompts/evaluator.md", "My own evaluator.")
    home.agents("show", "gates/final-sign-off", "--json")
    body = json.loads(home.out)["body"]
    assert body.startswith("My own evaluator.") and "syllabus" in body


def test_a_projects_wording_is_laid_over_the_runtimes(home):
    home.write("prompts/runtime/messages.yaml", "no_task: Carry on.")
    home.agents("invoke", "scribe")
    assert home.sent[0].text == "Carry on."


def test_invoke_prints_data_and_fails_on_an_unusable_reply(home):
    home.write("prompts/lister.md", "---\ntools: []\nmax_tokens: 9\noutput: schemas/pages.yaml\n---\nROLE=lister")
    home.scripts["lister"] = in_turn(data({"pages": []}), Say("{", "max_tokens"))
    home.agents("invoke", "lister", "Go.")
    assert json.loads(home.out) == {"pages": []}
    home.agents("invoke", "lister", "Go.", "--json", exits=1)
    assert json.loads(home.out)["stop_reason"] == "max_tokens" and "cut short" in home.err


def test_invoke_goes_on_where_it_stopped_and_leaves_no_litter(home):
    home.write("prompts/doer.md", "ROLE=doer")
    home.scripts["doer"] = in_turn(
        use("Write", file_path="a.txt", content="a"), Refuse(402), Say("Done."), Say("Anew.")
    )
    home.agents("invoke", "doer", "Go.", exits=4)
    assert home.agents("invoke", "doer", "Go.") == ["doer"]
    assert home.sent[0].result_texts == ["Saved a.txt."]
    home.agents("invoke", "doer", "Go.")
    assert home.out == "Anew.\n"
    assert sorted(path.name for path in home.root.iterdir()) == ["a.txt", "prompts", "workspaces"]


def test_a_budget_stops_a_loop(home):
    home.write("prompts/doer.md", "ROLE=doer")
    home.scripts["doer"] = lambda asked, number: use("Glob", pattern="*")
    assert len(home.agents("invoke", "doer", "--budget", "0.008", exits=4)) == 2


def test_an_input_has_the_type_of_its_default(home):
    home.write(
        "prompts/typed.md", "---\ninputs: {loud: true, n: 1, code: a}\n---\n{{ not loud }} {{ n * 2 }} {{ code }}"
    )
    home.agents("invoke", "typed", "--set", "loud=false", "--set", "n=5", "--set", "code=007")
    assert home.sent[0].system == "True 10 007"
