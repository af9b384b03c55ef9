"""The versions of a prompt or a skill, and the only code that replaces a live one."""

import difflib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Self

from onetask.errors import BadInput, suggest
from onetask.lab.evals.bundles import Bundle, find_escape
from onetask.lab.evolve.ledger import DISCARDED, PROMOTE, PROMOTED, Change, Ledger
from onetask.library import Library
from onetask.project import EVOLVE, LEDGER, Project, starter_folder
from onetask.project.files import Line, digest, read_text, storable, write_atomic
from onetask.project.paths import is_git_folder, with_slashes
from onetask.project.source import Source
from onetask.store.comments import as_text, local_author

SKILL = "SKILL.md"
CANDIDATE, VALIDATION, REPORT = "CANDIDATE.md", "VALIDATION.md", "REPORT.md"
NO_VERSION = digest({})
_NOT_PART_OF_A_SKILL = (CANDIDATE, VALIDATION, REPORT, "contract.yaml", "cases.yaml", "cases")  # in a draft's folder
_NOT_FOR_TRIAL = ("prompts/score/", "prompts/evolve/", "prompts/study/")
CHANGELOG = f"{EVOLVE}/CHANGELOG.md"
_HEADING = "# Changes to prompts and skills\n\n`agents improve --rollback NAME VERSION` restores any of these.\n\n"


class Target:
    """The prompt's file, or the skill's folder, that a change is about."""

    def __init__(self, project: Project, place: str) -> None:
        self.project, self.place = project, place  # from the project. A skill's has its last slash
        self.is_skill = place.endswith("/")
        self.name = PurePosixPath(place).name if self.is_skill else PurePosixPath(place).stem
        self.main = SKILL if self.is_skill else PurePosixPath(place).name  # the name of its main file
        self.home = place.removesuffix(self.main)  # the folder that the paths in one of its versions start from

    @classmethod
    def named(cls, ledger: Ledger, given: str) -> Self:
        """Finds a skill or a prompt by its name or its path. One that the ledger knows need not exist any more."""
        project, library = ledger.project, Library(ledger.project)
        plain = with_slashes(given).removesuffix(SKILL).rstrip("/")
        folders = (one / plain for one in (Path.cwd(), project.root, library.own))
        # A request typed where the name belongs may be too long for a path, at which Path.is_file would raise.
        folder = next((one for one in folders if plain and os.path.isfile(one / SKILL)), None)  # noqa: PTH113
        skill = library.skills.by_name.get(given) if given not in library.prompt_names() else None
        past = [one["target"] for one in reversed(ledger.lines) if one.get("target", "").endswith("/")]
        if folder := folder or (skill.folder if skill else None):
            place = f"{project.name_of(folder.resolve())}/"
        elif gone := [one for one in past if plain in (one.rstrip("/"), Path(one).name)]:
            place = gone[0]
        else:
            names = [*library.prompt_names(), *library.skills.by_name, *ledger.changes]

            def blame(message: str, hint: str) -> str:
                if message.startswith("there is no prompt"):
                    return f"There is no prompt, skill or change '{given}'. {suggest(given, names)}"
                return f"{message}. {hint}"

            place = library.prompt(given, blame, [Path.cwd()]).file
        if Path(place).is_absolute() or ".." in Path(place).parts or place.startswith(f"{EVOLVE}/"):
            raise BadInput(f"{place} is not one of this project's prompts or skills. Copy it under prompts/ first.")
        if place.startswith(_NOT_FOR_TRIAL):
            raise BadInput(f"{place} takes part in every trial, so it cannot be put on trial. Edit it yourself.")
        return cls(project, place)

    def live(self) -> Bundle:
        """Returns its files as runs find them now. A prompt of which the project has no copy is the built-in one."""
        own, built_in = self.project.root / self.place, starter_folder() / self.place
        _require_within(self.project, own)
        if self.is_skill:
            return Bundle.read(own) if own.is_dir() else Bundle()
        return next((Bundle.read(one) for one in (own, built_in) if one.is_file()), Bundle())

    def put(self, version: Bundle) -> None:
        """Makes this version the live one."""
        home, live = self.project.root / self.home, self.live()
        for path in version:
            _require_within(self.project, home / path)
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
        """Returns a diff that `git apply` takes in the project's folder."""
        found: list[str] = []
        for path in sorted({*old, *new}):
            before, after = (io.StringIO(one[path].text).readlines() if path in one else [] for one in (old, new))
            old_name = f"a/{self.home}{path}" if path in old else "/dev/null"
            new_name = f"b/{self.home}{path}" if path in new else "/dev/null"
            found += difflib.unified_diff(before, after, old_name, new_name)
        return "".join(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in found)


