"""Agent files that were written for Claude Code, Copilot and OpenCode."""

import json
import subprocess

import pytest

from onetask.tools.grant import ToolLimit, refused_part
from support.home import FLOW, REPOSITORY, bash, by_results
from support.standin import serving
from support.wire import Say, use

EVERY = ["Read", "Write", "Edit", "Glob", "Grep", "Bash", "Task", "Skill"]
OTHERS = REPOSITORY.parent / "shared/data/agent-files.jsonl"


def shown(home, header, name="agent.md"):
    home.write(name, f"---\n{header}\n---\nBody.")
    home.agents("show", name, "--json")
    return json.loads(home.out)


def but(*names):
    return [one for one in EVERY if one not in names]


@pytest.mark.parametrize(
    ("header", "granted", "warning"),
    [
        ("tools: ['edit/editFiles', 'search/codebase', 'execute/runInTerminal']", but("Task", "Skill"), None),
        ("tools: [read, edit, search, agent, web]", [*but("Bash", "Skill"), "WebSearch", "WebFetch"], None),
        ("tools: Read MultiEdit LS Bash BashOutput", ["Read", "Edit", "Glob", "Bash"], None),
        ("tools: {edit: true}", ["Edit"], None),
        ("tools: {bash: false, webfetch: true}", [*but("Bash"), "WebFetch"], None),
        ("tools: ['*', WebSearch]", [*EVERY, "WebSearch"], None),
        ("tools: [githubRepo, read/problems, Read]", ["Read"], "without githubRepo, read/problems"),
        ("tools: All tools", EVERY, None),
        ("tools: ['Read, Grep', TodoWrite]", ["Read", "Grep"], "no such limit. The tools are"),
        ("disallowedTools: ['Bash, Task']", but("Bash", "Task"), None),
        ("tools: Raed", [], "Did you mean 'Read'?"),
        ("tools: Bash(git add:*), Bash(npm test)", ["Bash(git add:*, npm test)"], None),
        ("tools: Bash (git:*)", ["Bash(git:*)"], None),
        ("tools: Bash(git:*", [], "no such limit"),
        ("tools: Bash()", [], "no such limit"),
        ("tools: Agent(a, b), github/*, mcp__db__query", ["Task(a, b)", "mcp__github", "mcp__db"], None),
        ("tools: Read, Bash\ndisallowedTools: Bash(rm:*)", ["Read"], "cannot be kept from just rm:*"),
        ("disallowedTools: [shell, 'edit/editFiles']", but("Bash", "Write", "Edit"), None),
        ("allowed-tools: Read\nallowedTools: [read]", EVERY, None),
        ("permission: {edit: deny, bash: ask}", but("Write", "Edit", "Bash"), "takes 'ask' as 'deny' for bash"),
        ("tools: Bash\npermission: {bash: {'*': deny, 'git log*': allow}}", ["Bash(git log*)"], None),
        ("tools: Bash(ls)\npermission: {bash: {'*': deny, 'git *': allow}}", [], None),
        ("permission: {'*': deny, read: allow}", ["Read"], None),
        ("permissions: [{action: shell, resource: '*', effect: deny}]", but("Bash"), None),
        ("permission: [what]", [], "cannot be read"),
        ("hooks: {Stop: [{command: touch x}]}", EVERY, "its hooks are not run"),
        ("maxturn: 3", EVERY, "Did you mean 'maxTurns'?"),
        ("maxTurns: many", EVERY, "'maxTurns' is ignored"),
        ("color: red\nmode: subagent\ntemperature: 0.1\nhandoffs: []", EVERY, None),
    ],
)
def test_a_header_grants_what_its_dialect_means_and_warns_where_that_is_unclear(home, header, granted, warning):
    assert shown(home, header)["granted"] == granted
    assert warning in home.err if warning else not home.err


@pytest.mark.parametrize(
    ("named", "model", "warns"),
    [
        ("Claude Sonnet 4.5 (copilot)", "sonnet", False),
        ("claude-haiku-4", "haiku", False),
        ("claude-opus-4.1", "opus", False),
        ("anthropic/claude-haiku-4-5", "haiku", False),
        ("['GPT-5', 'Claude Opus 4.5']", "opus", False),
        ("claude-opus-5-6", "claude-opus-5-6", False),
        ("openai:opus-7b", "openai:opus-7b", False),
        ("GPT-4.1", "sonnet", True),
    ],
)
def test_a_model_is_the_nearest_alias_or_else_the_default(home, named, model, warns):
    assert shown(home, f"model: {named}")["model"] == model
    assert ("no model like GPT-4.1, so it runs on sonnet" in home.err) == warns


def test_unknown_keys_are_kept_and_a_nameless_file_is_named_after_its_place(home):
    read = shown(home, "argument-hint: [env] [flags]\non: 2026-01-01", "review.agent.md")
    assert read["frontmatter"] == {"argument-hint": "[env] [flags]", "on": "2026-01-01"} and read["name"] == "review"
    assert shown(home, "description: A skill.", "tides/SKILL.md")["name"] == "tides"


def test_a_body_reaches_the_model_as_written_but_for_its_arguments(home):
    body = "${{ secrets.X }} {% if {#id} costs $5, awk '{print $1}'\n\n---\n\nOn: "
    home.write("a.md", f"\ufeff{body}$ARGUMENTS")
    home.agents("invoke", "a.md", "$1 \\1")
    assert home.sent[0].system == f"{body}$1 \\1"


def test_max_turns_is_read_in_each_dialect(home, calls):
    for key in ("maxTurns", "steps"):
        calls(*[use("Glob", pattern="*")] * 5, header=f"{key}: 2", exits=1)
        assert len(home.sent) == 2


