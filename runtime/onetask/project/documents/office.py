"""What the readers of office formats share: zip archives of XML, equations, list numbers, symbol fonts and markdown."""

import io
import json
import posixpath
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from string import ascii_lowercase
from typing import Any, TypeAlias, cast

from lxml import etree
from mammoth.docx.dingbats import dingbats

from onetask.project import limits
from onetask.project.documents import SPLIT_HINT, Unreadable, left_out, require_within_limit
from onetask.project.pandoc import pandoc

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
            raise Unreadable(f"unpacks to more than {limits.UNPACKED_BYTES // 10**6} MB", SPLIT_HINT)
        parts = (part for name in self.names if b"<" in (part := self._read(name))[:8] or name.endswith(".xml"))
        if sum(part.count(b"<") + part.count(b"=") for part in parts) > limits.DOCUMENT_MARKUP:
            raise Unreadable(f"holds more than {limits.DOCUMENT_MARKUP:,} XML tags and attributes", SPLIT_HINT)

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


def replace_element(element: Element, *others: Element) -> None:
    """Puts other elements in an element's place. The text after it stays."""
    for other in others:
        element.addprevious(other)
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    if element.tail and previous is not None:
        previous.tail = (previous.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)


def style_chain(styles: Mapping[str, Element], name: str, parent: str) -> dict[str, Element]:
    """Returns a style and those that it inherits from, the nearest first. `parent` is the XPath to the next's name."""
    found: dict[str, Element] = {}
    while name in styles and name not in found:
        found[name] = styles[name]
        name = value(found[name], parent)
    return found


@cache
def _compiled(path: str) -> etree.XPath:
    return etree.XPath(path, namespaces=NAMESPACES, smart_strings=False)


def tex_of_paragraphs(raw: bytes, source: str) -> list[str]:
    """Returns each paragraph's equation as TeX between dollar signs, or a mark if pandoc cannot read it."""
    blocks = json.loads(pandoc(raw, source, "json"))["blocks"]
    texts = (" ".join("".join(one["c"][1] for one in block["c"] if one["t"] == "Math").split()) for block in blocks)
    return [f"${text}$" if text else left_out("equation") for text in texts]


_AT_ONCE = 500  # equations, for the sake of pandoc's memory
_MAIN_PART = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Id="r" Type="{NAMESPACES["r"]}/officeDocument" Target="word/document.xml"/></Relationships>'
)


def equations_in_tex(equations: Sequence[Element]) -> list[str]:
    """Returns each `m:oMath` as TeX between dollar signs."""
    declared, found = " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in "wm"), []
    for at in range(0, len(equations), _AT_ONCE):  # pandoc reads them from a Word file that holds nothing else
        maths = (etree.tostring(one, encoding="unicode", with_tail=False) for one in equations[at : at + _AT_ONCE])
        body = "".join(f"<w:p><w:r><w:t>=</w:t></w:r>{one}</w:p>" for one in maths)  # so that no paragraph is empty
        document = f"<w:document {declared}><w:body>{body}</w:body></w:document>"
        found += tex_of_paragraphs(pack({"_rels/.rels": _MAIN_PART, "word/document.xml": document}), "docx")
    return found


def chart_or_diagram(package: Package, part: str, frame: Element) -> str | None:
    """Returns the mark for a chart, with its data, or for SmartArt, with its words. Any other frame gives None."""
    if chart := value(frame, ".//a:graphicData/*[local-name() = 'chart']/@r:id"):
        return left_out("chart", _chart_data(package.xml(package.related(part, by="Id").get(chart))))
    if diagram := value(frame, ".//dgm:relIds/@r:dm"):
        return left_out("diagram", _words(package.xml(package.related(part, by="Id").get(diagram))))
    return None


def _words(part: Element) -> str:
    return "; ".join(filter(None, ("".join(select(one, ".//a:t/text()")) for one in part.iter(tag("a:p")))))


def _chart_data(chart: Element) -> str:
    said = [_words(chart)]
    for series in chart.iter(tag("c:ser")):
        labels: dict[str, list[str]] = {}
        for point in select(series, "(c:cat | c:xVal)//c:pt"):
            labels.setdefault(point.get("idx"), []).append(value(point, "c:v/text()"))
        points = [
            " = ".join(filter(None, (" ".join(labels.get(point.get("idx"), [])), value(point, "c:v/text()"))))
            for point in select(series, "(c:val | c:yVal)//c:pt")
        ]
        said.append(": ".join(filter(None, (value(series, "c:tx//c:v/text()"), ", ".join(points)))))
    return "; ".join(filter(None, said))


