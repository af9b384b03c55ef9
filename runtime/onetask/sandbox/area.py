"""What a command may touch."""

from __future__ import annotations

from collections.abc import Sequence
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


@dataclass(frozen=True)
class Area:
    """Every path is resolved. All of `root` can be read."""

    root: Path
    project: Path  # unseen, but for `root` and `shown`
    writable: Writable = field(default_factory=Writable)
    shown: Sequence[Path] = ()  # read-only, outside `root`
    has_scratch: bool = False  # new files can be made in `root`, and are dropped when the command ends
    network: Network = False
