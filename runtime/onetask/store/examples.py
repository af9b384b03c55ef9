"""Adds the finished examples to a project."""

from onetask.library.copies import copy_example
from onetask.project import Project
from onetask.store.record import save_version


def add_example(project: Project, example: str) -> bool:
    """Copy an example, and keep its files as versions, so that an edit has a diff. Return whether it is new."""
    copied = copy_example(project, example)
    for name in copied:
        if name.startswith(f"workspaces/{example}/"):
            save_version(project, name, (project.root / name).read_bytes(), synced=False)
    return bool(copied)
