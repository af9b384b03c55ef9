"""Finds where each section of a lesson plan goes in a school's Word template, and clears the guidance from there.

A heading's label is the paragraph that reads as it does, or else begins so. Its section goes in the free cell beside
the label, or else in the free cell below it, or else straight after it. A cell is free unless it holds another label,
or looks as the label does.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from onetask.project.documents.office import Element, replace_element, select, style_chain, tag, value

_NOT_A_NAME = regex.compile(r"^\W*\d+[.)]\s|[\W_]")
_END_OF_LABEL = regex.compile(r"[:\uff1a\n\t(\[?\u2013\u2014]| - |_{3}")
_FIELD = regex.compile(r"\w[:\uff1a]? *[_.…]{5}")  # Such as a line to sign on.
_WORDS = ".//w:r[not(ancestor::w:txbxContent)]/*[self::w:t or self::w:br or self::w:tab]"
_OWN_PARAGRAPHS = ".//w:p[not(ancestor::w:txbxContent)]"
_ON = "[not(@w:val = '0' or @w:val = 'false')]"
_LABEL_SHARE = 0.22  # Of a table's width, for a column of labels that had far more.


@dataclass(frozen=True)
class Place:
    """Where a heading's section goes."""

    heading: str  # As `name_of` gives it.
    label: Element
    cell: Element | None  # The cell that the section fills. With none, the section follows the label.


def name_of(text: str) -> str:
    """Return a heading without its case, spacing, punctuation and number."""
    return _NOT_A_NAME.sub("", text.casefold())


def opening_of(text: str) -> str:
    """Return the words that come before a colon, a bracket, a dash or a new line."""
    return _END_OF_LABEL.split(text.strip(), maxsplit=1)[0]


def cell_of(element: Element) -> Element | None:
    return next(element.iterancestors(tag("w:tc")), None)


