"""Writes a sheet as a PDF file, and measures and joins such files.

The sheet becomes Typst code that calls the functions of `sheet.typ`. Each part is told how much room it has, so that
Typst need measure only the few parts that might not fit. All lengths are in points.
"""

from __future__ import annotations

import base64
import hashlib
import io
import re
import threading
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, repeat
from pathlib import Path

import regex

from onetask.typeset import FONT, maths
from onetask.typeset.compiler import CannotTypeset, compile_source, string
from onetask.typeset.document import (
    Block,
    Box,
    Cell,
    Code,
    Figure,
    Formula,
    Heading,
    Inline,
    ItemList,
    LineBreak,
    Paragraph,
    Picture,
    Quotation,
    Rule,
    Sheet,
    Table,
    Text,
    is_displayed,
    leads_to,
    opens_a_question,
    text_of,
    walk,
)
from onetask.typeset.pictures import SVG

_MILLIMETRE = 72 / 25.4
_MARGIN = 17 * _MILLIMETRE
_NARROW_MARGIN = 0.75 * _MARGIN
_FEW_LINES = 0.07  # Of a side.
_A4, _LETTER = (210 * _MILLIMETRE, 297 * _MILLIMETRE), (612.0, 792.0)
_SIZE, _LARGE_SIZE = 11, 16
_LONGEST_LARGE_LINE = 180 * _MILLIMETRE  # About 60 letters.
_HANDWRITING = 8 * _MILLIMETRE
_MAX_FOOTER_LETTERS = 140
_WRITE, _OVERLEAF = Rule("write"), Rule("overleaf")
_ISOLATES = {"ltr": '"\u2066"', "rtl": '"\u2067"'}
_END_OF_ISOLATE = '"\u2069"'
_TALL_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}]")
_SEEN_BEYOND_ASCII = regex.compile(r"[^\p{ASCII}\p{Z}\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}]")
_pdfium_in_use = threading.Lock()  # It is not thread-safe, and the page answers requests in several threads.


def write_pdf(sheet: Sheet) -> bytes:
    """Return a sheet as a tagged PDF. A formula that will not print is shown as its TeX, and a picture as its alt.

    A sheet for learners is copied for a whole class, so it has narrower margins if that saves a nearly empty side.
    """
    pdf = _typeset(sheet, _MARGIN)
    if not sheet.mark and (sides := _fullness(pdf)) > 1 and 0 < sides % 1 < _FEW_LINES:
        return min(pdf, _typeset(sheet, _NARROW_MARGIN), key=count_sides)
    return pdf


def _typeset(sheet: Sheet, top_and_bottom: float) -> bytes:
    parts = [part for part in walk(sheet.blocks) if isinstance(part, Formula | Picture)]
    maths.prepare(part for part in parts if isinstance(part, Formula))
    try:
        return _compiled(_Writer(sheet).source(top_and_bottom))
    except CannotTypeset:
        return _compiled(_Writer(sheet, set(filter(_is_refused, set(parts)))).source(top_and_bottom))


def count_sides(pdf: bytes) -> int:
    import pypdfium2

    with _pdfium_in_use, closing(pypdfium2.PdfDocument(pdf)) as document:
        return len(document)


def fullness(sheet: Sheet) -> float:
    """Return how many sides a sheet fills, such as 2.15 if it runs a few lines onto a third."""
    return _fullness(write_pdf(sheet))


def _fullness(pdf: bytes) -> float:
    import pypdfium2

    with _pdfium_in_use, closing(pypdfium2.PdfDocument(pdf)) as document:
        last = document[len(document) - 1]
        top = last.get_height() - _MARGIN
        bounds = [thing.get_bounds() for thing in last.get_objects(max_depth=1)]
        end = min((low for _, low, _, high in bounds if high > _MARGIN), default=top)  # The footer is left out.
        return float(round(len(document) - 1 + min(max((top - end) / (top - _MARGIN), 0.01), 1), 2))


