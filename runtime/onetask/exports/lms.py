"""Writes a book for a learning management system: as a Common Cartridge with QTI quizzes, or as GIFT."""

import re

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports.book import Book, NothingToExport, Page, Question, standalone_page, zipped
from onetask.project.files import digest

_CARTRIDGE_NAMESPACES = {
    None: "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",  # Moodle looks for it in the first 1,024 bytes.
    "lom": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/resource",
    "lomimscc": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/manifest",
}
_QTI_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_QUIZ_RESOURCE_TYPE = "imsqti_xmlv1p2/imscc_xmlv1p1/assessment"
# These make the elements of the content package, of a resource's metadata, of the manifest's metadata, and of a quiz.
_CP, _LOM, _META = (ElementMaker(namespace=uri, nsmap=_CARTRIDGE_NAMESPACES) for uri in _CARTRIDGE_NAMESPACES.values())
_QTI = ElementMaker(namespace=_QTI_NAMESPACE, nsmap={None: _QTI_NAMESPACE})


def write_cartridge(book: Book) -> bytes:
    """Write an IMS Common Cartridge 1.1. Moodle imports no later version."""
    resources = _Resources(book)
    modules = [_CP.item(_CP.title(book.title), resources.add_cover(), identifier="module-0")]
    for number, (section, pages) in enumerate(book.sections, 1):
        if section or number > 1:
            modules.append(_CP.item(_CP.title(section or book.title), identifier=f"module-{number}"))
        modules[-1].extend(map(resources.add_page, pages))
    title = _META.title(_META.string(book.title, language=book.language))
    manifest = _CP.manifest(
        _CP.metadata(_CP.schema("IMS Common Cartridge"), _CP.schemaversion("1.1.0"), _META.lom(_META.general(title))),
        _CP.organizations(
            _CP.organization(_CP.item(*modules, identifier="root"), identifier="outline", structure="rooted-hierarchy")
        ),
        _CP.resources(*resources.elements),
        identifier=resources.prefix,
    )
    return zipped({"imsmanifest.xml": _serialized(manifest), **resources.files})


class _Resources:
    """A cartridge's resources. Each method adds one with its file, and returns the item that points to it."""

    def __init__(self, book: Book) -> None:
        self._book = book
        # An LMS may take a resource whose id it has seen for a new version, so no two books share an id.
        self.prefix = f"c{digest([book.name, book.title, book.edition])}"
        self.files: dict[str, bytes] = {}
        self.elements: list[etree._Element] = []

    def add_cover(self) -> etree._Element:
        raw = standalone_page(self._book, None)
        return self._add("index", self._book.edition, "pages/index.html", raw, self._book.is_teachers)

    def add_page(self, page: Page) -> etree._Element:
        if page.questions:
            raw = _serialized(_qti_assessment(f"{self.prefix}-{page.name}", page))
            return self._add(page.name, page.title, f"{page.name}/assessment.xml", raw, is_teachers=False)
        raw = standalone_page(self._book, page)
        return self._add(page.name, page.title, f"pages/{page.name}.html", raw, page.is_teachers)

    def _add(self, name: str, title: str, path: str, raw: bytes, is_teachers: bool) -> etree._Element:
        self.files[path] = raw
        kind = {"type": "webcontent", "href": path} if path.endswith(".html") else {"type": _QUIZ_RESOURCE_TYPE}
        role = _LOM.intendedEndUserRole(_LOM.source("IMSGLC_CC_Rolesv1p1"), _LOM.value("Instructor"))
        metadata = [_CP.metadata(_LOM.lom(_LOM.educational(role)))] if is_teachers else []
        self.elements.append(_CP.resource(*metadata, _CP.file(href=path), identifier=f"{self.prefix}-{name}", **kind))
        return _CP.item(_CP.title(title), identifier=f"item-{name}", identifierref=f"{self.prefix}-{name}")


