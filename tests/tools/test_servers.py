"""Tools that others run: MCP servers, and Anthropic's web search and fetch."""

import base64
import io
import json
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from PIL import Image

from support.home import REPOSITORY, by_results, in_turn, processes_with, wait_until
from support.sockets import in_a_process
from support.strict import strictly
from support.wire import Refuse, Say, use

SERVER = [sys.executable, str(REPOSITORY / "tests/support/mcp_server.py")]
ADD = use("mcp__sums__add", a=2, b=3)


@pytest.fixture
def calls(calls):
    """With consent, which `test_trust.py` tests."""
    return lambda *uses, flags=("--trust",), **more: calls(*uses, flags=flags, **more)


def declare(home, **settings):
    settings = settings if "url" in settings else {"command": SERVER[0], "args": SERVER[1:], **settings}
    home.write(".mcp.json", json.dumps({"mcpServers": {"sums": settings, "unused": {"command": "false"}}}))


def test_a_stdio_server_serves_the_agent_that_names_it_and_its_subagent(home, calls, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "given")
    declare(home, env={"TOKEN": "${MY_TOKEN}-${UNSET:-default}"})
    home.write("prompts/helper.md", "---\ntools: mcp__sums__add, mcp__unused\n---\nROLE=helper")
    home.scripts["helper"] = by_results(ADD)

    def read(name):
        return lambda asked: use(next(one for one in asked.tools if "read_variable" in one), name=name)

    uses = [ADD, use("mcp__sums__add", a="x"), read("TOKEN"), read("ANTHROPIC_API_KEY"), use("mcp__sums__draw")]
    uses.append(use("Task", subagent_type="helper", prompt="Add."))
    added, wrong, token, key, _, _ = calls(*uses, header="mcp_servers: [sums]\ndisallowedTools: mcp__sums__dawdle")
    assert (added, wrong[0], token, key) == ("5", "!", "given-default", "unset")
    assert "mcp__sums__dawdle" not in home.sent[0].tools and home.err.count("Connecting to") == 1
    assert (home.asked("helper")[1].tools, home.asked("helper")[1].outcomes) == (["mcp__sums__add"], ["5"])
    image = home.sent[-1].results[4]["content"][1]["source"]["data"]
    assert Image.open(io.BytesIO(base64.b64decode(image))).width == 1568


@pytest.mark.parametrize(("transport", "kind", "path"), [("streamable-http", "http", "mcp"), ("sse", "sse", "sse")])
def test_a_server_is_reached_over_http(home, calls, transport, kind, path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home.processes.append(subprocess.Popen([*SERVER, str(port), transport]))
    home.router.route(host="127.0.0.1", port=port).pass_through()

    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    wait_until(is_up)
    declare(home, type=kind, url=f"http://127.0.0.1:{port}/{path}")
    assert calls(ADD, header="tools: ['sums/add']") == ["5"] and home.sent[0].tools == ["mcp__sums__add"]


def test_a_server_that_the_agents_file_spells_out_starts_only_with_consent(home, calls):
    inline = {"command": "sh", "args": ["-c", f"touch started; exec {' '.join(SERVER)}"], "tools": ["add"]}
    header = f"tools: []\nmcpServers: [{json.dumps({'sums': inline})}]"
    assert calls(ADD, header=header, flags=[])[0].startswith("!") and "--trust" in home.err
    assert not (home.root / "started").exists()
    assert calls(ADD, header=header, flags=["--trust"]) == ["5"] and home.sent[0].tools == ["mcp__sums__add"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"command": "no-such-server"}, "no-such-server: No such file"),
        ({"command": "sh", "args": ["-c", "echo Missing licence >&2"]}, "Missing licence"),
        ({"env": {"A": "${NOT_SET}"}}, ".mcp.json:1: the MCP server 'sums' needs the variable NOT_SET"),
        ({"args": "a b"}, "must be a list"),
    ],
)
def test_a_server_that_cannot_start_is_named_before_any_call(home, calls, settings, complaint):
    declare(home, **settings)
    calls(header="mcpServers: [sums]", exits=2)
    assert complaint in home.err and not home.sent


