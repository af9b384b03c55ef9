"""The document model from which every printed format is written, and its reading from the views' HTML."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lxml import html
from lxml.html import HtmlElement

_MILLIMETRES_IN_A_PIXEL = 25.4 / 96
_LETTER_PAPER = ("us", "ca", "mx", "ph", "cl", "co")  # The countries whose paper is not A4.


@dataclass(frozen=True)
class Text:
    text: str
    is_bold: bool = False
    is_italic: bool = False
    is_code: bool = False
    is_note: bool = False  # It is smaller and grey.
    direction: str = ""  # "ltr" or "rtl", if it is not to follow the text around it.
    link: str = ""


@dataclass(frozen=True)
class Formula:
    tex: str
    is_display: bool = False  # It is large, and centred on a line of its own.


@dataclass(frozen=True)
class Picture:
    raw: bytes
    media_type: str  # image/svg+xml, image/png or image/jpeg.
    alt: str
    width: float  # In millimetres, as is the height. It is shrunk where it has less room.
    height: float


@dataclass(frozen=True)
class LineBreak:
    pass


Inline = Text | Formula | Picture | LineBreak


@dataclass(frozen=True)
class Paragraph:
    inlines: Sequence[Inline]
    is_centered: bool = False


@dataclass(frozen=True)
class Heading:
    level: int  # From 2, since the sheet's title is level 1.
    inlines: Sequence[Inline]


@dataclass(frozen=True)
class Item:
    number: int
    blocks: Sequence[Block]


@dataclass(frozen=True)
class ItemList:
    kind: Literal["bullets", "numbers", "letters"]
    items: Sequence[Item]
    is_questions: bool = False  # Its items stand apart, and each is kept on one side.


@dataclass(frozen=True)
class Cell:
    blocks: Sequence[Block]  # An empty cell is room to write in.
    is_heading: bool = False


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[Cell]]  # All have the same length.
    shares: Sequence[float]  # Of the table's width, for each column. They add up to 1.
    is_form: bool = False  # Each row is a heading and its section, and may run over several sides.

    @property
    def has_header(self) -> bool:
        return all(cell.is_heading for cell in self.rows[0])


@dataclass(frozen=True)
class Figure:
    picture: Picture
    caption: Sequence[Inline] = ()


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Quotation:
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Box:
    """A framed passage, such as a safety note."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Rule:
    kind: Literal["plain", "write", "overleaf"]  # A divider, a line to write on, or the start of a new side.


Block = Paragraph | Heading | ItemList | Table | Figure | Code | Quotation | Box | Rule


@dataclass(frozen=True)
class Sheet:
    """One thing to print, such as a handout. It begins on a new side."""

    title: str
    blocks: Sequence[Block]
    language: str = "en"  # A BCP 47 tag.
    is_rtl: bool = False
    is_wide: bool = False  # It prints in landscape.
    is_large: bool = False  # It has large type, wide spacing, short lines and no italics.
    mark: str = ""  # A few small words above the title, such as "Teacher's edition".
    footer: str = ""  # It stands beside each side's number.

    @property
    def is_on_letter_paper(self) -> bool:
        """True for plain English and for the countries that use Letter paper. All others use A4."""
        language, *rest = self.language.lower().split("-")
        return rest[-1] in _LETTER_PAPER if rest else language == "en"


def read_html(page: str) -> list[Block]:
    """Return the blocks of a page that views or `markup` have made."""
    parser = html.HTMLParser(huge_tree=True)  # A page with many photographs would otherwise be cut short at 10 MB.
    return list(_children(html.fragment_fromstring(f"<div>{page}</div>", parser=parser), Text("")))


def walk(parts: Iterable[Block | Inline]) -> Iterator[Block | Inline]:
    """Yield these parts and all that they hold, in reading order."""
    for part in parts:
        yield part
        match part:
            case Paragraph() | Heading():
                yield from part.inlines
            case ItemList():
                yield from walk(block for item in part.items for block in item.blocks)
            case Table():
                yield from walk(block for row in part.rows for cell in row for block in cell.blocks)
            case Figure():
                yield from (part.picture, *part.caption)
            case Quotation() | Box():
                yield from walk(part.blocks)


def text_of(parts: Iterable[Block | Inline]) -> str:
    """Return the words of these parts, with each formula as its TeX."""
    words = (one.text if isinstance(one, Text | Code) else getattr(one, "tex", " ") for one in walk(parts))
    return " ".join("".join(words).split())


