"""Opens the zip archive of XML parts that Office and OpenDocument files are, within the size limits."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias, cast

from lxml import etree

from onetask.project import limits
from onetask.project.documents.reading import SPLIT_IT, Unreadable, require_within_limit

Element: TypeAlias = etree._Element

_OFFICE = "http://schemas.openxmlformats.org"
_OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = {
    "w": f"{_OFFICE}/wordprocessingml/2006/main",
    "m": f"{_OFFICE}/officeDocument/2006/math",
    "r": f"{_OFFICE}/officeDocument/2006/relationships",
    "a": f"{_OFFICE}/drawingml/2006/main",
    "c": f"{_OFFICE}/drawingml/2006/chart",
    "dgm": f"{_OFFICE}/drawingml/2006/diagram",
    "wp": f"{_OFFICE}/drawingml/2006/wordprocessingDrawing",
    "p": f"{_OFFICE}/presentationml/2006/main",
    "x": f"{_OFFICE}/spreadsheetml/2006/main",
    "mc": f"{_OFFICE}/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    **{name: f"{_OPEN_DOCUMENT}:{name}:1.0" for name in ("office", "style", "text", "table")},
    "draw": f"{_OPEN_DOCUMENT}:drawing:1.0",
    "fo": f"{_OPEN_DOCUMENT}:xsl-fo-compatible:1.0",
    "svg": f"{_OPEN_DOCUMENT}:svg-compatible:1.0",
    "xlink": "http://www.w3.org/1999/xlink",
}
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Package:
    """An archive's parts. A part that was parsed is saved with any changes made to its tree."""

    def __init__(self, raw: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(raw))
        self._trees: dict[str, Element] = {}
        self.names = dict.fromkeys(self._archive.namelist())
        if sum(member.file_size for member in self._archive.infolist()) > limits.UNPACKED_BYTES:
            raise Unreadable(f"unpacks to more than {limits.UNPACKED_BYTES // 10**6} MB", SPLIT_IT)
        parts = (part for name in self.names if b"<" in (part := self._read(name))[:8] or name.endswith(".xml"))
        if sum(part.count(b"<") + part.count(b"=") for part in parts) > limits.DOCUMENT_MARKUP:
            raise Unreadable(f"holds more than {limits.DOCUMENT_MARKUP:,} XML tags and attributes", SPLIT_IT)

    def xml(self, name: str | None) -> Element:
        """Returns a part's root, or an empty element if there is no such part."""
        if name is None or name not in self.names:
            return etree.Element("missing")
        if name not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
            self._trees[name] = etree.fromstring(self._transitional(name), parser)
            require_within_limit(cast(float, self._trees[name].xpath("string-length(normalize-space())")))
        return self._trees[name]

    def related(self, name: str, *, by: str) -> dict[str, str]:
        """Returns the parts that a part refers to, keyed by the relationship's `Id` or the last word of its `Type`."""
        folder, file = posixpath.split(name)
        found = {}
        for one in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = posixpath.normpath(posixpath.join(folder, one.get("Target", "")))
            found[one.get(by, "").rpartition("/")[2]] = target.lstrip("/")
        return found

    def saved(self) -> bytes:
        trees = {name: etree.tostring(tree, encoding="utf-8") for name, tree in self._trees.items()}
        return pack({name: trees.get(name) or self._transitional(name) for name in self.names})

    def _transitional(self, name: str) -> bytes:
        """Strict Open XML differs from the usual, transitional kind in its namespaces."""
        return _STRICT_NAMESPACE.sub(rf"{_OFFICE}/\1/2006/".encode(), self._read(name))

    def _read(self, name: str) -> bytes:
        with self._archive.open(name) as part:
            return part.read(self._archive.getinfo(name).file_size)  # a false size then unpacks no further


def pack(parts: Mapping[str, bytes | str]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


@cache
def tag(name: str) -> str:
    """Returns lxml's name for a tag or attribute such as `w:p`."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def select(element: Element, path: str) -> list[Any]:
    """Returns the elements, or the attributes' values, that an XPath finds."""
    return list(_compiled(path)(element))


def value(element: Element | None, path: str, default: str = "") -> str:
    """Returns the first text or attribute value that an XPath finds."""
    found = [] if element is None else select(element, path)
    return str(found[0]) if found else default


def replace(element: Element, *others: Element, text: str = "") -> None:
    """Puts text and other elements in an element's place. The text after it stays."""
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    if others:
        others[-1].tail = (others[-1].tail or "") + (element.tail or "")
    else:
        text += element.tail or ""
    if text and previous is None:
        parent.text = (parent.text or "") + text
    elif text and previous is not None:
        previous.tail = (previous.tail or "") + text
    for other in others:
        element.addprevious(other)
    parent.remove(element)


@cache
def _compiled(path: str) -> etree.XPath:
    return etree.XPath(path, namespaces=NAMESPACES, smart_strings=False)