class Form:
    """The body of a template, with the place of each heading that it has."""

    def __init__(self, body: Element, styles: dict[str, Element], headings: Sequence[str]) -> None:
        self._styles = styles
        for control in select(body, ".//w:sdt[w:sdtContent[w:tr or w:tc]]"):
            _unwrap(control)
        found = _labels(body, [name for name in map(name_of, headings) if name])
        self._labels = set(found)
        self._taken = {cell_of(label) for label in found}
        for label in found:
            for control in select(label, "ancestor::w:sdt"):
                _unwrap(control)
        self.places = [Place(name, label, self._free_cell(label)) for label, name in found.items()]
        for table in dict.fromkeys(select(label, "ancestor::w:tbl[1]")[0] for label in found if _is_in_table(label)):
            self._narrow_labels(table)

    def fill(self, place: Place, content: Sequence[Element]) -> None:
        """Put a section in its place, instead of the guidance there."""
        if place.cell is None:
            _cut_guidance(place)
            for old in list(itertools.takewhile(lambda one: self._is_guidance(one, place), place.label.itersiblings())):
                replace_element(old)
            for new in reversed(content):
                place.label.addnext(new)
        else:
            place.cell[:] = [*select(place.cell, "w:tcPr"), *content]
        # What would hold the section to one line or one side, or repeat it on each.
        limits = "ancestor::w:tr/w:trPr/*[self::w:cantSplit or self::w:tblHeader or @w:hRule = 'exact']"
        for limit in select(content[0], f"{limits} | ancestor::w:tc/w:tcPr/w:noWrap | ancestor::w:tbl/*/w:tblpPr"):
            replace_element(limit)

    def setting(self, run: Element, path: str) -> list[Element]:
        """Return the elements at `path` in a run and in its paragraph's styles, the nearest first."""
        chain = style_chain(self._styles, value(run, "../w:pPr/w:pStyle/@w:val"), "w:basedOn/@w:val")
        return [found for owner in (run, *chain.values()) for found in select(owner, path)]

    def _free_cell(self, label: Element) -> Element | None:
        own = cell_of(label)
        if own is None or label.getnext() in select(own, "w:tbl"):
            return self._frame_after(label)
        if sum(cell_of(other) is own for other in self._labels) > 1:
            return None
        beside = list(itertools.takewhile(lambda one: self._is_free(one, label), own.itersiblings(tag("w:tc"))))
        widest = max(map(width_of, beside), default=0)
        beside = [cell for cell in beside if 2 * width_of(cell) >= widest]  # A narrow column may be for the minutes.
        is_alone = not _guidance_in(label) and not any(_text(one).strip() for one in label.itersiblings())
        below = [cell for cell in _below(own) if self._is_free(cell, label) and (is_alone or not _text(cell).strip())]
        row = [any(cell_of(one) is cell for one in self._labels) for cell in select(own, "../w:tc")]
        is_header = any(map(all, itertools.pairwise(row)))
        cell = next(iter([*below, *beside] if is_header else [*beside, *below]), None)
        self._taken.add(cell)
        return cell

    def _frame_after(self, label: Element) -> Element | None:
        """Return the cell of a table that follows a label and has only that cell."""
        after = next((one for one in label.itersiblings() if not self._is_guidance(one, Place("", label, None))), None)
        cells = [] if after is None else select(after, "w:tr/w:tc")
        return cells[0] if len(cells) == 1 and cells[0] not in self._taken else None

    def _is_free(self, cell: Element, label: Element) -> bool:
        is_covered = select(cell, "w:tcPr/*[self::w:vMerge or self::w:hMerge][not(@w:val = 'restart')]")
        holds_label = any(one in self._labels for one in cell.iter(tag("w:p")))
        return not (cell in self._taken or is_covered or holds_label or self._looks_like(cell, label))

    def _is_guidance(self, block: Element, place: Place) -> bool:
        stays = "self::w:tbl | .//w:tbl | descendant-or-self::w:sectPr | .//w:drawing | .//w:pict"
        is_heading = any(self.setting(run, "w:pPr/w:outlineLvl") for run in select(block, "w:r[w:t][1]"))
        is_label = block in self._labels or is_heading or self._looks_like(block, place.label)
        return not (is_label or select(block, stays) or _FIELD.search(_text(block)))

    def _looks_like(self, block: Element, label: Element) -> bool:
        """Return whether a few words stand out just as a label does, and so are a label of the school's own."""
        return 0 < len(_text(block).split()) <= 4 and any(look := self._look(label)) and look == self._look(block)

    def _look(self, block: Element) -> tuple[object, ...]:
        fill = value(block, "ancestor-or-self::w:tc[1]/w:tcPr/w:shd/@w:fill").upper()
        is_bold = any(self.setting(run, f"w:rPr/w:b{_ON}") for run in select(block, "(.//w:r[w:t])[1]"))
        return is_bold, fill not in ("", "AUTO", "FFFFFF") and fill, _text(block).rstrip().endswith(":")

    def _narrow_labels(self, table: Element) -> None:
        """Give the sections the room that a column of labels would waste beside them."""
        columns = select(table, "w:tblGrid/w:gridCol")
        own = [one for one in self.places if select(one.label, "ancestor::w:tbl[1]") == [table]]
        beside = [one for one in own if one.cell is not None and one.cell.getprevious() is cell_of(one.label)]
        alone = [one for one in own if len(select(one.label, "ancestor::w:tr[1]/w:tc")) == 1]
        whole = sum(map(_width, columns))
        if len(columns) != 2 or not beside or len(beside + alone) < len(own) or _width(columns[0]) < 0.4 * whole:
            return
        longest = max(len(word) for one in beside for word in ["", *_text(one.label).split()])
        first = min(max(round(_LABEL_SHARE * whole), 240 + 130 * longest), _width(columns[0]))
        for column, width in zip(columns, (first, whole - first), strict=True):
            column.set(tag("w:w"), str(width))
        for cell in select(table, "w:tr/w:tc[w:tcPr/w:tcW]"):
            select(cell, "w:tcPr/w:tcW")[0].attrib.update({tag("w:w"): str(width_of(cell)), tag("w:type"): "dxa"})


def width_of(cell: Element) -> int:
    """Return a cell's width in twips, or 0 if its table does not say."""
    start, end = _columns(cell)
    return sum(map(_width, select(cell, "../../w:tblGrid/w:gridCol")[start:end]))


