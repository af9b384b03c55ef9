"""Runs the tools that a reply calls, and journals their results."""

from __future__ import annotations

import asyncio
from itertools import groupby

from onetask import tracing
from onetask.agent.journal import Journal
from onetask.agent.request import INLINE_COMMAND as INLINE_COMMAND
from onetask.agent.subagents import Agent
from onetask.events import ToolUsed
from onetask.models import Block, ToolCall
from onetask.project.files import digest_file
from onetask.tools import ToolOutcome
from onetask.tools.grant import BROWSER
from onetask.tools.toolbox import Toolbox

# The arguments that say what a call is about, for its event.
_TARGETS = ("file_path", "pattern", "command", "subagent_type", "skill", "file", "bash_id", "shell_id", "query", "url")
_BROWSER_TARGETS = ("action", "path", "target", "keys")


class ToolRunner:
    """Answers one agent's tool calls. Each result is read from the journal, or else made and then journaled."""

    def __init__(self, agent: Agent, journal: Journal) -> None:
        self._agent, self._journal = agent, journal
        self._given = {tool.spec.name: tool for tool in agent.environment.tools}
        self.toolbox = Toolbox(
            agent.prompt,
            agent.model,
            agent.grant,
            agent.environment.scope,
            agent.session.kit,
            agent.tree.shell,
            agent.environment.network or agent.session.consent.allow_network,
            agent.delegate if agent.may_delegate else None,
            self._given.pop(BROWSER, None),
        )
        self.toolbox._tools |= self._given

    async def __aenter__(self) -> None:
        with tracing.suppressed():
            await self.toolbox.connect()

    async def __aexit__(self, *_: object) -> None:
        try:
            self.toolbox.commands.close()
        finally:
            if self._agent.environment.caller is None:
                self._agent.tree.close()

    async def answer(self, calls: list[ToolCall], turn: int) -> list[Block]:
        """Return the results of a reply's calls. Subagents that are asked for side by side run at once."""
        results: list[Block] = []
        placed = ((f"{turn}-{index}", call) for index, call in enumerate(calls))
        for are_subagents, group in groupby(placed, lambda pair: pair[1].name == "Task"):
            if are_subagents:
                results += await self._answer_together(dict(group))
            else:
                results += [await self._answer_one(call, place) for place, call in group]
        return results

    def announce(self, call: ToolCall) -> None:
        keys = _BROWSER_TARGETS if call.name == BROWSER else call.arguments if call.name in self._given else _TARGETS
        target = " ".join(str(call.arguments[key]) for key in keys if key in call.arguments)
        self._agent.session.sink(ToolUsed(self._agent.label, call.name, target[:200]))

    async def _answer_one(self, call: ToolCall, place: str) -> Block:
        """Return a call's result. The journal may show that a crash came in the middle of it."""
        unfinished = None
        while line := self._journal.replay("intent") or self._journal.replay("began"):
            unfinished = line
        if line := self._journal.replay("result"):
            return dict(line["result"])
        if unfinished and unfinished["kind"] == "began":  # it may have had effects, so it is not run again
            result = self.toolbox.result(call, ToolOutcome("tool_interrupted", is_error=True))
        elif unfinished and digest_file(self.toolbox.scope.root / unfinished["path"]) == unfinished["digest"]:
            result = unfinished["result"]  # the file was saved, and an Edit must not be made twice
        else:
            result = await self._run(call, place)
        self._journal.write("result", result=result)
        return dict(result)

    async def _answer_together(self, calls: dict[str, ToolCall]) -> list[Block]:
        """Run subagents, journaling each result as it comes. One that has none yet resumes from its own journal."""
        results: dict[str, Block] = {}
        while len(results) < len(calls) and (line := self._journal.replay("result")):
            place = line.get("place", list(calls)[len(results)])
            results[place] = line["result"]
            self._agent.replay_subagents(place)

        async def answer(place: str) -> None:
            results[place] = await self._run(calls[place], place)
            self._journal.write("result", result=results[place], place=place)

        # One that fails must not cancel the others, whose calls are already paid for.
        due = [answer(place) for place in calls if place not in results]
        for error in filter(None, await asyncio.gather(*due, return_exceptions=True)):
            raise error
        return [results[place] for place in calls]

    async def _run(self, call: ToolCall, place: str) -> Block:
        self.announce(call)
        with tracing.tool(call) as span:
            result = await self.toolbox.run(call, place, self._journal.write)
            span.answered(result)
        if result.get("is_error"):
            lines = result["content"][0]["text"].split("\n")
            why = lines[-1] if call.name.startswith("Bash") and lines[-1].startswith("[") else lines[0]
            self._agent.session.sink(ToolUsed(self._agent.label, f"{call.name} failed:", why[:200]))
        return result
