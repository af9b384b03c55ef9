"""Spans, as a collector on loopback receives them."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from onetask import tracing
from onetask.models import Model, Reply, Request, Usage
from support.batches import serving_batches
from support.collector import collecting
from support.home import KEY, REPOSITORY, by_results, failing, first, wait_until
from support.library import NAMES, shelve
from support.sockets import in_a_process
from support.standin import serving
from support.wire import Refuse, Say, together, use

ENDPOINT, CONTENT = "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
CHAT = "chat claude-"
SAID = ("knots", "Knots", "ROLE=", "ITEM=", "Version 1", "I read it", "It helps", "Complaint", "Hm.", KEY)


@pytest.fixture
def collector(monkeypatch):
    with collecting() as made:
        monkeypatch.setenv(ENDPOINT, made.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield made


@pytest.fixture
def spans(collector):
    """For work in this process, which has no exit to flush at."""

    def spans(start=""):
        tracing.own_provider().force_flush()
        return collector.spans(start)

    yield spans
    if provider := tracing.own_provider():
        provider.shutdown()
    tracing._started.cache_clear()


def apart(home, *arguments):
    with in_a_process(home, *arguments, text=True) as process:
        out, err = process.communicate(timeout=60)
    assert process.returncode == 0, err
    return out, err


def program(home, script):
    with serving(home.answer) as url:
        env = {**os.environ, "ANTHROPIC_BASE_URL": url}
        return subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, check=True)


def test_a_run_is_one_tree_with_no_text_in_it(home, collector, spans, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=sailors")
    home.scripts["critic p1"] = first(failing)
    home.run("--workspace", "guide")
    (run,), chats = spans("invoke_workflow"), spans(CHAT)
    assert "Spans" not in caplog.text
    assert Counter(chat.parent.path for chat in chats) == {
        "invoke_workflow guide > step list > invoke_agent lister": 1,
        "invoke_workflow guide > step page > invoke_agent scribe": 3,
        "invoke_workflow guide > gate page-review > invoke_agent page-review": 3,
        "invoke_workflow guide > gate whole-review > invoke_agent whole-review": 1,
    }
    assert len(chats) == len(home.requests) and len(collector.spans()) == 1 + 3 * len(chats)
    assert {span.raw.trace_id for span in collector.spans()} == {run.raw.trace_id}
    assert not any(span.is_error or span.raw.events for span in collector.spans())
    assert (run["onetask.workspace"], run["onetask.status"], run["gen_ai.agent.name"]) == ("guide", "done", "guide")
    assert run["onetask.cost_usd"] == pytest.approx(sum(chat["onetask.cost_usd"] for chat in chats))
    rounds = [gate for gate in collector.spans("gate") if gate["onetask.unit"] == "page-review/p1"]
    said = [(gate["onetask.round"], gate["onetask.verdict"], gate["onetask.score"]) for gate in rounds]
    assert said == [(1, "revise", 4), (2, "pass", 9)]
    model = home.requests[0].body["model"]
    assert (chats[0].name, chats[0].raw.kind) == (f"chat {model}", chats[0].raw.SPAN_KIND_CLIENT)
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": model,
        "gen_ai.output.type": "json",
        "gen_ai.response.finish_reasons": ["end_turn"],
        "gen_ai.usage.input_tokens": 1000,
        "gen_ai.usage.output_tokens": 100,
        "server.address": "127.0.0.1",
    }
    assert {name: chats[0].get(name) for name in expected} == expected
    assert (run.resource["service.name"], collector.headers["x-team"]) == ("onetask", "sailors")
    assert collector.heard(*SAID, str(home.root)) == []


def test_tools_and_subagents_nest_and_keep_their_words_to_themselves(home, calls, collector, spans):
    home.write("prompts/helper.md", "---\ntools: []\n---\nROLE=helper")
    task, read = (
        use("Task", subagent_type="helper", prompt="Whisper."),
        use("Read", file_path="workspaces/guide/brief.md"),
    )
    calls(
        read, use("Read", file_path="absent.md"), use("Tell them a secret"), together(task), header="tools: Read, Task"
    )
    assert [(tool.name, tool.get("error.type")) for tool in spans("execute_tool")] == [
        ("execute_tool Read", None),
        ("execute_tool Read", "tool_error"),
        ("execute_tool _OTHER", "tool_error"),
        ("execute_tool Task", None),
    ]
    assert spans("execute_tool")[0]["gen_ai.tool.call.id"] == read.calls[0][0]
    doer, helper = spans("invoke_agent")
    assert helper.path == "invoke_agent doer > execute_tool Task > invoke_agent helper"
    assert (doer["gen_ai.usage.input_tokens"], doer.is_error) == (6000, False)
    assert collector.heard(*SAID, "brief.md", "absent", "secret", "Whisper", "Done.") == []


@pytest.mark.parametrize(("value", "is_sent"), [("SPAN_ONLY", True), ("true", True), ("EVENT_ONLY", False)])
def test_content_is_sent_to_those_who_opt_in(calls, collector, spans, monkeypatch, value, is_sent):
    monkeypatch.setenv(CONTENT, value)
    calls(use("Read", file_path="workspaces/guide/brief.md", note="\ud800"), header="tools: Read")
    (tool,), last = spans("execute_tool"), spans(CHAT)[-1]
    assert bool(collector.heard("ROLE=doer", "brief.md", "Done.")) == is_sent
    if is_sent:
        assert json.loads(tool["gen_ai.tool.call.arguments"])["file_path"] == "workspaces/guide/brief.md"
        kinds = [[part["type"] for part in one["parts"]][-1] for one in json.loads(last["gen_ai.input.messages"])]
        assert kinds == ["text", "tool_call", "tool_call_response"] and tool["gen_ai.tool.call.result"]
        assert json.loads(last["gen_ai.output.messages"])[0]["parts"][-1] == {"type": "text", "content": "Done."}


def test_an_error_is_only_named_and_a_replayed_call_is_no_call(home, step, collector, spans):
    refusal = first(Refuse(400, "invalid_request_error", "Unspeakable."))
    tries = iter([1, 2])
    step(
        use("Write", file_path="site/a.md", content="A"), lambda asked: refusal(asked, next(tries)), header="", exits=1
    )
    assert [span.name.split()[0] for span in spans() if span.get("error.type") == "Unacceptable"] == [
        *("invoke_workflow", "step", "invoke_agent", "chat")
    ]
    assert collector.heard("Unspeakable") == []
    collector.bodies.clear()
    home.run()
    assert (len(spans(CHAT)), spans("execute_tool")) == (1, [])
    assert spans("invoke_workflow")[0]["onetask.cost_usd"] == spans(CHAT)[0]["onetask.cost_usd"]


def test_a_pause_is_no_error_and_each_run_is_a_trace(home, spans):
    home.scripts["critic p1"], home.scripts["scribe p2"] = failing, first(Say("No steps."))
    home.run("--budget", "0.001", exits=4)
    home.run("--budget", "9", exits=3)
    stopped, paused = spans("invoke_workflow")
    assert (stopped["onetask.status"], stopped["error.type"], paused["onetask.status"]) == (
        "stopped",
        "budget",
        "paused",
    )
    assert not any(span.is_error for span in spans() if span.raw.trace_id == paused.raw.trace_id)
    steps = [one for one in spans("step") if one["onetask.unit"] == "page/p2" and not one.is_error]
    assert [(one["onetask.attempt"], one["onetask.status"]) for one in steps] == [(1, "rejected"), (2, "done")]


def test_a_retried_call_is_one_span_with_all_that_was_billed(home, spans):
    home.scripts["lister"] = first(Say("Cut", fault="truncated"))
    home.run("--milestone", "m1")
    assert [(chat["gen_ai.usage.input_tokens"], chat.is_error) for chat in spans(CHAT)] == [(2000, False)]


@pytest.mark.parametrize(
    ("backend", "cloud", "provider"),
    [("claude", "bedrock", "aws.bedrock"), ("claude", "vertex", "gcp.vertex_ai"), ("openai", None, "openai")],
)
def test_the_provider_is_named_and_cached_tokens_are_input(spans, monkeypatch, backend, cloud, provider):
    model = Model("m", backend, "m-1", cloud=cloud)
    monkeypatch.setenv(f"{model.prefix}_BASE_URL", "http://ana:secret@127.0.0.1:9/v1")
    with tracing.agent("a", model), tracing.chat(model, Request("m-1", "", [], 10)) as span:
        span.replied(Reply([], "end_turn", Usage(1, 20, 300, 4000, None)))
    (chat,) = spans("chat")
    counts = [chat[f"gen_ai.usage.{name}_tokens"] for name in ("input", "cache_read.input", "cache_write.input")]
    assert (chat["gen_ai.provider.name"], counts) == (provider, [4301, 300, 4000]) and "onetask.cost_usd" not in chat
    assert (chat["server.address"], chat["server.port"]) == ("127.0.0.1", 9)


@pytest.mark.parametrize(
    ("name", "value", "notice"),
    [
        (ENDPOINT, "", None),
        ("OTEL_SDK_DISABLED", "TRUE", None),
        ("OTEL_TRACES_EXPORTER", "none", None),
        ("OTEL_TRACES_EXPORTER", "zipkin", "there is no exporter 'zipkin'"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "-1", "an OTEL_ variable cannot be used"),
        ("OTEL_SERVICE_NAME", "the extra is missing", "[tracing]"),
    ],
)
def test_the_work_goes_on_where_tracing_is_off(home, collector, spans, monkeypatch, caplog, name, value, notice):
    monkeypatch.setenv(name, value)
    if notice == "[tracing]":
        monkeypatch.setitem(sys.modules, "onetask.tracing.export", None)
    home.run("--milestone", "m1")
    assert tracing.own_provider() is None and collector.bodies == []
    told = [record.getMessage() for record in caplog.records if record.name == "onetask"]
    assert [notice in one for one in told] == [True] * bool(notice)


@pytest.mark.slow
def test_runs_side_by_side_keep_to_their_own_traces(lab, spans):
    lab.suite(agent=None, workflow="guide", delivers="pages/", arms={"old": {}}, cases={"a": "CASE=a", "b": "CASE=b"})
    lab.eval()
    calls = Counter(chat.raw.trace_id for chat in spans(CHAT))
    assert [(calls[run.raw.trace_id], run.parent) for run in spans("invoke_workflow")] == [(6, None)] * 2


@pytest.mark.slow
def test_workspaces_that_share_a_batch_in_economy_keep_to_their_own_traces(home, collector, spans, monkeypatch):
    shelve(home)
    home.router.stop()  # these calls go over a real socket
    monkeypatch.setattr("onetask.models.batches._FIRST_POLL_SECONDS", 0.005)
    with serving_batches(home.answer) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        home.agents("batch", "guide", "briefs", "--economy", "--milestone", "m1")
    runs = {run.raw.trace_id: run["onetask.workspace"] for run in spans("invoke_workflow")}
    costs = sorted((runs[chat.raw.trace_id], chat["onetask.cost_usd"]) for chat in collector.spans(CHAT))
    assert costs == [(name, 0.0015) for name in NAMES] and server.sizes == [3] and not collector.heard("TOPIC", KEY)


BURST = """
from onetask import tracing
with tracing.workflow("w", "w"):
    for number in range({count}):
        with tracing.step("s", "u" * {size}, 1):
            pass
