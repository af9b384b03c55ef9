"""The agent loop: ask the model, run the tools that it calls, and repeat until it ends its turn.

Every reply and tool result is written to the journal before it is acted on. When the same call is made again after a
crash, the loop takes the same path but reads them from the journal, and buys only what comes after its last line.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from onetask import tracing
from onetask.agent.call import FINISHED, Environment, Result, Task
from onetask.agent.context import History, summarize
from onetask.agent.journal import Bill, Journal
from onetask.agent.request import Opening
from onetask.agent.session import standalone_session
from onetask.agent.subagents import Agent
from onetask.agent.tool_calls import ToolRunner
from onetask.events import Sink
from onetask.library.prompt import Prompt
from onetask.models import Reply, Usage
from onetask.models.protocol import OVERFLOW, Filtered, TooLong, Unacceptable
from onetask.project.files import storable, unix_newlines
from onetask.schema.adapt import read_reply

_WORTH_SUMMARIZING = 0.25  # the share of a conversation that its turns must take, for a summary to make room
_MORE_TOKENS = 32_000  # added to max_tokens for a reply that was cut short, unless the prompt sets a limit
_MOST_RAISES = 2  # how often that is done in one conversation
_STILL_CUT_SHORT = "The reply was cut short, even with max_tokens raised. Ask for less, or lower the prompt's effort."
_PROBLEMS = {  # by stop reason
    "max_tokens": "The reply was cut short at max_tokens. It must be shorter, or the prompt must allow more.",
    OVERFLOW: "The reply was cut short where the model's window ended. It must be shorter.",
    "schema_enforcement_failed": "The reply could not be held to its schema, and was discarded.",
    "request_refused": "The server refused an image that the agent read. It must do without that image.",
    "max_turns": "The agent was still at work after max_turns. It must take fewer, or the prompt must allow more.",
}


async def invoke_subagent(
    prompt: str | os.PathLike[str] | Prompt,
    task: str | Task = "",
    *,
    inputs: Mapping[str, Any] | None = None,
    model: str | None = None,
    tools: Sequence[Callable[..., Any]] = (),
    budget: float | None = None,
    cwd: str | os.PathLike[str] | None = None,
    project: str | os.PathLike[str] | None = None,
    trust: bool = False,
    on_event: Sink | None = None,
    environment: Environment | None = None,
) -> Result:
    """Run an agent until it ends its turn. Every model call in onetask goes through this function.

    Args:
        prompt: The agent's name under `prompts/`, or the path of its markdown file.
        task: What it is asked.
        inputs: Values for the inputs that the prompt declares.
        model: A model to use in place of the prompt's.
        tools: Functions that the agent may call. Their type hints and docstrings describe them to the model.
        budget: The most to spend, in dollars. The default is 20, and `math.inf` lifts it.
        cwd: The folder in which its file tools and its shell work. The default is the current one.
        project: The folder that holds `prompts/`. The default is the project around `cwd` or the current folder.
        trust: Allow what the project's files ask for, as `--trust` does.
        on_event: Called with each event: tool calls, costs, retries and warnings.
        environment: For onetask's own use, in place of the five before it: a session and a journal that exist already.

    Returns:
        The reply. One that cannot be used is no exception, and comes back with `problems`.

    Raises:
        BadInput: There is a mistake in the prompt, an argument or the key.
        Stopped: The budget or the provider cannot go on.
    """
    async with AsyncExitStack() as stack:
        if environment:
            session = environment.session
        else:
            session = await stack.enter_async_context(standalone_session(cwd, project, budget, trust, on_event))
        if not isinstance(prompt, Prompt):
            prompt = session.library.prompt(os.fspath(prompt), folders=[Path.cwd(), session.folder])
        environment = environment or session.in_folder(prompt.name)
        if tools:
            from onetask.agent.functions import function_tools  # on first use: it loads pydantic

            environment = replace(environment, tools=[*environment.tools, *function_tools(tools)])

        agent = Agent(prompt, environment, model, invoke_subagent)
        session.trust.require([*agent.model.permissions, *session.library.read_outside])
        with tracing.agent(prompt.name, agent.model) as span:
            result = await Conversation(agent, task if isinstance(task, Task) else Task(task or ""), inputs or {}).run()
            span.concluded(result.stop_reason, result.problems)
        return result


def first_request(
    prompt: Prompt, task: Task, *, inputs: Mapping[str, Any], model: str | None, environment: Environment
) -> dict[str, Any]:
    """Return the body that `invoke_subagent` would send first, without starting any server or command."""
    return Conversation(Agent(prompt, environment, model, invoke_subagent), task, inputs).first_request()


class Conversation:
    """One agent's turns with its model."""

    def __init__(self, agent: Agent, task: Task, inputs: Mapping[str, Any]) -> None:
        self._agent = agent
        self._task = replace(task, schema=task.schema or agent.prompt.output)
        path = agent.environment.journal
        self._journal = Journal(path, agent.session.project.name_of(path) if path else None)
        self._tools = ToolRunner(agent, self._journal)
        self._history = History(agent.model.known_window, agent.prompt.max_tokens)
        self._opening = Opening(agent, self._task, inputs, self._history)
        self._turn = 0  # it names the journals of subagents, so it must be the same after a resume
        self._raises = 0  # how often max_tokens has been raised
        self._had_more_room = False  # whether that was done for the latest reply

    async def run(self) -> Result:
        """Talk with the model until it ends its turn, or reaches the prompt's max_turns."""
        async with self._agent:
            past = self._journal.replay("opening")
            if not past:
                await self._opening.run_inline_commands()
            self._request = self._opening.request(past)

            text_before_pause = ""
            for _ in range(self._agent.prompt.max_turns):
                reply = await self._next_reply()
                if reply.stop == "tool_use" and reply.calls:
                    text_before_pause = ""
                    self._history.add("user", await self._tools.answer(reply.calls, self._turn))
                elif reply.stop == "pause_turn":  # the provider paused in the middle of its own tools
                    text_before_pause += reply.text + ("\n\n" if reply.text and reply.served_calls else "")
                    self._continue_after(reply)
                else:
                    break
            else:
                reply = Reply([], "max_turns")
        return self._result(reply, text_before_pause)

    def first_request(self) -> dict[str, Any]:
        model = self._agent.model
        request = self._opening.request(self._journal.replay("opening"))
        self._opening.begin(request)
        return model.backend_class.body(model.backend_class.fit(model, request))

    def _result(self, last: Reply, text_before_pause: str) -> Result:
        """Return what the last reply amounts to: its text, and its data or the problems that make it unusable."""
        is_discarded = last.stop == "schema_enforcement_failed"
        text = "" if is_discarded else unix_newlines(storable(text_before_pause + last.text))
        result = Result(text, None, self._agent.usage, last.stop, shortened=self._opening.shortened)
        if last.stop == "refusal":
            reason = " ".join(storable(last.reason).split())[:500].rstrip(".") or "no reason was given"
            problem = f"The model or its provider declined the task: {reason}. Reword the task, or try another model."
            return replace(result, problems=(problem,), is_final=True)
        if last.stop == "max_tokens" and self._had_more_room:
            return replace(result, problems=(_STILL_CUT_SHORT,), is_final=True)
        if last.stop not in FINISHED:
            unknown = f"The reply ended for an unknown reason ({last.stop}), so it may not be whole."
            return replace(result, problems=(_PROBLEMS.get(last.stop, unknown),))
        if (schema := self._task.schema) is None:
            return result

        is_verdict, told = self._task.is_verdict, "\n".join(self._task.notes)
        data, violations = read_reply(last.passages[-1], schema, is_verdict, told)
        if violations and (text_before_pause or last.passages[1:]):  # a pause or a search may have split the JSON
            data, violations = read_reply(text, schema, is_verdict, told)
        problems = tuple(f"In the reply, {one.message}. {one.hint}".strip() for one in violations[:20])
        return replace(result, data=data, problems=problems)

    def _continue_after(self, paused: Reply) -> None:
        """Tell the model to go on, unless the provider has a call of its own to take up."""
        answered = {block.get("tool_use_id") for block in paused.blocks}
        if all(call.id in answered for call in paused.served_calls):
            self._history.add("user", [{"type": "text", "text": self._agent.session.library.message("go_on")}])

    async def _next_reply(self) -> Reply:
        """Return the next reply. If it runs into the end of the window, summarize the turns so far and ask again."""
        has_overflowed = False
        while True:
            self._turn += 1
            await self._make_room(has_overflowed)
            reply = await self._whole_reply()
            was_refused = not reply.usage.tokens  # the request itself was too long
            would_help = self._history.share_of_turns > (0 if was_refused else _WORTH_SUMMARIZING)
            has_overflowed = reply.stop == OVERFLOW and (would_help or self._journal.is_replaying)
            if not has_overflowed:
                self._history.add_reply(reply)
                return reply

    async def _make_room(self, has_overflowed: bool) -> None:
        """Replace the turns so far with a summary, if they have nearly filled the window."""
        history = self._history
        if self._task.earlier and not history.messages:  # a conversation that is continued may be full at its start
            self._opening.begin(self._request)
            if history.is_opening_too_long:  # no summary would help, so it is tried as any first message is
                history.messages.clear()
                return
            self._opening.save(self._request, self._journal)

        while past := self._journal.replay("summary"):
            self._turn, has_overflowed = past["turn"], False
            self._agent.replay_subagents(f"s{self._turn}")
            history.restart(past["notes"], past["kept"])

        if not self._journal.is_replaying and (has_overflowed or history.is_nearly_full):
            older, kept = history.split(self._agent.session.library.message("tool_no_room"))
            summary = history.summary
            if older:
                self._agent.notify("near the end of its window, so it goes on from a summary")
                summary = [await summarize(self._agent, history, older, self._request.system, f"s{self._turn}")]
            self._journal.write("summary", notes=summary, kept=kept, turn=self._turn)
            history.restart(summary, kept)

    async def _whole_reply(self) -> Reply:
        """Return a reply from the journal or the model. If max_tokens cut it short, ask again with more room."""
        self._had_more_room = False
        while True:
            reply = self._replay() or await self._buy()
            self._history.add("user", list(reply.added))
            if reply.stop != "max_tokens":
                return reply

            limit = self._request.max_tokens
            was_lowered = (reply.max_tokens or limit) < limit  # by the server or the window, so more would not help
            if self._agent.prompt.get("max_tokens") is None and self._raises < _MOST_RAISES and not was_lowered:
                self._request = replace(self._request, max_tokens=limit + _MORE_TOKENS)
                self._raises += 1
                self._had_more_room = True
                if not self._journal.is_replaying:
                    self._agent.notify(f"cut short at {limit:,} tokens, so it is asked again with room for more")
            elif self._journal.next_kind != "reply":  # one that follows was bought before the prompt set its limit
                return reply

    def _replay(self) -> Reply | None:
        """Return the next reply from the journal, if it has one."""
        line = self._journal.replay("reply")
        if line is None:
            return None
        bill = Bill.read({"who": self._agent.environment.name, "model": self._agent.model.name, **line})
        self._agent.pay(bill, is_replayed=True)
        return Reply(line["blocks"], line["stop"], bill.usage, **line.get("details", {}))

    async def _buy(self) -> Reply:
        """Get the next reply from the model, and journal it."""
        reply = await (self._send_later_turn() if self._history.messages else self._send_first_turn())
        if reply is None:
            return Reply([], OVERFLOW)
        bill = self._agent.bill(reply.usage)
        details = {"reason": reply.reason, "max_tokens": reply.max_tokens, "added": reply.added}
        try:
            self._journal.write("reply", blocks=reply.blocks, stop=reply.stop, details=details, **bill.stored())
        finally:  # it is paid for, even if it cannot be saved
            self._agent.pay(bill)
        for call in reply.served_calls:
            self._tools.announce(call)
        return reply

    async def _send_first_turn(self) -> Reply:
        """Send the opening message. While it is too long, cut its files, if the task allows that."""
        while True:
            self._opening.begin(self._request)
            try:
                reply = await self._send()
            except TooLong as error:
                self._opening.shorten(self._request, error)
            else:
                self._opening.save(self._request, self._journal)
                return reply

    async def _send_later_turn(self) -> Reply | None:
        """Send the conversation so far. Returns None if its turns have filled the window."""
        try:
            return await self._send()
        except TooLong as error:
            self._history.note_refusal(error.window)
            return None
        except Unacceptable as error:
            if self._had_more_room:  # the server allows no more, and did not say how much it would
                reply = Reply([], "max_tokens", max_tokens=self._request.max_tokens - _MORE_TOKENS)
            elif self._history.ends_with_image:  # the image is journaled, so a resume would send it again for ever
                reply = Reply([], "request_refused")
            else:
                raise
            self._agent.notify(str(error))
            return reply

    async def _send(self) -> Reply:
        agent, gateway = self._agent, self._agent.session.gateway
        request = replace(self._request, counted_tokens=self._history.counted_tokens)
        with tracing.chat(agent.model, request) as span:

            def on_waste(usage: Usage) -> None:
                span.spend(usage)
                agent.pay(agent.bill(usage))

            try:
                reply = await gateway.call(agent.model, request, agent.label, on_waste, self._journal.path)
            except Filtered as error:  # it concerns this conversation alone, and ends it as a refusal does
                reply = Reply([], "refusal", reason=str(error))
            span.replied(reply)
        return reply
