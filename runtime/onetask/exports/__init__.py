"""Exports: the work as files to hand out, in an edition for teachers and one for students."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from onetask.api import Status
from onetask.errors import BadInput
from onetask.exports.book import Book, NothingToExport, build_book, zipped
from onetask.project import Project
from onetask.project.files import delete_file, retry_if_in_use, write_atomic
from onetask.project.paths import is_lock

if TYPE_CHECKING:
    from onetask.exports.printing import Printer

EDITIONS = ("teacher", "student")
FORMATS = {
    "pdf": "PDF files to print",
    "docx": "Word files",
    "pptx": "Slides",
    "site": "Web pages",
    "moodle": "Quizzes for Moodle",
    "qti": "Quizzes for Canvas",
    "imscc": "Common Cartridge",
    "gift": "Quizzes in GIFT",
}
WITH_ANSWERS = ("pptx", "moodle", "qti", "gift")  # These formats have no student's edition.
_ONLY_QUIZZES = ("moodle", "qti", "gift")


def can_make(book: Book, kind: str) -> bool:
    """Return whether this edition holds anything for that format."""
    if kind in WITH_ANSWERS and not book.is_teachers:
        return False
    if kind in _ONLY_QUIZZES:
        return any(page.questions for page in book.pages)
    return bool(book.decks if kind == "pptx" else book.pages)


@dataclass(frozen=True)
class Export:
    """One file, or one folder of files."""

    name: str
    files: dict[str, bytes]  # By their paths from the folder that holds the export.

    @classmethod
    def of_folder(cls, name: str, files: dict[str, bytes]) -> Export:
        return cls(name, {f"{name}/{path}": raw for path, raw in files.items()})


def as_one_file(exports: Sequence[Export]) -> tuple[str, bytes]:
    """Return a name and the bytes to download. Several files are zipped."""
    files = {path: raw for export in exports for path, raw in export.files.items()}
    if len(files) == 1:
        [(path, raw)] = files.items()
        return path.rpartition("/")[2], raw
    return f"{exports[-1].name}.zip", zipped(files)


@dataclass
class Exporter:
    """Makes exports of a workspace, and gathers what the teacher should know about them."""

    status: Status
    has_large_print: bool = False
    only: str = ""  # If it is given, only the pages that show this file are made.
    skipped: list[NothingToExport] = field(default_factory=list)
    open_points: list[str] = field(default_factory=list)
    _notes: list[str] = field(default_factory=list)

    def make(self, formats: Sequence[str], editions: Sequence[str]) -> list[Export]:
        """Make these editions in these formats, or in all if none is named. `skipped` says why any are left out."""
        exports: list[Export] = []
        for edition in dict.fromkeys(editions or EDITIONS):
            try:
                book = build_book(self.status, edition == "teacher", self.has_large_print, self.only)
            except NothingToExport as error:
                self.skipped.append(error)
                continue
            if not exports:
                self.open_points = book.open_points_for_teacher
                self._notes += book.find_faults()
            for kind in dict.fromkeys(formats or FORMATS):
                try:
                    if book.is_teachers or kind not in WITH_ANSWERS:
                        exports += self._write(book, kind)
                    elif formats and editions:
                        raise NothingToExport(f"The format {kind} holds the answers, so it has no student's edition.")
                except NothingToExport as error:
                    self.skipped.append(error)
        if not exports:
            raise BadInput(*(error.message for error in self.skipped), remedy=self.skipped[0].remedy)
        return exports

    @property
    def notes(self) -> list[str]:
        """What could not be exported as it was written, such as a kind of question that a format lacks."""
        return list(dict.fromkeys(self._notes))

    def report(self) -> Export:
        """Return the report on what has been made, which is for the teacher alone."""
        sides = [f"{name}: {number}" for name, number in self._printer.sides.items()]
        parts = {"Still open": self.open_points, "Not as it was written": self.notes, "Sides to print": sides}
        text = "\n".join(
            f"{title}\n" + "".join(f"- {line}\n" for line in lines or ["none"]) for title, lines in parts.items()
        )
        name = f"{self.status.snapshot.workspace.name}-teacher-report.txt"
        return Export(name, {name: text.encode()})

    @cached_property
    def _printer(self) -> Printer:
        from onetask.exports.printing import Printer  # on first use: its libraries are large, and optional

        return Printer(self._notes, has_packs=not self.only)

    def _write(self, book: Book, kind: str) -> Iterator[Export]:
        from onetask.exports import cartridge, gift, moodle, qti, site  # on first use, likewise

        stem, printer = f"{book.name}-{'teacher' if book.is_teachers else 'student'}", self._printer
        if kind == "docx" and not self.only:
            yield Export(f"{stem}.docx", {f"{stem}.docx": printer.word_book(book)})
        folders = {
            "pdf": printer.pdf_files,
            "docx": printer.word_files,
            "pptx": printer.slide_files,
            "site": site.write_site,
        }
        if kind in folders:
            yield Export.of_folder(f"{stem}-{kind}", folders[kind](book))
            return
        write, ending = {
            "moodle": (moodle.write_moodle, "moodle.xml"),
            "qti": (qti.write_qti, "qti.zip"),
            "imscc": (cartridge.write_cartridge, "imscc"),
            "gift": (gift.write_gift, "gift.txt"),  # Moodle's import takes only .txt.
        }[kind]
        raw, notes = write(book)
        self._notes += (f"{FORMATS[kind]}: {note}" for note in notes)
        yield Export(f"{stem}.{ending}", {f"{stem}.{ending}": raw})


def save_exports(project: Project, folder: Path, exports: Sequence[Export]) -> list[tuple[Path, Path]]:
    """Write exports into a folder, without losing what a person has changed there.

    A file that is in the way, and that no export wrote, is renamed. Return the old and the new path of each.
    """
    if project.is_guarded(folder) or folder.is_relative_to(project.root / "workspaces"):
        raise BadInput(f"{project.name_of(folder)} is where the work itself is kept. Choose another folder with --out.")
    markers = project.private("exported")

    def marker(raw: bytes) -> Path:
        """Return the path of the empty file that says that an export once wrote these bytes."""
        return markers / hashlib.sha256(raw).hexdigest()[:32]

    renamed = []
    for export in exports:
        files = {folder / path: raw for path, raw in export.files.items()}
        for earlier in (folder / export.name).glob("*"):
            is_readable = earlier.is_file() and not is_lock(earlier.name)
            if earlier not in files and is_readable and marker(earlier.read_bytes()).exists():
                delete_file(earlier)  # The work no longer has this page.
        for path, raw in files.items():
            found = path.read_bytes() if path.is_file() else None
            if found not in (None, raw) and not marker(found or b"").exists():
                renamed.append((path, retry_if_in_use(partial(path.rename, _free_name(path)))))
            write_atomic(marker(raw), b"", synced=False)
            if found != raw:
                write_atomic(path, raw, synced=False)
    return renamed


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-kept-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