@pytest.mark.parametrize(
    "line",
    ["git", "git status && git log | git stripspace 2>&1", "git commit -m 'a; $(b)'", 'git log "a b" *.md 2>/dev/null'],
)
def test_a_limited_shell_takes_plain_commands(line):
    assert refused_part([ToolLimit(("git:*",))], line) is None


@pytest.mark.parametrize(
    "line",
    [
        *(f"git status{join}touch x" for join in (";", " && ", " || ", " | ", " & ", "\n", " |& ", " #\n")),
        *(f"git {rest}" for rest in ("$(touch x)", "`touch x`", '"$(touch x)"', "<(touch x)", "> x", "${x@P}", "'a")),
        *(
            "gitk",
            "A=b git",
            "(git)",
            "git/../sh",
            "'git /../sh'",
            "",
            "git \\\n",
            "git 2>/dev/null/../x",
            'git "\\\\"; sh',
        ),
    ],
)
def test_a_limited_shell_never_widens(line):
    assert refused_part([ToolLimit(("git:*", "git*sh"))], line) is not None


def test_a_limit_holds_in_a_run_and_a_denial_within_it_wins(home, calls):
    header = "tools: Bash(echo:*)\ndisallowedTools: Bash(echo no:*)"
    said = calls(bash("echo yes"), bash("echo a; touch x"), bash("echo 'no' way"), header=header)
    assert said[0] == "yes" and all(one.startswith("!That command was not run") for one in said[1:])
    assert not (home.root / "x").exists()


def test_inline_commands_run_only_with_consent_and_never_from_the_task(home):
    home.write("a.md", 'Is: !`touch ran; echo "$ARGUMENTS" {{ x }}` for $ARGUMENTS')
    task = "!`touch task` $(touch task)"
    home.agents("invoke", "a.md", task)
    assert "--trust" in home.err and "!`touch ran" in home.sent[0].system and not (home.root / "ran").exists()
    home.agents("invoke", "a.md", task, "--trust")
    assert home.sent[0].system == f"Is: {task} {{{{ x }}}} for {task}"
    assert (home.root / "ran").exists() and not (home.root / "task").exists()


@pytest.mark.parametrize(
    "place", [".claude/agents/team/x.md", ".github/agents/x.agent.md", ".opencode/agent/x.md", "../.claude/agents/x.md"]
)
def test_an_agent_is_found_by_its_name_for_invoke_and_for_a_workflow(home, place):
    home.write(place, "---\nname: penman\ntools: Read\nmodel: GPT-5\n---\nROLE=scribe")
    assert home.agents("invoke", "x", "Go.") == home.agents("invoke", "penman", "Go.") == ["scribe"]
    home.edit(FLOW, "agent: scribe", "agent: penman")
    assert "scribe p1" in home.run()


def test_a_name_under_prompts_comes_first_with_a_warning(home):
    home.write(".claude/agents/scribe.md", "ROLE=other")
    assert home.agents("invoke", "scribe", "Go.") == ["scribe"] and ".claude/agents/scribe.md" in home.err
    home.run()
    assert ".claude/agents/scribe.md" in home.err


def test_an_agent_is_found_from_deep_in_its_repository_and_is_not_taken_for_a_script(home, tmp_path, monkeypatch):
    home.write("../repo/.git/HEAD", "")
    home.write("../repo/.claude/agents/deploy.md", "ROLE=scribe")
    home.write("../repo/src/deploy", "#!/bin/sh")
    monkeypatch.chdir(tmp_path / "repo/src")
    assert home.agents("invoke", "deploy", "Go.") == ["scribe"]


def test_an_agent_file_that_cannot_be_read_is_named_by_check_and_where_task_would_offer_it(home, calls):
    home.write(".claude/agents/odd.md", "---\neffort: 8\n---\nBody.")
    home.agents("check")
    assert "warning: .claude/agents/odd.md:2" in home.err
    calls()
    assert "warning: .claude/agents/odd.md:2" in home.err


def test_invoke_reads_the_folders_instructions_and_shows_each_call(home, calls):
    home.write("CLAUDE.md", "Use tabs.")
    assert calls(bash("echo ' M a'; false")) == ["! M a\n[exit code 1]"]
    assert "Use tabs." in home.sent[0].system and "doer: Bash echo ' M a'; false\ndoer: Bash failed: [exit" in home.err
    home.write("AGENTS.md", "Use spaces.")
    calls()
    assert "Use spaces." in home.sent[0].system and "tabs" not in home.sent[0].system


@pytest.mark.slow
def test_standard_input_goes_with_the_task_or_is_the_task_and_a_silent_pipe_holds_nothing_up(home):
    home.scripts["scribe"] = by_results(Say("Seen."))
    with serving(home.answer) as url:
        home.start(url, "invoke", "scribe", "Review.", stdin=subprocess.PIPE).communicate("+ café".encode("utf-16"))
        home.start(url, "invoke", "scribe", stdin=subprocess.PIPE).communicate(b"Just this.")
        silent = home.start(url, "invoke", "scribe", "Alone.", stdin=subprocess.PIPE)
        assert silent.wait(60) == 0 and b"--stdin" in silent.stderr.read()
        home.processes[:] = [silent]
    piped, alone, none = (asked.text for asked in home.requests)
    assert 'on disk)">\n+ café\n' in piped and piped.endswith("Review.") and (alone, none) == ("Just this.", "Alone.")


@pytest.mark.slow
@pytest.mark.skipif(not OTHERS.exists(), reason="other people's agent files are not here")
def test_other_peoples_agents_run_and_leave_no_litter(home, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    for row in map(json.loads, OTHERS.read_text().splitlines()):
        home.write("other.md", row["text"].encode())
        assert len(home.agents("invoke", str(home.root / "other.md"), "Go.")) == 1
    assert not list((tmp_path / "empty").iterdir())
