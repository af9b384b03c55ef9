"""The agent loop: ask the model, run the tools that it calls, and repeat until it ends its turn."""

from __future__ import annotations

import json
import logging
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from onetask import tracing
from onetask.agent.call import Result, result_of
from onetask.agent.context import History
from onetask.agent.journal import Bill, Journal
from onetask.agent.request import PromptTooLong, blocks_of, lay_out, shorten, without_secrets
from onetask.agent.session import Assignment, Session
from onetask.agent.subagents import Node, summarize
from onetask.agent.tool_calls import Answers, briefed, with_inline_commands
from onetask.errors import BadInput
from onetask.events import Event, Notice, Retrying, Throttled, Warned
from onetask.library.prompt import Prompt
from onetask.models import Block, Reply, Request, ToolCall, TooLong, ToolSpec, Usage
from onetask.models.bodies import body_for, needs_schema_in_prompt
from onetask.models.protocol import CLAUDE_MAX_TOKENS, OVERFLOW, Filtered, Unacceptable, characters
from onetask.project import Project
from onetask.sandbox import Consent
from onetask.schema import Schema
from onetask.schema.adapt import without_rules
from onetask.tools.scope import FolderAccess
from onetask.tools.toolbox import Toolbox

_WORTH_SUMMARIZING = 0.25  # of a conversation whose reply ran into the window's end
_MORE_TOKENS, _MOST_RAISES = 32_000, 2  # for a reply that is cut short, where the prompt sets no max_tokens