def joined(pdfs: Sequence[bytes], title: str, double_sided: bool = False, language: str = "und") -> bytes:
    """Return these files as one, which has no tags. With `double_sided`, each begins on a new leaf."""
    import pypdfium2

    # Pdfium cannot set a title, so the parts are added to a file that has one.
    start = f"#set document(title: {string(title)}, date: none)\n#set text({_language(language)})"
    with_title, saved = compile_source(start, pdf_tags=False), io.BytesIO()
    with _pdfium_in_use, closing(pypdfium2.PdfDocument(with_title)) as whole:
        whole.del_page(0)
        for pdf in pdfs:
            if double_sided and len(whole) % 2:
                whole.new_page(*whole.get_page_size(len(whole) - 1)).close()
            with closing(pypdfium2.PdfDocument(pdf)) as part:
                whole.import_pages(part)
        whole.save(saved)
    body, _, trailer = saved.getvalue().rpartition(b"/ID")  # Pdfium draws the file's id at random.
    own_id = hashlib.sha256(body).hexdigest()[:32].encode()
    return body + re.sub(rb"(?s)\A\s*\[.*>\]", b"/ID[<%s><%s>]" % (own_id, own_id), trailer)


def missing_letters(text: str) -> str:
    """Return the letters of a text that no font on this machine has, once each. They would print as boxes."""
    letters = list(dict.fromkeys(_SEEN_BEYOND_ASCII.findall(text)))
    if not letters:
        return ""
    # Each is drawn on its own side. The first is no character at all, and so shows which shape is the box.
    sides = ";pagebreak();".join(map(string, ["\U0010ffff", *letters]))
    box, *drawn = compile_source(f"#set text(font: {string(FONT)})\n#{{{sides}}}", format="svg")
    shape = re.findall(rb'href="#\w+"', box)[0]
    return "".join(letter for letter, side in zip(letters, drawn, strict=True) if shape in side)


def _compiled(code: str) -> bytes:
    return bytes(compile_source(f"{_template()}\n#{code}"))


@cache
def _template() -> str:
    return Path(__file__).with_name("sheet.typ").read_text("utf-8")


def _is_refused(part: Formula | Picture) -> bool:
    try:
        _compiled(_Writer(Sheet("", [Paragraph([part])])).source(_MARGIN))
    except CannotTypeset:
        return True
    return False


def _language(tag: str) -> str:
    """Return a BCP 47 tag as the arguments of Typst's `text`."""
    language, *rest = tag.split("-")
    region = next((string(part) for part in rest if re.fullmatch("[A-Za-z]{2}", part)), "none")
    return f"lang: {string(language if re.fullmatch('[A-Za-z]{2,3}', language) else 'und')}, region: {region}"


def _flag(value: bool) -> str:
    return "true" if value else "false"


def _in_turn(parts: Sequence[str]) -> str:
    return "{" + ";".join(parts) + "}"


@dataclass(frozen=True)
class _Room:
    """The width that a part may take, and the size of its type."""

    width: float
    size: float

    def __str__(self) -> str:
        return f"{self.width:.1f}pt"

    def less(self, ems: float) -> _Room:
        return _Room(max(self.width - ems * self.size, self.size), self.size)

    def columns(self, shares: Sequence[float]) -> list[_Room]:
        return [_Room(share * self.width, self.size).less(1) for share in shares]

    @property
    def letters(self) -> int:
        """How many of the widest letters fit on a line."""
        return max(int(self.width / self.size / 1.1), 1)


