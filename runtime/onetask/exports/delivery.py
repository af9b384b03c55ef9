"""Making exports, and putting them in a folder without losing what a person changed there."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from onetask.engine.snapshot import Snapshot
from onetask.errors import BadInput
from onetask.exports import EDITIONS, FORMATS, lms, site, word
from onetask.exports.book import Book, NothingYet, bind, zipped
from onetask.project import Project
from onetask.project.files import write_atomic


@dataclass(frozen=True)
class Export:
    name: str  # of its file or its folder
    files: dict[str, bytes]  # by their paths from the folder that holds it
    open_points: list[str]

    def as_one_file(self) -> tuple[str, bytes]:
        return (
            (self.name, self.files[self.name]) if self.name in self.files else (f"{self.name}.zip", zipped(self.files))
        )


def make(book: Book, kind: str) -> Export:
    stem = f"{book.name}-{'teacher' if book.is_teachers else 'student'}"
    if kind == "site":
        return Export(
            f"{stem}-site", {f"{stem}-site/{path}": raw for path, raw in site.write(book).items()}, book.open_points
        )
    if kind == "gift" and not book.is_teachers:
        raise NothingYet("GIFT holds the keys, so it has no student's edition.")
    write = {"docx": word.write, "imscc": lms.write_cartridge, "gift": lms.write_gift}[kind]
    name = f"{stem}.{'gift.txt' if kind == 'gift' else kind}"  # Moodle's import takes .txt
    return Export(name, {name: write(book)}, book.open_points)


def make_all(state: Snapshot, kinds: Sequence[str], editions: Sequence[str]) -> tuple[list[Export], list[str]]:
    """What could be made, and why the rest could not. None named means all."""
    made, skipped = [], []
    for edition in dict.fromkeys(editions or EDITIONS):
        try:
            book = bind(state, edition == "teacher")
        except NothingYet as lack:
            skipped.append(str(lack))
            continue
        for kind in dict.fromkeys(kinds or (one for one in FORMATS if (one, edition) != ("gift", "student"))):
            try:
                made.append(make(book, kind))
            except NothingYet as lack:
                skipped.append(str(lack))
    if not made:
        raise BadInput(*skipped)
    return made, skipped


def deliver(project: Project, folder: Path, exports: Sequence[Export]) -> list[tuple[Path, Path]]:
    """Returns each file that no export wrote and that was in the way, with where it is now."""
    if project.is_guarded(folder) or folder.is_relative_to(project.root / "workspaces"):
        raise BadInput(f"{project.name_of(folder)} is where the work itself is kept. Choose another folder with --out.")

    def mark(raw: bytes) -> Path:
        return project.private("exported", hashlib.sha256(raw).hexdigest()[:32])

    kept = []
    for export in exports:
        files = {folder / path: raw for path, raw in export.files.items()}
        for old in (path for path in (folder / export.name).glob("*.html") if path not in files):
            if old.is_file() and mark(old.read_bytes()).exists():  # a page that the work no longer has
                old.unlink()
        for path, raw in files.items():
            if path.is_file() and (old_raw := path.read_bytes()) != raw and not mark(old_raw).exists():
                kept.append((path, path.rename(_free_name(path))))
            write_atomic(mark(raw), b"", synced=False)
            write_atomic(path, raw, synced=False)
    return kept


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-kept-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
