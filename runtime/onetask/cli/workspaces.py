"""The commands `agents rename`, `copy` and `archive`."""

from __future__ import annotations

import shlex

import click

from onetask.api import Workspace
from onetask.cli.shared import Shared, ask_consent, common_options, say
from onetask.errors import BadInput
from onetask.sandbox import Consent

_trust_option = click.option("--trust", is_flag=True, help="Follow the links that lead from its places, if it has any.")


@click.command()
@click.argument("workspace")
@click.argument("name")
@_trust_option
@common_options
@click.pass_obj
def rename(shared: Shared, workspace: str, name: str, trust: bool) -> None:
    """Give a workspace another name. Its record, budget, verdicts, comments and history go with it.

    If you have already renamed its folder by hand, this moves the rest.
    """
    renamed = _open(shared, workspace).rename(_name(name), consent=Consent(trust=trust), ask_consent=ask_consent)
    say(f"Renamed {_name(workspace)} to {renamed.name}. Its files are in {renamed.paths.file_name('')}")


@click.command()
@click.argument("workspace")
@click.argument("name")
@_trust_option
@common_options
@click.pass_obj
def copy(shared: Shared, workspace: str, name: str, trust: bool) -> None:
    """Copy a workspace with its record, budget, verdicts, comments and history, so that nothing is made again.

    If you have already copied its folder by hand, this copies the rest.
    """
    copied = _open(shared, workspace).copy(_name(name), consent=Consent(trust=trust), ask_consent=ask_consent)
    say(f"Copied {_name(workspace)} to {copied.name}. Its files are in {copied.paths.file_name('')}")


@click.command()
@click.argument("workspace", required=False)
@click.option("--undo", is_flag=True, help="Bring WORKSPACE back from the archive.")
@click.option("--list", "is_listing", is_flag=True, help="List the archived workspaces, as with no WORKSPACE.")
@_trust_option
@common_options
@click.pass_obj
def archive(shared: Shared, workspace: str | None, undo: bool, is_listing: bool, trust: bool) -> None:
    """Put a workspace away, out of the sight of every command and of the page. Nothing is deleted."""
    if workspace is None and not undo:
        say("\n".join(Workspace.archived(shared.project())) or "No workspace is archived.")
    elif workspace is None or is_listing:
        raise BadInput("Give a workspace to archive, --undo with a workspace to bring it back, or --list alone.")
    elif undo:
        _open(shared, workspace).unarchive(consent=Consent(trust=trust), ask_consent=ask_consent)
        say(f"Brought {_name(workspace)} back from the archive.")
    else:
        _open(shared, workspace).archive(consent=Consent(trust=trust), ask_consent=ask_consent)
        command = shared.command(shlex.join(["archive", "--undo", _name(workspace)]))
        say(f"Archived {_name(workspace)}. To bring it back: {command}")


def _open(shared: Shared, given: str) -> Workspace:
    return Workspace(_name(given), shared.project())


def _name(given: str) -> str:
    """Return a workspace's name, which may have been typed as the path of its folder."""
    return given.removeprefix("./").removeprefix("workspaces/").rstrip("/")
