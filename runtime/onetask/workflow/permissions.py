"""What a workflow asks for beyond the sandbox, which needs the user's consent: a repository, and the network."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from onetask.agent import Session
from onetask.project.files import digest
from onetask.project.trust import Permission
from onetask.sandbox import Consent, Network
from onetask.tools.grant import grant_of
from onetask.workflow.spec import Entry, Workflow


def to_clone(folder: Path) -> Permission:
    """Returns the permission to clone a repository. One answer holds whether a workflow, record or suite names it."""
    action = "read this repository, show it to the model, and perhaps add a branch to it"
    return Permission("The project", action, (str(folder.expanduser().resolve()),))


def allow_typed_repository(session: Session, workflow: Workflow, options: Mapping[str, Any]) -> None:
    """Notes the user's consent to a repository that they have named, for this run and for those that remember it."""
    if workflow.repository and (folder := options.get(str(workflow.repository.clone_option))):
        session.trust.remember(to_clone(Path(str(folder))))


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
            commands = [str(command).strip() for command in commands]
            file, content = entry.placed.source.name, digest(repr(entry.placed.value))
            yield to_use_network(file, f"'{entry.name}'", entry.network, commands, content)
