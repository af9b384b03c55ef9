"""A stream that stays open and brings nothing ends in time, and a broken one is still counted."""

import asyncio
import json

import httpx
import pytest

from onetask.models import faults
from support.home import FLOW, in_turn
from support.wire import Say, chunks, encode, event_text

START = {"type": "message_start", "message": {"usage": {"input_tokens": 1000}}}
THINKING = {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}}
PING = event_text({"type": "ping"})
EMPTY_THOUGHT = event_text({"type": "content_block_delta", "index": 0, "delta": {"thinking": ""}})


@pytest.fixture
def ask(home, monkeypatch):
    """Runs one step against a server that sends these pieces, a few milliseconds apart, and then `idle` for ever."""
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    for name, seconds in {"SHORTEST_SILENCE": 0.3, "SHORTEST_THINKING": 1.5, "_CLOSING_SECONDS": 0.1}.items():
        monkeypatch.setattr(faults, name, seconds)

    def ask(model, pieces, idle, exits):
        class Endless(httpx.AsyncByteStream):
            async def __aiter__(self):
                for piece in pieces:
                    yield piece.encode()
                    await asyncio.sleep(0.02)
                while True:
                    yield idle.encode()
                    await asyncio.sleep(0.02)

        headers = {"content-type": "text/event-stream"}
        home.router["chat"].mock(side_effect=lambda request: httpx.Response(200, headers=headers, stream=Endless()))
        home.write(FLOW, "milestones: {m1: [{step: s, agent: scribe, writes: a.md}]}")
        home.run("--model", model, "--patience", "0", exits=exits)

    return ask


@pytest.mark.parametrize(
    ("model", "events", "idle"),
    [
        ("sonnet", [], PING),
        ("sonnet", [START], PING),
        ("sonnet", [START, THINKING], EMPTY_THOUGHT),
        ("openai:any", [], ": keep-alive\n\n"),
        ("openai:any", [], event_text({"choices": [{"delta": {"content": ""}}]})),
    ],
)
def test_a_stream_that_brings_nothing_is_an_outage(home, ask, monkeypatch, model, events, idle):
    monkeypatch.setattr(faults, "SHORTEST_SILENCE", 0.15)
    monkeypatch.setattr(faults, "SHORTEST_THINKING", 0.2)
    ask(model, list(map(event_text, events)), idle, exits=4)
    assert "sent no more of the reply" in " ".join(home.err.split())


def test_hidden_thinking_gets_longer_and_a_whole_reply_is_kept_though_its_stream_stays_open(home, ask):
    start, thinking, rest = encode("/messages", Say("Done."))[2].decode().split("\n\n", 2)
    ask("sonnet", [f"{start}\n\n{thinking}\n\n", *[PING] * 30, rest], PING, exits=0)
    assert home.read("workspaces/guide/a.md") == "Done.\n"


def test_a_model_that_streams_its_reasoning_is_not_cut_off(home, ask):
    reply = chunks(*[{"reasoning": "Hm. "}] * 30, {"content": "Done."})
    ask("openai:any", list(map(event_text, reply.body)), ": keep-alive\n\n", exits=0)
    assert home.read("workspaces/guide/a.md") == "Done.\n"


@pytest.mark.parametrize("model", ["sonnet", "openai:any"])
@pytest.mark.parametrize("fault", ["cut", "error", "truncated"])
def test_the_output_of_a_broken_stream_is_counted(home, monkeypatch, model, fault):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    home.scripts["scribe"] = in_turn(Say("x" * 3000, fault=fault), Say("Whole."))
    home.agents("invoke", "scribe", "Go.", "--model", model, "--json")
    usage = json.loads(home.out)["usage"]
    assert usage["output_tokens"] >= 1100 and usage["input_tokens"] > 1000
