"""Reads a PowerPoint file as markdown: each slide's text, tables and speaker's notes.

Pandoc is not used for the slides, as it drops notes and grouped shapes, and writes 10³ as "10 3".
"""

from collections.abc import Iterator
from html import escape

from onetask.project.documents import SLIDE_THEME, Reading, aside, left_out, office, picture
from onetask.project.documents.office import Element, Package, in_unicode, local_name, select, tag, value

_PLACEHOLDER = "p:nvSpPr/p:nvPr/p:ph"
_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_NUMBER_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def read(raw: bytes) -> Reading:
    package, main = Package(raw), "ppt/presentation.xml"
    parts = package.related(main, by="Id")
    names = [parts[key] for key in select(package.xml(main), "p:sldIdLst/p:sldId/@r:id")]
    notes = {name: package.related(name, by="Type").get("notesSlide") for name in names}
    equations = [one for name in (*names, *notes.values()) for one in package.xml(name).iter(tag("m:oMath"))]
    tex = dict(zip(equations, office.equations_in_tex(equations), strict=True))
    slides = (_Slide(package, name, tex).html(number, notes[name]) for number, name in enumerate(names, 1))
    return Reading(office.as_markdown("".join(slides))[0], is_corrected=True, when_empty=SLIDE_THEME)


