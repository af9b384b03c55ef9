"""What each kind of server is sent. Nothing here imports the SDK, so a request can be shown without its cost."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from onetask.models import cache
from onetask.models.catalog import Model
from onetask.models.chat_body import chat_body
from onetask.models.protocol import Request
from onetask.schema import Schema
from onetask.schema.adapt import for_claude, tighten


def needs_schema_in_prompt(model: Model, schema: Schema, with_tools: bool) -> bool:
    """Whether the model would otherwise not see the schema."""
    if model.backend == "claude":
        return for_claude(schema) is None
    # The other servers make a grammar of it, which hides its descriptions. A tiny model can follow only the grammar.
    return with_tools or model.backend == "openai" or model.longest_text is None


def fitted(model: Model, request: Request) -> Request:
    if model.backend == "embedded" and request.schema and model.longest_text:
        return replace(request, schema=tighten(request.schema, model.longest_text))
    if model.backend != "embedded" and model.window:  # some servers would cut a long prompt in silence
        return request.within(model.window, request.estimated_tokens)
    return request


def body_for(model: Model, request: Request) -> dict[str, Any]:
    request = fitted(model, request)
    return claude_body(request, bool(model.cloud)) if model.backend == "claude" else chat_body(request)


def claude_body(request: Request, on_cloud: bool = False) -> dict[str, Any]:
    body: dict[str, Any] = {"model": request.model, "max_tokens": request.max_tokens, "stream": True}
    if request.tools:
        body["tools"] = [
            tool.served or {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in request.tools
        ]
    config: dict[str, Any] = {"effort": request.effort} if request.effort else {}
    if request.schema and (reduced := for_claude(request.schema)):
        config["format"] = {"type": "json_schema", "schema": reduced}
    return {**body, **cache.marked(request, on_cloud), **({"output_config": config} if config else {})}
