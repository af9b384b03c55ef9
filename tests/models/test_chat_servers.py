"""The habits of OpenAI-compatible servers. Each mock answers as that server's documentation or users say it does."""

import json

import pytest

from support.home import in_turn
from support.wire import Refuse, Say, Wire, chunks, data

SHAPE = "output: {type: object, required: [size], properties: {size: {type: integer}}}"
SIGNED = {"google": {"thought_signature": "c2ln"}}


@pytest.fixture
def ask(home, monkeypatch):
    """Runs an agent against the script, and returns what it printed."""
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")

    def ask(script, header="tools: []", *flags, exits=0):
        home.write("prompts/doer.md", f"---\n{header}\n---\nROLE=doer")
        home.scripts["doer"] = script
        home.agents("invoke", "doer", "Go.", "--model", "openai:any", *flags, exits=exits)
        return home.out.strip() if exits == 0 else " ".join(home.err.split())

    return ask


def look(**more):
    function = {"name": "Glob", "arguments": '{"pattern": "*"}'}
    return {"tool_calls": [{"index": 0, "id": "a", "function": function, **more}]}


def replies(asked):
    return [turn for turn in asked.body["messages"] if turn["role"] == "assistant"]


def test_gpt_is_told_not_to_reason_once_it_refuses_tools(home, ask):
    def script(asked, number):
        if asked.body.get("reasoning_effort") != "none":
            return Refuse(400, message="Function tools with reasoning_effort are not supported for gpt-5.6")
        return Say("Done.") if asked.turn else chunks(look())

    assert ask(script, "tools: Glob") == "Done." and len(home.sent) == 3


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
def test_azure_keeps_its_api_version_and_gets_the_newer_name_for_max_tokens(home, ask, monkeypatch, path):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:9{path}?api-version=2026-01-01")
    monkeypatch.setenv("OPENAI_API_KEY", "azure-key")
    said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    assert ask(lambda asked, number: Refuse(400, message=said) if "max_tokens" in asked.body else Say("Hi.")) == "Hi."
    assert str(home.router.calls.last.request.url) == "http://127.0.0.1:9/v1/chat/completions?api-version=2026-01-01"
    assert (home.sent[-1].body["max_completion_tokens"], home.sent[-1].headers["api-key"]) == (16000, "azure-key")


@pytest.mark.parametrize("taken", ["json_object", None])
def test_a_server_without_json_schema_gets_the_next_best_format(home, ask, taken):
    def script(asked, number):
        is_taken = asked.body.get("response_format", {}).get("type") == taken
        return data({"size": 2}) if is_taken else Refuse(400, message="This response_format type is unavailable now")

    assert json.loads(ask(script, f"tools: []\n{SHAPE}")) == {"size": 2}
    assert home.sent[-1].text.count('"size": {') == 1


def test_reasoning_and_signatures_go_back_with_their_call_after_a_resume(home, ask):
    pieces = [{"type": "reasoning.text", "text": "Lo"}, {"type": "reasoning.text", "text": "ok.", "signature": "s"}]
    thoughts = [{"reasoning_content": one["text"], "reasoning_details": [one]} for one in pieces]
    script = in_turn(chunks(*thoughts, look(extra_content=SIGNED)), Refuse(402), Say("Done."))
    ask(script, "tools: Glob", exits=4)
    assert ask(script, "tools: Glob") == "Done."
    [turn] = replies(home.sent[0])
    assert (turn["reasoning_content"], turn["tool_calls"][0]["extra_content"]) == ("Look.", SIGNED)
    assert turn["reasoning_details"] == [{"type": "reasoning.text", "text": "Look.", "signature": "s"}]


@pytest.mark.parametrize("wanted", ["reasoning_content", "thought_signature"])
def test_a_continued_conversation_gets_a_placeholder_for_its_lost_reasoning(home, ask, wanted):
    ask(in_turn(chunks({"reasoning_content": "Hm."}, look(extra_content=SIGNED)), Say("Done.")), "tools: Glob")

    def script(asked, number):
        return Say("More.") if wanted in json.dumps(replies(asked)[0]) else Refuse(400, message=f"Missing {wanted}")

    assert ask(script, "tools: Glob", "--continue") == "More."


