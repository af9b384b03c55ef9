"""The list of a batch's briefs, read from a folder or a spreadsheet."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import regex

from onetask.errors import BadInput, Problem
from onetask.project import Project
from onetask.project.content import Content
from onetask.project.files import digest, load_json, read_bytes, save_json, storable
from onetask.project.paths import is_clutter, is_safe_name, natural_order, resolve_inside, walk_files
from onetask.project.sheets import read_sheet
from onetask.store.intake import BRIEF_ENDINGS, source, text_of
from onetask.workflow.spec import Workflow, option_value

_OTHER_DOCUMENTS = (".doc", ".pages", ".gdoc", ".ppt", ".odp", ".xlsx")
_README = re.compile(r"(?i)readme(\.\w+)?")
_OWN_COLUMNS = ("brief", "workspace", "sources", "reviewer")  # the columns that are not added to the brief
_HEADER_HINT = "Head the column that says what to make with that word."


@dataclass(frozen=True)
class Brief:
    """One file, folder or row of a batch's list. Its files are read only when needed, so a long list holds none."""

    workspace: str
    place: str  # where a person finds it
    parts: Sequence[str | Path] = ()  # its text, or the files that hold it
    sources: Sequence[Path] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    reviewer: str = ""
    flaw: str = ""  # why it cannot be used, which holds back no other brief
    warnings: Sequence[Problem] = ()  # about the sheet that it is in

    def read(self, warn: Callable[[Problem], object]) -> tuple[str, list[Content]]:
        """Return its text and its sources. Raises BadInput if it cannot be used."""
        if self.flaw:
            raise BadInput(f"{self.place}: {self.flaw}")
        parts = [
            one if isinstance(one, str) else text_of(str(one), read_bytes(one, str(one)), warn) for one in self.parts
        ]
        if not parts[0].strip():
            raise BadInput(f"{self.place}: the brief is empty. Say what you want made.")
        text = storable("\n\n".join(part.strip() for part in parts if part.strip()))
        return text, [source(str(path), read_bytes(path, str(path))) for path in self.sources]


def read_briefs(path: Path, workflow: Workflow, project: Project) -> list[Brief]:
    """Return the briefs in a folder or a spreadsheet. Raises BadInput if there are none, or two share a name."""
    if not path.exists():
        hint = "Name a folder of briefs, or an .xlsx or CSV file with a column headed `brief`."
        raise BadInput(f"There is no {path}. {hint}")
    if path.resolve() in (project.root, project.root / "workspaces"):
        raise BadInput(f"{path} holds the project's own files. Put the briefs in a folder of their own.")
    briefs = list(_in_folder(path) if path.is_dir() else _in_sheet(path, workflow))
    if not briefs:
        raise BadInput(f"{path} has no brief in it. Add one {'file' if path.is_dir() else 'row'} for each.")
    in_a_sheet = "Remove one, or give the newer a name of its own in a column `workspace`."
    hint = "Rename one." if path.is_dir() else in_a_sheet
    first: dict[str, Brief] = {}
    pairs = ((first.setdefault(one.workspace.casefold(), one), one) for one in briefs if not one.flaw)
    if clashes := [f"{a.place} and {b.place} would both be '{b.workspace}'. {hint}" for a, b in pairs if a is not b]:
        raise BadInput(*clashes)
    return briefs


def _in_folder(folder: Path) -> Iterator[Brief]:
    for path in sorted(folder.iterdir(), key=lambda one: natural_order(one.name)):
        if _is_ignored(path.name):
            continue
        place = storable(str(path))
        if path.is_dir():
            files = [path / name for name in walk_files(path) if not _is_ignored(name.rpartition("/")[2])]
            own = [one for one in files if one.parent == path and one.stem.lower() == "brief"]
            flaw = "" if len(own) == 1 else "it needs exactly one file called brief, such as brief.md or brief.docx."
            yield Brief(_workspace_name(path.name), place, own, [one for one in files if one not in own], flaw=flaw)
        elif path.suffix.lower() in BRIEF_ENDINGS:
            yield Brief(_workspace_name(path.stem), place, [path])
        else:
            flaw = f"a brief's name ends in {', '.join(BRIEF_ENDINGS)}. Save it as one of those, or move it away."
            yield Brief(_workspace_name(path.name), place, flaw=flaw)


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or is_clutter(name) or bool(_README.fullmatch(name))


