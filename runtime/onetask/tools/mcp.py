"""Offers an MCP server's tools to agents, through the official SDK."""

import asyncio
import base64
import json
import logging
import re
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from onetask.errors import BadInput
from onetask.models import ToolSpec
from onetask.project import limits
from onetask.project.files import digest, image_type, storable
from onetask.sandbox import find_program
from onetask.sandbox.process import tethered
from onetask.schema.adapt import as_plain_object
from onetask.tools import Tool, ToolOutcome
from onetask.tools.grant import Grant, ToolLimit
from onetask.tools.mcp_settings import McpServer
from onetask.tools.scope import ToolError

_LONGEST_NAME = 64
logging.getLogger("mcp").addHandler(logging.NullHandler())  # or its tracebacks would reach the user's terminal


class Connection:
    """A connection to one server, which all agents share.

    The SDK's contexts must be entered and left by the same task, so a task of its own holds them.
    """

    def __init__(self, server: McpServer) -> None:
        self._server, self._failure = server, ""
        self._client: Client | None = None
        self._listed: list[types.Tool] = []
        self._started, self._closing = asyncio.Event(), asyncio.Event()
        self._holder = asyncio.create_task(self._hold())

    async def tools(self, grant: Grant) -> list[Tool]:
        """Waits for the server to start, and returns those of its tools that the grant allows."""
        await self._started.wait()
        server = self._server
        if self._client is None:
            hint = "Mend its settings, or take it out of the agent's file."
            raise BadInput(f"The MCP server '{server.name}' ({server.shown}) cannot be used: {self._failure}. {hint}")
        offered = ToolLimit(server.tools)
        named = {f"mcp__{server.name}__{one.name}": one for one in self._listed if offered.permits(one.name)}
        return [
            Tool(_spec(name, one), partial(self._call, one.name), is_repeatable=False, checks_itself=True)
            for name, one in sorted(named.items())
            if all(limit.permits(name) for limit in grant.server_tools)
        ]

    async def close(self) -> None:
        self._closing.set()
        if not self._started.is_set():
            self._holder.cancel()
        await asyncio.wait([self._holder])

    async def _hold(self) -> None:
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
            try:
                async with asyncio.timeout(limits.SERVER_START_SECONDS) as starting, AsyncExitStack() as stack:
                    client = await stack.enter_async_context(Client(await self._transport(stack, stderr)))
                    self._listed += (page := await client.list_tools()).tools
                    while page.next_cursor:
                        self._listed += (page := await client.list_tools(cursor=page.next_cursor)).tools
                    starting.reschedule(None)
                    self._client = client
                    self._started.set()
                    await self._closing.wait()
            except Exception as error:  # of any library beneath the SDK
                stderr.seek(0)
                self._failure = self._describe(error, stderr.read()[-500:])
            finally:
                self._client = None
                self._started.set()

    async def _transport(self, stack: AsyncExitStack, stderr: TextIO) -> Any:
        server = self._server
        if server.command:
            program, *arguments = tethered([_program(server), *server.command[1:]], relay=True)
            start = StdioServerParameters(command=program, args=arguments, env=dict(server.env), cwd=server.folder)
            return stdio_client(start, errlog=stderr)
        if server.is_sse:
            return sse_client(server.url, dict(server.headers))
        timeout = httpx2.Timeout(limits.SERVER_START_SECONDS, read=limits.SERVER_CALL_SECONDS)
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=dict(server.headers), timeout=timeout))
        return streamable_http_client(server.url, http_client=http)

    async def _call(self, name: str, arguments: dict[str, Any], call_id: str) -> ToolOutcome:
        if self._client is None:
            raise ToolError("tool_failed", why=self._failure)
        try:
            result = await self._client.call_tool(name, arguments, read_timeout_seconds=limits.SERVER_CALL_SECONDS)
        except Exception as error:
            raise ToolError("tool_failed", why=self._describe(error)) from error
        return _outcome(result)

    def _describe(self, error: BaseException, stderr: str = "") -> str:
        """Returns an error as one line of text, without the server's address or any value that could be a key."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        text = "it did not answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        text = f"{text.rstrip('.')}; it said: {stderr}" if stderr.strip() else text
        secrets = [self._server.url, *(value for _, value in (*self._server.env, *self._server.headers))]
        for secret in (one for one in secrets if len(one) > 7):
            text = text.replace(secret, "[hidden]")
        return " ".join(text.split()).rstrip(".")


def _program(server: McpServer) -> str:
    """Returns a server's program. By itself, Windows finds only an `.exe`, and `npx` is a `.cmd`."""
    name = server.command[0]
    if sys.platform != "win32":
        return name
    is_a_path = Path(name).name != name
    path = next((value for variable, value in server.env if variable.upper() == "PATH"), None)
    return find_program(name, str(server.folder) if is_a_path else path) or name


def _spec(name: str, tool: types.Tool) -> ToolSpec:
    """Describes a tool to the model. The APIs take only short, plain names, and a schema that is an object."""
    if (plain := re.sub(r"[^A-Za-z0-9_-]", "_", name)) != name or len(name) > _LONGEST_NAME:
        plain = f"{plain[: _LONGEST_NAME - 7]}_{digest(name)[:6]}"
    return ToolSpec(plain, storable(tool.description or tool.name), as_plain_object(tool.input_schema))


def _outcome(result: types.CallToolResult) -> ToolOutcome:
    texts, images, others = [], [], []
    for block in result.content:
        inner = block.resource if isinstance(block, types.EmbeddedResource) else block
        if isinstance(inner, types.TextContent | types.TextResourceContents):
            texts.append(inner.text)
        elif isinstance(inner, types.ResourceLink):
            texts.append(f"{inner.name}: {inner.uri}")
        elif isinstance(inner, types.ImageContent) and not result.is_error and (raw := _image(inner.data)):
            images.append(raw)  # the API takes none in an error
        else:
            others.append(inner.mime_type or block.type)
    if not texts and result.structured_content is not None:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return ToolOutcome("tool_served", {"text": "\n".join(texts), "others": others}, images, is_error=result.is_error)


def _image(data: str) -> bytes | None:
    with suppress(ValueError):
        return raw if image_type(raw := base64.b64decode(data)) else None
    return None
