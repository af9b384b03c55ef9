"""What a workflow and its workspace ask for beyond the sandbox, for which the user's consent is needed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.engine.snapshot import Snapshot
from onetask.errors import BadInput, Remedy
from onetask.events import Notice
from onetask.project import WorkspacePaths, limits
from onetask.project.files import digest
from onetask.project.trust import Permission
from onetask.sandbox import Consent, Network
from onetask.store.record import Record
from onetask.tools.grant import grant_of
from onetask.workflow.spec import Entry, Workflow


def require_consent(snapshot: Snapshot, entries: Iterable[Entry], others: Iterable[Permission] = ()) -> None:
    """Ask once for all that these steps and gates need, and for `others`."""
    session, entries = snapshot.session, list(dict.fromkeys(entries))
    needed = [*others, *for_networks(session, entries)]
    session.require_consent([(entry.agent, snapshot.model_of(entry)) for entry in entries], needed)


def for_workspace(snapshot: Snapshot, has_work: bool) -> Iterator[Permission]:
    """Yields what a workspace needs for its links and, if it has work to do, for the repository that it clones."""
    yield from _for_links(snapshot.workspace)
    if has_work and (repository := snapshot.workflow.repository) and repository.clone:
        yield to_clone(snapshot.workspace.project.root / repository.clone)


def to_clone(folder: Path) -> Permission:
    """Returns the permission to clone a repository. One answer holds whether a workflow, record or suite names it."""
    action = "read this repository, show it to the model, and perhaps add a branch to it"
    return Permission("The project", action, (str(folder.expanduser().resolve()),))


def allow_typed_repository(session: Session, workflow: Workflow, options: Mapping[str, Any]) -> None:
    """Notes the user's consent to a repository that they have named, for this run and for those that remember it."""
    if workflow.repository and (folder := options.get(str(workflow.repository.clone_option))):
        session.trust.remember(to_clone(Path(str(folder))))


def allow_typed_budget(session: Session, workspace: WorkspacePaths, usd: float | None) -> None:
    """Notes that this user set the budget that the workspace will remember."""
    if usd is not None and limits.DEFAULT_DOLLARS < usd < math.inf:
        session.trust.remember(_to_spend(workspace, usd))


def apply_budget(snapshot: Snapshot) -> None:
    """Holds the run to the workspace's budget. One that came with a clone cannot lift the default."""
    session, usd, spent = snapshot.session, snapshot.settings.budget, snapshot.spending.total.known_usd
    lifts_default = usd is not None and session.budget.is_default and usd - spent > session.budget.left
    if usd and lifts_default and not session.trust.allows(_to_spend(snapshot.workspace, usd)):
        said = f"The workspace remembers a budget of ${usd:g} that you did not set here, so the default holds."
        remedy = Remedy("raise_budget", "To take it, set that spending limit.", f"To take it, give --budget {usd:g}")
        session.sink(Notice(said, remedy))
    else:
        session.budget.set(usd, spent)


def require_links(session: Session, *workspaces: WorkspacePaths) -> list[Permission]:
    """Asks for consent to follow the links that lead to these workspaces' files, and returns what was allowed."""
    links = [link for workspace in workspaces for link in _for_links(workspace)]
    session.trust.require(links)
    return links


@contextmanager
def carrying_consent(session: Session, old: WorkspacePaths, new: WorkspacePaths) -> Iterator[None]:
    """Encloses a rename or a copy. What the user has allowed under the old name then holds under the new one."""
    trust, targets = session.trust, {link.details for link in require_links(session, old, new)}
    yield
    trust.allows_all = False  # `--trust` holds for one command, so only answers that were stored are carried
    with suppress(BadInput):  # a damaged record is reported when the workspace is opened
        settings = Record(new).settings
        if settings and settings.budget and trust.allows(_to_spend(old, settings.budget)):
            trust.remember(_to_spend(new, settings.budget))
    for link in () if session.consent.trust else _for_links(new):
        if link.details in targets:
            trust.remember(link)


def _to_spend(workspace: WorkspacePaths, usd: float) -> Permission:
    return Permission(workspace.project.name_of(workspace.record_file), f"spend up to ${usd:g}")


def to_use_network(file: str, who: str, network: Network, commands: Sequence[str], content: str = "") -> Permission:
    """Returns the permission for these commands of a step or gate to reach the network."""
    reach = "public web servers" if network == "public" else "the whole network, this machine's own ports included"
    return Permission(file, f"let {who} reach {reach}", tuple(commands), content)


def has_network_anyway(consent: Consent) -> bool:
    """Returns whether the user has given every command the network, so that no file need ask for it."""
    return consent.allow_network or consent.no_sandbox


def for_networks(session: Session, entries: Iterable[Entry]) -> Iterator[Permission]:
    """Yields a permission for each entry that wants the network. A built-in workflow or its exact copy needs none."""
    for entry in () if has_network_anyway(session.consent) else entries:
        if entry.network and not session.library.is_built_in(entry.placed.source):
            commands = [check["run"] for check in entry.get("checks", ()) if "run" in check]
            commands += [entry.get("app")[key] for key in ("build", "start") if key in entry.get("app", {})]
            if "Bash" in grant_of(entry.agent).tools:
                commands.append(f"(any command that the agent {entry.agent.file} chooses)")
            file, content = entry.placed.source.name, digest(repr(entry.placed.value))
            yield to_use_network(
                file, f"'{entry.name}'", entry.network, [str(one).strip() for one in commands], content
            )


def _for_links(workspace: WorkspacePaths) -> Iterator[Permission]:
    """Yields a permission for each link. One can come with a clone, and lead agents into any folder of the user's."""
    root = workspace.project.root
    places = (place.relative_to(root) for place in workspace.places)
    paths = dict.fromkeys(path for place in places for path in (place, *place.parents[:-1]))
    for link in (root / path for path in paths if (root / path).is_symlink()):
        action = "have a run read and write where this link leads"
        yield Permission(workspace.project.name_of(link), action, (str(link.resolve()),))
