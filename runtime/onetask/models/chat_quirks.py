"""Changes to a chat request that some servers need. Each is made once a server's refusal has asked for it.

Going by the refusal, and not by the server's address or the model's name, also works behind a proxy.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

Body = dict[str, Any]
# Google documents this value for a tool call whose own signature is lost.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Quirk(NamedTuple):
    refusal: str  # a pattern for what the server says
    change: Callable[[Body], Body]


def _without(*keys: str) -> Callable[[Body], Body]:
    return lambda body: {key: value for key, value in body.items() if key not in keys}


def _in_replies(change: Callable[[Body], Body]) -> Callable[[Body], Body]:
    return lambda body: {
        **body,
        "messages": [change(turn) if turn["role"] == "assistant" else turn for turn in body["messages"]],
    }


def _rename_max_tokens(body: Body) -> Body:
    return {"max_completion_tokens" if key == "max_tokens" else key: value for key, value in body.items()}


def _no_reasoning_with_tools(body: Body) -> Body:
    return {**body, "reasoning_effort": "none"} if "tools" in body else body


def _any_json_object(body: Body) -> Body:
    """Asks only for JSON, since the prompt has the schema too. That mode cannot give a list or a plain value."""
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    rest = _without("response_format")(body)
    return {**rest, "response_format": {"type": "json_object"}} if schema.get("type") == "object" else rest


def _sign_calls(turn: Body) -> Body:
    calls = [{"extra_content": _NO_SIGNATURE, **call} for call in turn.get("tool_calls", ())]
    return {**turn, "tool_calls": calls} if calls else turn


# A complaint about one schema is no reason to give up all of them.
_NO_FORMAT = r"^(?!.*(invalid (json )?schema|grammar)).*(response.format|json_schema|json_object|json mode)"
MAX_COMPLETION_TOKENS = Quirk(r"use .?max_completion_tokens|max_tokens.? is not supported", _rename_max_tokens)
QUIRKS = (
    MAX_COMPLETION_TOKENS,  # OpenAI and Azure
    Quirk("reasoning_effort", _no_reasoning_with_tools),  # gpt-5.6
    Quirk(_NO_FORMAT, _any_json_object),  # DeepSeek
    Quirk(_NO_FORMAT, _without("response_format")),
    Quirk("seed", _without("seed")),
    Quirk("stream_options", _without("stream_options")),
    # A turn that is carried over a summary, or into --continue, has lost its reasoning.
    Quirk("thought.signature", _in_replies(_sign_calls)),  # Gemini
    Quirk("reasoning_content", _in_replies(lambda turn: {"reasoning_content": "", **turn})),  # DeepSeek
    Quirk("reasoning_(content|details)", _in_replies(_without("reasoning_content", "reasoning_details"))),
)


def with_quirks(body: Body, quirks: Collection[Quirk]) -> Body:
    for quirk in QUIRKS:
        body = quirk.change(body) if quirk in quirks else body
    return body


def quirk_for(said: str, body: Body, applied: Collection[Quirk]) -> Quirk | None:
    """Returns the next change to try after the server has said this of that body."""
    untried = (quirk for quirk in QUIRKS if quirk not in applied)
    return next((one for one in untried if re.search(one.refusal, said, re.I) and one.change(body) != body), None)