class _Writer:
    """Writes the Typst code of one sheet."""

    def __init__(self, sheet: Sheet, refused: Collection[Formula | Picture] = ()) -> None:
        self._sheet, self._refused = sheet, refused
        self._width, self._height = sorted(_LETTER if sheet.is_on_letter_paper else _A4, reverse=sheet.is_wide)
        self._size = _LARGE_SIZE if sheet.is_large else _SIZE
        self._handwriting = _HANDWRITING * (1.4 if sheet.is_large else 1)
        self._tallest = 0.8 * (self._height - 2 * _MARGIN)  # What is kept whole must leave room for a heading.

    def source(self, top_and_bottom: float) -> str:
        sheet, room = self._sheet, _Room(self._width - 2 * _MARGIN, self._size)
        sides = [list(side) for is_break, side in groupby(sheet.blocks, lambda one: one == _OVERLEAF) if not is_break]
        body = ";pagebreak();".join(self._blocks(side, room) for side in sides)
        footer = sheet.footer[:_MAX_FOOTER_LETTERS] + "…" * (len(sheet.footer) > _MAX_FOOTER_LETTERS)
        settings = {
            "title": string(sheet.title),
            "heading-line": self._inlines([Text(sheet.title)], replace(room, size=1.5 * room.size)),
            "mark": self._inlines([Text(sheet.mark)], room) if sheet.mark else "none",
            "footer": self._inlines([Text(footer)], _Room(room.width - 80, _SIZE)),
            "paper": f"(width: {self._width}pt, height: {self._height}pt, "
            f"margin: (x: {_MARGIN}pt, y: {top_and_bottom}pt))",
            "words": f"(font: {string(FONT)}, size: {self._size}pt, {_language(sheet.language)}, "
            f"dir: {'rtl' if sheet.is_rtl else 'ltr'})",
            "leading": "0.55em" if sheet.is_large else "0.25em" if _TALL_SCRIPT.search(sheet.title) else "0em",
            "is-large": _flag(sheet.is_large),
        }
        return f"sheet({','.join(f'{name}: {value}' for name, value in settings.items())}, {{{body}}})"

    def _blocks(self, blocks: Sequence[Block], room: _Room) -> str:
        written: list[str] = []
        for is_lines, group in groupby(enumerate(blocks), lambda pair: pair[1] == _WRITE):
            if is_lines:
                written.append(f"write-lines({len(list(group))}, {self._handwriting:.1f}pt)")
                continue
            for index, block in group:
                code = self._within_short_lines(block, room)
                leads = blocks[index + 1 : index + 2] and leads_to(block, blocks[index + 1])
                written += ["question-gap"] * (isinstance(block, Paragraph) and opens_a_question(block))
                written.append(self._with_next([block], code, room) if leads else code)
        return _in_turn(written)

    def _within_short_lines(self, block: Block, room: _Room) -> str:
        if self._sheet.is_large and room.width > _LONGEST_LARGE_LINE and isinstance(block, Paragraph | ItemList):
            room = replace(room, width=_LONGEST_LARGE_LINE)
            return f"block(width: {room}, {self._block(block, room)})"
        return self._block(block, room)

    def _block(self, block: Block, room: _Room) -> str:
        match block:
            case Paragraph():
                return self._paragraph(block, room)
            case Heading():
                words = self._inlines(block.inlines, replace(room, size=1.2 * self._size))
                return f"heading(level: {block.level}, {words})"
            case ItemList():
                return self._list(block, room)
            case Table():
                return self._table(block, room)
            case Figure():
                caption = self._inlines(block.caption, room) if block.caption else "none"
                return f"captioned({self._picture(block.picture, room)}, {caption})"
            case Code():
                letters = max(int(room.less(0.8).width / (0.55 * room.size)), 1)
                lines = re.sub(rf"\S{{{letters}}}(?=\S)", "\\g<0>\n", block.text.expandtabs(4))
                return self._whole([block], f"code({string(lines)})", room, share=0.5)
            case Quotation():
                side = "right" if self._sheet.is_rtl else "left"
                return f'quotation("{side}", {self._blocks(block.blocks, room.less(1))})'
            case Box():
                return self._whole([block], f"framed({self._blocks(block.blocks, room.less(1.2))})", room)
            case Rule():  # A new side cannot begin within a list, a box or a cell.
                return "divider"

    def _whole(self, blocks: Sequence[Block], code: str, room: _Room, share: float = 1) -> str:
        """Keep blocks on one side, unless they take more than this share of the greatest height."""
        most = share * self._tallest
        if _most_height(blocks, room) < most:
            return f"whole({code})"
        return f"whole-if-short({room}, {most:.1f}pt, {code})"

    def _with_next(self, parts: Sequence[Block | Inline], code: str, room: _Room) -> str:
        """Keep short parts with what follows them. Typst would overprint long ones that break within a cell."""
        return f"with-next({code})" if _most_height(parts, room) < self._tallest else code

    def _paragraph(self, paragraph: Paragraph, room: _Room) -> str:
        written = []
        groups = [(key, list(group)) for key, group in groupby(paragraph.inlines, is_displayed)]
        for index, (is_formula, inlines) in enumerate(groups, 1):
            if is_formula:
                written += [f"displayed({self._inlines([one], room)})" for one in inlines]
            else:
                code = f"par({self._inlines(inlines, room)})"
                written.append(self._with_next(inlines, code, room) if index < len(groups) else code)
        return f"align(center, {_in_turn(written)})" if paragraph.is_centered else _in_turn(written)

    def _list(self, items: ItemList, room: _Room) -> str:
        digits = max(len(str(item.number)) for item in items.items) if items.kind == "numbers" else 1
        indent = max(1.9, 0.62 * digits + 0.8)
        inner, written = room.less(indent), []
        for item in items.items:
            code = self._blocks(item.blocks, inner)
            if items.is_questions or any(part == _WRITE or isinstance(part, Figure) for part in item.blocks):
                code = self._whole(item.blocks, code, inner)
            written.append(code if items.kind == "bullets" else f"enum.item({max(item.number, 0)}, {code})")
        gap = 0.8 if items.is_questions else 0.27 if all(len(item.blocks) < 2 for item in items.items) else 0.45
        arguments = f"tight: false, spacing: {gap + 0.55 * self._sheet.is_large:.2f}em, {','.join(written)}"
        if items.kind == "bullets":
            return f"bullets({indent:.2f}em, {arguments})"
        return f'numbered({indent:.2f}em, "{"A" if items.kind == "letters" else "1"}.", {arguments})'

    def _table(self, table: Table, room: _Room) -> str:
        room = replace(room, size=_size_in(table, room, _LARGE_SIZE if self._sheet.is_large else _SIZE - 1))
        heights = [_most_row_height(row, table.shares, room) for row in table.rows]
        rows = []
        for row, height in zip(table.rows, heights, strict=True):
            may_break = table.is_form or height > self._tallest
            rows.append(",".join(map(self._cell, row, room.columns(table.shares), repeat(may_break))))
        if table.has_header and heights[0] < self._tallest / 2:  # A repeated row must leave room for the others.
            rows[0] = f"table.header({rows[0]})"
        columns = "".join(f"{share:.4f}fr," for share in table.shares)
        code = f"text(size: {room.size:.1f}pt, table(columns: ({columns}), {','.join(rows)}))"
        may_break = table.is_form or sum(heights) > 0.7 * self._tallest
        return f"block(spacing: 0.7em, breakable: {_flag(may_break)}, {code})"

    def _cell(self, cell: Cell, room: _Room, may_break: bool) -> str:
        if not cell.blocks and not cell.is_heading:
            return f"block(height: {self._handwriting:.1f}pt - 0.6em, breakable: false)"
        fill = "shade" if cell.is_heading else "none"
        return f"table.cell(fill: {fill}, breakable: {_flag(may_break)}, {self._blocks(cell.blocks, room)})"

    def _inlines(self, inlines: Sequence[Inline], room: _Room) -> str:
        written = []
        for direction, group in groupby(zip(_directions(inlines), inlines, strict=True), lambda pair: pair[0]):
            run = [self._inline(one, room) for _, one in group]
            written += [_ISOLATES[direction], *run, _END_OF_ISOLATE] if direction in _ISOLATES else run
        return _in_turn(written)

    def _inline(self, part: Inline, room: _Room) -> str:
        match part:
            case Text():
                return self._text(part, room)
            case Formula():
                return self._formula(part, room)
            case Picture():
                return f"box({self._picture(part, room)})"
            case LineBreak():
                return "linebreak()"

    def _text(self, text: Text, room: _Room) -> str:
        pieces = []
        for index, piece in enumerate(_awkward_parts(room.letters, text.is_code).split(text.text)):
            if index % 2 == 0:
                pieces += [string(piece)] if piece else []
            elif piece.startswith("___") and not text.is_code:
                pieces.append(f"blank({min(0.556 * room.size * len(piece), room.less(0.6).width):.1f}pt)")
            elif len(piece) <= room.letters:
                pieces.append(f"box({string(piece)})")
            else:
                pieces.append(f"long-word({string(piece)}, {room})")
        code = pieces[0] if len(pieces) == 1 else _in_turn(pieces)
        is_large = self._sheet.is_large
        looks = {
            'text(font: "DejaVu Sans Mono", size: 0.9em, ': text.is_code,
            "strong(": text.is_bold or (text.is_italic and is_large),
            "emph(": text.is_italic and not is_large,
            "note(": text.is_note,
            f"link({string(text.link)}, ": 0 < len(text.link) < 2000,
        }
        for call in filter(looks.get, looks):
            code = f"{call}{code})"
        return code

    def _formula(self, formula: Formula, room: _Room) -> str:
        source = None if formula in self._refused else maths.converted(formula, "typst")
        if not source:
            return self._inlines([Text(formula.tex, is_code=True)], room)
        is_large = formula.is_display or "frac" in formula.tex  # A fraction is otherwise too small for a child to read.
        code = f"formula({string(source)}, {string(formula.tex)}, is-large: {_flag(is_large)})"
        if len(formula.tex) < room.letters and not formula.is_display:
            return f"box({code})"  # It is not broken at the end of a line.
        return f"fitted({code}, {room}, {self._tallest:.1f}pt)"

    def _picture(self, picture: Picture, room: _Room) -> str:
        if picture in self._refused:
            return self._inlines([Text(f"[{picture.alt}]")], room)
        width, height = (max(side * _MILLIMETRE, 1) for side in (picture.width, picture.height))
        scale = min(self._size / _SIZE, room.width / width, 0.85 * self._tallest / height)
        svg = picture.raw.decode(errors="replace") if picture.media_type == SVG else _within_svg(picture, width, height)
        return f"picture({string(svg)}, {string(picture.alt)}, {width * scale:.2f}pt, {height * scale:.2f}pt)"


