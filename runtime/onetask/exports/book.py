"""A book: one edition of a workspace, as pages of HTML that any format can lay out.

As they are, those pages make a site that needs no server, no script and no network.
"""

import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from onetask.api import Status
from onetask.checks import comparable
from onetask.errors import BadInput, Problem, Remedy
from onetask.exports.option_order import balanced
from onetask.project.content import Content
from onetask.project.misreadings import find_misreadings
from onetask.reports.progress import Readiness
from onetask.schema import find_violations
from onetask.typeset.markup import phrase, writable
from onetask.views import STYLE
from onetask.views.reader import Reader

_MAX_PROBLEMS = 5


class NothingToExport(BadInput):
    """The work holds nothing for this edition or this format."""


@dataclass(frozen=True)
class Question:
    html: str
    options: list[str]  # Each is a paragraph of HTML, since Moodle takes a bare 0 for nothing and %5% for a weight.
    answer: int  # The index of the right option.
    explanation: str  # HTML.


@dataclass(frozen=True)
class Page:
    name: str  # It is unique in the book, and has only a-z, 0-9 and '-'.
    title: str  # Plain text. The HTML does not repeat it, and its headings begin at h2.
    section: str  # Neighbouring pages with the same section belong together. It may be empty.
    html: str
    is_teachers: bool  # Students must not see it.
    is_wide: bool  # It prints best in landscape.
    questions: list[Question]  # A quiz's questions with their answers, which only the teacher's edition has.

    def named_questions(self) -> list[tuple[str, Question]]:
        """List the questions, with names that keep them in order in a question bank."""
        return [(f"{self.title[:200]} ({number:02})", one) for number, one in enumerate(self.questions, 1)]


@dataclass(frozen=True)
class Book:
    """One edition of a workspace. No text in it holds a character that XML forbids."""

    name: str  # The workspace's name.
    title: str
    edition: str  # The edition's name, in the work's language.
    is_teachers: bool
    language: str  # A BCP 47 tag.
    is_rtl: bool
    cover: str  # HTML for under the title. It includes the open points and the credit.
    contents: str  # The heading of the table of contents.
    whole: str  # The label of the link to all the pages as one.
    pages: list[Page]
    open_points: list[str]  # Such as gates that are open, and approved files that have gone stale.
    credit: str  # Who or what made it, in plain text.

    @property
    def sections(self) -> list[tuple[str, list[Page]]]:
        return [(section, list(pages)) for section, pages in itertools.groupby(self.pages, lambda page: page.section)]


def build_book(status: Status, is_teachers: bool) -> Book:
    """Build an edition, as the workflow's `book` view lays it out."""
    snapshot = status.snapshot
    workflow, workspace = snapshot.workflow.name, snapshot.workspace.name
    reader = Reader(snapshot, balanced)
    if "book" not in reader.settings:
        raise BadInput(
            f"The workflow '{workflow}' does not say how to export it. Name a `book` in prompts/views/{workflow}.yaml."
        )
    builder = _BookBuilder(status, reader, is_teachers)
    open_points = Readiness(status).open_points(reader)
    credit = _one_line(reader.setting("credit"))
    reader.run(
        reader.settings["book"],
        teacher=is_teachers,
        open_points=open_points,
        credit=credit,
        has=builder.has,
        part=reader.part,
        cover=builder.add_cover,
        page=builder.add_page,
    )
    if not builder.pages:
        command = f"run {workflow} --workspace {workspace}"
        raise NothingToExport(
            f"There is nothing for the {'teacher' if is_teachers else 'student'}'s edition in '{workspace}' yet.",
            remedy=Remedy("run", "Go on with the run first.", "Go on first:", command),
        )
    language, is_rtl = reader.language
    return Book(
        name=workspace,
        title=_one_line(reader.setting("title")) or workspace,
        edition=_one_line(reader.label("Teacher's edition" if is_teachers else "Student's edition")),
        is_teachers=is_teachers,
        language=language,
        is_rtl=is_rtl,
        cover=builder.cover,
        contents=_one_line(reader.label("Contents")),
        whole=_one_line(reader.label("Everything on one page, for printing")),
        pages=builder.pages,
        open_points=[_one_line(point) for point in open_points],
        credit=credit,
    )


