"""The files that the lab reads and stores: bundles held in memory, YAML documents, and JSON results."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from onetask.errors import BadInput, relative_path
from onetask.project import Project, starter_folder
from onetask.project.content import Content
from onetask.project.files import JsonLinesFile, read_bytes, read_text, require_known_format, write_atomic
from onetask.project.paths import is_utf8_name, normalize_path, resolve_inside, scan_repository
from onetask.project.source import Source
from onetask.schema import Schema, Violation, find_violations
from onetask.workflow.spec import Located

EVALS = "evals"
SPENT = "spent.jsonl"  # the calls that were paid for, in a folder of results
Data = dict[str, Any]  # JSON, as it is stored or reported
TEXT: Schema = {"type": "string", "minLength": 1, "pattern": r"\S"}
PATHS: Schema = {"type": ["string", "array"], "items": TEXT, "minLength": 1, "minItems": 1}
FLAG: Schema = {"type": "boolean"}
FORMAT: Schema = {"type": "integer"}


def map_of(values: Schema, least: int = 0) -> Schema:
    return {"type": "object", "minProperties": least, "additionalProperties": values}


def list_of(items: Schema, least: int = 0, is_set: bool = False) -> Schema:
    return {"type": "array", "minItems": least, "items": items, "uniqueItems": is_set}


@dataclass(frozen=True)
class File(Content):
    is_program: bool = False

    @classmethod
    def at(cls, place: Path, name: str, raw: bytes) -> Self:
        """Returns a file that is a program if the one at `place` is."""
        return cls(name, raw, bool(place.stat().st_mode & 0o100))


class Bundle(dict[str, File]):
    """Files held in memory, by path, so that an edit made during an evaluation reaches none of its runs.

    A workflow can be expanded over a bundle, as over a workspace.
    """

    @classmethod
    def of(cls, files: Iterable[File]) -> Self:
        return cls((file.path, file) for file in files)

    @classmethod
    def read(cls, place: Path, name: str = "", ignore: Sequence[str] = ()) -> Self:
        """Reads a file and calls it `name`, or a folder's files and puts them under `name`. A missing one is empty."""
        if place.is_file():
            places = {name or place.name: place}
        else:
            paths = filter(is_utf8_name, scan_repository(place.resolve(), ignore).kept)
            places = {f"{name}/{path}".lstrip("/"): place / path for path in paths if (place / path).is_file()}
        return cls.of(File.at(one, path, read_bytes(one, relative_path(one))) for path, one in places.items())

    def names(self) -> list[str]:
        return sorted(self)

    def put(self, path: str, text: str) -> None:
        self[path] = File(path, text.encode())

    def digests(self) -> dict[str, str]:
        return {path: self[path].digest for path in self.names()}

    def lay_out(self, root: Path, synced: bool = False) -> None:
        """Writes every file under `root`."""
        for path, file in self.items():
            write_atomic(root / path, file.raw, synced=synced)
            if file.is_program:
                (root / path).chmod(0o755)


