"""The styles of a Word file. Each style of paragraph has a twin for large print."""

from functools import lru_cache
from typing import NamedTuple

TYPE_SIZE = 11.0  # In points.
LARGE_TYPE_SIZE = 16.0
GREY = '<w:color w:val="4D5661"/>'
BOLD = "<w:b/><w:bCs/>"
MONOSPACE = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>'
CELL_MARGIN = 100  # In twips, which are twentieths of a point.


class _Style(NamedTuple):
    name: str  # Word knows its own styles by their names.
    size: float  # In points, as is the space before and after the paragraph.
    before: float
    after: float
    look: str = ""
    level: int = 0  # A heading's level in the outline.


_STYLES = {
    "Text": _Style("Sheet Text", TYPE_SIZE, 0, 5),
    "Title": _Style("Title", 26, 9, 6, BOLD),
    "Heading1": _Style("heading 1", 16, 0, 5, BOLD, 1),
    "Heading2": _Style("heading 2", 13, 9, 3, BOLD, 2),
    "Heading3": _Style("heading 3", 11.5, 7, 3, BOLD, 3),
    "Heading4": _Style("heading 4", TYPE_SIZE, 6, 3, BOLD, 4),
    "Item": _Style("Sheet Item", TYPE_SIZE, 0, 3),
    "Cell": _Style("Sheet Cell", 10, 2, 2),
    "Note": _Style("Sheet Note", 9.5, 0, 3, GREY),
    "Caption": _Style("Sheet Caption", 9.5, 0, 6),
    "Code": _Style("Sheet Code", 9, 0, 6, MONOSPACE),
    "Contents": _Style("toc 1", TYPE_SIZE, 0, 1),
    "Footer": _Style("footer", 8.5, 0, 0, GREY),
}


def style_id(style: str, is_large: bool) -> str:
    return f"Sheet{style}{'Large' if is_large else ''}"


def size_of(points: float) -> str:
    """Return the properties that set the size of type in every script."""
    return f'<w:sz w:val="{round(2 * points)}"/><w:szCs w:val="{round(2 * points)}"/>'


def language_of(tag: str, is_rtl: bool) -> str:
    """Return the property that names the language, for its own script too."""
    script = "bidi" if is_rtl else "eastAsia" if tag.lower().split("-")[0] in ("zh", "ja", "ko") else ""
    return f'<w:lang w:val="{tag}"' + (f' w:{script}="{tag}"/>' if script else "/>")


@lru_cache(maxsize=8)
def styles(parent: str, font: str = "", size: float = TYPE_SIZE, language: str = "") -> str:
    """Return every style that a sheet uses. All derive from the style `parent`, with this font, size and language."""
    found = []
    for key, style in _STYLES.items():
        own, points = style_id(key, False), style.size * size / TYPE_SIZE
        based_on, look, last = (parent, font, language) if key == "Text" else ("SheetText", style.look, "")
        keep, outline = ("<w:keepNext/><w:keepLines/>", f'<w:outlineLvl w:val="{style.level - 1}"/>')
        layout = f"{keep}{_spacing(style, 1, 1)}{outline}" if style.level else _spacing(style, 1, 1)
        found.append(_paragraph_style(own, style.name, based_on, layout, look + size_of(points) + last))
        large = '<w:spacing w:val="10"/>' + size_of(style.size * LARGE_TYPE_SIZE / TYPE_SIZE)
        name = f"{style.name.title()} Large"
        found.append(_paragraph_style(style_id(key, True), name, own, _spacing(style, 2, 1.5), large))
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    margins = "".join(f'<w:{side} w:w="{CELL_MARGIN}" w:type="dxa"/>' for side in ("left", "right"))
    return "".join(found) + (
        '<w:style w:type="table" w:styleId="SheetTable"><w:name w:val="Sheet Table"/><w:tblPr>'
        f"<w:tblBorders>{borders(sides, 4, '6B737C')}</w:tblBorders><w:tblCellMar>{margins}</w:tblCellMar>"
        "</w:tblPr></w:style>"
    )


def borders(sides: tuple[str, ...], eighths_of_a_point: int, colour: str, gap: int = 0) -> str:
    line = f'w:val="single" w:sz="{eighths_of_a_point}" w:space="{gap}" w:color="{colour}"'
    return "".join(f"<w:{side} {line}/>" for side in sides)


def _spacing(style: _Style, apart: float, lines: float) -> str:
    before, after = (round(20 * apart * points) for points in (style.before, style.after))
    return f'<w:spacing w:before="{before}" w:after="{after}" w:line="{round(240 * lines)}" w:lineRule="auto"/>'


def _paragraph_style(key: str, name: str, parent: str, layout: str, look: str) -> str:
    return (
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/><w:basedOn w:val="{parent}"/>'
        f"{'' if key.endswith('Large') else '<w:qFormat/>'}<w:pPr>{layout}</w:pPr><w:rPr>{look}</w:rPr></w:style>"
    )
