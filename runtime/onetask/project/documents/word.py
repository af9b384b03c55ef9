"""Reads a Word file as markdown, with its tracked changes accepted.

Mammoth converts it. What mammoth would drop or misread is first rewritten, in the XML, as plain text or a mark.
"""

from __future__ import annotations

import io
import re

import mammoth
from lxml import etree

from onetask.project.documents.markdown import as_markdown, labelled
from onetask.project.documents.objects import chart_or_diagram, equations_in_tex
from onetask.project.documents.package import Element, Package, local_name, replace, select, tag, value
from onetask.project.documents.reading import Reading, aside, left_out, picture
from onetask.project.documents.symbols import in_unicode, is_symbol_font
from onetask.project.documents.word_styles import Numbering, Styles, direct_format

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
            self._mend_text(root)
            self._mend_fields(root)
            for graphic in reversed(list(root.iter(tag("w:drawing"), tag("w:pict"), tag("w:object")))):
                replace(graphic, *self._describe(name, graphic))
            self._number(root)
        margins = []
        for margin in filter(None, map(_MARGIN.fullmatch, package.names)):
            self._mend_text(root := package.xml(margin[0]))
            if re.search(r"[^\W\d]", words := _words(root)):
                margins.append(f"[{margin[1]}: {words}]")
        body, is_renumbered = as_markdown(mammoth.convert_to_html(io.BytesIO(package.saved())).value)
        return Reading("\n\n".join([body, *dict.fromkeys(margins)]), self._is_corrected or is_renumbered)

    def _mend_text(self, root: Element) -> None:
        # Markdown has no tall cell, and with `vMerge` the row below would slide sideways.
        for unread in select(root, ".//*[self::w:del or self::w:moveFrom][*] | .//w:vMerge | .//w:rt | .//w:rubyPr"):
            replace(unread)
        etree.strip_tags(root, *map(tag, ("w:dir", "w:bdo", "w:fldSimple", "w:moveTo", "w:ruby", "w:rubyBase")))
        equations = select(root, ".//m:oMath[not(ancestor::m:oMath)]")
        for run in select(root, ".//w:r[not(ancestor::m:oMath)]"):
            self._mend_run(run)
        for equation, tex in zip(equations, equations_in_tex(equations), strict=True):
            replace(equation, _element("w:r", _text(tex)))
        etree.strip_elements(root, tag("m:oMathParaPr"))
        etree.strip_tags(root, tag("m:oMathPara"))
        for line_end in root.iter(tag("w:cr"), tag("w:ptab")):
            line_end.tag = tag("w:br" if local_name(line_end) == "cr" else "w:tab")

    def _mend_run(self, run: Element) -> None:
        format_, texts = self._styles.format_of(run), run.findall(tag("w:t"))
        for symbol in run.findall(tag("w:sym")):
            letter, font = chr(int(value(symbol, "@w:char", "FFFD"), 16)), value(symbol, "@w:font")
            self._is_corrected |= not is_symbol_font(font) and letter < "\ue000"
            replace(symbol, _text(in_unicode(letter, font)))
        for text in texts:
            shown = in_unicode(text.text or "", format_.get("font", ""))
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

    def _mend_fields(self, root: Element) -> None:
        """Writes out comments, the choices made in drop-down lists, and marks for what fields draw."""
        comments = {value(one, "@w:id"): one for one in self._package.xml(self._parts.get("comments"))}
        for reference in select(root, ".//w:commentReference"):
            words = _words(comments[key]) if (key := value(reference, "@w:id")) in comments else ""
            replace(reference, _text(f" {aside('comment', words)}" if words else ""))
        for choices in select(root, ".//w:fldChar/w:ffData/w:ddList"):
            chosen = int(value(choices, "w:result/@w:val") or value(choices, "w:default/@w:val", "0"))
            for entry in select(choices, "w:listEntry/@w:val")[chosen : chosen + 1]:
                select(choices, "ancestor::w:fldChar")[0].addprevious(_text(entry))
                self._is_corrected = True
        for code in select(root, ".//w:instrText"):
            if re.match(r"\s*(?i:EQ)\b", code.text or ""):
                code.addprevious(_text(left_out("equation")))
            elif symbol := re.match(r'\s*SYMBOL (\d{1,3}) .*?\\f "([^"]+)"', code.text or ""):
                code.addprevious(_text(in_unicode(chr(int(symbol[1])), symbol[2])))
                self._is_corrected = True
        for inserted in select(root, ".//w:altChunk"):
            replace(inserted, _element("w:p", _element("w:r", _text(left_out("embedded object")))))

    def _describe(self, part: str, graphic: Element) -> list[Element]:
        """Returns what stands in a run for a picture, chart, diagram, shape, text box or embedded object."""
        if local_name(graphic) == "object":
            is_equation = "Equation" in value(graphic, ".//@ProgID")
            return [_text(left_out("equation" if is_equation else "embedded object"))]
        if mark := chart_or_diagram(self._package, part, graphic):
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
                paragraph.insert(1, _element("w:r", _text(labelled(label))))


def _choose_alternatives(root: Element) -> None:
    """Word may save a thing twice, the second time for older readers. One copy is kept: that one, if it is there."""
    for both in reversed(select(root, ".//mc:AlternateContent")):
        is_chart = select(both, "mc:Choice//a:graphicData/*[local-name() = 'chart']")
        replace(both, *((not is_chart and select(both, "mc:Fallback/*")) or select(both, "mc:Choice[1]/*")))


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
