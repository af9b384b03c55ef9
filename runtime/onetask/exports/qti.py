"""Writes a book's quizzes as the zip of QTI 1.2 that Canvas imports."""

import html
import re

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports import qti_items
from onetask.exports import question_bank as bank
from onetask.exports.book import Book, Page, zipped
from onetask.project.files import digest
from onetask.typeset import questions as kinds

_CP, _CANVAS = (
    ElementMaker(namespace=uri, nsmap={None: uri})
    for uri in ("http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1", "http://canvas.instructure.com/xsd/cccv1p0")
)
_SETTINGS_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
_TYPES = {
    kinds.MultipleChoice: "multiple_choice_question",
    kinds.MultipleAnswer: "multiple_answers_question",
    kinds.TrueFalse: "true_false_question",
    kinds.Numeric: "numerical_question",
    kinds.ShortAnswer: "short_answer_question",
    kinds.Matching: "matching_question",
    kinds.Open: "essay_question",
}


def write_qti(book: Book) -> tuple[bytes, list[str]]:
    """Return the zip, and a sentence for each question that had to be changed."""
    package, written = _Package(book), []
    for quiz in bank.quizzes_of(book, "QTI"):
        entries = bank.entries_of(quiz)
        package.add_quiz(quiz, entries)
        written += entries
    return package.zipped(), bank.report_on(written)


class _Package:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._prefix = f"q{digest([book.name, book.title])}"  # Canvas takes an id that it has seen for a new version.
        self._files: dict[str, bytes] = {}
        self._resources: dict[str, etree._Element] = {}

    def add_quiz(self, quiz: Page, entries: list[bank.Entry]) -> None:
        ident = f"{self._prefix}-{quiz.name}"
        items = [self._item(f"{ident}-q{entry.number}", entry) for entry in entries]
        raw = qti_items.assessment(ident, quiz.title, items, cc_maxattempts="1")
        test = self._add(ident, "imsqti_xmlv1p2", f"{ident}/{ident}.xml", raw)
        test.append(_CP.dependency(identifierref=f"{ident}-settings"))
        settings = _CANVAS.quiz(
            _CANVAS.title(quiz.title),
            _CANVAS.description(html.escape(self._book.credit)),
            _CANVAS.shuffle_answers("false"),
            _CANVAS.quiz_type("assignment"),
            _CANVAS.points_possible(str(sum(one.marks for one in quiz.questions))),
            _CANVAS.allowed_attempts("1"),
            identifier=ident,
        )
        self._add(f"{ident}-settings", _SETTINGS_TYPE, f"{ident}/assessment_meta.xml", qti_items.serialized(settings))

    def zipped(self) -> bytes:
        manifest = _CP.manifest(
            _CP.metadata(_CP.schema("IMS Content"), _CP.schemaversion("1.1.3")),
            _CP.organizations(),
            _CP.resources(*self._resources.values()),
            identifier=self._prefix,
        )
        return zipped({"imsmanifest.xml": qti_items.serialized(manifest), **self._files})

    def _item(self, ident: str, entry: bank.Entry) -> etree._Element:
        question = entry.question
        if isinstance(question, kinds.Ordering):
            entry.note("ordering became matching each place to its item")
            question = bank.as_matching(question)
        elif isinstance(question, kinds.Numeric):
            question = bank.with_unit_given(entry, question)
        metadata = {"question_type": _TYPES[type(question)], "points_possible": str(question.marks)}
        return qti_items.item(ident, entry, question, self._material, **metadata)

    def _material(self, markup: str) -> etree._Element:
        """Give words that have no markup as plain text. Canvas would store them so, but with their entities showing."""
        if plain := re.fullmatch(r"\s*<p>([^<]*)</p>\s*", markup):
            return qti_items.plain_material(html.unescape(plain[1]))
        return qti_items.html_material(markup, self._add_picture)

    def _add_picture(self, name: str, raw: bytes) -> str:
        self._add(f"picture-{name}", "webcontent", f"images/{name}", raw)
        return f"images/{name}"

    def _add(self, ident: str, kind: str, path: str, raw: bytes) -> etree._Element:
        self._files[path] = raw
        self._resources[path] = _CP.resource(_CP.file(href=path), identifier=ident, type=kind, href=path)
        return self._resources[path]