_OPEN, _OPEN_IN_LIST, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"  # noncharacters, which no text holds
_LABELLED = re.compile(f"(?:(?:(\\d+)\\. |- )?{_OPEN_IN_LIST}|{_OPEN})([^{_CLOSE}]*){_CLOSE}")


def labelled(label: str) -> str:
    """Returns text for the start of a paragraph. `as_markdown` shows the label in place of HTML's own count."""
    return f"{_OPEN}{label}{_CLOSE}"


def html_table(rows: Iterable[Iterable[str]]) -> str:
    """Returns a table whose cells hold the given HTML."""
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "".join(["<table>", *(f"<tr>{line}</tr>" for line in lines), "</table>"])


def wrapped(inner: str, **tags: object) -> str:
    """Returns HTML inside each tag whose value is true, as in `wrapped("3", sup=True)`."""
    for name in (name for name, applies in tags.items() if applies and inner.strip()):
        inner = f"<{name}>{inner}</{name}>"
    return inner


def as_markdown(page: str) -> tuple[str, bool]:
    """Returns the markdown, and whether any label says more than HTML's count of that item."""
    from markdownify import markdownify  # imported here because it is slow to load, and a PDF has no use for it

    page = re.sub(f"(<li>\\s*(?:<p>)?){_OPEN}", rf"\1{_OPEN_IN_LIST}", page)
    page = re.sub(r"</(sup|sub|s|del|strong|em)><\1>", "", page)
    page = re.sub(r"<input [^>]*>", lambda found: "[x]" if "checked=" in found[0] else "[ ]", page)
    page = re.sub(r"(?s)<table\b.*?</table>", lambda found: found[0].replace("|", r"\|"), page)
    text = markdownify(
        page,
        heading_style="atx",
        bullets="-",
        escape_underscores=False,
        escape_asterisks=False,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        table_infer_header=True,
    )
    is_renumbered = any(count != label.strip("().") for count, label in _LABELLED.findall(text))
    return _LABELLED.sub(_label, text).strip(), is_renumbered


def _label(found: re.Match[str]) -> str:
    count, label = found.groups()
    return f"{count}. " if count == label.strip("().") else f"{label} ".lstrip()


_ALPHABETS = {
    "letter": ascii_lowercase,
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "decimalenclosedcircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
    "aiueofullwidth": "アイウエオカキクケコサシスセソタチツテト",
    "ganada": "가나다라마바사아자차카타파하",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicalpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicabjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
}
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix"}
_ROMAN |= {5: "v", 4: "iv", 1: "i"}


def numeral(number: int, style: str) -> str:
    """Returns the number in a style that is named as in Word, such as `upperRoman`. Other styles give digits."""
    kind = style.lower().replace("upper", "").replace("lower", "")
    if kind == "none":
        return ""
    if kind == "decimalzero":
        return f"{number:02}"
    if kind == "ordinal":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if not 0 < number < 4000 or kind not in (*_ALPHABETS, "roman"):
        return str(number)
    if kind == "roman":
        text = ""
        for worth, letters in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    else:
        rounds, place = divmod(number - 1, len(_ALPHABETS[kind]))
        text = _ALPHABETS[kind][place] * (rounds + 1)
    return text.upper() if "upper" in style.lower() else text


_FONT = re.compile(r"(?i)(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)[ -]?([23]?)(?:MT|-Regular)?")
_PRIVATE = 0xF000  # Office may store a symbol's code with this added


def is_symbol_font(font: str) -> bool:
    return bool(_table(font))


def in_unicode(text: str, font: str) -> str:
    """Returns what the text shows in that font. Text in an ordinary font is returned as it is."""
    return text.translate(table) if (table := _table(font)) else text


@cache
def _table(font: str) -> dict[int, int]:
    found = _FONT.fullmatch(font.strip("'\" "))
    name = f"{found[1].capitalize()} {found[2]}".strip() if found else None
    table = {code: letter for (family, code), letter in dingbats.items() if family == name}
    return table | {code + _PRIVATE: letter for code, letter in table.items()}
