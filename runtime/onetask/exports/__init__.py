"""Exports: the work as files to hand out, in an edition for teachers and one for students."""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from onetask.api import Status
from onetask.errors import BadInput
from onetask.exports.book import Book, NothingToExport, build_book, write_site, zipped
from onetask.project import Project
from onetask.project.files import write_atomic

EDITIONS = ("teacher", "student")
FORMATS = {"site": "Web pages", "docx": "Word file", "imscc": "Common Cartridge", "gift": "Moodle quizzes (GIFT)"}


@dataclass(frozen=True)
class Export:
    """One edition in one format."""

    name: str  # The name of its file or its folder.
    files: dict[str, bytes]  # By their paths from the folder that holds the export.
    open_points: list[str]

    def as_one_file(self) -> tuple[str, bytes]:
        """Return a name and the bytes to download. A folder is zipped."""
        if self.name in self.files:
            return self.name, self.files[self.name]
        return f"{self.name}.zip", zipped(self.files)


def make_exports(
    status: Status, formats: Sequence[str], editions: Sequence[str]
) -> tuple[list[Export], list[NothingToExport]]:
    """Make these editions in these formats, or in all if none is named. Return them, and why any were left out."""
    exports, skipped = [], []
    for edition in dict.fromkeys(editions or EDITIONS):
        try:
            book = build_book(status, is_teachers=edition == "teacher")
        except NothingToExport as error:
            skipped.append(error)
            continue
        for kind in dict.fromkeys(formats or (one for one in FORMATS if book.is_teachers or one != "gift")):
            try:
                exports.append(_make_export(book, kind))
            except NothingToExport as error:
                skipped.append(error)
    if not exports:
        raise BadInput(*(error.message for error in skipped), remedy=skipped[0].remedy)
    return exports, skipped


def _make_export(book: Book, kind: str) -> Export:
    from onetask.exports import lms, word  # They bring lxml and python-docx, which are large and optional.

    stem = f"{book.name}-{'teacher' if book.is_teachers else 'student'}"
    if kind == "site":
        files = {f"{stem}-site/{path}": raw for path, raw in write_site(book).items()}
        return Export(f"{stem}-site", files, book.open_points)
    write = {"docx": word.write_word, "imscc": lms.write_cartridge, "gift": lms.write_gift}[kind]
    name = f"{stem}.gift.txt" if kind == "gift" else f"{stem}.{kind}"  # Moodle's import takes only .txt.
    return Export(name, {name: write(book)}, book.open_points)


def save_exports(project: Project, folder: Path, exports: Sequence[Export]) -> list[tuple[Path, Path]]:
    """Write exports into a folder, without losing what a person has changed there.

    A file that is in the way, and that no export wrote, is renamed. Return the old and the new path of each.
    """
    if project.is_guarded(folder) or folder.is_relative_to(project.root / "workspaces"):
        raise BadInput(f"{project.name_of(folder)} is where the work itself is kept. Choose another folder with --out.")

    def marker(raw: bytes) -> Path:
        """Return the path of the empty file that says that an export once wrote these bytes."""
        return project.private("exported", hashlib.sha256(raw).hexdigest()[:32])

    renamed = []
    for export in exports:
        files = {folder / path: raw for path, raw in export.files.items()}
        for page in (folder / export.name).glob("*.html"):
            if page not in files and page.is_file() and marker(page.read_bytes()).exists():
                page.unlink()  # The work no longer has this page.
        for path, raw in files.items():
            if path.is_file() and (found := path.read_bytes()) != raw and not marker(found).exists():
                renamed.append((path, path.rename(_free_name(path))))
            write_atomic(marker(raw), b"", synced=False)
            write_atomic(path, raw, synced=False)
    return renamed


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-kept-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