def _require_within(project: Project, place: Path) -> None:
    """Refuses a place that leads out of the project's own files, since a ledger or a link may have come from anyone."""
    if outside := find_escape(place, [project.root]):
        raise BadInput(f"{project.name_of(outside)} leads out of the project. Replace the link with a copy.")
    if any(map(is_git_folder, place.resolve().relative_to(project.root.resolve()).parts)):
        raise BadInput(f"{project.name_of(place)} is git's own, and no prompt or skill. Remove it from {LEDGER}.")


def slug(text: str) -> str:
    """Returns a name that suits a skill and a folder."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:50].strip("-") or "change"


def version_of(files: Bundle) -> str:
    return digest(files.digests())


def store_version(project: Project, files: Bundle) -> str:
    """Stores a plain copy of the files under evolve/versions/, and returns its name."""
    folder = project.root / EVOLVE / "versions" / (version := version_of(files))
    if files and version_of(Bundle.read(folder)) != version:
        files.lay_out(folder, synced=True)
    return version


def load_version(project: Project, version: str) -> Bundle:
    folder = project.root / EVOLVE / "versions" / Path(version).name
    if version_of(files := Bundle.read(folder)) != version:
        raise BadInput(f"{project.name_of(folder)}/ is missing or has been edited. Restore it from git.")
    return files


def draft_of(change: Change) -> Bundle:
    """Returns a drafted skill's files as they stand, with a person's edits."""
    if not (change.folder / SKILL).is_file():
        stored = f"{EVOLVE}/versions/{change.opening['candidate']}/"
        raise BadInput(f"{change.address}/{SKILL} is missing. Restore it from {stored}.")
    _require_within(change.ledger.project, change.folder)
    return Bundle.read(change.folder, ignore=[f"/{name}" for name in _NOT_PART_OF_A_SKILL])


@contextmanager
def lock_change(ledger: Ledger, name: str) -> Iterator[None]:
    """Keeps other commands from working on this change, and brings the ledger up to date."""
    with ledger.project.alone(f"evolve/{name}", name):
        ledger.refresh()
        yield


def require_same_parent(change: Change, target: Target, or_else: Bundle | None = None) -> None:
    """Raises BadInput if the live files are no longer those that the change began from.

    `or_else` is a version that a crash may have left half in place.
    """
    live, parent = target.live().digests(), load_version(change.ledger.project, change.opening["parent"]).digests()
    other = parent if or_else is None else or_else.digests()
    if any(live.get(path) not in (parent.get(path), other.get(path)) for path in {*live, *parent}):
        began = f"{EVOLVE}/versions/{change.opening['parent']}/"
        undo = f"put it back as it is in {began}" if parent else "move it away"
        discard = f"evolve discard {change.name}" if change.is_draft else f"improve {change.name} --discard"
        raise BadInput(
            f"{change.place} has changed since {change.name} began, and is not overwritten. "
            f"Either {undo}, or begin anew after: agents {discard}"
        )


@dataclass(frozen=True)
class Reviewer:
    """A person who promotes, discards or undoes changes."""

    ledger: Ledger
    note: str = ""
    author: str = field(default_factory=local_author)

    def promote(self, change: Change, anyway: bool = False) -> Line:
        """Makes a change live. With `anyway`, a draft needs no trial that it passed."""
        with lock_change(self.ledger, change.name), self.ledger.project.lock("live-prompts"):
            change.require_open()
            target, files = Target(self.ledger.project, change.place), self._files_to_promote(change, anyway)
            require_same_parent(change, target, files)
            trial = change.trials.get(version_of(files), {}).get("outcome")
            parent = load_version(self.ledger.project, change.opening["parent"])
            return self._replace(PROMOTED, target, parent, files, change=change.name, trial=trial)

    def discard(self, change: Change) -> None:
        with lock_change(self.ledger, change.name):
            change.require_open()
            change.add(DISCARDED, author=self.author, note=storable(self.note))

    def deprecate(self, target: Target) -> Line:
        with self.ledger.project.lock("live-prompts"):
            if not (target.is_skill and (live := target.live())):
                hint = "To undo a change to a prompt, use `agents improve --rollback`; for a draft, `discard`."
                raise BadInput(f"{target.place} is not a live skill. {hint}")
            return self._replace("deprecated", target, live, Bundle())

    def roll_back(self, target: Target, number: int | None) -> Line:
        """Restores a version, or with no number undoes the last change. What it replaces becomes a version too."""
        with self.ledger.project.lock("live-prompts"):
            lineage, known = self.ledger.lineage(target.place), version_numbers(self.ledger, target.place)
            live = target.live()
            if not lineage:
                raise BadInput(f"Nothing has been promoted to {target.place}, so there is nothing to roll back.")
            listing = f"See them: agents improve {target.name if target.is_skill else target.place} --history"
            if number is None and version_of(live) != lineage[-1]["version"]:
                hint = "Name a version to restore all the same, and yours is kept as another."
                raise BadInput(f"{target.place} has been edited since, and is not overwritten. {hint} {listing}")
            if number is not None and number not in known.values():
                raise BadInput(f"{target.place} has no version {number}. {listing}")
            version = lineage[-1]["parent"] if number is None else next(one for one in known if known[one] == number)
            if version == version_of(live):
                raise BadInput(f"{target.place} is at version {known[version]} already.")
            return self._replace("rolled_back", target, live, load_version(self.ledger.project, version))

    def _files_to_promote(self, change: Change, anyway: bool) -> Bundle:
        if not change.is_draft:
            if change.stage != PROMOTE:
                hint = f"See: agents improve {change.name}"
                raise BadInput(f"{change.name} has no candidate that passed its trial. {hint}")
            return load_version(self.ledger.project, change.last("tried")["candidate"])
        files = draft_of(change)
        if not (text := files[SKILL].text) or not Source(f"{change.address}/{SKILL}", text).split()[1].text.strip():
            raise BadInput(f"{change.address}/{SKILL} has no instructions. Write them, or discard it.")
        outcome = change.trials.get(version_of(files), {}).get("outcome")
        if change.trials and outcome != PROMOTE and not anyway:
            why = f"ended its trial in {outcome}" if outcome else "was edited after its trial"
            raise BadInput(f"{change.name} {why}. To promote it without evidence, add --anyway.")
        return files

    def _replace(self, kind: str, target: Target, old: Bundle, new: Bundle, **more: object) -> Line:
        """Replaces the live version. Both are stored first, so that a crash loses nothing."""
        parent, version = (store_version(self.ledger.project, one) for one in (old, new))
        target.put(new)
        values = {"target": target.place, "parent": parent, "version": version, "diff": target.diff(old, new)}
        line = self.ledger.add(kind, **more, **values, author=self.author, note=storable(self.note))
        self._update_changelog()
        return line

    def _update_changelog(self) -> None:
        """Adds the lines that the changelog lacks. It removes none, so a person may write there too."""
        path = self.ledger.project.root / CHANGELOG
        text = read_text(path, CHANGELOG).rstrip("\n") + "\n" if path.is_file() else _HEADING
        lines = self.ledger.of_kind("promoted", "deprecated", "rolled_back")
        described = ((line, as_text(describe_promotion(self.ledger, line))) for line in lines)
        rows = (f"- {line['at']} {as_text(line['target'])}: {words}\n" for line, words in described)
        write_atomic(path, text + "".join(row for row in rows if row not in text))


def version_numbers(ledger: Ledger, place: str) -> dict[str, int]:
    """Numbers a target's versions in the order in which they were first live. 0 stands for its absence."""
    versions = dict.fromkeys(line[key] for line in ledger.lineage(place) for key in ("parent", "version"))
    real = (one for one in versions if one != NO_VERSION)
    return {**({NO_VERSION: 0} if NO_VERSION in versions else {}), **{one: n for n, one in enumerate(real, 1)}}


def describe_promotion(ledger: Ledger, line: Line) -> str:
    """Describes a promotion, a deprecation or a rollback in a sentence or two."""
    known = version_numbers(ledger, line["target"])
    old, new = (f"version {known[line[key]]}" if known[line[key]] else "no skill" for key in ("parent", "version"))
    text = f"{old} to {new}, {line['kind'].replace('_', ' ')} by {line['author'] or 'a person'}."
    if change := ledger.changes.get(line.get("change", "")):
        opening = change.opening
        origin = f"a model's draft for {opening['step']}" if change.is_draft else f'asked as "{opening["request"]}"'
        trial = f"its trial said {line['trial']}" if line.get("trial") else "it had no trial"
        text += f" From {change.name}, {origin}; {trial}."
    return f"{text} {line['note']}".strip()
