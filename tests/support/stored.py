"""The example course as the first release stored it. Its words and verdicts stay, however the shipped one changes."""

import shutil
from pathlib import Path

from onetask.project import Project
from onetask.store.record import save_version

PROJECT = Path(__file__).parents[1] / "stored/format-1-example"
EXAMPLE = PROJECT / "workspaces/example"


def copy_example(root: Path) -> None:
    """Copies it into a project with its record and verdicts, and saves each file's version so that edits have diffs."""
    shutil.copytree(PROJECT, root, dirs_exist_ok=True)
    for path in (path for path in EXAMPLE.rglob("*") if path.is_file()):
        save_version(Project(root), path.relative_to(PROJECT).as_posix(), path.read_bytes(), synced=False)
