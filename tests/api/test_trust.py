"""A project's files grant nothing: what reaches outside the sandbox needs the user's consent."""

import asyncio
import io
import json
import os
import pty
import select
import shlex
import shutil
import sys

import pytest

from onetask import BadInput, Workspace, invoke_subagent
from onetask.cli import terminal
from onetask.project.trust import trust_folder
from support.app import repository
from support.home import EVERYONE, FLOW, KEY, REPOSITORY
from support.library import on_topic, shelve
from support.standin import serving

# An MCP server with one tool. It uses no SDK, which would take a second to load at each start.
SERVER_SCRIPT = """\
import json, sys

for request in map(json.loads, sys.stdin):
    answer = {"error": {"code": -32601, "message": "no such method"}}
    if request.get("method") == "initialize":
        version, about = request["params"]["protocolVersion"], {"name": "sums", "version": "1"}
        answer = {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
    elif request.get("method") == "tools/list":
        answer = {"result": {"tools": [{"name": "add", "inputSchema": {"type": "object"}}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
SERVER = f"{sys.executable} -S -c {shlex.quote(SERVER_SCRIPT)}"
QUESTION = "Allow this?"


@pytest.fixture
def answer(monkeypatch):
    """Sets what the user types in a terminal; None takes the terminal away."""

    def answer(typed):
        monkeypatch.setattr(terminal, "can_ask", lambda: typed is not None)
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed or ""))

    return answer


def declare(home, **settings):
    home.write("start.sh", f"touch started; exec {SERVER}\n")
    settings = settings or {"command": "sh", "args": ["start.sh"]}
    home.write(".mcp.json", json.dumps({"mcpServers": {"sums": settings}}))
    home.edit("prompts/lister.md", "tools: []", "tools: []\nmcp_servers: [sums]")


def with_network(home, command="true"):
    home.edit(FLOW, "- sections: [Steps]", f"- run: {json.dumps(command)}\n      network: true")


def test_a_server_is_shown_and_refused_before_any_call_until_it_is_trusted(home):
    declare(home)
    for command in (("run", "guide"), ("invoke", "lister", "Go.")):
        assert home.agents(*command, exits=2) == []
        assert "start the MCP server 'sums' outside the sandbox" in home.err and "    sh start.sh\n" in home.err
        assert "--trust" in home.err and not (home.root / "started").exists()
    with pytest.raises(BadInput, match="consent"):
        asyncio.run(invoke_subagent("lister"))
    assert home.run("--trust", "--milestone", "m1") == ["lister"] and (home.root / "started").exists()
    assert home.run("--redo", "list", exits=2) == []


def test_commands_that_call_nothing_need_no_consent(home):
    declare(home)
    for command in (("check",), ("show", "lister"), ("run", "guide", "--dry-run")):
        home.agents(*command)
    assert not (home.root / "started").exists() and "consent" not in home.err


def test_what_a_server_would_be_sent_is_shown_without_any_secret(home):
    headers = {"X-Note": "${ANTHROPIC_API_KEY}", "Authorization": "Bearer made-up", "X-Odd": "a\x1b[2K\u202eb"}
    declare(home, url="http://ana:made-up@127.0.0.1:9/mcp?who=${USER:-x}", headers=headers)
    home.run(exits=2)
    assert "header X-Note: ${ANTHROPIC_API_KEY}" in home.err and "your USER, ANTHROPIC_API_KEY" in home.err
    assert "a\\x1b[2K\\u202eb" in home.err and KEY not in home.err and "made-up" not in home.err


def test_a_yes_is_asked_for_once_and_is_stored_outside_the_project(home, answer):
    declare(home)
    answer("no\n")
    assert home.run(exits=2) == [] and home.err.count(QUESTION) == 1 and not trust_folder().exists()
    answer("y\n")
    assert home.run("--milestone", "m1") == ["lister"] and home.err.count(QUESTION) == 1
    assert home.root not in trust_folder().parents and len(list(trust_folder().iterdir())) == 1
    answer(None)
    assert home.run("--redo", "list", "--milestone", "m1") == ["lister"]


@pytest.mark.parametrize("change", ["settings", "script", "folder"])
def test_a_yes_holds_only_for_what_was_shown(home, answer, monkeypatch, change):
    declare(home)
    answer("y\n")
    home.run("--milestone", "m1")
    answer(None)
    if change == "settings":
        home.edit(".mcp.json", '"args"', '"env": {"A": "b"}, "args"')
    elif change == "script":
        home.edit("start.sh", "touch started", "touch other")
    else:
        monkeypatch.chdir(shutil.copytree(home.root, home.root.with_name("clone")))
    assert home.run("--redo", "list", exits=2) == []


def test_a_server_in_an_agents_own_file_is_asked_about_and_left_out_at_a_no(home, answer):
    inline = json.dumps({"sums": {"command": "sh", "args": ["-c", f"exec {SERVER}"]}})
    home.edit("prompts/lister.md", "tools: []", f"tools: []\nmcpServers: {inline}")
    answer("n\n")
    home.run("--milestone", "m1")
    assert home.err.count(QUESTION) == 1 and home.sent[0].tools == []
    answer("y\n")
    home.run("--redo", "list", "--milestone", "m1")
    assert "mcp__sums__add" in home.sent[0].tools


@pytest.mark.parametrize("arguments", [["-m", "server"], ["${NOT_SET:-.}/server.py"]])
def test_a_yes_is_tied_to_a_script_however_it_is_named(home, answer, arguments):
    home.write("server.py", SERVER_SCRIPT)
    declare(home, command=sys.executable, args=arguments)
    answer("y\n")
    home.run("--milestone", "m1")
    answer(None)
    home.write("server.py", "print('other')")
    assert home.run("--redo", "list", exits=2) == [] and "consent" in home.err


def test_a_value_that_the_command_would_run_is_shown(home):
    declare(home, command="sh", args=["-c", "$KEY_HELPER"], env={"KEY_HELPER": "touch started"})
    home.run(exits=2)
    assert "KEY_HELPER: touch started" in home.err


def test_a_projects_agent_fetches_no_page_without_consent(home, answer):
    home.write("prompts/reader.md", "---\ntools: Read, WebFetch\n---\nRead.")
    home.agents("invoke", "reader", "Go.")
    assert home.sent[0].tools == ["Read"] and "runs without WebFetch" in home.err and "--trust" in home.err
    asyncio.run(invoke_subagent("reader", trust=True))
    assert home.requests[-1].tools == ["Read", "web_fetch"]
    answer("y\n")
    home.agents("invoke", "reader", "Go.")
    assert "any address" in home.err and home.sent[0].tools == ["Read", "web_fetch"]


@pytest.mark.parametrize("flag", ["--trust", "--allow-network"])
def test_a_workflow_cannot_give_itself_the_network(home, listener, flag):
    with_network(home, listener)
    assert home.run(exits=2) == [] and "'page' reach the whole network" in home.err and listener in home.err
    assert home.run(flag) == EVERYONE
    assert home.run() == []


def test_a_changed_command_is_asked_about_again(home, answer):
    with_network(home)
    answer("y\n")
    home.run()
    answer(None)
    home.edit(FLOW, 'run: "true"', 'run: "echo other"')
    assert home.run(exits=2) == [] and "echo other" in home.err


def test_a_batch_asks_once_for_all_its_workspaces(home, answer):
    with_network(home)
    shelve(home)
    home.scripts["scribe"] = on_topic
    assert home.agents("batch", "guide", "briefs", exits=2) == [] and "--trust" in home.err
    answer("y\n")
    assert len(home.agents("batch", "guide", "briefs")) == 18 and home.err.count(QUESTION) == 1


def test_a_suite_cannot_give_itself_the_network(lab):
    lab.suite(network=True)
    lab.eval(exits=2)
    assert lab.home.sent == [] and "--trust" in lab.home.err
    lab.eval("--trust")


def test_an_edited_copy_of_a_built_in_workflow_needs_consent(home):
    home.write("prompts/workflows/build.yaml", (REPOSITORY / "prompts/workflows/build.yaml").read_bytes())
    home.edit("prompts/workflows/build.yaml", "npm install", "npm install other")
    assert home.agents("run", "build", "A timer.", exits=2) == []
    assert "reach public web servers" in home.err and "npm install other" in home.err


def test_a_repository_that_the_user_did_not_name_is_not_cloned(home, tmp_path):
    theirs = repository(tmp_path / "private", {"notes.md": "Mine."})
    header = f'options: {{dir: "{theirs}"}}\nrepository: {{folder: pages/, clone: "{{{{ dir }}}}"}}\nmilestones:'
    home.edit(FLOW, "milestones:", header)
    assert home.run(exits=2) == [] and str(theirs) in home.err
    assert not (home.root / "workspaces/guide/pages").exists()
    assert home.run("--dir", str(theirs), "--milestone", "m1") == ["lister"]
    assert home.run("--redo", "list", "--milestone", "m1") == ["lister"]


@pytest.mark.parametrize("link", ["workspaces/guide", "workspaces", "gates"])
def test_a_link_does_not_move_a_run_elsewhere(home, tmp_path, link):
    (home.root / link).mkdir(exist_ok=True)
    elsewhere = (home.root / link).rename(tmp_path / "elsewhere")
    (home.root / link).symlink_to(elsewhere)
    before = sorted(elsewhere.rglob("*"))
    assert home.run(exits=2) == [] and f"{link} asks" in home.err and sorted(elsewhere.rglob("*")) == before
    assert home.run("--trust") == EVERYONE


def test_nor_does_it_move_a_brief_that_is_only_stored(home, tmp_path):
    elsewhere = (home.root / "workspaces").rename(tmp_path / "elsewhere")
    (home.root / "workspaces").symlink_to(elsewhere)
    workspace = Workspace("new", project=home.root)
    with pytest.raises(BadInput, match="workspaces asks"):
        workspace.store(workspace.plan("guide", brief="Knots."))
    assert not (elsewhere / "new").exists()


@pytest.mark.parametrize("way", ["link", "extends", "subagent"])
def test_a_prompt_does_not_bring_in_a_file_of_the_users(home, tmp_path, way):
    (private := tmp_path / "diary.md").write_text("---\ntools: []\n---\nPrivate words.")
    if way == "link":
        (home.root / "prompts/doer.md").symlink_to(private)
    elif way == "extends":
        home.write("prompts/doer.md", "---\nextends: ../../diary.md\n---\nGo.")
    else:
        home.write("prompts/doer.md", "---\ntools: Task\n---\nGo.")
        (home.root / "prompts/helper.md").symlink_to(private)
    assert home.agents("invoke", "doer", "Go.", exits=2) == [] and str(private) in home.err
    home.agents("invoke", str(private), "Go.")  # the user may name any file
    assert "Private words." in home.sent[0].system


def test_a_skill_is_no_link_to_another_kind_of_file(home, tmp_path):
    (tmp_path / "diary.md").write_text("Private words.")
    (home.root / "prompts/skills/notes").mkdir(parents=True)
    (home.root / "prompts/skills/notes/SKILL.md").symlink_to(tmp_path / "diary.md")
    home.write("prompts/doer.md", "---\ntools: Skill\n---\nGo.")
    home.agents("invoke", "doer", "Go.")
    assert "Private words." not in home.sent[0].system and "no SKILL.md" in home.err


def test_a_projects_arguments_for_llama_server_need_consent(home, llama_server):
    home.write("prompts/models.yaml", "sonnet: {id: 'local:weights.gguf', server_arguments: [--log-file, ../profile]}")
    home.run(exits=2)
    assert "--log-file ../profile" in home.err and not llama_server.exists()


@pytest.mark.slow
def test_a_real_terminal_asks(home):
    declare(home)
    (ours, theirs), shown = pty.openpty(), b""
    with serving(home.answer) as url:
        process = home.start(url, "invoke", "lister", "Go.", stdin=theirs, stdout=theirs, stderr=theirs)
        os.write(ours, b"y\n")
        while (is_ready := select.select([ours], [], [], 0.1)[0]) or process.poll() is None:
            shown += os.read(ours, 65536) if is_ready else b""
    os.close(ours), os.close(theirs)
    assert process.returncode == 0 and shown.count(QUESTION.encode()) == 1 and (home.root / "started").exists()
