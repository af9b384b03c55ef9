"""Writes a book in the formats that learning management systems import: Common Cartridge 1.1 with QTI quizzes, and
GIFT.
"""

from __future__ import annotations

import re

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports import site
from onetask.exports.book import Book, NothingToExport, Page, Question, Quiz, zipped
from onetask.project.files import digest

_SPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_Q = ElementMaker(namespace=_SPACE, nsmap={None: _SPACE})


def assessment(name: str, quiz: Quiz) -> etree._Element:
    about = _fields(
        cc_profile="cc.exam.v0p1", qmd_assessmenttype="Examination", qmd_scoretype="Percentage", cc_maxattempts="1"
    )
    items = [_item(f"{name}-q{number}", *named) for number, named in enumerate(quiz.named_questions(), 1)]
    return _Q.questestinterop(
        _Q.assessment(about, _Q.section(*items, ident=f"{name}-all"), ident=name, title=quiz.title)
    )


def _item(name: str, title: str, question: Question) -> etree._Element:
    choices = [_Q.response_label(_html(html), ident=f"{name}-{index}") for index, html in enumerate(question.options)]
    response = _Q.response_lid(_Q.render_choice(*choices), ident="response", rcardinality="Single")
    score = _Q.decvar(maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    always = _Q.respcondition(
        _Q.conditionvar(_Q.other()),
        _Q.displayfeedback(feedbacktype="Response", linkrefid="general_fb"),
        {"continue": "Yes"},
    )
    right = _Q.respcondition(
        _Q.conditionvar(_Q.varequal(f"{name}-{question.answer}", respident="response")),
        _Q.setvar("100", action="Set", varname="SCORE"),
        {"continue": "No"},
    )
    return _Q.item(
        _Q.itemmetadata(_fields(cc_profile="cc.multiple_choice.v0p1", cc_weighting="1")),
        _Q.presentation(_html(question.html), response),
        _Q.resprocessing(_Q.outcomes(score), always, right),
        _Q.itemfeedback(_Q.flow_mat(_html(question.explanation)), ident="general_fb"),
        ident=name,
        title=title,
    )


def _fields(**values: str) -> etree._Element:
    return _Q.qtimetadata(*(_Q.qtimetadatafield(_Q.fieldlabel(key), _Q.fieldentry(one)) for key, one in values.items()))


def _html(html: str) -> etree._Element:
    return _Q.material(_Q.mattext(str(html), texttype="text/html"))


def write_gift(book: Book) -> bytes:
    if not book.is_teachers:
        raise NothingToExport("GIFT holds the keys, so it has no student's edition.")
    quizzes = [page.quiz for page in book.pages if page.quiz]
    if not quizzes:
        raise NothingToExport("GIFT holds only quizzes, and there is none yet.")
    about = [f"{book.title}: {book.edition}", *filter(None, [book.credit]), *book.open_points]
    blocks = ["\n".join(f"// {line}" for line in about)]
    for quiz in quizzes:
        blocks.append(f"$CATEGORY: {_category(book.title)}/{_category(quiz.title)}")
        blocks += [_question(name, one) for name, one in quiz.named_questions()]
    return ("\n\n".join(blocks) + "\n").encode()


def _question(name: str, question: Question) -> str:
    options = [
        f"  {'=' if index == question.answer else '~'}{_escaped(html)}" for index, html in enumerate(question.options)
    ]
    feedback = [f"  ####{_escaped(question.explanation)}"] if question.explanation else []
    return "\n".join([f"::{_escaped(name)}::[html]{_escaped(question.html)} {{", *options, *feedback, "}"])


def _escaped(text: str) -> str:
    """A blank line would end the question, and a line that opens with // would be a comment."""
    return re.sub(r"[\\~=#{}:]", r"\\\g<0>", text.strip()).replace("\n", "\\n")


def _category(title: str) -> str:
    """Moodle reads no escapes here: a slash would open a subcategory, and $ a context."""
    return " ".join(re.sub(r"[/\\$<>]", " ", title).split())[:200] or "-"


_SPACES = {
    None: "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",  # Moodle looks for it in the first 1,024 bytes
    "lom": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/resource",
    "lomimscc": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/manifest",
}
_CP, _LOM, _ABOUT = (ElementMaker(namespace=space, nsmap=_SPACES) for space in _SPACES.values())
_QUIZ = "imsqti_xmlv1p2/imscc_xmlv1p1/assessment"


def write_cartridge(book: Book) -> bytes:
    parts = _Parts(book)
    modules = [_CP.item(_CP.title(book.title), parts.cover(), identifier="module-0")]
    for number, (section, pages) in enumerate(book.sections, 1):
        if section or number > 1:
            modules.append(_CP.item(_CP.title(section or book.title), identifier=f"module-{number}"))
        modules[-1].extend(map(parts.page, pages))
    title = _ABOUT.title(_ABOUT.string(book.title, language=book.language))
    manifest = _CP.manifest(
        _CP.metadata(_CP.schema("IMS Common Cartridge"), _CP.schemaversion("1.1.0"), _ABOUT.lom(_ABOUT.general(title))),
        _CP.organizations(
            _CP.organization(_CP.item(*modules, identifier="root"), identifier="outline", structure="rooted-hierarchy")
        ),
        _CP.resources(*parts.resources),
        identifier=parts.prefix,
    )
    return zipped({"imsmanifest.xml": _serialized(manifest), **parts.files})


class _Parts:
    """Each method adds a resource with its file, and returns the item that points to it."""

    def __init__(self, book: Book) -> None:
        self._book = book
        # An LMS may take a resource whose id it has seen for a new version, so no two books share an id.
        self.prefix = f"c{digest([book.name, book.title, book.edition])}"
        self.files: dict[str, bytes] = {}
        self.resources: list[etree._Element] = []

    def cover(self) -> etree._Element:
        return self._add(
            "index",
            self._book.edition,
            "pages/index.html",
            site.standalone_page(self._book, None),
            self._book.is_teachers,
        )

    def page(self, page: Page) -> etree._Element:
        if page.quiz:
            test = _serialized(assessment(f"{self.prefix}-{page.name}", page.quiz))
            return self._add(page.name, page.title, f"{page.name}/assessment.xml", test, False)
        return self._add(
            page.name, page.title, f"pages/{page.name}.html", site.standalone_page(self._book, page), page.is_teachers
        )

    def _add(self, name: str, title: str, path: str, raw: bytes, is_teachers: bool) -> etree._Element:
        self.files[path] = raw
        kind = {"type": "webcontent", "href": path} if path.endswith(".html") else {"type": _QUIZ}
        role = _LOM.intendedEndUserRole(_LOM.source("IMSGLC_CC_Rolesv1p1"), _LOM.value("Instructor"))
        about = [_CP.metadata(_LOM.lom(_LOM.educational(role)))] if is_teachers else []
        self.resources.append(_CP.resource(*about, _CP.file(href=path), identifier=f"{self.prefix}-{name}", **kind))
        return _CP.item(_CP.title(title), identifier=f"item-{name}", identifierref=f"{self.prefix}-{name}")


def _serialized(root: etree._Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
