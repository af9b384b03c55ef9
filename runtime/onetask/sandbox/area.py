"""What a command may touch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal

PUBLIC: Final = "public"
Network = bool | Literal["public"]  # none, the whole network, or public web servers through a filtering proxy


@dataclass(frozen=True)
class Writable:
    folders: Sequence[Path] = ()  # with all that they hold
    files: Sequence[Path] = ()  # in folders that are not writable
    barred: Sequence[Path] = ()  # read-only, though they lie in one of `folders`. The innermost decides
    pulse: Path | None = None  # touched for as long as the command lives, which may be a moment longer than the run

    def holds(self, place: Path) -> bool:
        """True if the place is in one of `folders`, and is not barred."""
        innermost = next((one for one in (place, *place.parents) if one in self.barred or one in self.folders), None)
        return innermost is not None and innermost not in self.barred


@dataclass(frozen=True)
class Area:
    """Every path is resolved. All of `root` can be read."""

    root: Path
    project: Path  # unseen, but for `root` and `shown`
    writable: Writable = field(default_factory=Writable)
    shown: Sequence[Path] = ()  # read-only, outside `root`
    has_scratch: bool = False  # new files can be made in `root`, and are dropped when the command ends
    network: Network = False
    hidden: Sequence[Path] = ()  # files and folders in sight that can be neither read nor changed
    replaced: Mapping[Path, Path] = field(default_factory=dict)  # for a file in sight, another to show in its place
    python_path: Sequence[Path] = ()