def _in_sheet(sheet: Path, workflow: Workflow) -> Iterator[Brief]:
    warnings: list[Problem] = []
    for row in read_sheet(sheet, str(sheet), ["brief"], _HEADER_HINT, warnings.append):
        cells = {heading: cell for heading, cell in row.cells.items() if cell and not heading.startswith("#")}
        options = {heading: name for heading in cells for name in workflow.options if name == heading.replace("-", "_")}
        # In an order of their own, so that moving a column changes no brief.
        said = sorted(cells.keys() - {*_OWN_COLUMNS, *options}, key=lambda one: (one not in ("name", "title"), one))
        more = "\n".join(f"{heading.replace('_', ' ').capitalize()}: {cells[heading]}" for heading in said)
        text, place = cells.get("brief", ""), f"{sheet}:{row.line}"
        name = _name_of_row(cells, is_a_file := _is_a_file(text, sheet))
        try:
            if not text or re.fullmatch(r"https?://\S+", text):
                fault = "holds only a link, which is not followed" if text else "is empty"
                raise BadInput(f"the cell under `brief` {fault}. Say what you want made, or remove the row.")
            listed = filter(None, map(str.strip, re.split(r"[;\n]", cells.get("sources", ""))))
            parts: list[str | Path] = [_file_beside(sheet, text) if is_a_file else text, more]
            values = {one: _option(sheet, workflow, one, cells[heading]) for heading, one in options.items()}
            reviewer = " ".join(cells.get("reviewer", "").split())
            sources = [_file_beside(sheet, one) for one in listed]
            yield Brief(name, place, parts, sources, values, reviewer, warnings=warnings)
        except BadInput as error:
            yield Brief(name, place, flaw=str(error))


def _is_a_file(cell: str, sheet: Path) -> bool:
    """Return whether a cell names a file, or is meant to. A mistyped name must not be paid for as a brief."""
    if len(cell.encode()) > 240 or "\n" in cell or not cell.lower().endswith((*BRIEF_ENDINGS, *_OTHER_DOCUMENTS)):
        return False
    return len(cell.split()) <= 3 or bool(re.match(r"\S*[/\\]", cell)) or (sheet.parent / cell).is_file()


def _name_of_row(cells: Mapping[str, str], is_a_file: bool) -> str:
    """Return the name of a row's workspace. It never depends on the line, which changes when rows are sorted."""
    text, given = cells.get("brief", ""), cells.get("workspace", "")
    if is_safe_name(given) and not given.endswith(".record.jsonl"):
        return given
    if named := given or cells.get("name") or cells.get("title"):
        return _workspace_name(named)
    if is_a_file:
        return _workspace_name(PureWindowsPath(text).stem)
    return f"{_workspace_name(text)[:30].rstrip('-')}-{digest(text)[:6]}"


def _option(sheet: Path, workflow: Workflow, name: str, cell: str) -> object:
    if workflow.repository and name == workflow.repository.clone_option:
        return str(_file_beside(sheet, cell))
    return option_value(name, cell, workflow.options[name])


def _file_beside(sheet: Path, name: str) -> Path:
    """Return a file in the sheet's folder. A sheet may be someone else's, so it cannot name just any file."""
    if not resolve_inside(sheet.parent.resolve(), name := name.replace("\\", "/")):
        raise BadInput(Problem(name, None, "is outside the sheet's folder", "Copy it there."))
    return sheet.parent / name


def _workspace_name(words: str) -> str:
    """Return a safe name made from these words. Stored workspaces are found by it, so it must not change."""
    visible = regex.sub(r"\p{Default_Ignorable_Code_Point}", "", unicodedata.normalize("NFC", storable(words)))
    plain = regex.sub(r"[^\w-]+", "-", visible.lower()).strip("-")
    short = plain if len(plain) <= 60 else f"{plain[:53].rstrip('-')}-{digest(plain)[:6]}"
    return short if is_safe_name(short) else f"{short or 'brief'}-{digest(words)[:6]}"


class Roster:
    """The workspaces that a batch has had, so that an edit of its list neither resets its budget nor is missed."""

    def __init__(self, project: Project, key: str, listed: Sequence[str]) -> None:
        self.key, self.listed = key, list(listed)
        self._file = project.root / ".onetask" / f"{key}.json"
        saved = load_json(self._file, "listed", "dropped") or {"listed": [], "dropped": []}
        now, before = set(listed), set(saved["listed"])
        gone = dict.fromkeys(name for name in (*saved["dropped"], *saved["listed"]) if name not in now)
        self.dropped = [name for name in gone if project.workspace(name).record_file.exists()]  # unlisted, but there
        self.just_dropped = [name for name in self.dropped if name in before]
        self.new = [name for name in listed if not project.workspace(name).record_file.exists()]
        self.looks_renamed = bool(self.just_dropped and self.new)

    def save(self) -> None:
        save_json(self._file, {"listed": self.listed, "dropped": self.dropped})

    def overlapping(self) -> Iterator[str]:
        """Yield the keys of other batches that have one of these workspaces, as after a list is renamed."""
        for file in self._file.parent.glob("*.json"):
            if file != self._file and set(self.listed) & set((load_json(file, "listed") or {}).get("listed", ())):
                yield f"{file.parent.name}/{file.stem}"