def is_displayed(part: Inline | None) -> bool:
    return isinstance(part, Formula) and part.is_display


def opens_a_question(paragraph: Paragraph) -> bool:
    """Return whether a paragraph begins in bold with "3.", "3 (a)" or "Exercise 3.", as a sheet's questions do."""
    first = next(iter(paragraph.inlines), None)
    return isinstance(first, Text) and first.is_bold and bool(re.fullmatch(r"(\w+ )?\d+([.)]| ?\(\w\)) ?", first.text))


def leads_to(block: Block, following: Block) -> bool:
    """Return whether a block belongs on the same side as the next, as a question does with its figure and its lines."""
    if following == Rule("write"):
        return isinstance(block, Paragraph | Figure) or block == following
    if not isinstance(block, Paragraph):  # A list of words may be what the figure is to be filled in with.
        return isinstance(block, ItemList) and block.kind == "bullets" and isinstance(following, Figure)
    if isinstance(following, Paragraph):
        is_stem = opens_a_question(block) and not opens_a_question(following)
        return is_stem or any(map(is_displayed, following.inlines[:1]))
    return not following.is_form if isinstance(following, Table) else isinstance(following, Figure | ItemList | Code)


# A line does not break between a number and its unit.
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=(?:[kcmµn]?(?:[mgslLNJWV]|Hz|Pa|mol)|min|h|°[CF])(?![A-Za-z'\u2019]))")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = ("p", "div", "dl", "dt", "dd", "section", "aside", "blockquote", "figcaption")
_BLOCKS = {"ul", "ol", "table", "pre", "hr", "figure", *_HEADINGS, *_CONTAINERS}


def _children(node: HtmlElement, look: Text) -> Iterator[Block]:
    """Yield an element's blocks, with a paragraph for each stretch of words between them."""
    look, words = _look_within(node, look), list[Inline]()
    words += _words(node.text, look)
    for child in node:
        if child.tag in _BLOCKS:
            yield from _paragraph(words, node)
            yield from _block(child, look)
            words = []
        else:
            words += _inlines(child, look)
        words += _words(child.tail, look)
    yield from _paragraph(words, node)


def _block(node: HtmlElement, look: Text) -> Iterator[Block]:
    if node.tag in _HEADINGS:
        yield Heading(max(int(str(node.tag)[1]), 2), _trimmed(_inlines(node, look)))
    elif node.tag in ("ul", "ol"):
        yield from _list(node, look)
    elif node.tag == "table":
        yield from _table(node, look)
    elif node.tag == "pre":
        yield Code(node.text_content().rstrip("\n"))
    elif node.tag == "hr":
        yield Rule("write" if "write" in node.classes else "overleaf" if "overleaf" in node.classes else "plain")
    elif node.tag == "figure" and (pictures := [one for image in node.iter("img") for one in _picture(image)]):
        caption = _trimmed(one for part in node.iter("figcaption") for one in _inlines(part, look))
        yield from (Figure(picture, caption) for picture in pictures)
    elif node.tag == "aside":
        yield Box(list(_children(node, look)))
    elif node.tag in ("blockquote", "dd"):
        yield Quotation(list(_children(node, look)))
    else:
        yield from _children(node, look)


def _paragraph(words: Iterable[Inline], parent: HtmlElement) -> Iterator[Block]:
    inlines = _trimmed(words)
    if len(inlines) == 1 and isinstance(inlines[0], Picture):
        yield Figure(inlines[0])
    elif inlines:
        yield Paragraph(inlines, "centered" in parent.classes)


def _list(node: HtmlElement, look: Text) -> Iterator[ItemList]:
    items, number = [], int(node.get("start", "1")) - 1
    for item in node.findall("li"):
        number = int(item.get("value", number + 1))
        items.append(Item(number, list(_children(item, look))))
    if items and node.tag == "ul":
        yield ItemList("bullets", items)
    elif items:
        yield ItemList("letters" if node.get("type") == "A" else "numbers", items, "questions" in node.classes)


def _table(node: HtmlElement, look: Text) -> Iterator[Block]:
    own_rows = (row for part in (node, *node) for row in part if row.tag == "tr")  # A cell may hold another table.
    cells = ([one for one in row if one.tag in ("th", "td")] for row in own_rows)
    rows = [[Cell(list(_children(one, look)), one.tag == "th") for one in row] for row in cells]
    if rows[1:] and all(cell.is_heading and not cell.blocks for cell in rows[0]):  # Markdown demands a header.
        del rows[0]
    for caption in node.findall("caption"):
        yield from _children(caption, look)
    if count := max(map(len, rows), default=0):
        rows = [[*row, *[Cell(())] * (count - len(row))] for row in rows]
        is_form = "form" in node.classes and count == 2
        yield Table(rows, (0.2, 0.8) if is_form else _shares(list(zip(*rows, strict=True))), is_form)


def _shares(columns: Sequence[Sequence[Cell]]) -> list[float]:
    """Give each column room for its longest word. Long texts, and cells to write in, share the rest."""
    line = 80  # About how many letters a sheet is wide.
    texts = [[text_of(cell.blocks) for cell in column] for column in columns]
    least = [2 + min(max((len(word) for text in one for word in text.split()), default=0), 14) for one in texts]
    shortest = 1 if all(map(all, texts)) else 20  # A table to fill in has even columns, unless some texts are long.
    wants = [max(*map(len, column), shortest) ** 0.8 for column in texts]
    spare = max(line - sum(least), 0)
    widths = [one + spare * want / sum(wants) for one, want in zip(least, wants, strict=True)]
    return [width / sum(widths) for width in widths]


def _inlines(node: HtmlElement, look: Text) -> Iterator[Inline]:
    if not isinstance(node.tag, str):  # It is a comment.
        return
    if node.tag == "br":
        yield LineBreak()
    elif node.tag == "img":
        yield from _picture(node)
    elif "math" in node.classes:
        yield Formula(node.text_content(), "display" in node.classes)
    else:
        look = _look_within(node, look)
        yield from _words(node.text, look)
        for child in node:
            yield from _inlines(child, look)
            yield from _words(child.tail, look)


def _look_within(node: HtmlElement, outer: Text) -> Text:
    tag, classes = node.tag, node.get("class", "").split()
    is_note = "note" in classes
    return Text(
        "",
        is_bold=not is_note and (outer.is_bold or tag in ("strong", "b", "th", "dt") or "key" in classes),
        is_italic=outer.is_italic or tag in ("em", "i"),
        is_code=outer.is_code or tag == "code",
        is_note=outer.is_note or is_note,
        direction=node.get("dir", outer.direction),
        link=node.get("href", outer.link),
    )


def _words(text: str | None, look: Text) -> list[Inline]:
    spaced = re.sub(r"[ \t\r\n]+", " ", text or "")
    return [replace(look, text=spaced if look.is_code else _BEFORE_A_UNIT.sub("\xa0", spaced))] if spaced else []


def _trimmed(inlines: Iterable[Inline]) -> list[Inline]:
    """Drop the spaces that a browser would not show: those at either end of a line, and those after another."""
    kept: list[Inline] = []
    for one in (*inlines, LineBreak()):
        last = kept[-1] if kept else LineBreak()
        if isinstance(one, Text) and (_ends_a_line(last) or (isinstance(last, Text) and last.text.endswith(" "))):
            one = replace(one, text=one.text.lstrip(" "))
        elif _ends_a_line(one) and isinstance(last, Text):
            kept[-1:] = [replace(last, text=text)] if (text := last.text.rstrip(" ")) else []
        if not isinstance(one, Text) or one.text:
            kept.append(one)
    # A displayed formula has a line of its own already.
    beside = zip(kept[:-1], [None, *kept], kept[1:], strict=False)
    return [one for one, *others in beside if not (isinstance(one, LineBreak) and any(map(is_displayed, others)))]


def _ends_a_line(part: Inline) -> bool:
    return isinstance(part, LineBreak) or is_displayed(part)


def _picture(image: HtmlElement) -> Iterator[Picture]:
    """Yield the picture that an element holds. One that only names an address is never fetched."""
    if found := re.fullmatch(r"data:(image/[\w+]+);base64,(.*)", image.get("src", "")):
        width, height = (float(image.get(side, "300")) * _MILLIMETRES_IN_A_PIXEL for side in ("width", "height"))
        yield Picture(base64.b64decode(found[2]), found[1], image.get("alt", ""), width, height)
