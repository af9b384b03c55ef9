"""A request as OpenAI's chat completions take it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from onetask.models.protocol import Block, Message, Request
from onetask.schema.adapt import for_grammar


def chat_body(request: Request) -> dict[str, Any]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    body: dict[str, Any] = {
        "model": request.model,
        "messages": [*system, *(turn for message in request.messages for turn in _turns(message))],
        "max_tokens": request.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.seed is not None:
        body["seed"] = request.seed
    if request.tools:  # a grammar would rule out tool calls, so with tools the prompt alone carries the schema
        functions = [
            {"name": t.name, "description": t.description, "parameters": t.input_schema} for t in request.tools
        ]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    elif request.schema:
        shape = {"name": "reply", "schema": for_grammar(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    return body


def _turns(message: Message) -> Iterator[dict[str, Any]]:
    blocks = message["content"]
    if message["role"] == "assistant":
        yield _reply(blocks)
        return
    said = [block for block in blocks if block["type"] != "tool_result"]
    for result in (block for block in blocks if block["type"] == "tool_result"):
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": _text(result["content"])}
        said += [block for block in result["content"] if block["type"] == "image"]  # a tool turn holds only text
    if any(block["type"] == "image" for block in said):
        yield {"role": "user", "content": [_part(block) for block in said]}
    elif said:
        yield {"role": "user", "content": _text(said)}


def _reply(blocks: list[Block]) -> dict[str, Any]:
    """An earlier reply, with the reasoning and signatures that its server wants back."""
    thinking = next((block for block in blocks if block["type"] == "thinking"), {})
    extra = thinking.get("extra_content", {})
    calls = [
        {"id": b["id"], "type": "function", "function": {"name": b["name"], "arguments": json.dumps(b["input"])}}
        | ({"extra_content": extra[b["id"]]} if b["id"] in extra else {})
        for b in blocks
        if b["type"] == "tool_use"
    ]
    turn = {"role": "assistant", "content": _text(blocks), **thinking.get("echo", {})}
    return {**turn, "tool_calls": calls} if calls else turn


def _text(blocks: list[Block]) -> str:
    return "\n\n".join(block["text"] for block in blocks if block["type"] == "text")


def _part(block: Block) -> dict[str, Any]:
    if block["type"] == "text":
        return {"type": "text", "text": block["text"]}
    source = block["source"]
    return {"type": "image_url", "image_url": {"url": f"data:{source['media_type']};base64,{source['data']}"}}
