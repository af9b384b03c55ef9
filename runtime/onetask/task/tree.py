"""An agent's place among subagents: its rights, and the cap on their number."""

from __future__ import annotations

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property

from onetask.errors import BadInput
from onetask.events import Notice, Spent
from onetask.library import Prompt
from onetask.models import Model, Usage
from onetask.models.clouds import CLOUDS
from onetask.models.economy import IN_ECONOMY
from onetask.project import limits
from onetask.project.files import digest
from onetask.sandbox.shell import Shell
from onetask.task.journal import Bill, all_beneath, beneath, bills_in
from onetask.task.result import Result
from onetask.task.session import Assignment
from onetask.tools import Grant, Refused
from onetask.tools.tool import Outcome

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

    async def delegate(self, agent: Prompt, task: str, place: str) -> Outcome:
        job, tree = self.assignment(place, agent.name, task), self.tree
        name = f"{place}-{job.under[-1].rpartition('#')[2]}"
        if name not in tree.started and len(tree.started) >= limits.SUBAGENTS:
            reason = f"its subagents are at their cap of {limits.SUBAGENTS}"
            job.session.sink(Notice(f"{self.label}: starts no {agent.name}, as {reason}"))
            raise Refused("tool_no_more_agents")
        tree.started.add(name)
        try:
            result = await self.invoke(agent, task, model=self.override, _assignment=job)
        except BadInput as error:
            if job.session.gateway.is_halted:
                raise
            job.session.sink(Notice(f"{self.label}: {agent.name} cannot run: {error}"))
            raise Refused("tool_failed", why=str(error)) from error
        self.usage += result.usage
        return Outcome("tool_reported", {"text": result.text, "problems": result.problems}, is_error=not result.ok)
