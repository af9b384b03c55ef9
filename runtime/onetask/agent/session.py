"""What the calls of one run share: prompts, models, the budget, tool servers and the user's consent."""

from __future__ import annotations

import inspect
import logging
import os
import warnings
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.agent.call import Environment
from onetask.errors import BadInput, Problem
from onetask.events import Event, Notice, Retrying, Sink, Throttled, Warned, ignore
from onetask.library import Library
from onetask.library.prompt import Prompt
from onetask.models.budget import Budget
from onetask.models.catalog import DEFAULT, MODEL_ENTRY, Catalog, Model, UnknownModel
from onetask.project import Project
from onetask.project.files import digest
from onetask.project.limits import DEFAULT_JOBS, DEFAULT_PATIENCE
from onetask.project.trust import Permission, Trust
from onetask.sandbox import Consent
from onetask.tools import SharedTools
from onetask.tools.grant import Grant, grant_of
from onetask.tools.scope import FolderAccess

if TYPE_CHECKING:
    from onetask.models.gateway import Gateway


class Session(AbstractAsyncContextManager["Session"]):
    """The shared state of one run. Leaving its `async with` closes its clients, and stops any server that it started.

    `sink` is given every event. `jobs` is the most calls in flight, and `patience` how many seconds a failing provider
    is waited for. `folder` is where an agent works outside any workflow.
    """

    def __init__(
        self,
        project: Project,
        sink: Sink = ignore,
        jobs: int = DEFAULT_JOBS,
        patience: float = DEFAULT_PATIENCE,
        folder: Path | None = None,
    ) -> None:
        self.project, self.sink, self.jobs, self.patience = project, sink, jobs, patience
        self.folder = folder or project.root
        self.library = Library(project, folder)
        self.consent = Consent()
        self.trust = Trust(project.root)
        self.budget = Budget()
        self.budget.set_default()
        self.seed: str | None = None  # set it to make sampling repeatable, where a back end can
        self._seeds_given: Counter[str] = Counter()
        self._warned: set[Problem] = set()

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.library.table("models.yaml", MODEL_ENTRY))

    @cached_property
    def gateway(self) -> Gateway:
        from onetask.models.gateway import Gateway  # on first use: most commands make no call

        return Gateway(self.sink, self.project.root, self.jobs, self.patience, self.budget)

    @cached_property
    def kit(self) -> SharedTools:
        return SharedTools(self.library, self.consent, self.trust, self.warn, lambda text: self.sink(Notice(text)))

    async def __aexit__(self, *_: object) -> None:
        try:
            if self.kit.connections:
                await self.kit.close()
        finally:
            await self.gateway.close()

    def branch(self, project: Project, sink: Sink) -> Session:
        """Return a session that stops and spends by itself, within this one's budget, slots and consent."""
        branch = Session(project, sink, self.jobs, self.patience)
        branch.gateway = self.gateway.branch(sink)
        branch.budget = branch.gateway.budget
        branch.consent, branch.trust, branch._warned = self.consent, self.trust, self._warned
        if project == self.project:
            branch.library = self.library
        return branch

    def warn(self, problem: Problem) -> None:
        """Report a warning, unless it has been reported before."""
        if problem not in self._warned:
            self._warned.add(problem)
            self.sink(Warned(problem))

    def in_folder(self, name: str) -> Environment:
        """Return the environment for an agent that works in `folder`, and may write there."""
        return Environment(self, name, FolderAccess(self.folder, self.project, self.kit.tell).scope)

    def next_seed(self, who: str) -> int | None:
        """Return the seed for a conversation. Each has its own, or a judge's passes would all be the same."""
        if self.seed is None:
            return None
        self._seeds_given[who] += 1
        return int(digest([self.seed, who, self._seeds_given[who]])[:7], 16)

    def model_for(self, prompt: Prompt, override: str | None) -> Model:
        """Return the model that the user chose, or else the prompt's, or else the default."""
        if override not in (None, "inherit"):
            return self.catalog.find(override)
        try:
            model = self.catalog.first_known(prompt.models)
        except UnknownModel as error:
            raise BadInput(prompt.problem(["model"], f"there is no model '{error.name}'", error.hint)) from error
        if model is None and prompt.models:
            message = f"there is no model like {', '.join(prompt.models)}, so it runs on {DEFAULT}"
            self.warn(prompt.problem(["model"], message, "Name another there, or with --model."))
        return model or self.catalog.find(DEFAULT)

    def grant_of(self, prompt: Prompt) -> Grant:
        """Return the tools that a prompt asks for, and report the warnings about its header."""
        grant = grant_of(prompt)
        for warning in (*prompt.header.warnings, *grant.warnings):
            self.warn(warning)
        return grant

    def consented_grant_of(self, prompt: Prompt, model: Model) -> Grant:
        """Return the tools that a prompt asks for, but WebFetch only if the user has allowed it."""
        grant = self.grant_of(prompt)
        if all(map(self.trust.allows, self._fetch_permissions(prompt, grant, model))):
            return grant
        hint = "It could send what it reads to any address. If you trust it, add --trust."
        self.warn(prompt.problem(["tools"], "runs without WebFetch", hint))
        return grant.without(["WebFetch"])

    def require_sandbox_for(self, prompt: Prompt) -> None:
        """Raise BadInput if the prompt names Bash and there is no sandbox. One that lists no tools can do without."""
        grant = grant_of(prompt)
        if "Bash" in grant.listed and "Bash" in grant.tools:
            self.kit.require_sandbox(f"{prompt.file} needs a shell.")

    def require_consent(self, agents: Iterable[tuple[Prompt, Model]], others: Iterable[Permission] = ()) -> None:
        """Ask in one question for `others`, and for all that these prompts and their models need."""
        needed, optional = list(others), list[Permission]()
        for prompt, model in agents:
            grant = grant_of(prompt)
            if "Task" in grant.tools:
                _ = self.library.subagents  # reading them adds to `read_outside`
            needed_servers, optional_servers = self.kit.mcp.permissions(prompt, grant) if grant.servers else ([], [])
            needed += [*needed_servers, *model.permissions]
            optional += [*optional_servers, *self._fetch_permissions(prompt, grant, model)]
        self.trust.require([*needed, *self.library.read_outside], optional)

    def _fetch_permissions(self, prompt: Prompt, grant: Grant, model: Model) -> list[Permission]:
        """Return what WebFetch needs. Only a project's prompt needs any: the user named or installed the others."""
        if "WebFetch" not in grant.tools or not model.is_claude:
            return []
        if not any(map((self.project.root / prompt.file).is_relative_to, self.library.folders)):
            return []
        allowed = sorted({domain for limit in grant.tools["WebFetch"] for domain in limit.allowed}) or ["any address"]
        action = "fetch web pages, by which it could also send out what it reads"
        return [Permission(prompt.file, action, tuple(allowed))]


