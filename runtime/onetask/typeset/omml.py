"""Writes MathML as the equations of Word and PowerPoint.

LibreOffice reads the signs in an equation as code of its own, and shows a red mark for pandoc's |x|, Na⁺ or aligned
lines. So a sign is marked as literal here, unless it stands between two terms.
"""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import takewhile
from xml.etree.ElementTree import Element

from onetask.typeset.mathml import APPLY, OVERLINE, SCRIPTS, UNDERLINE, accent_of, as_text, is_fence

_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_UNARY = set("+\u2212±")
_SIGNS = _UNARY | set("=<>\u00d7÷≤≥≠≈⋅")
_LARGE_OPERATORS = set("∑∏∫∬∭∮")
_QUOTABLE = str.maketrans({'"': "”", "\\": "\u2216", APPLY: "\u2009"})
_NOTHING = "\u200b"  # An empty place would be shown as a box to type in.
_HIDDEN_SIDES = dict.fromkeys(("hideTop", "hideBot", "hideLeft", "hideRight"), "1")
_STRIKES = {"updiagonalstrike": "strikeBLTR", "downdiagonalstrike": "strikeTLBR"}


def as_omml(root: Element) -> str:
    """Return an `<m:oMath>` element."""
    return f'<m:oMath xmlns:m="{_NAMESPACE}">{_row(root)}</m:oMath>'


def _row(nodes: Sequence[Element] | Element) -> str:
    return "".join(_parts(list(nodes))) or _literal(_NOTHING)


def _parts(nodes: list[Element]) -> Iterator[str]:
    at = 0
    while at < len(nodes):
        node, end = nodes[at], at + 1
        if node.tag in SCRIPTS and node[0].text in _LARGE_OPERATORS:  # It holds what follows, up to the next sign.
            terms = list(takewhile(lambda one: one.text not in _SIGNS, nodes[end:]))
            end += len(terms)
            yield _large_operator(node, terms)
        elif node.text in _SIGNS and node.tag != "mtext" and _has_its_terms(nodes, at):
            yield _run(node.text or "", '<m:sty m:val="p"/>')
        else:
            yield _element(node)
        at = end


def _has_its_terms(nodes: list[Element], at: int) -> bool:
    """True if a sign has a term after it, and one before it unless it is a plus or a minus."""
    is_followed = at + 1 < len(nodes) and nodes[at + 1].text not in _SIGNS - _UNARY
    return is_followed and (nodes[at].text in _UNARY or (at > 0 and nodes[at - 1].text not in _SIGNS))


def _token(node: Element) -> str:
    text = node.text or ""
    if node.tag == "mtext":
        return _run(text, "<m:nor/>")
    is_variable = len(text) == 1 and text.isalpha() and not node.get("mathvariant")
    is_number = text.replace(".", "", 1).isdecimal()
    is_brace = text in ("{", "}")  # LibreOffice would show a literal one with a backslash.
    return _run(text) if is_variable or is_number or is_brace else _literal(text)


def _element(node: Element) -> str:
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _token(node)
        case "mspace":
            ems, sixths = divmod(max(round(float(node.get("width", "0").removesuffix("em")) * 6), 0), 6)
            return _literal("\u2003" * ems + "\u2009" * sixths or _NOTHING)
        case "mfrac":
            return _made("f", {"type": "noBar"} if node.get("linethickness") == "0" else {}, num=node[:1], den=node[1:])
        case "msqrt":
            return _made("rad", {"degHide": "1"}, deg=None, e=node[:])
        case "mroot":
            return _made("rad", {}, deg=node[1:], e=node[:1])
        case "mphantom":
            return _made("phant", {"show": "0"}, e=node[:]) + _literal(_NOTHING)
        case "menclose":
            return _enclosure(node)
        case "mtable":
            return _matrix(node)
        case tag if tag in SCRIPTS:
            return _scripts(node)
    if len(node) > 1 and (is_fence(node[0]) or is_fence(node[-1])):
        opening, closing = ((one.text or "") if is_fence(one) else "" for one in (node[0], node[-1]))
        inside = node[bool(opening) : len(node) - bool(closing)]
        return _made("d", {"begChr": opening, "endChr": closing}, e=inside)
    return _row(node)