def _within_svg(picture: Picture, width: float, height: float) -> str:
    """Wrap a PNG or a JPEG in text, since the compiler reads no files."""
    address = f"data:{picture.media_type};base64,{base64.b64encode(picture.raw).decode()}"
    size = f'width="{width:.2f}" height="{height:.2f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{address}"/></svg>'


@cache
def _awkward_parts(letters: int, is_code: bool) -> re.Pattern[str]:
    """Return a pattern for blanks to fill in, words of more than this many letters, and units such as m/s."""
    unit = r"\b[A-Za-z]{1,3}[²³]?/[A-Za-z]{1,3}[²³]?\b"
    long_word = rf"(?:(?!___)[^ ]){{{letters + 1},}}"
    return re.compile(rf"([^ ]{{{letters + 1},}})" if is_code else rf"(_{{3,}}|{long_word}|{unit})")


def _directions(inlines: Sequence[Inline]) -> list[str]:
    """Return each part's own direction. A formula or a picture has one only amid words that agree on it."""
    own = [one.direction or "ltr" * one.is_code if isinstance(one, Text) else "" for one in inlines]
    return [
        before if isinstance(one, Formula | Picture) and before == after else direction
        for one, direction, before, after in zip(inlines, own, ["", *own], [*own[1:], ""], strict=False)
    ]