class Conversation:
    def __init__(self, node: Node, task: str, inputs: Mapping[str, Any]) -> None:
        job, agent, model = node.job, node.agent, node.model
        self._node, self._job, self._model, self._library = node, job, model, job.session.library
        self._given = inputs, job.first_task or task
        self._words = [task, *job.notes]
        self._schema, self._body = job.schema or agent.output, agent.system(*self._given)
        delegate, network = (
            node.delegate if node.may_delegate else None,
            job.network or job.session.kit.consent.allow_network,
        )
        self._toolbox = Toolbox(
            agent, model, node.grant, job.scope, job.session.kit, node.tree.shell, network, delegate, job.browser
        )
        self._files = without_secrets(job.files, self._toolbox.scope, job.session.kit)
        self._journal = Journal(job.journal, job.session.project.name_of(job.journal) if job.journal else "")
        self._answers = Answers(node, self._toolbox, self._journal)
        self._history = History(model.known_window, agent.max_tokens)
        self._text_so_far, self._turn, self._is_bound = "", 0, True
        self._raises, self._had_more_room = 0, False

    async def __aenter__(self) -> Conversation:
        try:
            with tracing.hushed():
                await self._toolbox.connect()
            past = self._journal.replay("opening")
            body = None if past else await with_inline_commands(self._node, self._toolbox, *self._given)
            self._prepare(self._body if body is None else body)
        except BaseException:
            await self.__aexit__()
            raise
        if past:
            self._take_up(past)
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            self._toolbox.commands.close()
        finally:
            if self._job.caller is None:
                self._node.tree.close()

    def first_body(self) -> dict[str, Any]:
        """What the server would be sent first, but for what only running a server or a command would show."""
        self._prepare(self._body)
        if past := self._journal.replay("opening"):
            self._take_up(past)
        self._lay_out()
        return body_for(self._model, self._request)

    async def reply(self) -> Reply:
        """Where the window runs out, the turns so far give way to a summary, and the model is asked again."""
        is_overflowing = False
        while True:
            self._turn += 1
            await self._make_room(is_overflowing)
            reply = await self._uncut_reply()
            is_refused = not reply.usage.tokens
            worth = self._history.share_of_turns > (0 if is_refused else _WORTH_SUMMARIZING)
            if not (is_overflowing := reply.stop == OVERFLOW and (worth or bool(self._journal.past))):
                self._history.add_reply(reply, self._is_bound)
                return reply

    async def answer(self, calls: list[ToolCall]) -> None:
        self._text_so_far = ""
        self._history.add("user", await self._answers.to(calls, self._turn))

    def carry_on(self, paused: Reply) -> None:
        self._text_so_far += paused.text + "\n\n" * bool(paused.text and paused.served_calls)
        answered = {block.get("tool_use_id") for block in paused.blocks}
        if all(call.id in answered for call in paused.served_calls):  # else the server takes up its own call
            self._history.add("user", [{"type": "text", "text": self._library.message("go_on")}])

    def result(self, last: Reply) -> Result:
        return result_of(last, self._text_so_far, self._schema, self._node.usage, self._had_more_room, self._job)

    def _prepare(self, body: str) -> None:
        job, agent, specs = self._job, self._node.agent, self._toolbox.specs
        system, shared = briefed(body, self._node, self._toolbox), [file for file in self._files if file.shared]
        schema, schema_in_words = self._schema_to_send(self._schema, bool(specs)) if self._schema else (None, [])
        self._request = Request(
            self._model.id,
            system,
            self._history.messages,
            agent.get("max_tokens", max(agent.max_tokens, CLAUDE_MAX_TOKENS if self._model.backend == "claude" else 0)),
            specs,
            schema,
            agent.get("effort"),
            blocks_of(shared) if job.has_siblings else None,
            blocks_of(file for file in self._files if file.lasting) if job.may_recur else None,
            job.has_twins,
            job.session.next_seed(self._node.label),
            reserved_tokens=agent.max_tokens,
            schema_in_words=schema_in_words,
        )

    def _take_up(self, past: dict[str, Any]) -> None:
        """The files and tools may have changed since, but its replies are bound to what it saw."""
        self._is_bound = "tools" in past  # a journal that does not name them can go on only without its thinking
        tools = [ToolSpec(**one) for one in past["tools"]] if self._is_bound else self._request.tools
        marks = {"shared_blocks": past["shared"], "lasting_blocks": past.get("lasting")}
        self._request = replace(self._request, system=past["system"], tools=tools, **marks)
        self._history.open(past["content"], past.get("earlier", ()), self._request.fixed_characters)
        self._job.shortened(past["shortened"])

    def _schema_to_send(self, schema: Schema, has_tools: bool) -> tuple[Schema, list[Block]]:
        """Returns the schema, and the words to send if the server refuses it. What it cannot say joins the task."""
        in_words = self._library.message("reply_schema", schema=json.dumps(schema, ensure_ascii=False))
        if needs_schema_in_prompt(self._model, schema, has_tools):
            self._words.append(in_words)
            return schema, []
        if self._job.varying and self._model.backend == "claude":  # each new schema is compiled, and misses the cache
            schema, rules = without_rules(schema, self._job.varying)
            self._words.append(self._library.message("reply_rules", rules=rules))
        return schema, [{"type": "text", "text": in_words}]

    def _lay_out(self) -> list[Block]:
        blocks = lay_out(self._library, self._files, self._words)
        self._history.open(blocks, self._job.earlier, self._request.fixed_characters)
        return blocks

    def _hold_opening(self) -> None:
        request, cut = self._request, [file.name for file in self._files if file.cut]
        if cut:
            self._job.shortened(cut)
            self._job.session.sink(Notice(f"{self._job.who}: --draft shortened {', '.join(cut)} to fit the model"))
        kept = {"system": request.system, "tools": list(map(vars, request.tools)), "content": self._history.opening}
        kept |= {"earlier": self._job.earlier} if self._job.earlier else {}
        self._journal.hold(
            "opening", **kept, shared=request.shared_blocks, lasting=request.lasting_blocks, shortened=cut
        )

    async def _make_room(self, is_overflowing: bool) -> None:
        history, node = self._history, self._node
        if self._job.earlier and not history.messages:
            self._lay_out()
            if history.is_opening_too_long:  # no summary would help, so it is tried as any first message is
                history.messages.clear()
                return
            self._hold_opening()
        while past := self._journal.replay("summary"):
            self._turn, is_overflowing = past["turn"], False
            node.replay_beneath(f"s{self._turn}")
            history.go_on_from(past["notes"], past["kept"])
        if not self._journal.past and (is_overflowing or history.is_nearly_full):
            (turns, kept), notes = history.split(self._library.message("tool_no_room")), history.notes
            if turns:
                self._job.session.sink(
                    Notice(f"{node.label}: near the end of its window, so it goes on from a summary")
                )
                notes = [await summarize(node, history, turns, self._request.system, str(self._turn))]
            self._journal.write("summary", notes=notes, kept=kept, turn=self._turn)
            history.go_on_from(notes, kept)

    async def _uncut_reply(self) -> Reply:
        """Returns the next reply. One that is cut short at max_tokens is asked for again with more room, if any."""
        self._had_more_room = False
        while True:
            reply = self._replayed() or await self._bought()
            self._history.add("user", list(reply.added))
            if reply.stop != "max_tokens":
                return reply
            limit = self._request.max_tokens
            is_ours = self._node.agent.get("max_tokens") is None
            if is_ours and self._raises < _MOST_RAISES and (reply.max_tokens or limit) >= limit:
                self._request = replace(self._request, max_tokens=limit + _MORE_TOKENS)
                self._raises, self._had_more_room = self._raises + 1, True
                if not self._journal.past:
                    said = f"cut short at {limit:,} tokens, so it is asked again with room for more"
                    self._job.session.sink(Notice(f"{self._node.label}: {said}"))
            elif not (self._journal.past and self._journal.past[0]["kind"] == "reply"):
                return reply  # a reply that follows it was bought before the prompt set its own limit

    def _replayed(self) -> Reply | None:
        if (past := self._journal.replay("reply")) is None:
            return None
        self._node.pay(Bill.read({"who": self._job.who, "model": self._model.name, **past}), is_replayed=True)
        return Reply(past["blocks"], past["stop"], Usage(**past["usage"]), **past.get("details", {}))

    async def _bought(self) -> Reply:
        if (reply := await (self._ask() if self._history.messages else self._open())) is None:
            return Reply([], OVERFLOW)
        bill = self._node.bill(reply.usage)
        details = {"reason": reply.reason, "max_tokens": reply.max_tokens, "added": reply.added}
        try:
            self._journal.write("reply", blocks=reply.blocks, stop=reply.stop, details=details, **bill.stored())
        finally:  # it is paid for even if it cannot be kept
            self._node.pay(bill)
        for call in reply.served_calls:
            self._answers.show(call)
        return reply

    async def _open(self) -> Reply:
        while True:
            blocks = self._lay_out()
            try:
                reply = await self._send()
                break
            except TooLong as error:
                size = len(self._request.system) + characters(blocks)
                surplus = int(size * (1.02 - 1 / (error.excess or 1.5)))
                if not (self._job.may_shorten and (shorter := shorten(self._files, surplus))):
                    lead = f"{self._node.label} is too long for the model '{self._model.name}': {error}"
                    raise PromptTooLong(
                        lead, self._request.system, self._words, self._job.files, self._job.may_shorten
                    ) from error
                self._files = shorter
        self._hold_opening()
        return reply

    async def _ask(self) -> Reply | None:
        """None if the agent's own turns have filled the window."""
        try:
            return await self._send()
        except TooLong as error:
            self._history.refused(error.window)
            return None
        except Unacceptable as error:
            if self._had_more_room:  # the server allows no more, and did not say how much it would
                self._job.session.sink(Notice(f"{self._node.label}: {error}"))
                return Reply([], "max_tokens", max_tokens=self._request.max_tokens - _MORE_TOKENS)
            results = (block for block in self._history.messages[-1]["content"] if block["type"] == "tool_result")
            if not any(inner["type"] == "image" for block in results for inner in block["content"]):
                raise
            # The image is in the journal, so to stop and resume would be to send it again for ever.
            self._job.session.sink(Notice(f"{self._node.label}: {error}"))
            return Reply([], "request_refused")

    async def _send(self) -> Reply:
        node, job = self._node, self._job

        def wasted(usage: Usage) -> None:
            span.spend(usage)
            node.pay(node.bill(usage))

        request = replace(self._request, counted_tokens=self._history.counted_tokens)
        with tracing.chat(self._model, request) as span:
            try:
                reply = await job.session.gateway.call(self._model, request, node.label, wasted, job.journal)
            except Filtered as error:  # it is about this conversation alone, and ends it as a refusal does
                reply = Reply([], "refusal", reason=str(error))
            span.replied(reply)
        return reply