class _Slide:
    def __init__(self, package: Package, name: str, tex: dict[Element, str]) -> None:
        self._package, self._name, self._tex = package, name, tex
        self._related = package.related(name, by="Type")

    def html(self, number: int, notes_part: str | None) -> str:
        root = self._package.xml(self._name)
        if root.get("show") in ("0", "false"):
            return f"<p>[slide {number}] {left_out('hidden text')}</p>"
        shapes = "".join(self._shapes(select(root, "p:cSld/p:spTree/*")))
        notes = select(self._package.xml(notes_part), f".//p:sp[{_PLACEHOLDER}/@type = 'body']/p:txBody/a:p")
        spoken = "".join(f"<p>{self._line(one)}</p>" for one in notes) if any(map(self._line, notes)) else ""
        comments = select(self._package.xml(self._related.get("comments")), ".//p:text/text() | .//a:t/text()")
        remarks = "".join(f"<p>{escape(aside('comment', one))}</p>" for one in comments)
        return f"<p>[slide {number}]</p>{shapes}{spoken and '<p>[notes]</p>'}{spoken}{remarks}"

    def _shapes(self, shapes: list[Element]) -> Iterator[str]:
        for shape in shapes:
            kind, description = local_name(shape), value(shape, "*/p:cNvPr/@descr")
            if value(shape, "*/p:cNvPr/@hidden") in ("1", "true"):
                yield f"<p>{left_out('hidden text')}</p>" if select(shape, ".//a:t") else ""
            elif kind in ("grpSp", "AlternateContent"):
                yield from self._shapes(select(shape, "p:* | mc:Choice[1]/*"))
            elif kind == "graphicFrame":
                yield self._frame(shape)
            elif kind == "pic" or select(shape, "p:spPr/a:blipFill"):
                yield f"<p>{escape(picture(description))}</p>{self._text(shape)}"
            elif kind in ("sp", "cxnSp", "contentPart"):
                is_for_text = select(shape, f"{_PLACEHOLDER} | p:nvSpPr/p:cNvSpPr/@txBox")
                yield self._text(shape) or ("" if is_for_text else escape(left_out("drawing", description)))

    def _frame(self, frame: Element) -> str:
        if rows := select(frame, ".//a:tbl/a:tr"):
            return office.html_table(map(self._text, select(row, "a:tc")) for row in rows)
        mark = office.chart_or_diagram(self._package, self._name, frame) or left_out("embedded object")
        return f"<p>{escape(mark)}</p>"

    def _text(self, shape: Element) -> str:
        role, lines = value(shape, f"{_PLACEHOLDER}/@type"), []
        counts: dict[int, int] = {}
        styles: dict[int, list[Element]] = {}
        for paragraph in [] if role == "sldNum" else select(shape, "*[local-name() = 'txBody']/a:p"):
            if not (line := self._line(paragraph)).strip():
                continue
            depth = min(int(value(paragraph, "a:pPr/@lvl", "0")), 8)
            if depth not in styles:
                styles[depth] = self._level_styles(shape, depth)
            bullet = _bullet([*select(paragraph, "a:pPr"), *styles[depth]])
            label = _count(counts, depth, bullet)
            if role in ("title", "ctrTitle"):
                lines.append(f"<h2>{line}</h2>")
            elif bullet is None and not depth:
                lines.append(f"<p>{line}</p>")
            else:
                lines.append(f"{'<ul>' * (depth + 1)}<li>{label}{line}</li>{'</ul>' * (depth + 1)}")
        html = "".join(lines)
        while "</ul><ul>" in html:
            html = html.replace("</ul><ul>", "")
        return html.replace("</li><ul>", "<ul>").replace("</ul><li>", "</ul></li><li>")

    def _level_styles(self, shape: Element, depth: int) -> list[Element]:
        """Returns the formats that the shape, the layout and the master give to paragraphs at that depth."""
        level = f"a:lvl{depth + 1}pPr"
        holders = select(shape, f"*/a:lstStyle/{level}")
        if index := value(shape, f"{_PLACEHOLDER}[not(@type) or @type = 'body']/@idx"):
            layout = self._related.get("slideLayout", "")
            master = self._package.related(layout, by="Type").get("slideMaster")
            models = select(self._package.xml(layout), f".//p:sp[{_PLACEHOLDER}/@idx]")
            for model in (one for one in models if value(one, f"{_PLACEHOLDER}/@idx") == index):
                holders += select(model, f"*/a:lstStyle/{level}")
            holders += select(self._package.xml(master), f"p:txStyles/p:bodyStyle/{level}")
        return holders

    def _line(self, paragraph: Element) -> str:
        pieces = []
        for piece in select(paragraph, "a:r | a:fld | a:br | .//m:oMath"):
            if piece in self._tex or local_name(piece) == "br":
                pieces.append(escape(self._tex[piece]) if piece in self._tex else "<br>")
                continue
            text = in_unicode(value(piece, "a:t/text()"), value(piece, "a:rPr/a:latin/@typeface"))
            symbols = value(piece, "a:rPr/a:sym/@typeface")
            text = "".join(in_unicode(letter, symbols) if letter >= "\uf000" else letter for letter in text)
            rise = float(value(piece, "a:rPr/@baseline", "0").rstrip("%"))
            is_struck = value(piece, "a:rPr/@strike", "noStrike") != "noStrike"
            pieces.append(office.wrapped(escape(text), sup=rise > 0, sub=rise < 0, s=is_struck))
        return "".join(pieces)


def _bullet(formats: list[Element]) -> Element | None:
    """Returns the bullet or number that the first format to name one gives."""
    found = [one for holder in formats for one in select(holder, "a:buNone | a:buAutoNum | a:buChar | a:buBlip")]
    return found[0] if found and local_name(found[0]) != "buNone" else None


def _count(counts: dict[int, int], depth: int, bullet: Element | None) -> str:
    """Counts a paragraph, and returns its label if it is numbered. Any other paragraph ends the count at its depth."""
    style = value(bullet, "self::a:buAutoNum/@type")
    for ended in [at for at in counts if at > depth or (at == depth and not style)]:
        del counts[ended]
    if not style:
        return ""
    counts[depth] = counts.get(depth, -1) + 1
    number = office.numeral(int(value(bullet, "@startAt", "1")) + counts[depth], _NUMBER_STYLES.get(style[:7], ""))
    pattern = next((one for end, one in _NUMBER_PATTERNS.items() if style.endswith(end)), "{}.")
    return office.labelled(pattern.format(number))
