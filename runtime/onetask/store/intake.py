"""The brief and the supporting files that a person hands in, with the transcripts of those that are scans."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Self

import regex

from onetask.errors import BadInput, Problem, Remedy
from onetask.project import BRIEF, SOURCES, WorkspacePaths, documents, limits
from onetask.project.content import Content, transcript_path
from onetask.project.documents import DOCUMENT_ENDINGS
from onetask.project.files import (
    delete_file,
    document_kind,
    encoding_warnings,
    guess_encoding,
    read_bytes,
    read_text,
    storable,
    unix_newlines,
    unshowable_image_kind,
    write_atomic,
)
from onetask.project.paths import glob_matches, is_clutter
from onetask.store.files import DiskFiles, FilePatterns
from onetask.store.record import Record, save_version
from onetask.words import count, some

BRIEF_ENDINGS = (".md", ".markdown", ".txt", *DOCUMENT_ENDINGS)
_LIKELY_ENCODING = 0.1  # chardet's confidence
_AS_JPEG_HINT = "Save or export it as JPEG."
_ON_A_PHONE_HINT = "An iPhone takes JPEG once you choose Settings, Camera, Formats, Most Compatible."
_ILLEGIBLE = "[illegible]"  # as the transcriber's prompt has it


class FilesWithScans(DiskFiles):
    """A workspace's files, among which the scans that match the pattern `transcribe` have transcripts.

    A model's transcript counts only while its scan is there and unchanged. One that a person has corrected or typed
    is theirs, and always counts.
    """

    def __init__(
        self, workspace: WorkspacePaths, patterns: FilePatterns, record: Record, transcribe: str | None
    ) -> None:
        super().__init__(workspace, patterns, record)
        self._transcribe = transcribe or ""

    def get(self, path: str) -> Content | None:
        return None if self._is_obsolete(path) else super().get(path)

    def is_transcribed(self, content: Content) -> bool:
        """Returns whether agents are to read a transcript in place of this file."""
        return self.takes_scans_at(content.path) and content.is_scan

    def takes_scans_at(self, path: str) -> bool:
        return bool(self._transcribe) and glob_matches(self._transcribe, path)

    def lacks_transcript(self, content: Content) -> bool:
        return self.is_transcribed(content) and self.get(transcript_path(content.path)) is None

    def remove_obsolete_transcripts(self) -> None:
        """Moves to history each model's transcript whose scan has been replaced or removed."""
        for path in filter(self._is_obsolete, self._record.transcripts):
            if (content := self.latest(path)) and self._record.is_own(path, content.digest):
                save_version(self.workspace.project, self.workspace.file_name(path), content.raw)
                delete_file(self.root / path)

    def transcripts_to_check(self) -> Iterator[Problem]:
        """Yields a problem for each transcript that stands as a model wrote it."""
        for path, made in self._record.transcripts.items():
            if (content := self.get(path)) and self._record.is_own(path, content.digest):
                gaps = (content.text or "").count(_ILLEGIBLE)
                message = f"is what a model read in {made[-1].scan}, and agents are shown only this"
                hint = f", above all where it says {_ILLEGIBLE} ({count(gaps, 'place')})" if gaps else ""
                yield Problem(self.workspace.file_name(path), None, message, f"Check it and correct it{hint}.")

    def stranded_corrections(self) -> Iterator[Problem]:
        """Yields a problem for each corrected transcript whose scan has since been removed or replaced."""
        for path, (*_, made) in self._record.transcripts.items():
            content, scan, name = self.get(path), self.get(made.scan), self.workspace.file_name(path)
            if content is None or self._record.is_own(path, content.digest):
                continue
            if scan is None:
                message = f"has your corrections, so it is still read, although {made.scan} is gone"
                yield Problem(name, None, message, "Remove it too, or rename it to keep it.")
            elif scan.shown_digest != made.scan_digest and not self._is_newer(path, made.scan):
                message = f"has your corrections, so it is still read, although {made.scan} has been replaced"
                yield Problem(name, None, message, "Remove it to have the new one transcribed, or edit it to match.")

    def comparable(self, stored: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
        """Takes work that was made from a scan itself as made from its first transcript, so that it stays current."""
        found = super().comparable(stored, now)
        gone = found.keys() - now.keys()
        for scan in (label for label in gone if transcript_path(label) in now and self.takes_scans_at(label)):
            path, scan_digest = transcript_path(scan), found.pop(scan)
            made = (one.digest for one in self._record.transcripts.get(path, ()) if one.scan_digest == scan_digest)
            found.setdefault(path, next(made, scan_digest))
        return found

    def _walk(self) -> Iterator[str]:
        return (path for path in super()._walk() if not self._is_obsolete(path))

    def _is_obsolete(self, path: str) -> bool:
        made = self._record.transcripts.get(path)
        if not (made and (content := super().get(path)) and self._record.is_own(path, content.digest)):
            return False
        scan = super().get(made[-1].scan)
        return not (scan and any((one.digest, one.scan_digest) == (content.digest, scan.shown_digest) for one in made))

    def _is_newer(self, path: str, other: str) -> bool:
        with suppress(OSError):  # a file that is being handed in is not on disk yet
            placed = (self.root / other).stat()  # one that is moved into place keeps its old `st_mtime`
            return (self.root / path).stat().st_mtime_ns > max(placed.st_mtime_ns, placed.st_ctime_ns)
        return False


def text_of(name: str, raw: bytes, warn: Callable[[Problem], object] = lambda doubt: None) -> str:
    """Returns the text of a brief. `warn` is called if its encoding is in doubt."""
    if (words := _words_of(name, raw, warn)).startswith(documents.TEMPLATES) and document_kind(raw):
        raise BadInput(Problem(name, None, "holds no text", "If it is a template, give it as a supporting file."))
    return words


def _words_of(name: str, raw: bytes, warn: Callable[[Problem], object] = lambda doubt: None) -> str:
    content = Content(name, raw)
    if kind := unshowable_image_kind(raw):
        hint = f"{_AS_JPEG_HINT} {_ON_A_PHONE_HINT}" if kind == "HEIC" else _AS_JPEG_HINT
        raise BadInput(Problem(name, None, f"is a picture in the {kind} format, which no model can be shown", hint))
    if (words := content.words()) is None:
        message = f"is neither text nor a document ({', '.join(DOCUMENT_ENDINGS)})"
        raise BadInput(Problem(name, None, message, documents.RESAVE_HINT))
    for doubt in () if content.is_document else encoding_warnings(name, raw):
        warn(doubt)
    return words


def source(name: str, raw: bytes) -> Content:
    """Returns a supporting file, under a name that a pattern matches and that can be a label."""
    plain = regex.sub(r"[^\w .()-]", "_", PureWindowsPath(name).name).lstrip(". ").rstrip()
    content = Content(SOURCES + (plain.encode()[-200:].decode(errors="ignore").lstrip(". ") or "source"), raw)
    if is_clutter(content.path.removeprefix(SOURCES)):
        message = "is named like a backup or a system's file, which are not read"
        raise BadInput(Problem(name, None, message, "Rename it."))
    if not (content.is_image or content.scanned_pages or _words_of(name, raw).strip()):
        raise BadInput(Problem(name, None, "is empty", "Leave it out, or choose another file."))
    return content


def read_source(file: str) -> Content:
    return source(file, read_bytes(Path(file), file))


@dataclass(frozen=True)
class Intake:
    """What one run is handed. It never replaces a brief or a supporting file that is already there."""

    brief: str | None = None
    sources: list[Content] = field(default_factory=list)
    brief_file: str | None = None  # the name of the file that the brief was read from

    @classmethod
    def read(
        cls,
        brief: str | os.PathLike[str] | None,
        sources: Sequence[str | os.PathLike[str] | Content],
        warn: Callable[[Problem], object],
    ) -> Self:
        """Reads what a caller hands in. A brief that is a `str` is the text itself, and a path names its file."""
        text, file = None, None
        if isinstance(brief, str):
            text = unix_newlines(storable(brief)).removeprefix("\N{BYTE ORDER MARK}")
            if len(words := text.split()) == 1 and words[0].lower().endswith(BRIEF_ENDINGS):
                remedy = Remedy("give_brief", "Give its text instead.", "To use its text, pass it as a Path.")
                raise BadInput(f"The brief '{words[0]}' looks like a file's name.", remedy=remedy)
        elif brief is not None:
            file = os.fspath(brief)
            text = text_of(file, read_bytes(Path(file), file), warn)
        return cls(text, [one if isinstance(one, Content) else read_source(os.fspath(one)) for one in sources], file)

    def preview(self, files: FilesWithScans) -> None:
        """Checks it, and has `files` see it as if it were stored. Nothing is written."""
        self._validate(files)
        for content in (one for one in self.sources if one.scanned_pages and not files.is_transcribed(one)):
            _words_of_source(files, content)  # this raises if it is wholly scanned
        for content in (*self.sources, *([] if self.brief is None else [Content(BRIEF, self.brief.encode())])):
            files.suppose(content)

    def store(self, files: DiskFiles) -> None:
        """Writes it into the workspace. The caller holds the workspace's lock."""
        workspace = files.workspace
        workspace.folder.mkdir(parents=True, exist_ok=True)
        self._validate(files)  # again, now that no other run can store a brief
        for content in (one for one in _handed_in(files) if one.text and not one.is_document):
            encoding_warnings(workspace.file_name(content.path), content.raw)  # this raises if it cannot be read
        if self.brief is not None and not stored_brief(workspace):
            write_atomic(workspace.folder / BRIEF, self.brief.strip("\n") + "\n")
        for content in (one for one in self.sources if files.latest(one.path) is None):
            files.require_inside(content.path)
            write_atomic(workspace.folder / content.path, content.raw)

    def _validate(self, files: DiskFiles) -> None:
        brief, stored, name = self.brief, stored_brief(files.workspace), files.workspace.file_name(BRIEF)
        if brief is not None and not brief.strip():
            raise BadInput("The brief is empty. Say what you want made.")
        if brief is not None and stored and not documents.is_same_text(stored, brief.strip()):
            message = f"{name} already holds a different brief, and it was not replaced."
            if self.brief_file:
                message = f"{message} {misreading_hint(stored, brief, self.brief_file)}"
            advice = "Edit or delete that file to change this work, or start other work"
            remedy = Remedy("new_workspace", f"{advice} under another name.", f"{advice} with --workspace NAME.")
            raise BadInput(message, remedy=remedy)
        if brief is None and not stored and files.is_read(BRIEF):
            in_terminal = f"Give it in quotes after the workflow's name, as --brief FILE, or in {name}."
            raise BadInput("There is no brief.", remedy=Remedy("give_brief", f"Write one in {name}.", in_terminal))
        if problems := list(self._source_problems(files)):
            raise BadInput(*problems)

    def _source_problems(self, files: DiskFiles) -> Iterator[str]:
        seen: dict[str, str] = {}
        for content in self.sources:
            name, there = files.workspace.file_name(content.path), files.latest(content.path)
            if not files.is_read(content.path):
                yield f"This workflow would not read {content.path}. Add {SOURCES} to the reads of a step."
            elif seen.setdefault(content.path.casefold(), content.digest) != content.digest:
                yield f"Two supporting files would both be {name}. Rename one."
            elif there and there.digest != content.digest:
                yield f"{name} is already there, and differs. Remove it first, or rename yours."


def misreading_hint(stored: str, given: str, file: str) -> str:
    """Says where a stored brief differs from a file's text, and how that can be though nobody changed either."""
    old, new = documents.first_difference(stored, given)
    return f"It has '{old}' where {file} has '{new}'. If you changed neither, {file} was misread when it was stored."


def doubts(files: FilesWithScans) -> Iterator[Problem]:
    """Yields what to warn of before any call: what is left out or may be misread, and what will cost much."""
    yield from reading_doubts(files)
    yield from files.transcripts_to_check()
    in_passages = files.patterns.in_passages
    sources = (one for one in _handed_in(files) if one.path.startswith(SOURCES) and not files.is_transcribed(one))
    size = sum(len(one.shown_text) for one in sources if not (in_passages and glob_matches(in_passages, one.path)))
    if size > limits.SOURCE_CHARACTERS:
        message = f"holds {size:,} characters, and each call that reads them pays for them"
        yield Problem(files.workspace.file_name(SOURCES), None, message, "Keep only the pages that matter.")


def reading_doubts(files: FilesWithScans) -> Iterator[Problem]:
    """Yields a problem for each file that was handed in and cannot be read, is read in part, or may be misread."""
    yield from garbled_brief(files)
    yield from files.stranded_corrections()
    for content in (one for one in _handed_in(files) if one.shown_text or not files.is_transcribed(one)):
        name, found = files.workspace.file_name(content.path), list[Problem]()
        try:
            words = _words_of_source(files, content, found.append)
        except BadInput as error:
            yield from (cause for cause in error.causes if isinstance(cause, Problem))
            continue
        yield from found
        if files.lacks_transcript(content):
            message = f"has {count(len(content.scanned_pages), 'scanned page')}, unread until it is transcribed"
            yield Problem(name, None, message, "A run does that when it needs it, if its model can see.")
        if files.is_transcribed(content):
            words = documents.with_pages(words, dict.fromkeys(content.scanned_pages, " "))
        if pages := documents.POSSIBLE_SCAN.findall(words):
            message = f"may be a scan whose words were not read, on {'pages' if pages[1:] else 'page'} {some(pages)}"
            yield Problem(name, None, message, documents.OCR_HINT)
        # A brief is stored as text, with the marks of the document that it came from.
        if (content.is_document or content.path == BRIEF) and documents.OMISSION.search(words):
            listed = ", ".join(count(number, kind) for kind, number in documents.omissions(words).items())
            mend = "in place of its mark in that file" if content.path == BRIEF else "in the brief"
            hint = f"If any of it matters, put it into words {mend}."
            yield Problem(name, None, f"is read with these left out: {listed}", hint)
        if document_kind(content.raw) == "pdf" and regex.search(r"[\p{Arabic}\p{Hebrew}]{3}", words):
            message = "is a PDF with right-to-left text, whose words may be read out of order"
            yield Problem(name, None, message, "Give it as .docx or as text, if you can.")


def _words_of_source(
    files: FilesWithScans, content: Content, warn: Callable[[Problem], object] = lambda doubt: None
) -> str:
    """Returns the text of a file that is not transcribed. Raises if it has none, as a scan that is too long has."""
    name = files.workspace.file_name(content.path)
    if files.takes_scans_at(content.path) and content.scanned_pages and content.is_unreadable:
        message = f"has {len(content.scanned_pages):,} scanned pages, and the limit is {limits.SCANNED_PAGES}"
        raise BadInput(Problem(name, None, message, documents.SPLIT_HINT))
    return _words_of(name, content.raw, warn)


def garbled_brief(files: DiskFiles) -> Iterator[Problem]:
    """Yields a problem if the brief is text in another script that was read as Windows-1252, and stored so."""
    lines = []
    with suppress(BadInput):  # it is too large, which the step that reads it reports
        if files.is_read(BRIEF) and (content := files.get(BRIEF)):
            lines = (content.text or "").split("\n")
    odd = {number: line for number, line in enumerate(lines, 1) if regex.search("[\xa1-\xff]{4}", line)}
    raw = "\n".join(odd.values()).encode("cp1252", "ignore")
    encoding, confidence = guess_encoding(raw)
    meant = raw.decode(encoding, "replace") if encoding and confidence >= _LIKELY_ENCODING else ""
    if regex.search(r"[^\P{L}\p{Latin}]{2}", meant):
        number, line = min(odd.items())
        message = f"looks like {encoding} text that was misread: '{line[:30]}' may be '{meant.splitlines()[0][:30]}'"
        hint = "Correct it, or delete it and give the original again with --brief."
        yield Problem(files.workspace.file_name(BRIEF), number, message, hint)


def _handed_in(files: DiskFiles) -> Iterator[Content]:
    """Yields the brief, the supporting files and any other documents that the workflow reads, but no image."""
    for path in files.names():
        # The documents in an app's repository are its assets.
        is_document = path.lower().endswith(DOCUMENT_ENDINGS) and not files.patterns.repository
        if (path == BRIEF or path.startswith(SOURCES) or is_document) and files.is_read(path):
            with suppress(BadInput):  # it is too large, which the step that reads it reports
                if (content := files.get(path)) and not content.is_image:
                    yield content


def stored_brief(workspace: WorkspacePaths) -> str:
    """Returns the brief that a workspace holds, which is empty if it has none."""
    path = workspace.folder / BRIEF
    return read_text(path, workspace.file_name(BRIEF)).strip() if path.exists() else ""
