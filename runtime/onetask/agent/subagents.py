"""An agent's place in its tree of subagents: its model, its rights and its costs."""

from __future__ import annotations

import itertools
import json
import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from onetask.agent.call import Result
from onetask.agent.context import History
from onetask.agent.journal import Bill, all_beneath, beneath, bills_in
from onetask.agent.request import Attachment, PromptTooLong
from onetask.agent.session import Assignment
from onetask.errors import BadInput
from onetask.events import Notice, Spent
from onetask.library.prompt import Prompt
from onetask.models import Block, Message, Model, Usage
from onetask.models.clouds import CLOUDS
from onetask.models.economy import IN_ECONOMY
from onetask.models.protocol import CHARACTERS_PER_TOKEN
from onetask.project import limits
from onetask.project.files import digest, storable
from onetask.sandbox.shell import Shell
from onetask.tools import ToolOutcome
from onetask.tools.grant import Grant
from onetask.tools.scope import ToolError

SUMMARY = "(summary)"  # the name of the node that writes one
Invoke = Callable[..., Awaitable[Result]]  # the primitive


class Tree:
    """What an agent at the top shares with all that it starts."""

    def __init__(self, top: Assignment) -> None:
        self._top = top
        self._shell: Shell | None = None

    @cached_property
    def started(self) -> set[str]:
        """Those of an earlier process count too."""
        names = (path.stem.rpartition(".")[2] for path in all_beneath(self._top.journal))
        return {name for name in names if name[:1].isdigit()}

    def shell(self) -> Shell:
        self._top.session.kit.has_shell = True
        self._shell = self._shell or Shell(self._top.session.kit.consent)
        return self._shell

    def close(self) -> None:
        if self._shell:
            self._shell.close()


@dataclass
class Node:
    agent: Prompt
    job: Assignment
    invoke: Invoke
    override: str | None  # of the model

    def __post_init__(self) -> None:
        session, caller = self.job.session, self.job.caller
        self.tree: Tree = caller.tree if caller else Tree(self.job)
        self.usage = Usage()  # with that of all beneath it
        self.label = " > ".join([self.job.who, *(one.rpartition("#")[0] for one in self.job.under)])
        self.model: Model = self._model_under(caller) if caller else session.model_for(self.agent, self.override)
        # The nearest model on a cloud, from this agent upward.
        self.on_cloud: Model | None = self.model if self.model.cloud else caller.on_cloud if caller else None
        own = session.grant_of(self.agent) if caller else session.consented_grant_of(self.agent, self.model)
        own = own.without(self.job.withheld)
        self.grant: Grant = own.within(caller.grant) if caller else own
        if lost := [
            *sorted(own.listed & own.tools.keys() - self.grant.tools.keys()),
            *own.servers.keys() - self.grant.servers,
        ]:
            hint = "A subagent has only what its caller has, so list that there too."
            session.warn(self.agent.problem(["tools"], f"runs without {', '.join(lost)} under {self.job.who}", hint))

    def _model_under(self, caller: Node) -> Model:
        session, above = self.job.session, caller.on_cloud
        # The default model would be out of reach, or unwanted, beneath an agent on a cloud or a server of one's own.
        named = self.agent.models[:1] or (["inherit"] if above or caller.model.backend != "claude" else [])
        if self.override is None and named == ["inherit"]:
            return caller.model
        model = session.model_for(self.agent, self.override)
        if not (above and above.cloud) or model.backend != "claude" or model.cloud or model.has_own_endpoint:
            return model
        if same := session.catalog.beside(model, above):
            return same
        message = f"runs on {above.name}, since {model.name} would take it off {CLOUDS[above.cloud].name}"
        hint = f"Give prompts/models.yaml an entry whose id is {above.cloud}: and that cloud's id for {model.id}."
        session.warn(self.agent.problem(["model"], message, hint))
        return above

    @property
    def may_delegate(self) -> bool:
        return len(self.job.under) < limits.SUBAGENT_DEPTH

    def bill(self, usage: Usage) -> Bill:
        name = self.model.name + IN_ECONOMY * (usage.usd is None and self.job.session.gateway.is_economy)
        return Bill(self.job.who, secrets.token_hex(8), name, usage, self.job.under)

    def pay(self, bill: Bill, is_replayed: bool = False) -> None:
        self.usage += bill.usage
        if self.job.paid(bill) and is_replayed:
            self.job.session.budget.charge_replayed(bill.usage.usd or 0)
        if not is_replayed:
            self.job.session.sink(Spent(self.job.who, bill.usage.tokens, bill.usage.usd))

    def replay_beneath(self, place: str) -> None:
        """Count again what was spent by the conversations that were started there, and have ended."""
        for bill in bills_in(all_beneath(self.job.journal, f"{place}-")):
            self.pay(bill, is_replayed=True)

    def assignment(self, place: str, name: str, task: str) -> Assignment:
        """A fresh context, with this agent's scope. A resumed run gives it the same id, and so finds its journal."""
        job = self.job
        mark = digest([job.journal.stem if job.journal else secrets.token_hex(8), place, name, task])[:8]
        return Assignment(
            job.session,
            job.who,
            job.scope,
            journal=beneath(job.journal, f"{place}-{mark}"),
            paid=job.paid,
            network=job.network,
            guide=job.guide,
            caller=self,
            under=(*job.under, f"{name}#{mark}"),
        )

    async def delegate(self, agent: Prompt, task: str, place: str) -> ToolOutcome:
        job, tree = self.assignment(place, agent.name, task), self.tree
        name = f"{place}-{job.under[-1].rpartition('#')[2]}"
        if name not in tree.started and len(tree.started) >= limits.SUBAGENTS:
            reason = f"its subagents are at their cap of {limits.SUBAGENTS}"
            job.session.sink(Notice(f"{self.label}: starts no {agent.name}, as {reason}"))
            raise ToolError("tool_no_more_agents")
        tree.started.add(name)
        try:
            result = await self.invoke(agent, task, model=self.override, _assignment=job)
        except BadInput as error:
            if job.session.gateway.is_halted:
                raise
            job.session.sink(Notice(f"{self.label}: {agent.name} cannot run: {error}"))
            raise ToolError("tool_failed", why=str(error)) from error
        self.usage += result.usage
        return ToolOutcome("tool_reported", {"text": result.text, "problems": result.problems}, is_error=not result.ok)


