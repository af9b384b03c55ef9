"""What a workflow and its workspace ask for beyond the sandbox, for which the user's consent is needed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.engine.snapshot import Snapshot
from onetask.events import Notice
from onetask.project import WorkspacePaths, limits
from onetask.project.files import digest
from onetask.project.trust import Permission
from onetask.sandbox import Consent, Network
from onetask.tools.grant import grant_of
from onetask.workflow.spec import Entry, Workflow


def require_consent(state: Snapshot, entries: Iterable[Entry], others: Iterable[Permission] = ()) -> None:
    """Ask once for all that these steps and gates need, and for `others`."""
    session, entries = state.session, list(dict.fromkeys(entries))
    needed = [*others, *for_networks(session, entries)]
    session.require_consent([(entry.agent, state.model_of(entry)) for entry in entries], needed)


def for_workspace(state: Snapshot, has_work: bool) -> Iterator[Permission]:
    """Its links and, if there is work to do, the repository that it starts from."""
    yield from _for_links(state.workspace)
    if has_work and (kept := state.workflow.repository) and kept.clone:
        yield to_clone(state.workspace.project.root / kept.clone)


def to_clone(folder: Path) -> Permission:
    """The path may come from a workflow, a record or a suite, and the answer holds for all of them."""
    action = "read this repository, show it to the model, and perhaps add a branch to it"
    return Permission("The project", action, (str(folder.expanduser().resolve()),))


def allow_typed_repository(session: Session, workflow: Workflow, options: Mapping[str, Any]) -> None:
    """To name a repository in a command is to consent, also for the runs that remember it."""
    if workflow.repository and (folder := options.get(str(workflow.repository.clone_option))):
        session.trust.remember(to_clone(Path(str(folder))))


def allow_typed_budget(session: Session, workspace: WorkspacePaths, usd: float | None) -> None:
    """Notes that this user set the budget that the workspace will remember."""
    if usd is not None and limits.DEFAULT_DOLLARS < usd < math.inf:
        session.trust.remember(_to_spend(workspace, usd))


def apply_budget(state: Snapshot) -> None:
    """Holds the run to the workspace's budget. One that came with a clone cannot lift the default."""
    session, usd, spent = state.session, state.settings.budget, state.ledger.total.known_usd
    lifts_default = usd is not None and session.budget.is_default and usd - spent > session.budget.left
    if usd and lifts_default and not session.trust.allows(_to_spend(state.workspace, usd)):
        said = f"The workspace remembers a budget of ${usd:g} that you did not set here, so the default holds"
        session.sink(Notice(f"{said}. To take it, give --budget {usd:g}"))
    else:
        session.budget.set(usd, spent)


def _to_spend(workspace: WorkspacePaths, usd: float) -> Permission:
    return Permission(workspace.project.name_of(workspace.record_file), f"spend up to ${usd:g}")


def to_use_network(file: str, who: str, network: Network, commands: Sequence[str], content: str = "") -> Permission:
    reach = "public web servers" if network == "public" else "the whole network, this machine's own ports included"
    return Permission(file, f"let {who} reach {reach}", tuple(commands), content)


def has_network_anyway(consent: Consent) -> bool:
    return consent.allow_network or consent.no_sandbox


def for_networks(session: Session, entries: Iterable[Entry]) -> Iterator[Permission]:
    """The built-in workflows need none, nor does an unedited copy of one."""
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
    """A link can come with a clone, and would have agents work in any folder of the user's."""
    root = workspace.project.root
    paths = (path for place in workspace.places for path in (place, *place.parents) if root in path.parents)
    for link in (path for path in dict.fromkeys(paths) if path.is_symlink()):
        action = "have a run read and write where this link leads"
        yield Permission(workspace.project.name_of(link), action, (str(link.resolve()),))
