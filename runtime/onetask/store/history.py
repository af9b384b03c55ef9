"""What has happened in a workspace, and the versions of each file, with who made each and why."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from onetask.engine.status import MODEL, changed_keys, describe_changes
from onetask.errors import BadInput
from onetask.project import WorkspacePaths
from onetask.project.content import Content
from onetask.project.files import Line, format_time, read_bytes, write_atomic
from onetask.project.paths import resolve_inside
from onetask.store.comments import Comments
from onetask.store.record import Record, save_version, saved_versions

_PERSON = "a person"


class ChangedMeanwhile(BadInput):
    """The work is no longer as it was when a person looked at it."""


@dataclass(frozen=True)
class Version:
    digest: str
    at: str
    who: str
    why: str
    copy: Path | None = None  # where its content is, unless that is gone
    is_current: bool = False


class Versions:
    """Oldest first, and numbered from 1."""

    def __init__(self, workspace: WorkspacePaths, path: str) -> None:
        self._workspace, self._path, self.name = workspace, path, workspace.file_name(path)
        if (file := resolve_inside(workspace.folder.resolve(), path)) is None:
            raise BadInput(f"{self.name} leads out of the workspace by a link. Put a copy there instead.")
        self._file, self._record = file, Record(workspace)
        story = _Story(workspace, path, self._record.lines)
        copies = saved_versions(workspace.project, self.name)
        self.now = now = self._now()
        told = story.versions
        if now and all(one.digest != now.digest for one in told):
            told.append(Version(now.digest, format_time(file.stat().st_mtime), _PERSON, "saved it"))
        known = {*story.asides, *(one.digest for one in told)}
        strays = [
            Version(digest, format_time(copy.stat().st_mtime), "unknown", "it is kept, but is not on record")
            for digest, copy in copies.items()
            if digest not in known and workspace.project.name_of(copy) not in story.asides
        ]
        self.all = [replace(one, copy=copies.get(one.digest)) for one in (*strays, *told)]
        if now:
            last = max(index for index, one in enumerate(self.all) if one.digest == now.digest)
            self.all[last] = replace(self.all[last], copy=file, is_current=True)

    def content(self, number: int) -> Content:
        if not 1 <= number <= len(self.all):
            raise BadInput(f"{self.name} has no version {number}. Its versions are 1 to {len(self.all)}.")
        wanted = self.all[number - 1].digest
        if (copy := next((one.copy for one in self.all if one.digest == wanted and one.copy), None)) is None:
            hint = "Copies are under .onetask/, which a clone leaves behind. Look in git, or where it was made."
            raise BadInput(f"There is no copy here of version {number} of {self.name}. {hint}")
        return Content(self._path, copy.read_bytes())

    def restore(self, number: int, author: str) -> bool:
        """Returns whether that changed the file. What it replaces is kept."""
        wanted = self.content(number)
        if self.now and self.now.digest == wanted.digest:
            return False
        self._replace(wanted)
        self._record.add("restored", path=self._path, digest=wanted.digest, version=number, author=author)
        return True

    def save(self, raw: bytes) -> None:
        """Save this content as a person's own, even if a writer once made the very same. What it replaces is kept."""
        edit = Content(self._path, raw)
        if self.now is None or self.now.digest != edit.digest:
            self._replace(edit)
        if self._record.settings and self._record.is_own(edit.path, edit.digest):
            save_version(self._workspace.project, self.name, raw)
            self._record.add("saved", path=edit.path, digest=edit.digest)
        elif self._record.settings:
            self._record.save_edit(edit)

    def remove(self) -> None:
        """A copy is kept."""
        if self.now:
            save_version(self._workspace.project, self.name, self.now.raw)
            self._file.unlink()

    def _replace(self, new: Content) -> None:
        def last_look() -> None:
            if self._now() != self.now:
                raise ChangedMeanwhile(f"{self.name} was changed at that very moment, and is left as it is. Try again.")

        if self.now:
            save_version(self._workspace.project, self.name, self.now.raw)
        if self.now and self._record.settings:
            self._record.save_edit(self.now)
        write_atomic(self._file, new.raw, last_look)

    def _now(self) -> Content | None:
        return Content(self._path, read_bytes(self._file, self.name)) if self._file.is_file() else None