def _serialized(root: etree._Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _qti_assessment(name: str, quiz: Page) -> etree._Element:
    """Write a quiz in QTI 1.2.1, as Common Cartridge 1.1 profiles it."""
    metadata = _qti_metadata(
        cc_profile="cc.exam.v0p1", qmd_assessmenttype="Examination", qmd_scoretype="Percentage", cc_maxattempts="1"
    )
    items = [_qti_item(f"{name}-q{number}", *named) for number, named in enumerate(quiz.named_questions(), 1)]
    return _QTI.questestinterop(
        _QTI.assessment(metadata, _QTI.section(*items, ident=f"{name}-all"), ident=name, title=quiz.title)
    )


def _qti_item(name: str, title: str, question: Question) -> etree._Element:
    choices = [
        _QTI.response_label(_qti_html(html), ident=f"{name}-{index}") for index, html in enumerate(question.options)
    ]
    response = _QTI.response_lid(_QTI.render_choice(*choices), ident="response", rcardinality="Single")
    score = _QTI.decvar(maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    feedback = _QTI.respcondition(
        _QTI.conditionvar(_QTI.other()),
        _QTI.displayfeedback(feedbacktype="Response", linkrefid="general_fb"),
        {"continue": "Yes"},
    )
    scoring = _QTI.respcondition(
        _QTI.conditionvar(_QTI.varequal(f"{name}-{question.answer}", respident="response")),
        _QTI.setvar("100", action="Set", varname="SCORE"),
        {"continue": "No"},
    )
    return _QTI.item(
        _QTI.itemmetadata(_qti_metadata(cc_profile="cc.multiple_choice.v0p1", cc_weighting="1")),
        _QTI.presentation(_qti_html(question.html), response),
        _QTI.resprocessing(_QTI.outcomes(score), feedback, scoring),
        _QTI.itemfeedback(_QTI.flow_mat(_qti_html(question.explanation)), ident="general_fb"),
        ident=name,
        title=title,
    )


def _qti_metadata(**values: str) -> etree._Element:
    return _QTI.qtimetadata(
        *(_QTI.qtimetadatafield(_QTI.fieldlabel(key), _QTI.fieldentry(one)) for key, one in values.items())
    )


def _qti_html(html: str) -> etree._Element:
    return _QTI.material(_QTI.mattext(str(html), texttype="text/html"))


def write_gift(book: Book) -> bytes:
    """Write a book's quizzes in GIFT, the text format that Moodle's question bank imports."""
    if not book.is_teachers:
        raise NothingToExport("GIFT holds the keys, so it has no student's edition.")
    quizzes = [page for page in book.pages if page.questions]
    if not quizzes:
        raise NothingToExport("GIFT holds only quizzes, and there is none yet.")
    header = [f"{book.title}: {book.edition}", *filter(None, [book.credit]), *book.open_points]
    blocks = ["\n".join(f"// {line}" for line in header)]
    for quiz in quizzes:
        blocks.append(f"$CATEGORY: {_gift_category(book.title)}/{_gift_category(quiz.title)}")
        blocks += [_gift_question(name, one) for name, one in quiz.named_questions()]
    return ("\n\n".join(blocks) + "\n").encode()


def _gift_question(name: str, question: Question) -> str:
    options = [
        f"  {'=' if index == question.answer else '~'}{_gift_escaped(html)}"
        for index, html in enumerate(question.options)
    ]
    feedback = [f"  ####{_gift_escaped(question.explanation)}"] if question.explanation else []
    return "\n".join([f"::{_gift_escaped(name)}::[html]{_gift_escaped(question.html)} {{", *options, *feedback, "}"])


def _gift_escaped(text: str) -> str:
    """Escape GIFT's own signs, and line breaks: a blank line would end the question, and // would begin a comment."""
    return re.sub(r"[\\~=#{}:]", r"\\\g<0>", text.strip()).replace("\n", "\\n")


def _gift_category(title: str) -> str:
    """Make a title fit to name a category. Moodle reads no escapes there, and / and $ have meanings of their own."""
    return " ".join(re.sub(r"[/\\$<>]", " ", title).split())[:200] or "-"
