"""One suite for all three ways to a model, through the public function."""

import asyncio
import base64
import json

import httpx
import pytest

from onetask import BadInput, OnetaskError, Stopped, invoke_subagent
from support.home import KEY, first, in_turn
from support.wire import Refuse, Say, data, use

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
SHAPE = "{type: object, required: [size], properties: {size: {type: integer, maximum: 5}, kind: {enum: [Bend, Hitch]}}}"


@pytest.fixture(params=["claude", "openai", "local"])
def ask(request, home, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    if request.param == "local":
        request.getfixturevalue("llama_server")
    model = {"claude": "sonnet", "openai": "openai:any", "local": "local:weights.gguf"}[request.param]

    def ask(script, header="tools: []"):
        home.write("prompts/agent.md", f"---\n{header}\n---\nROLE=agent")
        home.scripts["agent"] = script
        return asyncio.run(invoke_subagent("agent", "Tie one.", model=model))

    ask.usd = {"claude": 0.003, "openai": None, "local": 0}[request.param]
    return ask


claude_only = pytest.mark.parametrize("ask", ["claude"], indirect=True)
openai_only = pytest.mark.parametrize("ask", ["openai"], indirect=True)


def test_text_and_usage(home, ask):
    result = ask(in_turn(Say("A bowline.")), "tools: []\nmax_tokens: 77")
    assert (result.ok, result.text, result.data) == (True, "A bowline.", None)
    assert (result.usage.input_tokens, result.usage.output_tokens, result.usage.usd) == (1000, 100, ask.usd)
    [asked] = home.requests
    assert (asked.system, asked.body["max_tokens"], asked.body["stream"]) == ("ROLE=agent", 77, True)
    assert asked.text == "Tie one."


def test_data_is_validated_and_an_enum_gets_its_case_back(home, ask):
    result = ask(in_turn(data({"size": 3, "kind": "hitch"})), f"tools: []\noutput: {SHAPE}")
    assert result.data == {"size": 3, "kind": "Hitch"}
    assert set(home.requests[0].schema["properties"]) == {"size", "kind"}


@pytest.mark.parametrize("text", ['{"size": 6}', "Six.", "", '{"size": NaN}', "[" * 5000])
def test_a_reply_off_its_schema_is_reported_and_not_asked_for_again(home, ask, text):
    result = ask(in_turn(Say(text)), f"tools: []\noutput: {SHAPE}")
    assert (result.ok, result.data, len(home.requests)) == (False, None, 1)


def test_the_tool_loop_answers_every_call_and_shows_images(home, ask):
    home.write("knot.png", PNG)
    both = Say(
        "Looking.", "tool_use", [*use("Read", file_path="knot.png").calls, *use("Read", file_path="no.md").calls]
    )
    result = ask(in_turn(both, data({"size": 1})), f"tools: Read\noutput: {SHAPE}")
    assert (result.data, result.usage.input_tokens) == ({"size": 1}, 2000)
    last = home.requests[-1]
    assert last.tools == ["Read"] and "There is no file no.md" in last.result_texts[1]
    assert base64.b64encode(PNG).decode() in json.dumps(last.body)
    assert last.schema or '"maximum": 5' in last.text


@pytest.mark.parametrize("fault", ["truncated", "error", "cut", "stalled", "empty", "html"])
def test_a_broken_stream_is_tried_again_and_never_taken_for_a_reply(home, ask, fault):
    assert ask(in_turn(Say("Half", fault=fault), Say("Whole."))).text == "Whole."


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_each_retry_is_one_request(home, ask, status):
    assert ask(in_turn(Refuse(status), Refuse(status), Say("At last."))).text == "At last."
    assert len(home.requests) == 3


@pytest.mark.parametrize("stop", ["max_tokens", "refusal", "something_new"])
def test_a_reply_that_did_not_finish_is_no_success(ask, stop):
    result = ask(in_turn(Say("Half", stop)), "tools: []\nmax_tokens: 9")
    assert (result.ok, result.stop_reason) == (False, stop)


def test_a_tool_call_cut_short_is_not_run(home, ask):
    result = ask(
        in_turn(use("Write", "max_tokens", file_path="a.md", content="half of it")), "tools: Write\nmax_tokens: 9"
    )
    assert "max_tokens" in result.problems[0] and not (home.root / "a.md").exists()


def test_max_turns_ends_a_loop(home, ask):
    result = ask(lambda asked, number: use("Glob", pattern="*"), "max_turns: 3")
    assert (result.stop_reason, len(home.requests)) == ("max_turns", 3)


@pytest.mark.parametrize(
    ("refusal", "error", "advice"),
    [
        (Refuse(402, "billing_error"), Stopped, "Add credit"),
        (Refuse(429, "enforced_spend_limit_reached"), Stopped, "Add credit"),
        (Refuse(429, "rate_limit_error", "contract_spend_limit_reached"), Stopped, "Add credit"),
        (Refuse(429, "insufficient_quota"), Stopped, "Add credit"),
        (Refuse(400, message="You have reached your specified API usage limits"), Stopped, "Add credit"),
        (Refuse(400, message="Your credit balance is too low"), Stopped, "Add credit"),
        (Refuse(401), BadInput, "_API_KEY"),
        (Refuse(403), BadInput, "_API_KEY"),
        (Refuse(500, message="tools param requires --jinja flag"), OnetaskError, "--jinja"),
        (Refuse(404), BadInput, "Check the name"),
        (Refuse(400, message="prompt is too long: 9 tokens > 8 maximum"), BadInput, "too long for the model"),
        (Refuse(400, message="effort is not supported"), OnetaskError, "effort is not supported"),
    ],
)
def test_what_waiting_cannot_mend_stops_at_once_and_says_what_to_do(home, ask, refusal, error, advice):
    with pytest.raises(error, match=advice):
        ask(in_turn(refusal))
    assert len(home.requests) == 1


@claude_only
@pytest.mark.parametrize("stop", ["model_context_window_exceeded", "schema_enforcement_failed", None, "tool_use"])
def test_claudes_other_ways_not_to_finish(ask, stop):
    result = ask(in_turn(Say('{"size": 1}', stop)), f"tools: []\noutput: {SHAPE}")
    assert (result.ok, result.data) == (False, None)


@claude_only
def test_a_paused_turn_goes_on_with_its_thinking_unchanged(home, ask):
    result = ask(in_turn(Say("One, ", "pause_turn"), Say("", "pause_turn"), Say("two.", "stop_sequence")))
    assert (result.ok, result.text) == (True, "One, two.")
    turns = home.requests[-1].body["messages"]
    assert turns[1]["content"][0] == {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    assert turns[3]["content"] == turns[1]["content"][:1], "an empty text block is refused"
    assert turns[-1]["role"] == "user"


@claude_only
def test_claude_gets_a_reduced_schema_and_the_effort(home, ask):
    ask(in_turn(data({"size": 1})), f"tools: []\neffort: low\noutput: {SHAPE}")
    [asked] = home.requests
    assert asked.schema["properties"]["size"] == {"type": "integer", "description": '{"maximum": 5}'}
    assert asked.body["output_config"]["effort"] == "low" and KEY in str(asked.headers)
    assert asked.body.keys() == {"model", "max_tokens", "stream", "system", "messages", "output_config"}


@claude_only
def test_a_free_form_map_goes_in_the_prompt_rather_than_come_back_empty(home, ask):
    result = ask(in_turn(Say('```json\n{"any": 1}\n```')), "tools: []\noutput: {type: object}")
    assert result.data == {"any": 1}
    assert home.requests[0].schema is None and '{"type": "object"}' in home.requests[0].text


@claude_only
def test_a_broken_stream_is_still_paid_for(ask):
    assert ask(in_turn(Say("Half", fault="truncated"), Say("Whole."))).usage.input_tokens == 2000


@claude_only
def test_an_error_never_repeats_the_key(ask):
    with pytest.raises(BadInput) as caught:
        ask(in_turn(Refuse(401, message=f"{KEY} is wrong")))
    assert KEY not in str(caught.value)


@openai_only
def test_a_server_that_says_stop_after_tool_calls_is_understood(home, ask):
    assert ask(in_turn(use("Glob", "end_turn", pattern="*"), Say("Done.")), "tools: Glob").text == "Done."


@openai_only
def test_a_stated_window_guards_a_server_that_would_cut_in_silence(home, ask):
    home.write("prompts/models.yaml", '"openai:any": {window: 3}')
    with pytest.raises(BadInput, match="its window of 3"):
        ask(in_turn())
    assert home.requests == []


def test_retry_after_is_waited_for_and_patience_ends(home):
    home.scripts["lister"] = first(Refuse(429, headers={"retry-after": "0.3"}))
    home.run("--milestone", "m1")
    assert "trying again in 0.3 s" in home.err
    home.scripts["scribe"] = lambda asked, number: Refuse(429, headers={"retry-after": "60"})
    home.run("--patience", "1", exits=4)
    assert "rate_limited" in home.err and "Next: agents run guide" in home.out


def test_with_no_way_to_a_model_the_ways_are_named(home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    home.run(exits=2)
    assert all(way in home.err for way in ("ANTHROPIC_API_KEY", "OPENAI_BASE_URL", "--model local"))
    assert not (home.root / "workspaces/guide.record.jsonl").exists()


def test_a_refused_image_ends_the_turn_and_any_other_refusal_stops_the_call(home, ask):
    home.write("knot.png", PNG)
    script = in_turn(use("Read", file_path="knot.png"), Refuse(400), use("Glob", pattern="*"), Refuse(400))
    assert ask(script, "tools: Read, Glob").stop_reason == "request_refused"
    with pytest.raises(OnetaskError, match="refused the request"):
        ask(script, "tools: Read, Glob")


@openai_only
@pytest.mark.parametrize("usage", [{}, {"usage": {"prompt_tokens": None, "completion_tokens": None}}])
def test_a_server_that_neither_streams_nor_counts_is_understood_and_estimated(home, ask, usage):
    call = {"id": "a", "function": {"name": "Glob", "arguments": {"pattern": "*/*/brief.md"}}}
    messages = iter([{"tool_calls": [call]}, {"content": "<think>Hm.</think>\nDone."}])

    def whole(request):
        home.requests.append(request.content)
        return httpx.Response(200, json={"choices": [{"message": next(messages), "finish_reason": "eos"}], **usage})

    home.router["chat"].mock(side_effect=whole)
    result = ask(None, "tools: Glob")
    assert result.text == "Done." and b"workspaces/guide/brief.md" in home.requests[1]
    assert result.usage.input_tokens > 0 < result.usage.output_tokens


@openai_only
def test_max_tokens_is_fitted_to_the_window(home, ask):
    said = "This model's maximum context length is 8192 tokens. You requested 16100 tokens (100 in the messages)"
    assert ask(in_turn(Refuse(400, message=said), Say("Fits."), Say("Fits."))).ok
    home.write("prompts/models.yaml", '"openai:any": {window: 1000}')
    assert ask(home.scripts["agent"]).ok
    assert [asked.body["max_tokens"] for asked in home.requests] == [16000, 8092, 994]


@openai_only
def test_a_grammar_is_spared_what_it_cannot_compile(home, ask):
    shape = "{type: array, maxItems: 5000, minItems: 1, items: {type: string, pattern: a, maxLength: 9}}"
    assert not ask(in_turn(data(["b"])), f"tools: []\noutput: {shape}").ok
    assert home.requests[0].schema == {"type": "array", "minItems": 1, "items": {"type": "string", "maxLength": 9}}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANTHROPIC_API_KEY", "key\r"),
        ("ANTHROPIC_API_KEY", "“key”"),
        ("ANTHROPIC_BASE_URL", "127.0.0.1:9"),
        ("ANTHROPIC_BASE_URL", "http://127.0.0.1:port"),
    ],
)
def test_a_mangled_key_or_address_is_not_taken_for_an_outage(home, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert home.run(exits=2) == []
    assert name in home.err


def test_a_project_can_change_just_a_price(home):
    home.write("prompts/models.yaml", "sonnet: {price: {input: 1000, output: 0}}")
    home.run("--milestone", "m1")
    assert "Cost: $1.00" in home.out and home.sent[0].body["model"] == "claude-sonnet-5-6"


def test_python_is_warned_of_a_tool_that_does_not_exist(home):
    home.write("prompts/agent.md", "---\ntools: Reed\n---\n")
    with pytest.warns(UserWarning, match="Did you mean 'Read'"):
        asyncio.run(invoke_subagent("agent"))
