"""A book: one edition of a workspace, as pages of HTML that any format can lay out."""

from __future__ import annotations

import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from onetask.api import Status
from onetask.checks import fold_heading
from onetask.errors import BadInput, Problem, Remedy
from onetask.exports.option_order import balanced
from onetask.project.content import Content
from onetask.project.misreadings import find_misreadings
from onetask.reports.progress import Readiness
from onetask.schema import find_violations
from onetask.typeset import lint, maths
from onetask.typeset.markup import phrase, writable
from onetask.typeset.questions import BadQuestion, Question, read_question
from onetask.views.reader import Reader
from onetask.words import shell_line

if TYPE_CHECKING:
    from onetask.typeset.slides import Deck

_MAX_PROBLEMS = 5
_PACKED = (".png", ".jpeg", ".pdf", ".docx", ".pptx")  # To compress these again would only take time.
_SECTION = re.compile(r"(?s)<h2>(.*?)</h2>(.*?)(?=<h2>|\Z)")


class NothingToExport(BadInput):
    """The work holds nothing for this edition or this format."""


@dataclass(frozen=True)
class Template:
    """A school's Word file, and the headings in it under which a page's sections go."""

    raw: bytes
    headings: Sequence[str]


@dataclass(frozen=True)
class Page:
    name: str  # It is unique in the book, and has only a-z, 0-9 and '-'.
    title: str  # Plain text. The HTML does not repeat it, and its headings begin at h2.
    section: str  # Neighbouring pages with the same section belong together. It may be empty.
    html: str  # Its pictures are embedded, and its formulas are still TeX.
    is_teachers: bool  # Students must not see it.
    is_wide: bool  # It prints best in landscape.
    questions: list[Question]  # A quiz's questions with their answers, which only the teacher's edition has.
    show: Callable[..., str]  # Renders one of those questions' texts, with `answers=True` for its feedback.
    is_test: bool = False  # Students must not see it before its time.
    pack: str = ""  # Neighbouring pages with the same pack are also printed as one file, of that name.
    template: Template | None = None


@dataclass(frozen=True)
class Book:
    """One edition of a workspace. No text in it holds a character that XML forbids."""

    name: str  # The workspace's name.
    title: str
    edition: str  # The edition's name, in the work's language.
    is_teachers: bool
    language: str  # A BCP 47 tag.
    is_rtl: bool
    cover: str  # HTML for under the title. It includes the credit, and in the teacher's edition the open points.
    contents: str  # The heading of the table of contents.
    whole: str  # The label of the link to all the pages as one.
    pages: list[Page]
    tests_apart: list[Page]  # The tests that a student's edition leaves out of its pages.
    decks: dict[str, Callable[[], Deck]]  # What reads each set of slides, by its name.
    themes: list[Content]  # The files from which slides may take their theme.
    has_large_print: bool
    open_points_for_teacher: list[str]  # Such as gates that are open, and approved files that have gone stale.
    find_faults: Callable[[], list[str]]  # Says what cannot be shown as it was written, in either edition.
    credit: str  # Who or what made it, in plain text.

    @property
    def open_points(self) -> list[str]:
        return self.open_points_for_teacher if self.is_teachers else []

    @property
    def sections(self) -> list[tuple[str, list[Page]]]:
        return [(section, list(pages)) for section, pages in itertools.groupby(self.pages, lambda page: page.section)]