class _Story:
    """Goes through the record once. A writer's reasons are what befell its step since its last turn."""

    def __init__(self, workspace: WorkspacePaths, path: str, lines: list[Line]) -> None:
        self._workspace, self._path = workspace, path
        self.versions: list[Version] = []
        self.asides: set[str | None] = set()  # digests of a turn's steps on the way, and copies of unusable replies
        self._claims: dict[str, Line] = {}
        self._inputs: dict[str, dict[str, str]] = {}
        self._causes: dict[str, list[str]] = defaultdict(list)
        self._failed: dict[str, str] = {}
        self._standing: str | None = None
        for line in lines:
            self._hear(line, line.get("who", ""))
        for who, claim in self._claims.items():
            self._add(claim["digest"], claim["at"], who, "its writer has not finished")

    def _hear(self, line: Line, who: str) -> None:
        is_ours = line.get("path") == self._path
        match line["kind"]:
            case "claimed" if is_ours:
                self._hear_claim(line, who)
            case "edited" if is_ours:
                self._add(line["digest"], line["saved"], _PERSON, "saved it")
            case "saved" if is_ours:
                self._add(line["digest"], line["at"], _PERSON, "saved it")
            case "restored" if is_ours:
                self._add(line["digest"], line["at"], line["author"] or _PERSON, f"restored version {line['version']}")
            case "checked" if line["problems"]:
                self._failed[who] = line["problems"][0]["message"]
            case "sent":
                for writer, notes in line["feedback"].items():
                    self._causes[writer].append(f"{who} sent it back ({notes[0]['verdict']})")
            case "redo":
                self._causes |= {step: ["--redo asked for it afresh"] for step in line["steps"]}
            case "kept":
                for step, taken in line["steps"].items():
                    self._inputs[step] = taken["inputs"]
                    self._causes[step] = [one for one in self._causes[step] if not one.startswith("--redo")]
            case "wrote" | "missed" | "yielded":
                self._end_turn(line, who)

    def _hear_claim(self, line: Line, who: str) -> None:
        if line.get("by_check"):
            self._add(line["digest"], line["at"], who, "one of its checks changed it")
        elif line.get("in_background"):
            self._add(line["digest"], line["at"], who, "it was saved while a background command ran")
        else:
            self._claims[who] = line
            self.asides.add(line["digest"])

    def _end_turn(self, line: Line, who: str) -> None:
        claim, maker = self._claims.pop(who, None), f"{who}, on {line['inputs'].get(MODEL)}"
        self.asides.add(line["reply"])
        if unused := line.get("unused", {}).get(self._path):
            self.versions.append(
                Version(unused, line["at"], maker, "never used: a person's edit or approval came first")
            )
        elif claim and line["kind"] != "yielded":
            self._add(line["files"].get(self._path, claim["digest"]), line["at"], maker, self._why(line, who))
        if line["kind"] != "missed":
            self._causes.pop(who, None)
            self._failed.pop(who, None)
        if line["kind"] == "wrote":
            self._inputs[who] = line["inputs"]

    def _why(self, line: Line, who: str) -> str:
        changes = changed_keys(self._inputs[who], line["inputs"]) if who in self._inputs else []
        causes = [*self._causes[who], *self._comments(line["notes"]), *([describe_changes(changes)] if changes else [])]
        if not causes and who in self._failed:
            causes = [f"it failed a check: {self._failed[who]}"]
        return "; ".join(causes) or ("the file was missing" if self.versions else "the first version")

    def _comments(self, note_ids: list[str]) -> list[str]:
        if not note_ids:
            return []
        workspace, comments = self._workspace, Comments(self._workspace.project)
        gates = f"gates/{workspace.name}"
        places = [f"{gates}/{name}" for name in comments.targets(gates)]
        places += [workspace.file_name(one.rpartition("@")[0].rstrip("/")) for one in note_ids]
        said = {one.key: f'{one.author} said "{one.text}"' for place in places for one in comments.on(place)}
        keys = dict.fromkeys(one.rpartition("@")[2] for one in note_ids)
        return [said.get(key, "a comment that has since been edited or deleted") for key in keys]

    def _add(self, digest: str, at: str, who: str, why: str) -> None:
        if digest != self._standing:
            self._standing = digest
            self.versions.append(Version(digest, at, who, why))
