"""Reads a Word file as markdown, with its tracked changes accepted.

Mammoth converts it. What mammoth would drop or misread is first rewritten, in the XML, as plain text or a mark.
"""

import io
import re
from collections import defaultdict

import mammoth
from lxml import etree

from onetask.project.documents import WORD_TEMPLATE, Reading, aside, left_out, office, picture
from onetask.project.documents.office import Element, Package, local_name, replace_element, select, tag, value


class Styles:
    def __init__(self, part: Element) -> None:
        self._styles = {style.get(tag("w:styleId"), ""): style for style in part.iter(tag("w:style"))}
        self._formats: dict[str, dict[str, str]] = {}

    def chain(self, name: str) -> dict[str, Element]:
        return office.style_chain(self._styles, name, "w:basedOn/@w:val")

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
        name, said = local_name(setting), setting.get(tag("w:val"), "1")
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
            return office.numeral(counts.get(at, 1), "decimal" if is_legal else style)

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


_MARGIN = re.compile(r"word/(header|footer)\d*\.xml")
_PLAIN_TEXT_BOX = "parent::v:textbox/parent::*[self::v:shape or self::v:rect or self::v:roundrect]"
_REMOVED_PARAGRAPH = "w:pPr/w:rPr[w:del or w:moveFrom] | ancestor::w:tr/w:trPr/w:del"
_RAISED = 4  # in half points


def read(raw: bytes) -> Reading:
    return _WordFile(Package(raw)).read()