"""


@pytest.mark.slow
def test_a_burst_reaches_a_slow_collector_whole(home, collector, monkeypatch):
    """As when Ctrl-C ends every open span of a large batch. Sending takes longer than the exit's wait for an answer."""
    collector.seconds = 0.25
    assert program(home, BURST.format(count=6000, size=1)).stderr == "" and len(collector.spans()) == 6001
    monkeypatch.setenv("OTEL_BSP_MAX_QUEUE_SIZE", "512")
    assert "Raise OTEL_BSP_MAX_QUEUE_SIZE" in program(home, BURST.format(count=6000, size=1)).stderr


@pytest.mark.slow
def test_large_spans_go_in_requests_that_a_collector_takes(home, collector):
    program(home, BURST.format(count=100, size=300_000))
    assert len(collector.spans()) == 101 and max(map(len, collector.bodies)) < 4_100_000


@pytest.mark.slow
def test_nothing_of_opentelemetry_is_imported_by_default(home):
    """On a server of the user's own, since the anthropic SDK imports the API for itself."""
    script = "import os, sys; from onetask.cli import execute\n"
    script += "os.environ['OPENAI_BASE_URL'] = os.environ['ANTHROPIC_BASE_URL'] + '/v1'\n"
    script += "assert execute('run guide --model openai:m'.split()) == 0; print(*sys.modules)"
    assert "opentelemetry" not in program(home, script).stdout and len(home.requests) == 6


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["refuses", "hangs", "401"])
def test_a_dead_collector_costs_one_notice_and_a_short_wait(home, collector, monkeypatch, fault):
    collector.status, asked_at = 401, []
    home.scripts["scribe"] = lambda asked, number: asked_at.append(time.monotonic())
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "10")
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if fault == "hangs":
            dead.listen()
        if fault != "401":
            monkeypatch.setenv(ENDPOINT, f"http://127.0.0.1:{dead.getsockname()[1]}")
        out, err = apart(home, "invoke", "scribe", "Go.", "--json")
    assert time.monotonic() - asked_at[0] < 6 and json.loads(out)["stop_reason"] == "end_turn"
    (notice,) = [line for line in err.splitlines() if "scribe" not in line and "tokens" not in line]
    assert notice.startswith("Spans were lost") and ("answered 401" in notice) == (fault == "401")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_sends_its_spans(home, collector, number):
    over = threading.Event()
    home.scripts["editor"] = lambda asked, number: over.wait(60) and None
    with in_a_process(home, "run", "guide") as process:
        wait_until(lambda: home.asked("editor"))
        process.send_signal(number)
        assert process.wait(30) == 130
        over.set()
    cut = [span.name.split()[0] for span in collector.spans() if span.get("onetask.status") == "interrupted"]
    assert cut == ["invoke_workflow", "gate", "invoke_agent", "chat"] and len(collector.spans("chat")) == 6