def number(element: Element | None, path: str, default: int = 0) -> int:
    """Return the whole number at `path`, or `default` if there is none."""
    found = regex.fullmatch(r"([0-9]{1,10})(?:\.[0-9]*)?", value(element, path))
    return int(found[1]) if found else default


def _width(column: Element) -> int:
    return number(column, "@w:w")


def _columns(cell: Element) -> tuple[int, int]:
    """Return the first column of the grid that a cell covers, and the one after its last."""
    spans = [number(one, "w:tcPr/w:gridSpan/@w:val", 1) for one in (cell, *select(cell, "preceding-sibling::w:tc"))]
    end = number(cell, "../w:trPr/w:gridBefore/@w:val") + sum(spans)
    return end - spans[0], end


def _below(cell: Element) -> list[Element]:
    """Return the cell that is straight below another and just as wide, if there is one."""
    for row in select(cell, "../following-sibling::w:tr"):
        found = [one for one in select(row, "w:tc") if _columns(one) == _columns(cell)]
        if not found or not select(found[0], "w:tcPr/w:vMerge[not(@w:val = 'restart')]"):
            return found
    return []


def _is_in_table(label: Element) -> bool:
    return cell_of(label) is not None


def _labels(body: Element, names: Sequence[str]) -> dict[Element, str]:
    """Return the label of each heading that has one, in the template's order. The likest paragraph is taken."""
    paragraphs = select(body, _OWN_PARAGRAPHS)
    readings: dict[str, list[tuple[int, int]]] = {}
    for position, paragraph in enumerate(paragraphs):
        for rank, text in enumerate(_readings(paragraph)):
            readings.setdefault(name_of(text), []).append((rank, position))
    found: dict[int, str] = {}
    for name in sorted(names, key=lambda one: min(readings.get(one, [(0, 0)]))[0]):
        free = [position for _, position in sorted(readings.get(name, [])) if position not in found]
        found |= dict.fromkeys(free[:1], name)
    return {paragraphs[position]: found[position] for position in sorted(found)}


def _readings(paragraph: Element) -> Iterator[str]:
    """Yield the headings that a paragraph may stand for, the likeliest first."""
    yield (text := _text(paragraph))
    ends_cell = select(paragraph, "self::*[not(following-sibling::w:p)]/parent::w:tc")
    yield _text(ends_cell[0]) if ends_cell else ""
    yield opening_of(text)
    yield "".join(select(paragraph, f"w:r[w:rPr/w:b{_ON}]/w:t/text()"))
    yield value(paragraph, "(w:sdt | parent::w:sdtContent[count(w:p) = 1]/..)/w:sdtPr/w:alias/@w:val")


def _text(block: Element) -> str:
    return "".join(_text_of(one) for one in select(block, _WORDS))


def _text_of(piece: Element) -> str:
    return piece.text or "" if piece.tag == tag("w:t") else "\n"


def _guidance_in(label: Element) -> bool:
    return bool(regex.search(r"[:\uff1a\n]\s*\S", _text(label).strip()))


def _cut_guidance(place: Place) -> None:
    """Cut a label's paragraph short at the first colon or new line after the heading, or else where its bold ends."""
    for control in select(place.label, ".//w:sdt"):
        _unwrap(control)
    pieces, text = select(place.label, _WORDS), _text(place.label)
    ends = [found.end() for found in regex.finditer(r"[:\uff1a]|(?=\n|_{3}| [-\u2013\u2014] )", text)]
    bold = "".join(select(place.label, f"w:r[w:rPr/w:b{_ON}]/w:t/text()"))
    ends += [len(bold)] if text.startswith(bold) else []
    left = next((end for end in ends if name_of(text[:end]).startswith(place.heading)), len(text))
    for piece in pieces:
        size = len(_text_of(piece))
        if left <= 0:
            replace_element(piece)
        elif left < size:
            piece.text = _text_of(piece)[:left]
        left -= size


def _unwrap(control: Element) -> None:
    """Put a content control's content in its place."""
    replace_element(control, *select(control, "w:sdtContent/*"))