def standalone_session(
    cwd: str | os.PathLike[str] | None,
    project: str | os.PathLike[str] | None,
    budget: float | None,
    trust: bool,
    on_event: Sink | None,
) -> Session:
    """Return the session for one call of `invoke_subagent` from a user's program, given those of its arguments."""
    if budget is not None and not (isinstance(budget, int | float) and budget >= 0):
        raise BadInput(f"A budget is a number of dollars, 0 or more, and not {budget!r}.")
    if on_event is not None and (not callable(on_event) or inspect.iscoroutinefunction(on_event)):
        raise BadInput("`on_event` takes a plain function of one event, like on_event=print. It is not awaited.")
    if not isinstance(trust, bool):
        raise BadInput(f"`trust` is True or False, and not {trust!r}.")
    folder = Path(cwd or ".").resolve()
    if not folder.is_dir():
        raise BadInput(f"There is no folder {cwd} for the agent to work in. Make it, or give another `cwd`.")
    # An agent is kept from the verdicts and records of its session's project, so the one around its folder comes first.
    around = next((one for one in (folder, *folder.parents) if (one / "workspaces").is_dir()), None)
    session = Session(Project.find(project or around), on_event or _log_event, folder=folder)
    session.budget.set(budget)
    session.consent = Consent(trust=trust)
    session.trust.allows_all = trust
    return session


def _log_event(event: Event) -> None:
    if isinstance(event, Warned):
        warnings.warn(str(event.problem), stacklevel=2)
    elif isinstance(event, Retrying | Throttled):
        logging.getLogger("onetask").info("%s", event)
