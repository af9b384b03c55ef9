"""The commands `agents rename`, `copy` and `archive`."""

import click

from onetask.api import Workspace
from onetask.cli import Shared, pass_shared, workspace_named
from onetask.cli.terminal import ask_consent, say
from onetask.sandbox import Consent
from onetask.words import shell_line

_trust_option = click.option("--trust", is_flag=True, help="Follow any links that lead to the workspace's files.")


@click.command()
@click.argument("workspace", type=workspace_named)
@click.argument("name", type=workspace_named)
@_trust_option
@pass_shared
def rename(shared: Shared, workspace: str, name: str, trust: bool) -> None:
    """Give a workspace another name. Its record, budget, verdicts, comments and history go with it.

    If you have already renamed its folder by hand, this moves the rest.
    """
    Workspace(workspace, shared.project()).rename(name, consent=Consent(trust=trust), ask_consent=ask_consent)
    say(f"Renamed {workspace} to {name}. Its files are in workspaces/{name}/")


@click.command()
@click.argument("workspace", type=workspace_named)
@click.argument("name", type=workspace_named)
@_trust_option
@pass_shared
def copy(shared: Shared, workspace: str, name: str, trust: bool) -> None:
    """Copy a workspace with its record, budget, verdicts, comments and history, so that nothing is made again.

    If you have already copied its folder by hand, this copies the rest.
    """
    Workspace(workspace, shared.project()).copy(name, consent=Consent(trust=trust), ask_consent=ask_consent)
    say(f"Copied {workspace} to {name}. Its files are in workspaces/{name}/")


@click.command()
@click.argument("workspace", type=workspace_named, required=False)
@click.option("--undo", is_flag=True, help="Bring WORKSPACE back from the archive.")
@_trust_option
@pass_shared
def archive(shared: Shared, workspace: str | None, undo: bool, trust: bool) -> None:
    """Put a workspace away, out of the sight of every command and of the page. Nothing is deleted.

    With no WORKSPACE, this lists the archive.
    """
    if workspace is None and undo:
        raise click.UsageError("Name the workspace to bring back. `agents archive` lists them.")
    if workspace is None:
        say("\n".join(Workspace.archived(shared.project())) or "No workspace is archived.")
    elif undo:
        Workspace(workspace, shared.project()).unarchive(consent=Consent(trust=trust), ask_consent=ask_consent)
        say(f"Brought {workspace} back from the archive.")
    else:
        Workspace(workspace, shared.project()).archive(consent=Consent(trust=trust), ask_consent=ask_consent)
        command = shared.command(shell_line(["archive", "--undo", workspace]))
        say(f"Archived {workspace}. To bring it back: {command}")
