"""Writes MathML as Typst maths.

Pandoc's own Typst uses names that Typst has dropped. Here every sign is written by its code point or within a string.
So whatever has MathML also prints, and nothing that a writer typed can become Typst code.
"""

import re
import unicodedata
from xml.etree.ElementTree import Element

from onetask.typeset.compiler import string
from onetask.typeset.mathml import APPLY, OVERLINE, SCRIPTS, UNDERLINE, accent_of, as_text, is_fence

_NO_SPACE = "/**/"  # Typst would print a space that stood beside a string.
_LINES = {OVERLINE: "overline", UNDERLINE: "underline", "⏞": "overbrace", "⏟": "underbrace"}
_STRIKES = {"updiagonalstrike": "", "downdiagonalstrike": ", inverted: #true"}


def as_typst(node: Element) -> str:
    """Return Typst maths, without its dollar signs."""
    parts = [as_typst(child) for child in node]
    row = _NO_SPACE.join(parts) or '""'
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _token(node)
        case "mspace":
            return f"#h({node.get('width')});"
        case "mfrac" if node.get("linethickness") == "0":
            return f"vec(delim: #none, {parts[0]}, {parts[1]})"
        case "mfrac":
            return f"frac({parts[0]}, {parts[1]})"
        case "msqrt":
            return f"sqrt({row})"
        case "mroot":
            return f"root({parts[1]}, {parts[0]})"
        case "mtable":
            return f"mat(delim: #none, column-gap: #1em, row-gap: #0.4em, {'; '.join(parts)})"
        case "mtr":
            return "".join(map(_cell, node, parts)).removesuffix(", ")
        case tag if tag in SCRIPTS:
            return _scripts(node, parts)
    return _row(node, row)


def _row(node: Element, row: str) -> str:
    """Return a row of terms with whatever its element does to them all."""
    if "displaystyle" in node.attrib:
        return f"{'display' if node.get('displaystyle') == 'true' else 'inline'}({row})"
    if node.tag == "mphantom":
        return f"#hide(${row}$);"
    if node.get("notation") == "box":
        return f"#box(stroke: 0.5pt, inset: 0.3em, $display({row})$);"
    if node.tag == "menclose":
        return f"cancel({row}{_STRIKES.get(node.get('notation', ''), ', cross: #true')})"
    if len(node) == 2 and node[1].text == APPLY:
        return f"op({string(as_text(node[0]))})"
    return f"lr({row})" if any(map(is_fence, node)) else row


def _token(node: Element) -> str:
    text = node.text or ""
    if node.tag == "mn" and re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return text
    if node.tag == "mtext" or len(text) != 1:
        return f"class({string('relation' if node.tag == 'mo' and '=' in text else 'normal')}, {string(text)})"
    sign = text if text.isascii() and text.isalpha() else f"\\u{{{ord(text):x}}}"
    if size := re.fullmatch(r"\d+%", node.get("minsize", "")):
        return f"stretch({sign}, size: #{size[0]})"
    if node.get("form") == "infix" and is_fence(node):
        return f"mid({sign})"
    if node.tag == "mi" and not text.isalpha():  # Such as the minus of a negative number.
        return f'class("normal", {sign})'
    return f"upright({sign})" if node.get("mathvariant") else sign


def _cell(cell: Element, maths: str) -> str:
    """Return a cell with what divides it from the next. Typst aligns a column at each &."""
    if "class" in cell.attrib:
        return f"inline({maths}) &" if cell.get("class") == "joins-right" else f'inline(""{_NO_SPACE}{maths}), '
    side = cell.get("columnalign")
    return f"{'& ' * (side == 'left')}inline({maths}){' &' * (side == 'right')}, "


def _scripts(node: Element, parts: list[str]) -> str:
    base, accent = parts[0], accent_of(node)
    if accent in _LINES:
        return f"{_LINES[accent]}({base})"
    if node.tag == "mover" and len(accent) == 1 and unicodedata.combining(accent):
        return f"accent({base}, {string(accent)})"
    is_beside = node.tag.startswith("ms")
    if not is_beside and re.search("ARROW|HARPOON", unicodedata.name((node[0].text or " ")[0], "")):
        base = f"stretch({base}, size: #(100% + 1em))"
    scripts = ", ".join(f"{place}: {part}" for place, part in zip(SCRIPTS[node.tag], parts[1:], strict=True))
    return f"attach({'scripts' if is_beside else 'limits'}({base}), {scripts})"
