"""Running shell commands in the sandbox."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from onetask.errors import BadInput
from onetask.sandbox import bubblewrap, seatbelt, system
from onetask.sandbox.area import Area
from onetask.sandbox.consent import Consent
from onetask.sandbox.process import Tethered, without_secrets
from onetask.sandbox.stage import Stage
from onetask.sandbox.toolchains import environment


@dataclass(frozen=True)
class Ended:
    output: str
    files: dict[Path, tuple[bytes, int]] = field(default_factory=dict)  # content and mode, for the caller to save
    dropped: list[Path] = field(default_factory=list)
    found: dict[Path, bytes] = field(default_factory=dict)  # what those files held when the command began

    def is_unmoved(self, path: Path) -> bool:
        """Whether the real file is still what the command was given a copy of."""
        return (path.read_bytes() if path.is_file() else None) == self.found.get(path)


@dataclass(frozen=True)
class Command:
    process: Tethered
    stage: Stage | None

    def stop(self) -> Ended:
        output = self.process.stop()
        return Ended(output, *self.stage.changes(), self.stage.found) if self.stage else Ended(output)


class Shell:
    """Its commands share a temporary folder and, once one runs in the background, a loopback of their own."""

    def __init__(self, consent: Consent) -> None:
        self._is_confined = not consent.no_sandbox
        if self._is_confined and (why := system.lack()):
            raise BadInput(why)
        self._scratch = tempfile.TemporaryDirectory(prefix="onetask-", ignore_cleanup_errors=True)
        self._temporary = Path(self._scratch.name, "tmp").resolve()
        self._temporary.mkdir()
        self._loopback: Tethered | None = None
        self._way_in: list[str] = []

    @property
    def stages(self) -> bool:
        """Whether single files are changed in a copy, and not in place."""
        return self._is_confined and sys.platform == "linux"

    def start(self, words: list[str], area: Area, kept_bytes: int, values: Mapping[str, str] | None = None) -> Command:
        temporary, home, stage, before = self._temporary, Path.home().resolve(), None, list[str]()
        if self.stages:
            stage, way_in = self._stage(area), [] if area.network else self._way_in
            confined = bubblewrap.arguments(area, stage, temporary, area.network or bool(way_in))
            before, temporary = [*way_in, str(system.confiner()), *confined, "--"], bubblewrap.TEMPORARY
        elif self._is_confined:
            before, home = [str(system.confiner()), *seatbelt.arguments(area, temporary)], temporary
        places = {"HOME": str(home), "TMPDIR": str(temporary), "XDG_CACHE_HOME": str(temporary / ".cache")}
        env = {**(environment(area.network) | places if self._is_confined else without_secrets()), **(values or {})}
        return Command(Tethered([*before, *words], env, area.root, kept_bytes, area.writable.pulse), stage)

    async def share_loopback(self) -> list[str]:
        """So that later commands reach a server. Returns the command that enters it: none, if each keeps its own."""
        if self._loopback or not self.stages or not (nsenter := system.program("nsenter")):
            return self._way_in
        apart = ["--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
        hold = ["/bin/sh", "-c", "echo $$; exec sleep 2147483647"]
        self._loopback = Tethered([str(system.confiner()), *apart, *hold], environment(network=False))
        said = await self._loopback.first_words()
        way_in = [nsenter, "--target", said, "--user", "--net", "--preserve-credentials"]
        self._way_in = way_in if said.isdigit() and system.can_enter(way_in) else []
        return self._way_in

    def close(self) -> None:
        if self._loopback:
            self._loopback.stop()
        self._scratch.cleanup()

    def _stage(self, area: Area) -> Stage:
        folders = {one.parent for one in area.writable.files} | ({area.root} if area.has_scratch else set())
        return Stage(self._temporary.parent, sorted(folders - {*area.writable.folders}), area.writable.files)
