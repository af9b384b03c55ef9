"""What the calls of one run share: prompts, models, the budget, tool servers and the user's consent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.agent.journal import Bill
from onetask.agent.request import Attachment
from onetask.errors import BadInput, Problem
from onetask.events import Notice, Sink, Warned, ignore
from onetask.library import Library
from onetask.library.discovery import Skill
from onetask.library.prompt import Prompt
from onetask.models import MODEL_ENTRY, Catalog, Message, Model
from onetask.models.budget import Budget
from onetask.models.catalog import DEFAULT, UnknownModel
from onetask.project import Project
from onetask.project.files import digest
from onetask.project.source import KeyPath
from onetask.project.trust import Permission, Trust
from onetask.sandbox import Consent, Network
from onetask.schema import Schema
from onetask.tools.grant import Grant, grant_of
from onetask.tools.scope import Scope

if TYPE_CHECKING:
    from onetask.agent.subagents import Node
    from onetask.models.gateway import Gateway
    from onetask.tools import SharedTools, Tool

DEFAULT_JOBS = 8
DEFAULT_PATIENCE = 900.0


class Session:
    """One process's library, models, limiters and budget. Leaving its `async with` stops any server that it started."""

    def __init__(
        self,
        project: Project,
        sink: Sink = ignore,
        jobs: int = DEFAULT_JOBS,
        patience: float = DEFAULT_PATIENCE,
        folder: Path | None = None,
    ) -> None:
        self.project, self.sink, self.consent = project, sink, Consent()
        self.library, self.trust = Library(project, folder), Trust(project.root)
        self.budget = Budget()
        self.budget.set_default()
        self._jobs, self._patience = jobs, patience
        self._warned: set[Problem] = set()
        self.seed: str | None = None
        self._seeded: Counter[str] = Counter()

    @cached_property
    def gateway(self) -> Gateway:
        from onetask.models.gateway import Gateway  # on first use: most commands make no call

        return Gateway(self.sink, self.project.root, self._jobs, self._patience, self.budget)

    @cached_property
    def kit(self) -> SharedTools:
        from onetask.tools import SharedTools

        return SharedTools(self.library, self.consent, self.trust, self.warn, lambda text: self.sink(Notice(text)))

    async def __aenter__(self) -> Session:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.kit.close()
        finally:
            await self.gateway.close()

    def branch(self, project: Project, sink: Sink) -> Session:
        """One that stops and spends by itself, under this one's slots and limiters."""
        other = Session(project, sink)
        other.consent, other.gateway, other._warned = self.consent, self.gateway.branch(sink), self._warned
        other.budget, other.trust = other.gateway.budget, self.trust
        if project == self.project:
            other.library = self.library
        return other

    def next_seed(self, who: str) -> int | None:
        """Each conversation has its own, or a judge's passes would all be the same."""
        if self.seed is None:
            return None
        self._seeded[who] += 1
        return int(digest([self.seed, who, self._seeded[who]])[:7], 16)

    def telling(self, sink: Sink) -> Session:
        self.sink = self.gateway.sink = sink
        return self

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.library.table("models.yaml", MODEL_ENTRY))

    def model_for(self, agent: Prompt, override: str | None) -> Model:
        if override not in (None, "inherit"):
            return self.catalog.find(override)
        try:
            model = self.catalog.nearest_to(agent.models)
        except UnknownModel as error:
            raise BadInput(agent.problem(["model"], error.message, error.hint)) from error
        if model is None and agent.models:
            message = f"there is no model like {', '.join(agent.models)}, so it runs on {DEFAULT}"
            self.warn(agent.problem(["model"], message, "Name another there, or with --model."))
        return model or self.catalog.find(DEFAULT)

    def grant_of(self, agent: Prompt) -> Grant:
        """It also gives the warnings about the agent's header."""
        grant = grant_of(agent)
        for warning in (*agent.header.warnings, *grant.warnings):
            self.warn(warning)
        return grant

    def require_sandbox_for(self, agent: Prompt) -> None:
        """An agent that lists Bash is not paid to work without it. One that merely lists no tools may be."""
        grant = grant_of(agent)
        if "Bash" in grant.listed and "Bash" in grant.tools and (lack := self.kit.sandbox_lack):
            raise BadInput(f"{agent.file} needs a shell. {lack}")

    def require_consent(self, agents: Iterable[tuple[Prompt, Model]], others: Iterable[Permission] = ()) -> None:
        """Ask in one question for `others`, and for all that these agents and their models need."""
        needed, optional = list(others), list[Permission]()
        for agent, model in agents:
            grant = grant_of(agent)
            if "Task" in grant.tools:
                _ = self.library.subagents  # reading them adds to `read_outside`
            needed_servers, optional_servers = self.kit.server_permissions(agent, grant)
            needed += [*needed_servers, *model.permissions]
            optional += [*optional_servers, *self._to_fetch(agent, grant, model)]
        self.trust.require([*needed, *self.library.read_outside], optional)

    def consented_grant_of(self, agent: Prompt, model: Model) -> Grant:
        """Returns its grant, without WebFetch unless the user has allowed that."""
        grant = self.grant_of(agent)
        if all(map(self.trust.allows, self._to_fetch(agent, grant, model))):
            return grant
        hint = "It could send what it reads to any address. If you trust it, add --trust."
        self.warn(agent.problem(["tools"], "runs without WebFetch", hint))
        return grant.without(["WebFetch"])

    def _to_fetch(self, agent: Prompt, grant: Grant, model: Model) -> list[Permission]:
        """Only a project's agent needs it: a file elsewhere is one that the user has named or installed."""
        if "WebFetch" not in grant.tools or model.backend != "claude":
            return []
        if not any(map((self.project.root / agent.file).is_relative_to, self.library.folders)):
            return []
        allowed = sorted({one for limit in grant.tools["WebFetch"] for one in limit.allowed}) or ["any address"]
        action = "fetch web pages, by which it could also send out what it reads"
        return [Permission(agent.file, action, tuple(allowed))]

    def warn(self, problem: Problem) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self.sink(Warned(problem))


@dataclass(frozen=True)
class Assignment:
    session: Session
    who: str
    scope: Scope
    files: Sequence[Attachment] = ()
    schema: Schema | None = None  # in place of the prompt's `output`
    notes: Sequence[str] = ()  # said after the task
    has_siblings: bool = False
    may_recur: bool = False  # a revision or a later round may follow
    has_twins: bool = False  # other calls send just the same
    varying: Sequence[KeyPath] = ()  # the rules of its schema that differ among its siblings
    may_shorten: bool = False
    journal: Path | None = None
    # It hears a call again on resume, and says whether that call is news to the budget.
    paid: Callable[[Bill], bool] = lambda bill: True
    shortened: Callable[[list[str]], None] = lambda names: None
    network: Network = False  # for its shell
    browser: Tool | None = None
    withheld: Sequence[str] = ()  # tools that would be of no use here
    guide: tuple[str, str] | None = None  # the name and text of its folder's instructions
    skills: Sequence[Skill] = ()  # given whole, since they name its step
    earlier: Sequence[Message] = ()  # a conversation that it continues
    first_task: str = ""  # of that conversation, which is what $ARGUMENTS stays
    caller: Node | None = None
    under: tuple[str, ...] = ()  # as in a Bill
    is_verdict: bool = False  # the reply is a judge's, so no other words may stand beside its JSON