def build_book(status: Status, is_teachers: bool, has_large_print: bool = False, only: str = "") -> Book:
    """Build an edition, as the workflow's `book` view lays it out. With `only`, it has just the pages of that file."""
    snapshot = status.snapshot
    workflow, workspace = snapshot.workflow.name, snapshot.workspace.name
    reader = Reader(snapshot, balanced)
    if "book" not in reader.settings:
        raise BadInput(
            f"The workflow '{workflow}' does not say how to export it. Name a `book` in prompts/views/{workflow}.yaml."
        )
    builder = _BookBuilder(status, reader, is_teachers, only)
    readiness = Readiness(status)
    open_points = readiness.open_points(reader)
    findings = [{**one.as_data(), "title": reader.title(one.finding.file)} for one in readiness.findings]
    credit = _one_line(reader.setting("credit"))
    reader.run(
        reader.settings["book"],
        teacher=is_teachers,
        open_points=open_points if is_teachers else [],
        findings=findings if is_teachers else [],
        credit=credit,
        has=builder.has,
        part=reader.part,
        cover=builder.add_cover,
        page=builder.add_page,
        slides=builder.add_slides,
    )
    pages = [page for page in builder.pages if is_teachers or not page.is_test]
    if not (pages or builder.decks):
        command = shell_line(["run", workflow, "--workspace", workspace])
        raise NothingToExport(
            f"There is nothing for the {'teacher' if is_teachers else 'student'}'s edition in '{workspace}' yet.",
            remedy=Remedy("run", "Go on with the run first.", "Go on first:", command),
        )
    language, is_rtl = reader.language
    return Book(
        name=workspace,
        title=_one_line(maths.as_text(str(reader.setting("title")))) or workspace,
        edition=_one_line(reader.label("Teacher's edition" if is_teachers else "Student's edition")),
        is_teachers=is_teachers,
        language=language,
        is_rtl=is_rtl,
        cover=builder.cover,
        contents=_one_line(reader.label("Contents")),
        whole=_one_line(reader.label("Everything on one page, for printing")),
        pages=pages,
        tests_apart=[] if is_teachers else [page for page in builder.pages if page.is_test],
        decks=builder.decks,
        themes=[content for pattern in reader.settings.get("themes", ()) for content in reader.files(pattern)],
        has_large_print=has_large_print or reader.setting("large_print") is True,
        open_points_for_teacher=[_one_line(point) for point in open_points],
        find_faults=builder.find_faults,
        credit=credit,
    )


