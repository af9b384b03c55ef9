"""Writes a book as an IMS Common Cartridge 1.1, with its quizzes in QTI. Moodle imports no later version."""

from collections.abc import Iterator
from functools import partial

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports import qti_items
from onetask.exports import question_bank as bank
from onetask.exports.book import Book, Page, zipped
from onetask.exports.site import standalone_page
from onetask.project.files import digest
from onetask.typeset import maths
from onetask.typeset import questions as kinds

_NAMESPACES = {
    None: "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",  # Moodle looks for it in the first 1,024 bytes.
    "lom": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/resource",
    "lomimscc": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/manifest",
}
# These make the elements of the content package, of a resource's metadata, and of the manifest's metadata.
_CP, _LOM, _META = (ElementMaker(namespace=uri, nsmap=_NAMESPACES) for uri in _NAMESPACES.values())
_QUIZ_TYPE = "imsqti_xmlv1p2/imscc_xmlv1p1/assessment"
_QUIZ_METADATA = {
    "cc_profile": "cc.exam.v0p1",
    "qmd_assessmenttype": "Examination",
    "qmd_scoretype": "Percentage",
    "cc_maxattempts": "1",
}
_PROFILES = {
    kinds.MultipleChoice: "cc.multiple_choice.v0p1",
    kinds.MultipleAnswer: "cc.multiple_response.v0p1",
    kinds.TrueFalse: "cc.true_false.v0p1",
    kinds.ShortAnswer: "cc.fib.v0p1",
    kinds.Open: "cc.essay.v0p1",
}


def write_cartridge(book: Book) -> tuple[bytes, list[str]]:
    """Return the cartridge, and a sentence for each question that had to be changed."""
    maths.prepare_html(page.html for page in book.pages)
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
    files = {"imsmanifest.xml": qti_items.serialized(manifest), **resources.files}
    return zipped(files), bank.report_on(resources.entries)


class _Pictures(dict[str, bytes]):
    """The pictures of one page, by the names of their files. They stand in the same folder as its own file."""

    def __init__(self, page_name: str) -> None:
        super().__init__()
        self._page_name = page_name

    def add(self, name: str, raw: bytes) -> str:
        self[address := f"{self._page_name}-{name}"] = raw
        return address


class _Resources:
    """A cartridge's resources. Each public method adds one with its files, and returns the item that points to it."""

    def __init__(self, book: Book) -> None:
        self._book = book
        # An LMS may take a resource whose id it has seen for a new version, so no two books share an id.
        self.prefix = f"c{digest([book.name, book.title, book.edition])}"
        self.files: dict[str, bytes] = {}
        self.elements: list[etree._Element] = []
        self.entries: list[bank.Entry] = []

    def add_cover(self) -> etree._Element:
        return self._add_html("index", self._book.edition, standalone_page(self._book, None), self._book.is_teachers)

    def add_page(self, page: Page) -> etree._Element:
        if not page.questions:
            return self._add_html(page.name, page.title, standalone_page(self._book, page), page.is_teachers)
        ident, pictures, entries = f"{self.prefix}-{page.name}", _Pictures(page.name), bank.entries_of(page)
        material = partial(qti_items.html_material, address_of=pictures.add)
        items = [item for entry in entries for item in _items(ident, entry, material)]
        self.entries += entries
        raw = qti_items.assessment(ident, page.title, items, **_QUIZ_METADATA)
        return self._add(page.name, page.title, f"{page.name}/assessment.xml", raw, pictures, is_teachers=False)

    def _add_html(self, name: str, title: str, raw: bytes, is_teachers: bool) -> etree._Element:
        pictures = _Pictures(name)
        html = bank.with_pixels(raw.decode(), pictures.add)
        return self._add(name, title, f"pages/{name}.html", html.encode(), pictures, is_teachers)

    def _add(
        self, name: str, title: str, path: str, raw: bytes, pictures: _Pictures, is_teachers: bool
    ) -> etree._Element:
        resource, folder = self._add_file(name, path, raw, is_teachers), path.partition("/")[0]
        for address, pixels in pictures.items():
            self._add_file(address, f"{folder}/{address}", pixels, is_teachers)
            resource.append(_CP.dependency(identifierref=f"{self.prefix}-{address}"))
        return _CP.item(_CP.title(title), identifier=f"item-{name}", identifierref=f"{self.prefix}-{name}")

    def _add_file(self, name: str, path: str, raw: bytes, is_teachers: bool) -> etree._Element:
        self.files[path] = raw
        kind = {"type": _QUIZ_TYPE} if path.endswith(".xml") else {"type": "webcontent", "href": path}
        role = _LOM.intendedEndUserRole(_LOM.source("IMSGLC_CC_Rolesv1p1"), _LOM.value("Instructor"))
        metadata = [_CP.metadata(_LOM.lom(_LOM.educational(role)))] if is_teachers else []
        self.elements.append(_CP.resource(*metadata, _CP.file(href=path), identifier=f"{self.prefix}-{name}", **kind))
        return self.elements[-1]


def _items(quiz: str, entry: bank.Entry, material: qti_items.Material) -> Iterator[etree._Element]:
    for part, question in enumerate(_nearest(entry), 1):
        metadata = {"cc_profile": _PROFILES[type(question)], "cc_weighting": str(question.marks)}
        if isinstance(question, kinds.Open):
            metadata["qmd_computerscored"] = "No"
        ident = f"{quiz}-q{entry.number}" + (f"-{part}" if part > 1 else "")
        yield qti_items.item(ident, entry, question, material, **metadata)


def _nearest(entry: bank.Entry) -> list[kinds.Question]:
    """Return the questions, of the kinds that a cartridge has, that stand for this one."""
    match question := entry.question:
        case kinds.MultipleAnswer():
            entry.note("Moodle takes nothing off for a wrong tick in a cartridge, so give Moodle the Moodle XML")
        case kinds.Numeric() if question.tolerance or not question.value:  # Moodle drops an answer of 0.
            entry.note("numeric became an open question for you to mark, since a cartridge can only compare text")
            return [bank.as_open(question, question.key)]
        case kinds.Numeric():
            entry.note("numeric became a short answer, which takes the usual ways to write the number")
            text = bank.with_unit_given(entry, question).text
            return [kinds.ShortAnswer(text, question.explanation, question.marks, _ways_to_write(question))]
        case kinds.Matching() | kinds.Ordering():
            matching = bank.as_matching(question) if isinstance(question, kinds.Ordering) else question
            entry.note(f"{question.kind} became {len(matching.pairs)} multiple-choice questions of 1 mark each")
            text, why, choices = matching.text, matching.explanation, matching.shown
            return [
                kinds.MultipleChoice(f"{text}\n\n{left}\n\n→ ________", why, 1, choices, choices.index(right))
                for left, right in matching.pairs
            ]
    return [question]


def _ways_to_write(question: kinds.Numeric) -> list[str]:
    """List a number with either decimal sign, with its thousands grouped, with a zero at its end, and with its unit."""
    plain = kinds.digits(question.value)
    grouped = f"{question.value.normalize():,f}"
    numbers = [plain, plain + ("0" if "." in plain else ".0"), grouped.replace(",", " ")]
    numbers += [*(one.replace(".", ",") for one in numbers), grouped]
    units = ["", *(gap + unit for unit in question.units for gap in (" ", ""))]
    return list(dict.fromkeys(number + unit for unit in units for number in numbers))