class _BookBuilder:
    """The functions that a `book` view calls. Views give their arguments by name, so those names must stay."""

    def __init__(self, status: Status, reader: Reader, is_teachers: bool) -> None:
        self._snapshot, self._status, self._reader, self._is_teachers = status.snapshot, status, reader, is_teachers
        self.pages: list[Page] = []
        self.cover = ""

    def has(self, path: str) -> bool:
        """Return whether a file exists.

        A file that has lost its shape stops the export, since its view could leave a part out or show a hidden one.
        """
        writer, content = self._status.writer_of(path), self._snapshot.files.get(path)
        if content is None:
            return False
        if writer and (problems := self._shape_problems(content, writer.unit.schema or {})):
            raise BadInput(*problems)
        for misreading in find_misreadings(content):
            problem = replace(misreading.problem, file=self._snapshot.workspace.file_name(path))
            if misreading.is_likely:
                raise BadInput(problem)
            self._snapshot.session.warn(problem)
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
    ) -> str:
        if self._is_teachers or not teacher:
            page = Page(
                name=self._unique_name(name),
                title=_one_line(title),
                section=_one_line(section),
                questions=list(self._read_quiz(quiz)) if quiz and self._is_teachers else [],
                html=self._reader.directed(writable(caller())),
                is_teachers=teacher,
                is_wide=wide,
            )
            self.pages.append(page)
        return ""

    def _unique_name(self, wanted: str) -> str:
        taken = {"index", "all", *(page.name for page in self.pages)}
        stem = re.sub(r"[^a-z0-9]+", "-", wanted.lower()).strip("-") or "page"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    def _shape_problems(self, content: Content, schema: dict[str, Any]) -> list[Problem]:
        name = self._snapshot.workspace.file_name(content.path)
        if content.text is None:
            return [Problem(name, None, "is not a text file", "Save it as plain text, in UTF-8.")]
        violations = find_violations(content.data, _shape_of(schema))[:_MAX_PROBLEMS]
        return [Problem(name, content.line(one.where), one.message, one.hint) for one in violations]

    def _read_quiz(self, path: str) -> Iterator[Question]:
        for number, data in enumerate(self._reader.values(f"{path}#questions"), 1):
            options, answer = [comparable(option) for option in data["options"]], comparable(data["answer"])
            if options.count(answer) != 1 or len(options) < 2:
                name = self._snapshot.workspace.file_name(path)
                message = f"the answer to question {number} is not just one of its options"
                raise BadInput(Problem(name, None, message, "Mend it, so that it has a key."))
            yield Question(
                html=self._lms_html(data["question"]),
                options=[self._lms_html(option) for option in data["options"]],
                answer=options.index(answer),
                explanation=self._lms_html(data.get("explanation")),
            )

    def _lms_html(self, text: object) -> str:
        """Render text for an LMS, whose own page may run in the other direction."""
        html = str(self._reader.directed(phrase(text))).strip()
        return f'<div dir="rtl">{html}</div>' if html and self._reader.language[1] else html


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


def write_site(book: Book) -> dict[str, bytes]:
    """Return the site's files by name: the cover, all pages as one, and each page with links to its neighbours."""
    files = {"index.html": _render(book, [], has_cover=True), "all.html": _render(book, book.pages, has_cover=True)}
    for before, page, after in zip([None, *book.pages], book.pages, [*book.pages[1:], None], strict=False):
        files[f"{page.name}.html"] = _render(book, [page], before=before, after=after)
    return files


def standalone_page(book: Book, page: Page | None) -> bytes:
    """Render one page, or else the cover, with no link to any other."""
    return _render(book, [page] if page else [], has_cover=page is None, is_alone=True)


def _render(book: Book, pages: list[Page], **more: object) -> bytes:
    return _template().render(book=book, pages=pages, **more).encode()


@cache
def _template() -> jinja2.Template:
    here = Path(__file__).parent
    style = STYLE.read_text(encoding="utf-8") + (here / "site.css").read_text(encoding="utf-8")
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(here), autoescape=True, trim_blocks=True)
    return environment.get_template("site.html", globals={"style": style})


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Make a zip file whose bytes depend only on its content, and not on the time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, raw in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, raw, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