class _BookBuilder:
    """The functions that a `book` view calls. Views give their arguments by name, so those names must stay."""

    def __init__(self, status: Status, reader: Reader, is_teachers: bool, only: str) -> None:
        self._snapshot, self._status, self._reader, self._is_teachers = status.snapshot, status, reader, is_teachers
        self._only = only
        self._used: dict[str, Content] = {}
        self._notes: list[str] = []
        self.pages: list[Page] = []
        self.decks: dict[str, Callable[[], Deck]] = {}
        self.cover = ""

    def has(self, path: str, made: bool = False) -> bool:
        """Return whether a file exists, and is still part of the work. With `made`, a step of the work must write it.

        A file that has lost its shape stops the export, since its view could leave a part out or show a hidden one.
        """
        writer, content = self._status.writer_of(path), self._snapshot.files.get(path)
        if content is None or (not writer and (made or path in self._snapshot.record.left_behind)):
            return False
        is_bare = writer and writer.unit.would_adopt(content)  # It is a person's text, and has no parts.
        if writer and not is_bare and (problems := self._shape_problems(content, writer.unit.schema or {})):
            raise BadInput(*problems)
        for misreading in find_misreadings(content):
            problem = replace(misreading.problem, file=self._snapshot.workspace.file_name(path))
            if misreading.is_likely:
                raise BadInput(problem)
            self._snapshot.session.warn(problem)
        if self._only in ("", path):
            self._used[path] = content
        return True

    def add_cover(self, caller: Callable[[], str]) -> str:
        self.cover = writable(caller())
        return ""

    def add_page(
        self,
        name: str,
        title: str,
        caller: Callable[[], str],
        section: str = "",
        teacher: bool = False,
        wide: bool = False,
        quiz: str | None = None,
        test: bool = False,
        file: str = "",
        pack: str = "",
        template: Mapping[str, Any] | None = None,
    ) -> str:
        if (self._is_teachers or not teacher) and self._only in ("", file or quiz):
            questions = list(self._read_quiz(quiz)) if quiz else []  # One that cannot be marked stops either edition.
            html, school = self._in_template(self._reader.directed(writable(caller())), template or {})
            page = Page(
                name=self._unique_name(name),
                title=_one_line(maths.as_text(str(title))),
                section=_one_line(maths.as_text(str(section))),
                html=html,
                is_teachers=teacher,
                is_wide=wide,
                questions=questions if self._is_teachers else [],
                show=partial(self._lms_html, quiz or ""),
                is_test=test or quiz is not None,
                pack=_as_name(pack) if pack else "",
                template=school,
            )
            self.pages.append(page)
        return ""

    def add_slides(self, name: str, file: str) -> str:
        if self._is_teachers and self._only in ("", file):
            self.decks[_as_name(name)] = partial(self._read_slides, file)
        return ""

    def find_faults(self) -> list[str]:
        """List the formulas, figures and pictures of the files in use that cannot be shown."""
        maths.prepare_html(page.html for page in self.pages)  # One call for all, and none for each file.
        files, name_of = self._snapshot.files, self._snapshot.workspace.file_name
        found = (problem for content in self._used.values() for problem in lint.markup_problems(content, files.get))
        return [*self._notes, *(str(replace(problem, file=name_of(problem.file))) for problem in found)]

    def _unique_name(self, wanted: str) -> str:
        taken, stem = {"index", "all", *(page.name for page in self.pages)}, _as_name(wanted)
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    def _shape_problems(self, content: Content, schema: dict[str, Any]) -> list[Problem]:
        name = self._snapshot.workspace.file_name(content.path)
        if content.text is None:
            return [Problem(name, None, "is not a text file", "Save it as plain text, in UTF-8.")]
        violations = find_violations(content.data, _shape_of(schema))[:_MAX_PROBLEMS]
        return [Problem(name, content.line(one.where), one.message, one.hint) for one in violations]

    def _in_template(self, html: str, given: Mapping[str, Any]) -> tuple[str, Template | None]:
        """Return a page with its template, if that is a Word file. If it is a table, the page becomes one too."""
        path, headings = str(given.get("file", "")), list(map(str, given.get("headings", ())))
        if not path.lower().endswith((".docx", ".dotx")):
            return html, None
        from onetask.exports.word_template import has_table  # on first use: it brings lxml

        content = self._snapshot.files.get(path)
        try:
            if content is None:
                raise ValueError("it is missing")
            return _as_form(html, headings) if has_table(content.raw, headings) else html, Template(
                content.raw, headings
            )
        except ValueError as error:
            self._notes.append(f"The template {path} is not used: {error}")
            return html, None

    def _read_quiz(self, path: str) -> Iterator[Question]:
        for number, data in enumerate(self._reader.values(f"{path}#questions"), 1):
            try:
                yield read_question(data)
            except BadQuestion as fault:
                name = self._snapshot.workspace.file_name(path)
                raise BadInput(Problem(name, None, f"question {number}: {fault}", fault.hint)) from fault

    def _read_slides(self, path: str) -> Deck:
        from onetask.typeset.slides import read_deck

        embed = partial(self._reader.with_pictures, path=path)
        try:
            return read_deck(self._reader.value(path), embed, self._reader.label("Answers"))
        except ValueError as fault:
            raise BadInput(Problem(self._snapshot.workspace.file_name(path), None, str(fault))) from fault

    def _lms_html(self, path: str, text: object, answers: bool = False) -> str:
        """Render text for an LMS, whose own page may run in the other direction."""
        html = str(self._reader.directed(self._reader.with_pictures(phrase(text, answers), path))).strip()
        return f'<div dir="rtl">{html}</div>' if html and self._reader.language[1] else html


def _as_form(html: str, headings: Sequence[str]) -> str:
    """Turn each section that has one of these headings into a row of a table."""
    wanted = set(map(fold_heading, headings))

    def row(section: re.Match[str]) -> str:
        if fold_heading(Markup(section[1]).striptags()) not in wanted:
            return section[0]
        return f'<table class="form"><tr><th scope="row">{section[1]}</th><td>{section[2]}</td></tr></table>'

    return _SECTION.sub(row, html).replace('</table><table class="form">', "")


def _as_name(wanted: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", wanted.lower()).strip("-") or "page"


def _shape_of(schema: Any) -> dict[str, Any]:
    """Reduce a schema to its structure, without the bounds that a person may have waived."""
    if not isinstance(schema, dict):
        return {}
    shape = {"properties": {name: _shape_of(inner) for name, inner in schema.get("properties", {}).items()}}
    if "required" in schema:
        shape["required"] = schema["required"]
    if schema.get("type") in ("object", "array", "string"):
        shape["type"] = schema["type"]
    if "items" in schema:
        shape["items"] = _shape_of(schema["items"])
    return shape


def _one_line(value: object) -> str:
    return " ".join(unicodedata.normalize("NFC", writable(str(value))).split())


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Make a zip file whose bytes depend only on its content, and not on the time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, raw in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, raw, zipfile.ZIP_STORED if name.endswith(_PACKED) else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
