"""A book as an IMS Common Cartridge 1.1. Moodle imports no later version."""

from __future__ import annotations

from lxml import etree
from lxml.builder import ElementMaker

from onetask.exports import qti, site
from onetask.exports.archive import zipped
from onetask.exports.book import Book, Page
from onetask.project.files import digest

_SPACES = {
    None: "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",  # Moodle looks for it in the first 1,024 bytes
    "lom": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/resource",
    "lomimscc": "http://ltsc.ieee.org/xsd/imsccv1p1/LOM/manifest",
}
_CP, _LOM, _ABOUT = (ElementMaker(namespace=space, nsmap=_SPACES) for space in _SPACES.values())
_QUIZ = "imsqti_xmlv1p2/imscc_xmlv1p1/assessment"


def write(book: Book) -> bytes:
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
            "index", self._book.edition, "pages/index.html", site.alone(self._book, None), self._book.is_teachers
        )

    def page(self, page: Page) -> etree._Element:
        if page.quiz:
            test = _serialized(qti.assessment(f"{self.prefix}-{page.name}", page.quiz))
            return self._add(page.name, page.title, f"{page.name}/assessment.xml", test, False)
        return self._add(
            page.name, page.title, f"pages/{page.name}.html", site.alone(self._book, page), page.is_teachers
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