def _most_height(parts: Sequence[Block | Inline], room: _Room) -> float:
    """Return a generous guess at the height of these parts. It spares Typst measuring those that plainly fit."""
    line, height = 1.8 * room.size, 0.0
    for part in parts:
        match part:
            case Text():
                height += line * len(part.text) / room.letters
            case Formula():
                height += line * (1 + len(part.tex) / room.letters + 2 * part.tex.count("\\\\"))
            case Code():
                height += line * (1 + len(part.text) / room.letters + part.text.count("\n"))
            case Picture():
                height += part.height * min(_MILLIMETRE * room.size / 9, room.width / max(part.width, 0.1))
            case Paragraph() | Heading():
                height += line + _most_height(part.inlines, room)
            case Figure():
                height += line + _most_height([part.picture, *part.caption], room)
            case ItemList():
                height += sum(line + _most_height(item.blocks, room.less(2)) for item in part.items)
            case Quotation() | Box():
                height += line + _most_height(part.blocks, room.less(1.2))
            case Table():
                height += sum(_most_row_height(row, part.shares, room) for row in part.rows)
            case _:
                height += 1.3 * line
    return height


def _most_row_height(row: Sequence[Cell], shares: Sequence[float], room: _Room) -> float:
    return max(map(_most_height, (cell.blocks or [_WRITE] for cell in row), room.columns(shares)))


def _size_in(table: Table, room: _Room, usual: float) -> float:
    """Return the size of a table's type, which is smaller than usual if its columns are too narrow for their words."""
    if table.is_form:
        return usual
    columns = (text_of(block for cell in column for block in cell.blocks) for column in zip(*table.rows, strict=True))
    ems = sum(1 + 0.58 * min(max(map(len, column.split()), default=1), 14) for column in columns)
    return min(max(min(usual, room.width / ems), 0.7 * usual), room.width * min(table.shares) / 2)