@dataclass(frozen=True)
class Document:
    """A YAML file whose paths start from its own folder, or else from the project, and lead out of neither."""

    placed: Located
    folder: Path
    project: Project
    shared: Sequence[Path] = ()  # other folders that its paths may lead into

    @classmethod
    def read(cls, path: Path, project: Project, schema: Schema) -> Self:
        name = project.name_of(path := path.resolve())
        source = Source(name, read_text(path, name))
        whole = Located(source, (), source.load())
        require_known_format(whole.value.get("format") if isinstance(whole.value, dict) else None, name)
        require_valid(whole, schema)
        return cls(whole, path.parent, project)

    def find(self, name: str, named: Located) -> Path | None:
        """Returns the file or folder of that name, if there is one. `named` is where this document names it."""
        places = (folder / name for folder in (self.folder, self.project.root))
        found = next((place for place in places if "\0" not in name and os.path.exists(place)), None)  # noqa: PTH110
        return found and self.confined(found, named)

    def confined(self, place: Path, named: Located) -> Path:
        """Returns the place, unless it or a link in it leads out of this document's folder and the project.

        A document may have come from anyone, so it must not have the user's other files read and sent to a model.
        """
        built_in = [starter_folder()] if self.folder.is_relative_to(starter_folder()) else []
        if outside := find_escape(place, [self.folder, self.project.root, *self.shared, *built_in]):
            message = f"{self.project.name_of(outside)} leads out of the project, to {os.path.realpath(outside)}"
            raise BadInput(named.problem(message, "Copy what it needs into the project, or beside this file."))
        return place

    def locate(self, named: Located) -> Path:
        """Returns the file or folder that this value names. Raises BadInput if there is none."""
        if (place := self.find(named.value, named)) is None:
            hint = "A path starts from this file's folder, or from the project."
            raise BadInput(named.problem(f"there is no file or folder '{named.value}'", hint))
        return place

    def bundle(self, holder: Located, key: str = "files") -> Bundle:
        """Returns any files that a key gives, either as a folder's path or as a map of paths to their text."""
        if isinstance(given := holder.value.get(key, {}), str):
            return Bundle.read(self.locate(holder.at(key)))
        files = Bundle()
        for path, text in given.items():
            files.put(workspace_path(holder.at(key, path), path, is_file=True), text)
        return files


def find_escape(place: Path, folders: Sequence[Path]) -> Path | None:
    """Returns the place, or a link in it that `Bundle.read` would follow, if that leads out of all of `folders`."""

    def is_outside(path: Path) -> bool:
        return not any(resolve_inside(folder.resolve(), path.absolute()) for folder in folders)

    if is_outside(place):
        return place
    links = (path for path in map(place.joinpath, scan_repository(place.resolve(), ()).kept) if path.is_symlink())
    return next((link for link in links if link.is_file() and is_outside(link)), None)


def workspace_path(placed: Located, path: str, is_file: bool = False) -> str:
    """Returns the path in its normal form. Raises BadInput if it would leave a workspace."""
    if not (plain := normalize_path(path)) or (is_file and plain.endswith("/")):
        raise BadInput(placed.problem(f"'{path}' is no path within the workspace", "Write one such as notes/a.md."))
    return plain


def require_valid(placed: Located, schema: Schema) -> None:
    if found := find_violations(placed.value, schema):
        raise BadInput(*(placed.problem(fault.message, _hint(placed, fault), fault.where) for fault in found))


def _hint(placed: Located, fault: Violation) -> str:
    with suppress(LookupError, TypeError):
        if fault.where and placed.at(*fault.where).value is None and re.search(r"[ .]", str(fault.where[-1])):
            return "Within braces, a comma starts a new key. Put quotes around text that holds one."
    return fault.hint


def is_results_file(path: Path, kinds: str = "scores|suite|gate") -> bool:
    """True if the file holds scores or results that the lab wrote. Any other file must not be replaced."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.match(rf'\{{\s*"format": \d+,\s*"kind": "({kinds})"'.encode(), file.read(100)))
    return False


def list_work_files(folder: Path, project: Project, ignore: Sequence[str] = ()) -> list[str]:
    """Lists the files in a folder that git would commit, without those that scoring has left there."""
    own = project.root / EVALS

    def is_left_by_scoring(path: Path) -> bool:
        return (path.is_relative_to(own) and not folder.is_relative_to(own)) or is_results_file(path)

    paths = filter(is_utf8_name, scan_repository(folder, ignore).kept)
    return [one for one in paths if not is_left_by_scoring(folder / one)]


def relative(path: Path, start: Path) -> str:
    return Path(relative_path(path, start)).as_posix()


def open_lines(path: Path, name: str) -> JsonLinesFile:
    """Opens a file of JSON lines, any one of which the user may remove if it is damaged."""
    return JsonLinesFile(path, name, "Remove that line.")