_SUMMARIZER = "runtime/summarizer"
_SHARE = 0.2  # of the room for turns, which the summary may take
_LONGEST_SUMMARY, _LONGEST_TRANSCRIPT, _SHORTEST_ENTRY = 24_000, 400_000, 80  # characters
_CHARACTERS_PER_WORD = 8
_SPARED = ("role", "told", "notes")


class _Entry(NamedTuple):
    kind: str  # one of those, or said, called or got
    text: str
    call: int = 0  # its number, which pairs a result with it


async def summarize(node: Node, history: History, turns: Sequence[Message], role: str, place: str) -> Block:
    """The model is sent a transcript and not the conversation, which may already be more than it can take."""
    library, text = node.job.session.library, ""
    longest = max(min(int(history.room_for_turns * CHARACTERS_PER_TOKEN * _SHARE), _LONGEST_SUMMARY), 600)
    entries, summarizer = list(_entries(turns, history.notes)), library.prompt(_SUMMARIZER)
    task = library.message("summarize", words=longest // _CHARACTERS_PER_WORD)
    size = min(int(history.room * CHARACTERS_PER_TOKEN * 0.95) - len(summarizer.body), _LONGEST_TRANSCRIPT)
    while size >= longest:
        shown = _within([_Entry("role", _clipped(role, max(size // 10, 20))), *entries], size)
        transcript = Attachment("transcript", library.message("transcript", entries=shown))
        job = replace(node.assignment(f"s{place}", SUMMARY, transcript.text), files=[transcript], guide=None)
        try:
            result = await node.invoke(summarizer, task, model=node.model.name, _assignment=job)
        except PromptTooLong:
            size = min(size, len(transcript.text)) * 3 // 4
            continue
        node.usage += result.usage
        text = result.text.strip() if result.stop_reason != "refusal" else ""
        break
    text = _clipped(text, longest) or library.message("transcript", entries=_within(entries, longest))
    return {"type": "text", "text": storable(library.message("summary", text=text))}


def _entries(turns: Sequence[Message], notes: Sequence[Block]) -> Iterator[_Entry]:
    numbers, counter = dict[str, int](), itertools.count(1)
    for role, block in ((turn["role"], block) for turn in turns for block in turn["content"]):
        if block["type"] == "text":
            yield _Entry("notes" if block in notes else "told" if role == "user" else "said", block["text"])
        elif block["type"] in ("tool_use", "server_tool_use"):
            numbers[block["id"]] = number = next(counter)
            yield _Entry("called", f"{block['name']} {json.dumps(block['input'], ensure_ascii=False)}", number)
        elif "tool_use_id" in block:
            yield _Entry("got", "\n".join(_words_in(block.get("content"))), numbers.get(block["tool_use_id"], 0))


def _words_in(value: Any) -> Iterator[str]:
    """What can be read in a result. The pages that a search found are encrypted, but for their titles and addresses."""
    if isinstance(value, dict):
        keys = ("title", "url", "text", *(["data"] if value.get("type") == "text" else []))
        yield from (value[key] for key in keys if isinstance(value.get(key), str))
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _words_in(inner)


def _within(entries: list[_Entry], size: int) -> list[_Entry]:
    """Long entries lose their middles, and then the oldest go. The task and any earlier summary have a share apart."""
    told = [len(one.text) for one in entries if one.kind in _SPARED]
    told_cap = _cap(told, size // 2)
    left = size - sum(min(one, told_cap) for one in told)
    others = [at for at, one in enumerate(entries) if one.kind not in _SPARED]
    kept = set(others[-max(left // _SHORTEST_ENTRY, 2) :])
    cap = _cap([len(entries[at].text) for at in kept], left - 22 * len(kept))
    shown = (one for at, one in enumerate(entries) if one.kind in _SPARED or at in kept)
    return [one._replace(text=_clipped(one.text, told_cap if one.kind in _SPARED else cap)) for one in shown]


def _cap(lengths: list[int], total: int) -> int:
    """The greatest length to which all can be held, so that together they fit."""
    for index, length in enumerate(sorted(lengths)):
        if length * (len(lengths) - index) > total:
            return max(total // (len(lengths) - index), 20)
        total -= length
    return max(lengths, default=0)


def _clipped(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size // 2 - 3]}[...]{text[-(size // 2 - 2) :]}"