def _scripts(node: Element) -> str:
    base, first, last = node[:1], node[1:2], node[-1:]
    mark, side = accent_of(node), "top" if node.tag == "mover" else "bot"
    match node.tag:
        case "msub":
            return _made("sSub", {}, e=base, sub=first)
        case "msup":
            return _made("sSup", {}, e=base, sup=first)
        case "msubsup":
            return _made("sSubSup", {}, e=base, sub=first, sup=last)
        case "munderover":
            under = Element("munder")
            under.extend(node[:2])
            return _made("limUpp", {}, e=[under], lim=last)
    if mark in (OVERLINE, UNDERLINE):
        return _made("bar", {"pos": side}, e=base)
    if mark in ("⏞", "⏟"):
        return _made("groupChr", {"chr": mark, "pos": side, "vertJc": "bot" if side == "top" else "top"}, e=base)
    if mark and side == "top":
        return _made("acc", {"chr": mark}, e=base)
    return _made("limUpp" if side == "top" else "limLow", {}, e=base, lim=first)


def _large_operator(node: Element, terms: list[Element]) -> str:
    limits = {place: [limit] for place, limit in zip(SCRIPTS[node.tag], node[1:], strict=True)}
    settings = {"chr": node[0].text or "", "limLoc": "subSup" if node.tag.startswith("ms") else "undOvr"}
    settings |= {hide: "1" for place, hide in (("b", "subHide"), ("t", "supHide")) if place not in limits}
    return _made("nary", settings, sub=limits.get("b"), sup=limits.get("t"), e=terms)


def _enclosure(node: Element) -> str:
    strikes = {name: "1" for notation, name in _STRIKES.items() if notation in node.get("notation", "")}
    if not strikes and not as_text(node).strip():  # LibreOffice draws no frame, and the box to fill in would be lost.
        return _literal("☐")
    return _made("borderBox", _HIDDEN_SIDES | strikes if strikes else {}, e=node[:])


def _matrix(table: Element) -> str:
    widest = max(table, key=len, default=table)
    sides = (_settings({"count": "1", "mcJc": cell.get("columnalign", "center")}) for cell in widest)
    columns = "".join(f"<m:mc><m:mcPr>{side}</m:mcPr></m:mc>" for side in sides)
    gap = _settings({"cGpRule": "3", "cGp": "60"}) if any("class" in cell.attrib for cell in widest) else ""
    rows = ("".join(f"<m:e>{_row(cell)}</m:e>" for cell in (*row, *[()] * (len(widest) - len(row)))) for row in table)
    return f"<m:m><m:mPr>{gap}<m:mcs>{columns}</m:mcs></m:mPr>{''.join(f'<m:mr>{row}</m:mr>' for row in rows)}</m:m>"


def _made(tag: str, settings: dict[str, str], **places: list[Element] | None) -> str:
    """Return an element with its settings and its places, such as a fraction's two. A place that is None is hidden."""
    inside = "".join(f"<m:{name}>{'' if nodes is None else _row(nodes)}</m:{name}>" for name, nodes in places.items())
    return f"<m:{tag}>{f'<m:{tag}Pr>{_settings(settings)}</m:{tag}Pr>' if settings else ''}{inside}</m:{tag}>"


def _settings(settings: dict[str, str]) -> str:
    return "".join(f'<m:{name} m:val="{escape(value)}"/>' for name, value in settings.items())


def _literal(text: str) -> str:
    return _run(text, '<m:lit/><m:sty m:val="p"/>')


def _run(text: str, look: str = "") -> str:
    space = ' xml:space="preserve"' if " " in text else ""
    return f"<m:r>{look and f'<m:rPr>{look}</m:rPr>'}<m:t{space}>{escape(text.translate(_QUOTABLE))}</m:t></m:r>"