@pytest.mark.slow
def test_the_console_is_standard_error(home, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "console")
    monkeypatch.setenv("OTEL_SERVICE_NAME", "harbour")
    out, err = apart(home, "invoke", "scribe", "Go.", "--json")
    assert json.loads(out) and '"invoke_agent scribe"' in err and '"harbour"' in err


COMMAND = 'from onetask.cli import execute; assert execute(["invoke", "doer", "Go."]) == 0'
HOST = """
import os
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from onetask.cli import execute

trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
del os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"]
with provider.get_tracer("host").start_as_current_span("request"):
    assert execute(["invoke", "doer", "Go."]) == 0
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_hosted", [False, True])
def test_the_sdks_add_no_spans_even_to_a_hosts_provider(home, collector, monkeypatch, is_hosted):
    monkeypatch.setenv("ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE", "content")
    server = {"command": sys.executable, "args": [str(REPOSITORY / "tests/support/mcp_server.py")]}
    home.write(".mcp.json", json.dumps({"mcpServers": {"sums": server}}))
    home.write("prompts/doer.md", "---\ntools: mcp__sums\n---\nROLE=doer")
    home.scripts["doer"] = by_results(use("mcp__sums__add", a="seven"))
    monkeypatch.setattr("onetask.cli.terminal.ask_consent", lambda permissions: True)
    home.agents("invoke", "doer", "Go.", "--model", "openai:unreachable", exits=2)  # only the consent is remembered
    program(home, HOST if is_hosted else COMMAND)
    names = [span.name.split()[0] for span in collector.spans()]
    assert names == ["request"] * is_hosted + ["invoke_agent", "chat", "execute_tool", "chat"]
    assert collector.spans("execute_tool")[0].path.startswith("request > ") == is_hosted
    assert collector.heard("seven", *SAID) == []