class _WordFile:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.related("", by="Type").get("officeDocument", "word/document.xml")
        self._parts = package.related(self._main, by="Type")
        self._styles = Styles(package.xml(self._parts.get("styles", "word/styles.xml")))
        self._is_corrected = False

    def read(self) -> Reading:
        package, notes = self._package, [self._parts[kind] for kind in ("footnotes", "endnotes") if kind in self._parts]
        for name in (self._main, *notes):
            root = package.xml(name)
            _choose_alternatives(root)
            self._rewrite_text(root)
            self._rewrite_fields(root)
            for graphic in reversed(list(root.iter(tag("w:drawing"), tag("w:pict"), tag("w:object")))):
                replace_element(graphic, *self._describe(name, graphic))
            self._number(root)
        margins = []
        for margin in filter(None, map(_MARGIN.fullmatch, package.names)):
            self._rewrite_text(root := package.xml(margin[0]))
            if re.search(r"[^\W\d]", words := _words(root)):
                margins.append(f"[{margin[1]}: {words}]")
        body, is_renumbered = office.as_markdown(mammoth.convert_to_html(io.BytesIO(package.saved())).value)
        text = "\n\n".join([body, *dict.fromkeys(margins)])
        is_template = select(package.xml("[Content_Types].xml"), "*[contains(@ContentType, '.template.main')]")
        return Reading(text, self._is_corrected or is_renumbered, when_empty=WORD_TEMPLATE if is_template else "")

    def _rewrite_text(self, root: Element) -> None:
        # Markdown has no tall cell, and with `vMerge` the row below would slide sideways.
        for unread in select(root, ".//*[self::w:del or self::w:moveFrom][*] | .//w:vMerge | .//w:rt | .//w:rubyPr"):
            replace_element(unread)
        etree.strip_tags(root, *map(tag, ("w:dir", "w:bdo", "w:fldSimple", "w:moveTo", "w:ruby", "w:rubyBase")))
        equations = select(root, ".//m:oMath[not(ancestor::m:oMath)]")
        for run in select(root, ".//w:r[not(ancestor::m:oMath)]"):
            self._rewrite_run(run)
        for equation, tex in zip(equations, office.equations_in_tex(equations), strict=True):
            replace_element(equation, _element("w:r", _text(tex)))
        etree.strip_elements(root, tag("m:oMathParaPr"))
        etree.strip_tags(root, tag("m:oMathPara"))
        for line_end in root.iter(tag("w:cr"), tag("w:ptab")):
            line_end.tag = tag("w:br" if local_name(line_end) == "cr" else "w:tab")

    def _rewrite_run(self, run: Element) -> None:
        format_, texts = self._styles.format_of(run), run.findall(tag("w:t"))
        for symbol in run.findall(tag("w:sym")):
            letter, font = chr(int(value(symbol, "@w:char", "FFFD"), 16)), value(symbol, "@w:font")
            self._is_corrected |= not office.is_symbol_font(font) and letter < "\ue000"
            replace_element(symbol, _text(office.in_unicode(letter, font)))
        for text in texts:
            shown = office.in_unicode(text.text or "", format_.get("font", ""))
            self._is_corrected |= shown != (text.text or "")
            text.text = shown
        if not (words := "".join(select(run, "w:t/text()")).strip()):
            return
        if format_.get("vanish"):
            run[:] = [_text(left_out("hidden text"))]
            self._is_corrected = True
            return
        own, rise = direct_format(run), format_.get("position", "")
        if (format_.get("dstrike") or format_.get("strike")) and not own.get("strike"):
            _set_format(run, "w:strike", "1")
            self._is_corrected = True
        place = format_.get("vertAlign")
        if re.fullmatch(r"-?\d+", rise) and abs(int(rise)) >= _RAISED and re.fullmatch(r"\W?\d{1,3}\W?|\w", words):
            place = place or ("superscript" if int(rise) > 0 else "subscript")
        if place and not own.get("vertAlign"):
            _set_format(run, "w:vertAlign", place)
            self._is_corrected |= any(map(str.isdigit, words))

    def _rewrite_fields(self, root: Element) -> None:
        """Writes out comments, the choices made in drop-down lists, and marks for what fields draw."""
        comments = {value(one, "@w:id"): one for one in self._package.xml(self._parts.get("comments"))}
        for reference in select(root, ".//w:commentReference"):
            words = _words(comments[key]) if (key := value(reference, "@w:id")) in comments else ""
            replace_element(reference, _text(f" {aside('comment', words)}" if words else ""))
        for choices in select(root, ".//w:fldChar/w:ffData/w:ddList"):
            chosen = int(value(choices, "w:result/@w:val") or value(choices, "w:default/@w:val", "0"))
            for entry in select(choices, "w:listEntry/@w:val")[chosen : chosen + 1]:
                select(choices, "ancestor::w:fldChar")[0].addprevious(_text(entry))
                self._is_corrected = True
        for code in select(root, ".//w:instrText"):
            if re.match(r"\s*(?i:EQ)\b", code.text or ""):
                code.addprevious(_text(left_out("equation")))
            elif symbol := re.match(r'\s*SYMBOL (\d{1,3}) .*?\\f "([^"]+)"', code.text or ""):
                code.addprevious(_text(office.in_unicode(chr(int(symbol[1])), symbol[2])))
                self._is_corrected = True
        for inserted in select(root, ".//w:altChunk"):
            replace_element(inserted, _element("w:p", _element("w:r", _text(left_out("embedded object")))))

    def _describe(self, part: str, graphic: Element) -> list[Element]:
        """Returns what stands in a run for a picture, chart, diagram, shape, text box or embedded object."""
        if local_name(graphic) == "object":
            is_equation = "Equation" in value(graphic, ".//@ProgID")
            return [_text(left_out("equation" if is_equation else "embedded object"))]
        if mark := office.chart_or_diagram(self._package, part, graphic):
            self._is_corrected |= "it says" in mark
            return [_text(mark)]
        boxes = [box for box in select(graphic, ".//w:txbxContent") if select(box, ".//w:t")]
        word_art = select(graphic, ".//v:textpath/@string")
        self._is_corrected |= bool(word_art) or not all(select(box, _PLAIN_TEXT_BOX) for box in boxes)
        description = value(graphic, ".//wp:docPr/@descr").strip() or value(graphic, ".//@title | .//@o:title")
        marks = [*word_art, *(picture(description) for _ in select(graphic, ".//a:blip | .//v:imagedata"))]
        if not (marks or boxes or select(graphic, ".//@o:hr")):
            marks = [left_out("drawing", description)]
        return [*map(_text, marks), _element("w:pict", *boxes)]

    def _number(self, root: Element) -> None:
        numbering = Numbering(self._package.xml(self._parts.get("numbering", "word/numbering.xml")), self._styles)
        for paragraph in select(root, ".//w:p[w:pPr]"):
            for switched_off in select(paragraph, "w:pPr/w:numPr[w:numId/@w:val = '0' and not(w:ilvl)]"):
                switched_off.append(_element("w:ilvl", val="0"))  # or mammoth numbers it by its style
            if select(paragraph, _REMOVED_PARAGRAPH) or direct_format(paragraph[0]).get("vanish"):
                continue
            label = numbering.next_label(paragraph)
            if label is not None and select(paragraph, ".//w:t[normalize-space()]"):
                paragraph.insert(1, _element("w:r", _text(office.labelled(label))))


def _choose_alternatives(root: Element) -> None:
    """Word may save a thing twice, the second time for older readers. One copy is kept: that one, if it is there."""
    for both in reversed(select(root, ".//mc:AlternateContent")):
        is_chart = select(both, "mc:Choice//a:graphicData/*[local-name() = 'chart']")
        replace_element(both, *((not is_chart and select(both, "mc:Fallback/*")) or select(both, "mc:Choice[1]/*")))


def _element(name: str, *children: Element, val: str | None = None) -> Element:
    element = etree.Element(tag(name), {} if val is None else {tag("w:val"): val})
    element.extend(children)
    return element


def _text(words: str) -> Element:
    element = _element("w:t")
    element.text = words
    return element


def _set_format(run: Element, name: str, setting: str) -> None:
    if run.find(tag("w:rPr")) is None:
        run.insert(0, _element("w:rPr"))
    select(run, "w:rPr")[0].insert(0, _element(name, val=setting))


def _words(part: Element) -> str:
    pieces = (one.text or "" if one.tag == tag("w:t") else " " for one in part.iter(*map(tag, ("w:t", "w:tab", "w:p"))))
    return " ".join("".join(pieces).split())
