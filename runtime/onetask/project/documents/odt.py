"""Reads an OpenDocument text file as markdown, with its tracked changes accepted.

Pandoc is used only for the equations, as it drops lists' prefixes and the text in shapes, and reads hidden text.
"""

import re
from html import escape

from lxml import etree

from onetask.project.documents import RESAVE_HINT, Reading, Unreadable, aside, left_out, office, picture
from onetask.project.documents.office import Element, Package, in_unicode, local_name, select, tag, value

_NUMBER_STYLES = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class Styles:
    def __init__(self, *parts: Element) -> None:
        def named(path: str) -> dict[str, Element]:
            return {value(one, "@style:name"): one for part in parts for one in select(part, path)}

        self._styles, self._fonts = named("*/style:style"), named("*/style:font-face")
        self.lists = named("*/text:list-style")
        self.outline = next(iter(named("*/text:outline-style").values()), None)

    def chain(self, element: Element) -> list[Element]:
        name = value(element, "@text:style-name")
        return list(office.style_chain(self._styles, name, "@style:parent-style-name").values())

    def format_of(self, element: Element) -> dict[str, str]:
        """Returns the text properties that an element's style sets, without their prefixes, and its `font`."""
        holders = [one for style in reversed(self.chain(element)) for one in select(style, "style:text-properties")]
        found = {key.rpartition("}")[2]: one for holder in (*holders, element) for key, one in holder.items()}
        if font := found.get("font-name") or found.get("font-family"):
            found["font"] = value(self._fonts.get(font), "@svg:font-family", font)
        return found


