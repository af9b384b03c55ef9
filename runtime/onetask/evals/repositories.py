"""The user's repositories that a suite's runs start from. They are only ever read."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from onetask.errors import BadInput
from onetask.record.origin import Origin
from onetask.workflow.state import State


@dataclass(frozen=True)
class Base:
    """The commit that a run is cloned from, and the repository that has it."""

    origin: Origin
    commit: str


@dataclass
class Repositories:
    """All arms of a suite share one, so a commit that is made while they run reaches none of them."""

    suite_folder: Path
    project_folder: Path
    _bases: dict[Path, Base] = field(default_factory=dict)

    def locate(self, given: str) -> Path:
        """Return the folder that an option names, from the suite's folder or else from the project."""
        path = Path(given).expanduser()
        return beside if (beside := self.suite_folder / path).is_dir() else self.project_folder / path

    def base_of(self, state: State) -> Base | None:
        """Return what a run in this state would be cloned from. A repository's last commit is looked up only once."""
        if not ((kept := state.workflow.repository) and kept.clone):
            return None
        # An option's value has been made relative to the run's own project. The workflow's own is from the user's.
        is_given = bool(kept.clone_option and state.settings.options.get(kept.clone_option))
        folder = ((state.workspace.project.root if is_given else self.project_folder) / kept.clone).resolve()
        if any(name.startswith(kept.folder) for name in state.files.names()):
            raise BadInput(f"{kept.folder} is to be cloned from {folder}, but the case has `files` there. Remove them.")
        if folder not in self._bases:
            origin = Origin(folder, f"the repository {folder}")
            self._bases[folder] = Base(origin, origin.head())
        return self._bases[folder]