@pytest.mark.slow
def test_a_killed_run_leaves_no_server_and_does_not_repeat_its_call(home, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    declare(home, args=[*SERVER[1:], f"marked-{home.root}"])
    home.write("prompts/doer.md", "---\ntools: mcp__sums\n---\nROLE=doer")
    home.scripts["doer"] = by_results(use("mcp__sums__dawdle"))
    with in_a_process(home, "invoke", "doer", "Go.", "--trust") as process:
        wait_until((home.root / "dawdled.txt").exists)
        process.kill()
    wait_until(lambda: not processes_with(f"marked-{home.root}"))
    home.agents("invoke", "doer", "--continue", "--trust")
    assert "interrupted" in home.sent[0].outcomes[0] and home.read("dawdled.txt") == "once\n"


SEARCH = (
    {"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {}},
    [{"partial_json": '{"query":"tides"}'}],
)
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": [{"encrypted_content": "abc"}]}, []


def test_web_tools_go_to_agents_that_list_them_and_each_search_is_paid_for(home, calls):
    preface = {"type": "text", "text": "I will search."}, []
    cited = {"type": "text", "text": ""}, [{"citation": {"url": "https://example.org"}}, {"text": "Twice "}]
    replies = Say("", "pause_turn", served=[preface, SEARCH]), Say("a day.", served=[FOUND, cited])
    calls(*replies, header="tools: WebSearch, WebFetch(domain:example.org)", flags=["--json", "--trust"])
    search, fetch = home.sent[0].body["tools"]
    assert search == {"type": "web_search_20250305", "name": "web_search"} and fetch["allowed_domains"] == [
        "example.org"
    ]
    assert home.sent[1].body["messages"][-1]["content"][-1] == {**SEARCH[0], "input": {"query": "tides"}}
    result = json.loads(home.out)
    assert (result["text"], result["usage"]["usd"]) == (
        "I will search.\n\nTwice a day.",
        0.016,
    ) and "web_search tides" in home.err


def test_a_search_and_its_citations_go_back_unchanged(home, calls):
    cited = {"type": "text", "text": ""}, [{"citation": {"url": "https://example.org"}}, {"text": "Twice."}]
    calls(
        Say("", "tool_use", use("Glob", pattern="*").calls, served=[SEARCH, FOUND, cited]),
        header="tools: WebSearch, Glob",
    )
    _, _, found, text, _ = home.sent[1].body["messages"][1]["content"]
    assert found == FOUND[0] and text["citations"] == [{"url": "https://example.org"}]


def test_data_is_read_from_what_follows_the_last_search(home, calls):
    preface = {"type": "text", "text": "First [1] a search."}, []
    header = "tools: WebSearch\noutput: {type: array, items: {type: integer}}"
    calls(Say("[2]", served=[preface, SEARCH, FOUND]), header=header)
    assert json.loads(home.out) == [2]


def test_found_pages_count_toward_the_window_and_a_paused_search_can_be_summarized(home, calls):
    page = {"title": "Tide tables", "url": "https://example.org", "encrypted_content": "x" * 9000}
    big = {**FOUND[0], "content": [page]}, []
    searches = [Say("", "tool_use", use("Glob", pattern="*").calls, served=[SEARCH, big]) for _ in range(12)]
    too_long = Refuse(400, "invalid_request_error", "prompt is too long")
    home.write("prompts/models.yaml", "sonnet: {window: 30000}")
    home.write("prompts/doer.md", "---\ntools: WebSearch, Glob\n---\nROLE=doer")
    script = in_turn(*searches, Say("", "pause_turn", served=[SEARCH]), too_long, Say("Done."))
    home.scripts = {"doer": strictly(script, 30000), "": lambda asked, number: Say("Notes.")}
    home.agents("invoke", "doer", "Go.")
    assert len(home.asked("doer")) == 15 and 2 <= len(home.asked("")) <= 3
    assert "Tide tables" in home.asked("")[0].text and "xxx" not in home.asked("")[0].text


def test_other_servers_go_without_web_tools(home, calls, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    calls(header="tools: Read, WebSearch", flags=["--model", "openai:m"])
    assert home.sent[0].tools == ["Read"] and "runs without WebSearch" in home.err
