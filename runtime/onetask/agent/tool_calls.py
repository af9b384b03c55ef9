"""Runs the tools that a reply calls, and journals their results."""

from __future__ import annotations

import asyncio
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from onetask import tracing
from onetask.agent.journal import Journal
from onetask.agent.subagents import Node
from onetask.errors import Problem
from onetask.events import ToolUsed
from onetask.models import Block, ToolCall
from onetask.project.files import digest_file, storable
from onetask.tools import ToolOutcome
from onetask.tools.grant import BROWSER
from onetask.tools.toolbox import Toolbox

_TARGETS = ("file_path", "pattern", "command", "subagent_type", "skill", "file", "bash_id", "shell_id", "query", "url")
_BROWSED = ("action", "path", "target", "keys")


@dataclass
class Answers:
    node: Node
    toolbox: Toolbox
    journal: Journal

    async def to(self, calls: list[ToolCall], turn: int) -> list[Block]:
        """Subagents that are asked for side by side run at once. All else runs in its order."""
        results: list[Block] = []
        for is_task, group in groupby(enumerate(calls), lambda pair: pair[1].name == "Task"):
            placed = [(call, f"{turn}-{index}") for index, call in group]
            results += await self._together(placed) if is_task else [await self._one(*pair) for pair in placed]
        return results

    def show(self, call: ToolCall) -> None:
        keys = _BROWSED if call.name == BROWSER else _TARGETS
        target = " ".join(str(call.arguments[key]) for key in keys if key in call.arguments)
        self.node.job.session.sink(ToolUsed(self.node.label, call.name, target[:200]))

    async def _one(self, call: ToolCall, place: str) -> Block:
        before = None
        while later := self.journal.replay("intent") or self.journal.replay("began"):
            before = later
        if past := self.journal.replay("result"):
            return dict(past["result"])
        if before and before["kind"] == "began":
            result = self.toolbox.result(call, ToolOutcome("tool_interrupted", is_error=True))
        elif before and digest_file(self.toolbox.scope.root / before["path"]) == before["digest"]:
            result = before["result"]  # the change was made just before a crash; an Edit must not be made twice
        else:
            result = await self._run(call, place)
        self.journal.write("result", result=result)
        return dict(result)

    async def _together(self, placed: list[tuple[ToolCall, str]]) -> list[Block]:
        """Their results are journaled as they come. One that has none yet goes on from a journal of its own."""
        results: dict[str, Block] = {}
        while len(results) < len(placed) and (past := self.journal.replay("result")):
            results[place := past.get("place", placed[len(results)][1])] = past["result"]
            self.node.replay_beneath(place)

        async def answer(call: ToolCall, place: str) -> None:
            results[place] = await self._run(call, place)
            self.journal.write("result", result=results[place], place=place)

        # One that fails must not cancel its fellows, whose calls are already paid for.
        endings = await asyncio.gather(
            *(answer(*one) for one in placed if one[1] not in results), return_exceptions=True
        )
        for error in filter(None, endings):
            raise error
        return [results[place] for _, place in placed]

    async def _run(self, call: ToolCall, place: str) -> Block:
        self.show(call)
        with tracing.tool(call) as span:
            span.answered(result := await self.toolbox.run(call, place, self.journal.write))
        if result.get("is_error"):
            rows = result["content"][0]["text"].split("\n")
            why = rows[-1] if call.name.startswith("Bash") and rows[-1].startswith("[") else rows[0]
            self.node.job.session.sink(ToolUsed(self.node.label, f"{call.name} failed:", why[:200]))
        return result


INLINE_COMMAND = re.compile(
    r"(?<![^\s(])!`([^`\n]+)`"
)  # Claude Code's mark for a command whose output belongs in the prompt


def briefed(body: str, node: Node, toolbox: Toolbox) -> str:
    say, guide = node.job.session.library.message, node.job.guide
    parts = [body, say("guide", name=guide[0], text=guide[1]) if guide else ""]
    given = {one.name: one for one in node.job.skills}
    parts += [say("step_skill", name=name, body=one.body, references=one.references()) for name, one in given.items()]
    offered = {name: one.description for name, one in toolbox.skills.items() if name not in given}
    parts += [say("skills", skills=offered)] if offered else []
    return storable("\n\n".join(filter(None, parts)))


async def with_inline_commands(node: Node, toolbox: Toolbox, inputs: Mapping[str, Any], task: str) -> str | None:
    """The body with each one's output in its place, if it has any and they may run."""
    agent, session, commands = node.agent, node.job.session, dict[str, str]()

    def set_apart(found: re.Match[str]) -> str:
        commands[mark := secrets.token_hex(16)] = found[1]
        return mark

    # They are taken out before anything is put in, so that no task, input or output is ever run or rendered.
    parts = [
        replace(one, source=replace(one.source, text=INLINE_COMMAND.sub(set_apart, one.source.text)))
        for one in agent.parts
    ]
    if not commands:
        return None
    if node.job.caller or not session.kit.consent.trust:
        hint = "A subagent's never are." if node.job.caller else "If you trust them, add --trust."
        listing = ", ".join(f"`{one}`" for one in commands.values())
        session.warn(Problem(agent.file, None, f"its inline commands are not run: {listing}", hint))
        return None
    body = replace(agent, parts=tuple(parts)).system(inputs, task)
    for mark in (mark for mark in commands if mark in body):
        session.sink(ToolUsed(node.label, "Bash", commands[mark]))
        body = body.replace(mark, await toolbox.commands.output_of(commands[mark], {"ARGUMENTS": task}))
    return body