async def invoke_subagent(
    prompt: str | os.PathLike[str] | Prompt,
    task: str = "",
    *,
    inputs: Mapping[str, Any] | None = None,
    model: str | None = None,
    project: str | os.PathLike[str] | None = None,
    budget: float | None = None,
    trust: bool = False,
    _assignment: Assignment | None = None,
) -> Result:
    """Run the agent that `prompt` names, under `prompts/` or by its path, until it ends its turn.

    Its tools work in the current folder. A reply that is cut short is asked for again with more room, unless the
    prompt sets `max_tokens`. One that still cannot be used comes back with `problems`.

    `budget` is in dollars: 20 if it is not given, and `math.inf` lifts it. `trust` allows what the project's files
    ask for, as `--trust` does. Raises BadInput for a mistake in the prompt, the inputs or the key, and Stopped when
    the provider or the budget cannot go on.
    """
    if budget is not None and not budget >= 0:
        raise BadInput(f"A budget is a number of dollars, 0 or more, and not {budget}.")
    if _assignment is None:
        async with Session(Project.find(project), _tell, folder=Path.cwd()) as session:
            session.budget.set(budget)
            session.consent, session.trust.allows_all = Consent(trust=trust), trust
            alone = Assignment(session, "The agent", FolderAccess(Path.cwd(), session.project, session.kit.tell).scope)
            return await invoke_subagent(prompt, task or "", inputs=inputs, model=model, _assignment=alone)

    session = _assignment.session
    agent = prompt if isinstance(prompt, Prompt) else session.library.prompt(os.fspath(prompt), folders=[Path.cwd()])
    node = Node(agent, _assignment, invoke_subagent, model)
    session.trust.require([*node.model.permissions, *session.library.read_outside])
    with tracing.agent(agent.name, node.model) as span:
        result = await _converse(node, task, inputs or {})
        span.ended(result.stop_reason, result.problems)
    return result


async def _converse(node: Node, task: str, inputs: Mapping[str, Any]) -> Result:
    async with Conversation(node, task, inputs) as conversation:
        for _ in range(node.agent.max_turns):
            reply = await conversation.reply()
            if reply.stop == "tool_use" and reply.calls:
                await conversation.answer(reply.calls)
            elif reply.stop == "pause_turn":
                conversation.carry_on(reply)
            else:
                return conversation.result(reply)
        return conversation.result(Reply([], "max_turns"))


def _tell(event: Event) -> None:
    if isinstance(event, Warned):
        warnings.warn(str(event.problem), stacklevel=2)
    elif isinstance(event, Retrying):
        logging.getLogger("onetask").info("%s; trying again in %.1f s", event.why, event.seconds)
    elif isinstance(event, Throttled):
        logging.getLogger("onetask").info("Calls to %s wait up to %.1f s: %s", event.endpoint, event.seconds, event.why)
