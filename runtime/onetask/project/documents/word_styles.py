"""Works out what Word's styles and automatic numbering make of a paragraph or a run."""

from __future__ import annotations

import re
from collections import defaultdict

from onetask.project.documents.numerals import numeral
from onetask.project.documents.package import Element, local_name, select, tag, value

_VALUE = tag("w:val")


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get(tag("w:styleId"), ""): style for style in part.iter(tag("w:style"))}
        self._formats: dict[str, dict[str, str]] = {}

    def chain(self, name: str) -> dict[str, Element]:
        """Returns a style and those that it is based on, the nearest first."""
        found: dict[str, Element] = {}
        while name in self._styles and name not in found:
            found[name] = self._styles[name]
            name = value(found[name], "w:basedOn/@w:val")
        return found

    def format_of(self, run: Element) -> dict[str, str]:
        """Returns a run's formatting, such as `{"strike": "1"}`, with what it inherits from styles."""
        own = direct_format(run)
        paragraph_style = value(run, "ancestor::w:p[1]/w:pPr/w:pStyle/@w:val")
        return self._inherited(paragraph_style) | self._inherited(own.get("rStyle", "")) | own

    def _inherited(self, name: str) -> dict[str, str]:
        if name not in self._formats:
            styles = reversed(self.chain(name).values())
            self._formats[name] = {key: one for style in styles for key, one in direct_format(style).items()}
        return self._formats[name]


def direct_format(element: Element) -> dict[str, str]:
    """Returns the formatting that a run or a style sets itself. What it switches off has an empty value."""
    found = {}
    for setting in element.iterfind(f"{tag('w:rPr')}/*"):
        name, said = local_name(setting), setting.get(_VALUE, "1")
        if name != "rFonts":
            found[name] = "" if said in ("0", "false", "off", "baseline") else said
        elif font := value(setting, "@w:asciiTheme") or value(setting, "@w:ascii") or value(setting, "@w:hAnsi"):
            found["font"] = font
    return found


class Numbering:
    """Counts numbered paragraphs, which must be given in the document's order."""

    def __init__(self, part: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {value(one, "@w:numId"): one for one in select(part, "w:num")}
        self._definitions = {value(one, "@w:abstractNumId"): one for one in select(part, "w:abstractNum")}
        self._levels: dict[str, dict[int, Element]] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)  # lists with one definition count together
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element) -> str | None:
        """Returns what Word shows before this paragraph, such as "4.NF.A.3", or None for a bullet or plain text."""
        name, depth = self._place(paragraph)
        if depth not in (levels := self._levels_of(name)):
            return None
        counts = self._count(name, depth)
        if value(levels[depth], "w:numFmt/@w:val") == "bullet":
            return None

        def number(found: re.Match[str]) -> str:
            level = levels.get(at := int(found[1]) - 1)
            style = value(level, ".//w:numFmt/@w:val")
            if style == "custom":
                style = value(level, ".//mc:Fallback/w:numFmt/@w:val")
            is_legal = select(levels[depth], "w:isLgl[not(@w:val = '0')]") and style != "decimalZero"
            return numeral(counts.get(at, 1), "decimal" if is_legal else style)

        pattern = value(levels[depth], "w:lvlText/@w:val")
        return re.sub(r"%([1-9])", number, pattern).strip()

    def _place(self, paragraph: Element) -> tuple[str, int]:
        """Returns the paragraph's list and its depth in it, either of which its style may give."""
        styles = self._styles.chain(value(paragraph, "w:pPr/w:pStyle/@w:val"))
        names, depths = (
            [found for one in (paragraph, *styles.values()) for found in select(one, f"w:pPr/w:numPr/w:{key}/@w:val")]
            for key in ("numId", "ilvl")
        )
        if not names:
            return "", 0
        linked = {value(level, "w:pStyle/@w:val"): depth for depth, level in self._levels_of(names[0]).items()}
        return names[0], int(depths[0]) if depths else next((linked[one] for one in styles if one in linked), 0)

    def _definition(self, name: str) -> str:
        own = value(self._lists.get(name), "w:abstractNumId/@w:val")
        for style in self._styles.chain(value(self._definitions.get(own), "w:numStyleLink/@w:val")).values():
            return value(self._lists.get(value(style, "w:pPr/w:numPr/w:numId/@w:val")), "w:abstractNumId/@w:val", own)
        return own

    def _levels_of(self, name: str) -> dict[int, Element]:
        if name not in self._levels:
            holders = (self._definitions.get(self._definition(name)), self._lists.get(name))
            levels = (level for one in holders if one is not None for level in one.iter(tag("w:lvl")))
            self._levels[name] = {int(value(level, "@w:ilvl", "0")): level for level in levels}
        return self._levels[name]

    def _count(self, name: str, depth: int) -> dict[int, int]:
        levels, counts = self._levels_of(name), self._counts[self._definition(name)]
        for at in (at for at in levels if at <= depth):
            restart = value(self._lists[name], f"w:lvlOverride[@w:ilvl = {at}]/w:startOverride/@w:val")
            if at not in counts or (restart and at == depth and (name, at) not in self._begun):
                counts[at] = int(restart or value(levels[at], "w:start/@w:val", "1"))
            elif at == depth:
                counts[at] += 1
        self._begun.add((name, depth))
        for at in [at for at in counts if at > depth]:
            if depth < int(value(levels.get(at), "w:lvlRestart/@w:val", str(at))):
                del counts[at]
        return counts
