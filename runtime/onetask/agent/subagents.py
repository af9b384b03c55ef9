"""A running agent and the subagents that it starts: their models, their rights and their costs."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from onetask import tracing
from onetask.agent.call import Environment, Result, Task
from onetask.agent.journal import Bill, bills_in, subagent_journals
from onetask.errors import BadInput
from onetask.events import Notice, Spent
from onetask.library.prompt import Prompt
from onetask.models import Model, Usage
from onetask.models.catalog import IN_ECONOMY
from onetask.project import limits
from onetask.project.files import digest
from onetask.tools import ToolOutcome
from onetask.tools.grant import BROWSER, Grant
from onetask.tools.scope import ToolError
from onetask.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from onetask.sandbox.shell import Shell

T = TypeVar("T")


class Agent:
    """A prompt that is being run, with the model and the tools that it is allowed.

    `invoke` is `invoke_subagent`, by which it starts subagents. `model` overrides the prompt's, and theirs too.
    """

    def __init__(
        self, prompt: Prompt, environment: Environment, model: str | None, invoke: Callable[..., Awaitable[Result]]
    ) -> None:
        self.prompt, self.environment, self.session = prompt, environment, environment.session
        self._override, self._invoke = model, invoke
        self.usage = Usage()  # including that of its subagents
        self._shell: Shell | None = None  # only the agent at the top has one, which its subagents share
        if caller := environment.caller:
            self._top: Agent = caller._top
            self.model: Model = self._model_under(caller)
            self.grant: Grant = self._grant_under(caller)
            self._cloud_model: Model | None = self.model if self.model.cloud else caller._cloud_model
        else:
            self._top = self
            self.model = self.session.model_for(prompt, model)
            self.grant = self.session.consented_grant_of(prompt, self.model).without(environment.withheld)
            self._cloud_model = self.model if self.model.cloud else None
        self.label = " > ".join([environment.name, *(one.rpartition("#")[0] for one in environment.path)])

    @cached_property
    def toolbox(self) -> Toolbox:
        given = {tool.spec.name: tool for tool in self.environment.tools}
        browser = given.pop(BROWSER, None)
        return Toolbox(
            self.prompt,
            self.model,
            self.grant,
            self.environment.scope,
            self.session.kit,
            self._top._open_shell,
            self.environment.network or self.session.consent.allow_network,
            self.delegate if len(self.environment.path) < limits.SUBAGENT_DEPTH else None,
            browser,
            extra=list(given.values()),
        )

    async def __aenter__(self) -> None:
        """Connect to its MCP servers."""
        with tracing.suppressed():
            await self.toolbox.connect()

    async def __aexit__(self, *_: object) -> None:
        """Stop its shell commands, and the shell too if it is the agent at the top."""
        try:
            self.toolbox.close()
        finally:
            if self._shell:
                self._shell.close()

    def notify(self, text: str) -> None:
        self.session.sink(Notice(f"{self.label}: {text}"))

    def bill(self, usage: Usage) -> Bill:
        is_unpriced_economy = usage.usd is None and self.session.gateway.is_economy
        model = self.model.name + (IN_ECONOMY if is_unpriced_economy else "")
        return Bill(self.environment.name, secrets.token_hex(8), model, usage, self.environment.path)

    def pay(self, bill: Bill, is_replayed: bool = False) -> None:
        """Count a call, and report it. The gateway has already taken a new one from the budget."""
        self.usage += bill.usage
        is_news = self.environment.on_bill(bill)
        if not is_replayed:
            self.session.sink(Spent(self.environment.name, bill.usage.tokens, bill.usage.usd))
        elif is_news:
            self.session.budget.charge_replayed(bill.usage.usd or 0)

    def replay_subagents(self, place: str) -> None:
        """Count again what was spent by the subagents that were started at that place, and have ended."""
        for bill in bills_in(subagent_journals(self.environment.journal, f"{place}-")):
            self.pay(bill, is_replayed=True)

    async def delegate(self, prompt: Prompt, task: str, place: str) -> ToolOutcome:
        """Answer a call to the Task tool. `place` is the call's place in the conversation."""
        environment = self.subagent_environment(place, prompt.name, task)
        name, started = f"{place}-{environment.path[-1].rpartition('#')[2]}", self._top._started
        if name not in started and len(started) >= limits.SUBAGENTS:
            self.notify(f"starts no {prompt.name}, as its subagents are at their cap of {limits.SUBAGENTS}")
            raise ToolError("tool_no_more_agents")
        started.add(name)
        try:
            result = await self.start(prompt, Task(task), self._override, environment)
        except BadInput as error:
            if self.session.gateway.halted_by:
                raise
            self.notify(f"{prompt.name} cannot run: {error}")
            raise ToolError("tool_failed", why=str(error)) from error
        return ToolOutcome("tool_reported", {"text": result.text, "problems": result.problems}, is_error=not result.ok)

    async def start(self, prompt: Prompt, task: Task, model: str | None, environment: Environment) -> Result:
        """Run a subagent, and add what it used to this agent's usage."""
        result = await self._invoke(prompt, task, model=model, environment=environment)
        self.usage += result.usage
        return result

    def subagent_environment(self, place: str, name: str, task: str) -> Environment:
        """Return where a subagent runs. A resumed run gives it the same id, and so finds its journal."""
        own, journal = self.environment, self.environment.journal
        subagent_id = digest([journal.stem if journal else secrets.token_hex(8), place, name, task])[:8]
        return Environment(
            own.session,
            own.name,
            own.scope,
            journal=journal and journal.with_name(f"{journal.stem}.{place}-{subagent_id}.jsonl"),
            on_bill=own.on_bill,
            network=own.network,
            instructions=own.instructions,
            caller=self,
            path=(*own.path, f"{name}#{subagent_id}"),
        )

    @cached_property
    def _started(self) -> set[str]:
        """The subagents beneath it so far, including those of an earlier process. Summaries do not count."""
        names = (path.stem.rpartition(".")[2] for path in subagent_journals(self.environment.journal))
        return {name for name in names if name[:1].isdigit()}

    def _open_shell(self) -> Shell:
        from onetask.sandbox.shell import Shell  # on first use: it loads the whole sandbox

        self.session.kit.has_shell = True
        self._shell = self._shell or Shell(self.session.consent)
        return self._shell

    def _model_under(self, caller: Agent) -> Model:
        """Choose a subagent's model. Beneath an agent on a cloud, Claude stays on that cloud."""
        above = caller._cloud_model
        # The default model would be out of reach, or unwanted, beneath an agent on a cloud or a server of one's own.
        named = self.prompt.models[:1] or (["inherit"] if above or not caller.model.is_claude else [])
        if self._override is None and named == ["inherit"]:
            return caller.model
        model = self.session.model_for(self.prompt, self._override)
        if not above or not model.is_claude or model.cloud or model.has_own_endpoint:
            return model
        if same := self.session.catalog.on_same_cloud(model, above):
            return same
        message = f"runs on {above.name}, since {model.name} would take it off {above.features.name}"
        hint = f"Give prompts/models.yaml an entry whose id is {above.cloud}: and that cloud's id for {model.id}."
        self.session.warn(self.prompt.problem(["model"], message, hint))
        return above

    def _grant_under(self, caller: Agent) -> Grant:
        """Return the tools that a subagent's prompt asks for and its caller has too."""
        wanted = self.session.grant_of(self.prompt)
        grant = wanted.within(caller.grant)
        lost_tools = (wanted.listed & wanted.tools.keys()) - grant.tools.keys()
        if lost := [*sorted(lost_tools), *wanted.servers.keys() - grant.servers]:
            message = f"runs without {', '.join(lost)} under {self.environment.name}"
            hint = "A subagent has only what its caller has, so list that there too."
            self.session.warn(self.prompt.problem(["tools"], message, hint))
        return grant


async def gather_all(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Await calls side by side. One that fails does not cancel the others, which are already paid for."""
    results = []
    for outcome in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results