def test_reasoning_is_left_out_for_a_server_that_refuses_it(ask):
    def script(asked, number):
        if not asked.turn:
            return chunks({"reasoning_content": "Hm."}, look())
        is_there = "reasoning_content" in replies(asked)[0]
        return Refuse(400, message="property 'reasoning_content' is unsupported") if is_there else Say("Done.")

    assert ask(script, "tools: Glob") == "Done."


def test_mistrals_parts_are_read_without_their_thinking(ask):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    reply = chunks({"content": [thought]}, {"content": [thought, {"type": "text", "text": "A "}]}, {"content": "bend."})
    refusal = Wire({"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}}, 422)
    assert ask(in_turn(refusal, reply)) == "A bend."


@pytest.mark.parametrize(
    "thought",
    [
        "Hm.\n</think>\n\n",
        "Hm.</think>",
        "Hm. </think>\n",
        "<think>Hm.</think>\n",
        "Hm. </think>",
        "Hm. </think> ",
        "Try ```py\nx\n no.\n</think>\n\n",
        "Is `</think>` a tag?</think>",
        "```\nx\n```</think>",
    ],
)
def test_thinking_is_removed_with_or_without_its_opening_tag(ask, thought):
    assert ask(in_turn(Say(f"{thought}A bend."))) == "A bend."


@pytest.mark.parametrize(
    "text",
    [
        "It ends with `</think>` and answers.",
        "It ends with </think> and answers.",
        "It ends with `so. </think>Yes` and answers.",
        'It ends with "</think>".',
        "Like this:\n\n    </think>\n\nIt ends there.",
        "It writes <think>so</think> first.",
        "Like this:\n```\nHm.\n</think>\n```",
        '{"sample": "Hm.</think>Yes."}',
    ],
)
def test_a_text_about_the_tag_stays_whole(ask, text):
    assert ask(in_turn(Say(text))) == text


def vllm(prompt, window, reply):
    def script(asked, number):
        cap = asked.body["max_tokens"]
        said = (
            f"This model's maximum context length is {window} tokens. However, you requested {cap} output tokens "
            f"and your prompt contains at least {max(window - cap + 1, 1)} input tokens."
        )
        return Refuse(400, message=said) if prompt + cap > window else reply

    return script


@pytest.mark.parametrize(("prompt", "window"), [(10, 8192), (1000, 16384), (15000, 16384)])
def test_vllms_least_size_is_not_taken_for_the_prompts(home, ask, prompt, window):
    assert ask(vllm(prompt, window, Say("Fits."))) == "Fits."
    assert home.sent[-1].body["max_tokens"] >= (window - prompt) // 2 and len(home.sent) < 7


def test_a_prompt_that_fills_vllms_window_is_too_long(ask):
    assert "too long for the model" in ask(vllm(9000, 8192, None), exits=2)


def test_a_reply_that_reaches_the_windows_end_is_not_asked_for_with_more_room(home, ask):
    assert "window ended" in ask(vllm(10, 8192, Say("Half", "max_tokens")), exits=1) and len(home.sent) == 2


def behind_openrouter(raw):
    return Wire({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}}}, 400)


@pytest.mark.parametrize(
    ("reply", "exits", "said"),
    [
        (Wire([{"error": {"code": 400, "message": "No such field."}}], 400), 1, "(400): No such field. "),
        (Wire([{"error": {"code": 400, "message": "API key not valid."}}], 400), 2, "Check OPENAI_API_KEY"),
        (behind_openrouter('{"error": {"message": "No such field"}}'), 1, "returned error: No such field. "),
        (behind_openrouter("prompt is too long: 9 tokens > 8 maximum"), 2, "too long for the model"),
    ],
)
def test_a_wrapped_error_is_shown_and_sorted_by_its_reason(ask, reply, exits, said):
    assert said in ask(in_turn(reply), exits=exits)


def test_an_error_within_a_choice_is_tried_again(ask):
    failed = Wire([{"choices": [{"delta": {"content": "Half"}, "error": {"code": 502, "message": "Gone"}}]}])
    assert ask(in_turn(failed, chunks({"content": "Half"}, finish="error"), Say("Whole."))) == "Whole."
