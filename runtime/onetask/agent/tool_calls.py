"""Runs the tools that a reply calls, and journals their results."""

from dataclasses import dataclass
from itertools import groupby

from onetask import tracing
from onetask.agent.journal import Journal
from onetask.agent.subagents import Agent, gather_all
from onetask.events import ToolUsed
from onetask.models import Block
from onetask.models.protocol import ToolCall
from onetask.project.files import digest_file
from onetask.tools import ToolOutcome
from onetask.tools.grant import BROWSER

_TARGETS = ("file_path", "pattern", "command", "subagent_type", "skill", "file", "bash_id", "shell_id", "query", "url")
_BROWSER_TARGETS = ("action", "path", "target", "keys")


@dataclass
class ToolRunner:
    """Answers one agent's tool calls. Each result is read from the journal, or else made and then journaled."""

    agent: Agent
    journal: Journal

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
        """Report a call, with the arguments that say what it is about."""
        is_function = any(tool.spec.name == call.name for tool in self.agent.environment.tools)
        keys = _BROWSER_TARGETS if call.name == BROWSER else call.arguments if is_function else _TARGETS
        target = " ".join(str(call.arguments[key]) for key in keys if key in call.arguments)
        self.agent.session.sink(ToolUsed(self.agent.label, call.name, target[:200]))

    async def _answer_one(self, call: ToolCall, place: str) -> Block:
        """Return a call's result. The journal may show that a crash came in the middle of it."""
        unfinished = None
        while line := self.journal.replay("intent") or self.journal.replay("began"):
            unfinished = line
        if line := self.journal.replay("result"):
            return dict(line["result"])
        if unfinished and unfinished["kind"] == "began":  # it may have had effects, so it is not run again
            result = self.agent.toolbox.result(call, ToolOutcome("tool_interrupted", is_error=True))
        elif unfinished and digest_file(self.agent.toolbox.scope.root / unfinished["path"]) == unfinished["digest"]:
            result = unfinished["result"]  # the file was saved, and an Edit must not be made twice
        else:
            result = await self._run(call, place)
        self.journal.write("result", result=result)
        return dict(result)

    async def _answer_together(self, calls: dict[str, ToolCall]) -> list[Block]:
        """Run subagents, journaling each result as it comes. One that has none yet resumes from its own journal."""
        results: dict[str, Block] = {}
        while len(results) < len(calls) and (line := self.journal.replay("result")):
            place = line.get("place", list(calls)[len(results)])
            results[place] = line["result"]
            self.agent.replay_subagents(place)

        async def answer(place: str) -> None:
            results[place] = await self._run(calls[place], place)
            self.journal.write("result", result=results[place], place=place)

        await gather_all(answer(place) for place in calls if place not in results)
        return [results[place] for place in calls]

    async def _run(self, call: ToolCall, place: str) -> Block:
        self.announce(call)
        with tracing.tool(call) as span:
            result = await self.agent.toolbox.run(call, place, self.journal.write)
            span.answered(result)
        if result.get("is_error"):
            lines = result["content"][0]["text"].split("\n")
            why = lines[-1] if call.name.startswith("Bash") and lines[-1].startswith("[") else lines[0]
            self.agent.session.sink(ToolUsed(self.agent.label, f"{call.name} failed:", why[:200]))
        return result
