"""What is changed, a prompt's file or a skill's folder, and its versions, which are plain copies."""

from __future__ import annotations

import difflib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from onetask.errors import BadInput, suggest
from onetask.evals.bundles import Bundle, way_out
from onetask.evolve.ledger import Change, Ledger
from onetask.library import Library
from onetask.project.files import digest, write_atomic
from onetask.project.ignoring import is_repository, sort_out
from onetask.project.layout import EVOLVE, LEDGER, Project
from onetask.project.paths import is_plain_name

SKILL = "SKILL.md"
CANDIDATE, VALIDATION, REPORT = "CANDIDATE.md", "VALIDATION.md", "REPORT.md"
NO_VERSION = digest({})
_NOT_OF_A_SKILL = (CANDIDATE, VALIDATION, REPORT, "contract.yaml", "cases.yaml", "cases")  # in a draft's folder
_NOT_FOR_TRIAL = ("prompts/score/", "prompts/evolve/", "prompts/study/")


@dataclass(frozen=True)
class Target:
    library: Library
    place: str  # from the project. A skill's has its last slash

    @classmethod
    def named(cls, ledger: Ledger, library: Library, given: str) -> Target:
        """A skill or a prompt, by its name or its path. One that the ledger knows need not exist any more."""
        project, plain = library.project, given.removesuffix(SKILL).rstrip("/")
        folders = (one / plain for one in (Path.cwd(), project.root, library.own))
        folder = next((one for one in folders if plain and _is_a_skill(one)), None)
        skill = library.skills.by_name.get(given) if given not in library.prompt_names() else None
        past = [one["target"] for one in reversed(ledger.lines) if one.get("target", "").endswith("/")]
        if folder := folder or (skill.folder if skill else None):
            place = f"{project.name_of(folder.resolve())}/"
        elif gone := [one for one in past if plain in (one.rstrip("/"), Path(one).name)]:
            place = gone[0]
        else:
            names = [*library.prompt_names(), *library.skills.by_name, *ledger.changes]
            unknown = f"There is no prompt, skill or change '{given}'. {suggest(given, names)}"
            place = library.prompt(given, lambda *words: _unknown(unknown, *words), [Path.cwd()]).file
        if Path(place).is_absolute() or ".." in Path(place).parts or place.startswith(f"{EVOLVE}/"):
            raise BadInput(f"{place} is not one of this project's prompts or skills. Copy it under prompts/ first.")
        if place.startswith(_NOT_FOR_TRIAL):
            raise BadInput(f"{place} takes part in every trial, so it cannot be put on trial. Edit it yourself.")
        return cls(library, place)

    @property
    def is_skill(self) -> bool:
        return self.place.endswith("/")

    @property
    def name(self) -> str:
        return PurePosixPath(self.place).name if self.is_skill else PurePosixPath(self.place).stem

    @property
    def main(self) -> str:
        return SKILL if self.is_skill else PurePosixPath(self.place).name

    @property
    def home(self) -> str:
        """What the paths in one of its versions start from."""
        return self.place if self.is_skill else self.place.removesuffix(self.main)

    def live(self) -> Bundle:
        """As runs find it now. A prompt of which the project has no copy is the built-in one."""
        own, built_in = self.library.project.root / self.place, self.library.built_in.parent / self.place
        _require_within(self.library.project, own)
        if self.is_skill:
            return Bundle.read(own) if own.is_dir() else Bundle()
        return next((Bundle.read(one) for one in (own, built_in) if one.is_file()), Bundle())

    def put(self, version: Bundle) -> None:
        home, live = self.library.project.root / self.home, self.live()
        for path in version:
            _require_within(self.library.project, home / path)
        for path in sorted(version, key=lambda path: path == SKILL):  # so that a skill appears whole
            if path not in live or live[path].raw != version[path].raw:
                write_atomic(real := (home / path).resolve(), version[path].raw)
                if version[path].is_program:
                    real.chmod(0o755)
        for path in sorted(live.keys() - version.keys(), key=lambda path: path != SKILL):
            (home / path).unlink(missing_ok=True)
            with suppress(OSError):
                for folder in PurePosixPath(path).parents if self.is_skill else ():
                    (home / folder).rmdir()

    def diff(self, old: Bundle, new: Bundle) -> str:
        """As `git apply` takes it, from the project."""
        found: list[str] = []
        for path in sorted({*old, *new}):
            before, after = (_rows(one[path].text) if path in one else [] for one in (old, new))
            names = [
                f"{side}/{self.home}{path}" if path in one else "/dev/null"
                for side, one in zip("ab", (old, new), strict=True)
            ]
            found += difflib.unified_diff(before, after, names[0], names[1])
        return "".join(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in found)


def _require_within(project: Project, place: Path) -> None:
    """Refuse a place that leads out of the project's own files, since a ledger or a link may have come from anyone."""
    if outside := way_out(place, [project.root]):
        raise BadInput(f"{project.name_of(outside)} leads out of the project. Replace the link with a copy.")
    if any(map(is_repository, place.resolve().relative_to(project.root.resolve()).parts)):
        raise BadInput(f"{project.name_of(place)} is git's own, and no prompt or skill. Remove it from {LEDGER}.")


def _unknown(said: str, message: str, hint: str) -> str:
    return said if message.startswith("there is no prompt") else f"{message}. {hint}"


def _is_a_skill(folder: Path) -> bool:
    with suppress(OSError, ValueError):  # a request typed where the name belongs may be too long for a path
        return (folder / SKILL).is_file()
    return False


def _rows(text: str | None) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


def slug(text: str) -> str:
    """A name that suits a skill and a folder."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:50].strip("-") or "change"


def version_of(files: Bundle) -> str:
    return digest(files.digests())


def keep(project: Project, files: Bundle) -> str:
    folder = project.root / EVOLVE / "versions" / (version := version_of(files))
    if files and not (folder.is_dir() and version_of(Bundle.read(folder)) == version):
        files.lay_out(folder, synced=True)
    return version


def kept(project: Project, version: str) -> Bundle:
    folder = project.root / EVOLVE / "versions" / Path(version).name
    if version_of(files := Bundle.read(folder) if folder.is_dir() else Bundle()) != version:
        raise BadInput(f"{project.name_of(folder)}/ is missing or has been edited. Restore it from git.")
    return files


def draft_of(change: Change) -> Bundle:
    """As it stands, with a person's edits."""
    if not (change.folder / SKILL).is_file():
        raise BadInput(
            f"{change.address}/{SKILL} is missing. Restore it from {EVOLVE}/versions/{change.opening['candidate']}/."
        )
    _require_within(change.ledger.project, change.folder)
    paths = (
        path for path in sort_out(change.folder, [f"/{one}" for one in _NOT_OF_A_SKILL]).kept if is_plain_name(path)
    )
    return Bundle.of(one for path in paths for one in Bundle.read(change.folder / path, path).values())