class Numbering:
    """Counts numbered paragraphs and headings, which must be given in the document's order."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._counts: dict[Element | str, dict[int, int]] = {}  # by list, by its id and by its style

    def next_label(self, paragraph: Element) -> str:
        """Returns what is shown before this paragraph, such as "Unit 3", if it is numbered."""
        lists = select(paragraph, "parent::text:list-item/ancestor::text:list")
        earlier = select(paragraph, "preceding-sibling::*[1][not(self::text:number or self::text:soft-page-break)]")
        if lists and not earlier:
            inherited = [value(one, "@style:list-style-name") for one in self._styles.chain(paragraph)]
            name = next(filter(None, [*(value(one, "@text:style-name") for one in reversed(lists)), *inherited]), "")
            style, counts, depth = self._styles.lists.get(name), self._counts_of(lists[0], name), len(lists)
        elif not lists and local_name(paragraph) == "h" and value(paragraph, "@text:is-list-header") != "true":
            style, counts = self._styles.outline, self._counts.setdefault("outline", {})
            depth = min(int(value(paragraph, "@text:outline-level", "1")), 10)
        else:
            return ""
        levels = {int(value(one, "@text:level", "0")): one for one in ([] if style is None else style)}
        for at in range(1, depth + 1):
            start = int(value(levels.get(at), "@text:start-value", "1"))
            counts[at] = counts[at] + (at == depth) if at in counts else start
        counts[depth] = int(value(paragraph, "(. | parent::text:list-item)/@text:start-value") or counts[depth])
        for at in [at for at in counts if at > depth]:
            del counts[at]
        return _label(levels, counts, depth)

    def _counts_of(self, outermost: Element, style: str) -> dict[int, int]:
        if outermost not in self._counts:
            goes_on = value(outermost, "@text:continue-numbering") == "true"
            earlier = value(outermost, "@text:continue-list") or (f"style {style}" if goes_on else "")
            counts = self._counts.get(earlier, {}) if earlier else {}
            self._counts |= dict.fromkeys((outermost, value(outermost, "@xml:id"), f"style {style}"), counts)
        return self._counts[outermost]


def _label(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    level = levels.get(depth)
    if level is None or local_name(level) not in ("list-level-style-number", "outline-level-style"):
        return ""
    numbers = {
        at: office.numeral(count, _NUMBER_STYLES.get(value(levels.get(at), "@style:num-format"), ""))
        for at, count in counts.items()
    }
    if pattern := value(level, "@*[local-name() = 'num-list-format']"):  # LibreOffice's own, such as "%1%-%2%)"
        for at, number in numbers.items():
            pattern = pattern.replace(f"%{at}%", number)
        return pattern.strip()
    shown = [numbers[at] for at in sorted(numbers)][-int(value(level, "@text:display-levels", "1")) :]
    prefix, suffix = value(level, "@style:num-prefix"), value(level, "@style:num-suffix")
    return f"{prefix}{'.'.join(filter(None, shown))}{suffix}".strip()


_FIXED = {"s": " ", "tab": " ", "line-break": "<br>", "hidden-text": left_out("hidden text")}
_FIXED |= dict.fromkeys(("tracked-changes", "number", "ruby-text", "forms", "title", "desc", "note-citation"), "")
_MOST_REPEATS = 100


def read(raw: bytes) -> Reading:
    package = Package(raw)
    if select(package.xml("META-INF/manifest.xml"), ".//*[local-name() = 'encryption-data']"):
        raise Unreadable("is locked with a password", RESAVE_HINT)
    if not select(package.xml("content.xml"), "office:body/office:text"):
        raise Unreadable("is an OpenDocument file, but not a text document", RESAVE_HINT)
    return Reading(_TextFile(package).markdown(), is_corrected=True)


class _TextFile:
    def __init__(self, package: Package) -> None:
        self._package, self._content = package, package.xml("content.xml")
        self._styles = Styles(package.xml("styles.xml"), self._content)
        self._numbering = Numbering(self._styles)
        self._notes: list[str] = []
        objects = {one: self._embedded(one) for one in self._content.iter(tag("draw:object"))}
        maths = {one: root for one, root in objects.items() if local_name(root) == "math"}
        page = "".join(f"<p>={_mathml(root)}</p>" for root in maths.values())
        self._tex = dict(zip(maths, office.tex_of_paragraphs(page.encode(), "html") if page else [], strict=True))

    def markdown(self) -> str:
        body = "".join(self._inner(one, {}) for one in select(self._content, "office:body/office:text"))
        margins = select(self._package.xml("styles.xml"), ".//style:master-page/*[text:p]")
        texts = {" ".join(select(one, ".//text()")): local_name(one).partition("-")[0] for one in margins}
        asides = [escape(aside(kind, words)) for words, kind in texts.items() if re.search(r"[^\W\d]", words)]
        return office.as_markdown(body + "".join(f"<div>{one}</div>" for one in (*self._notes, *asides)))[0]

    def _inner(self, element: Element, format_: dict[str, str]) -> str:
        parts = (self._html(child, format_) + _styled(child.tail, format_) for child in element)
        return _styled(element.text, format_) + "".join(parts)

    def _html(self, element: Element, format_: dict[str, str]) -> str:
        kind = local_name(element)
        if kind in _FIXED or kind.endswith("-source"):
            return _FIXED.get(kind, "")
        if office.NAMESPACES["draw"] in str(element.tag) and kind not in ("a", "g", "text-box"):
            return self._graphic(element)
        format_ = format_ | self._styles.format_of(element)
        if format_.get("display") == "none":
            return left_out("hidden text") if select(element, ".//text()") else ""
        if kind in ("p", "h"):
            return self._paragraph(element, format_)
        if kind == "table":
            rows = select(element, "table:table-row | */table:table-row")
            return office.html_table([cell for one in row for cell in self._cells(one)] for row in rows)
        if kind == "annotation":
            return escape(aside("comment", " ".join(select(element, "text:p//text()"))))
        if kind == "note":
            mark = f"[^{len(self._notes) + 1}]"
            self._notes.append(f"{mark}: {re.sub('</?p>', ' ', self._inner(element, {}))}")
            return mark
        inner = self._inner(element, format_)
        if kind == "a":
            return f'<a href="{escape(value(element, "@xlink:href"))}">{inner}</a>'
        is_listed = kind in ("list", "list-item") and "<p>" in inner  # numbered headings are saved as a list too
        return office.wrapped(inner, ul=is_listed and kind == "list", li=is_listed and kind == "list-item")

    def _paragraph(self, paragraph: Element, format_: dict[str, str]) -> str:
        label, inner = self._numbering.next_label(paragraph), self._inner(paragraph, format_)
        name = f"h{min(int(value(paragraph, '@text:outline-level', '1')), 6)}" if local_name(paragraph) == "h" else "p"
        return f"<{name}>{office.labelled(escape(label)) if label and inner else ''}{inner}</{name}>"

    def _cells(self, cell: Element) -> list[str]:
        return [self._inner(cell, {})] * min(int(value(cell, "@table:number-columns-repeated", "1")), _MOST_REPEATS)

    def _graphic(self, graphic: Element) -> str:
        description = value(graphic, "svg:desc/text()") or value(graphic, "svg:title/text()")
        for embedded in select(graphic, "draw:object | draw:object-ole | draw:plugin"):
            is_chart = select(self._embedded(embedded), ".//office:chart")
            return escape(self._tex.get(embedded) or left_out("chart" if is_chart else "embedded object"))
        if select(graphic, "draw:image"):
            return escape(picture(description))
        if local_name(graphic) == "control":
            return escape(self._control(value(graphic, "@draw:control")))
        inner = "".join(self._html(one, {}) for one in select(graphic, "draw:text-box | text:*"))
        return inner if re.sub("</?p>", "", inner).strip() else escape(left_out("drawing", description))

    def _control(self, name: str) -> str:
        """Returns a form control's tick or typed value."""
        for control in select(self._content, ".//office:forms//*[@*[local-name() = 'id']]"):
            said = {key.rpartition("}")[2]: one for key, one in control.items()}
            if said["id"] == name and local_name(control) in ("checkbox", "radio"):
                is_ticked = said.get("current-state") == "checked" or said.get("current-selected") == "true"
                return f"{'[x]' if is_ticked else '[ ]'} {said.get('label', '')}"
            if said["id"] == name and said.get("current-value"):
                return aside("typed in", said["current-value"])
        return left_out("form")

    def _embedded(self, reference: Element) -> Element:
        folder = value(reference, "@xlink:href").removeprefix("./").rstrip("/")
        return reference[0] if len(reference) else self._package.xml(f"{folder}/content.xml")


def _styled(text: str | None, format_: dict[str, str]) -> str:
    place = (format_.get("text-position") or "0").split()[0].rstrip("%")
    rise = {"super": 1, "sub": -1}.get(place) or float(place)
    is_struck = format_.get("text-line-through-style", "none") != "none"
    shown = escape(in_unicode(re.sub(r"\s*\n\s*", " ", text or ""), format_.get("font", "")))
    return office.wrapped(shown, sup=rise > 0, sub=rise < 0, s=is_struck)


def _mathml(root: Element) -> str:
    """Returns MathML as HTML has it, with no prefixes."""
    for element in root.iter():
        element.tag = local_name(element)
    etree.strip_elements(root, "annotation")
    return etree.tostring(root, encoding="unicode", with_tail=False)
