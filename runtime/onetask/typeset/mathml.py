"""Mends pandoc's MathML for browsers, and writes it as Typst maths or as plain text.

Pandoc's own Typst uses names that Typst has dropped. Here every sign is written by its code point or within a string, so
whatever has MathML also prints, and nothing that a writer typed can become Typst code.
"""

import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring, tostring

from onetask.typeset.compiler import string

_NAMESPACE = "http://www.w3.org/1998/Math/MathML"
_APPLY = "\u2061"  # It stands unseen after a function's name.
_ROWS = ("math", "mrow", "mtd", "msqrt", "mstyle", "menclose", "mphantom", "mpadded")
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}


def read(pandocs: str) -> Element:
    """Return pandoc's `<math>` element as a tree that needs no inline style and little beyond MathML Core."""
    root = fromstring(re.sub(r' xmlns="[^"]*"|</?semantics>|<annotation\b.*</annotation>', "", pandocs))
    _mend(root)
    if root.get("display") != "block":
        _enlarge_fractions(root)
    return root


def _mend(node: Element) -> None:
    if style := re.search("padding-(left|right)", node.attrib.pop("style", "")):
        node.set("class", f"joins-{style[1]}")
    if node.tag != "mi" or node.get("mathvariant") != "normal":  # The letters are already bold, or whatever it says.
        node.attrib.pop("mathvariant", None)
    if node.tag == "mi" and re.fullmatch("[\u0391-\u03a9]", node.text or ""):
        node.set("mathvariant", "normal")
    if node.tag == "mtext":
        node.text = (node.text or "").strip(" ")  # Pandoc puts a space beside it for each of these.
    if node.tag in _ROWS:
        _join_numbers(node)
    for child in node:
        _mend(child)


def _join_numbers(row: Element) -> None:
    """Make one number of 3,5 and of 1,000, so that no space follows the comma."""
    for at in range(len(row) - 2, 0, -1):
        before, comma, after = row[at - 1 : at + 2] if at + 1 < len(row) else (row, row, row)
        digits = after[0] if after.tag in _SCRIPTS else after
        if (before.tag, comma.text, digits.tag) == ("mn", ",", "mn"):
            digits.text = f"{before.text},{digits.text}"
            del row[at - 1 : at + 1]


def _enlarge_fractions(row: Element) -> None:
    """Give the fractions in a line of text their full size, since learners cannot read small ones."""
    for at, child in enumerate(row):
        if child.tag == "mfrac":
            row[at] = Element("mstyle", displaystyle="true")
            row[at].append(child)
        elif child.tag in (*_ROWS, "mtable", "mtr") or (at == 0 and row.tag in _SCRIPTS):
            _enlarge_fractions(child)
        elif child.tag in _SCRIPTS:
            _enlarge_fractions(child[0])


def as_html(root: Element) -> str:
    root.attrib |= {"xmlns": _NAMESPACE, "dir": "ltr"}
    return tostring(root, encoding="unicode", short_empty_elements=False)


_NO_SPACE = "/**/"  # Typst would print a space that stood beside a string.
_OVER = {"¯": "overline", "⏞": "overbrace", "⎴": "overbracket", "⏜": "overparen"}
_UNDER = {"_": "underline", "\u0332": "underline", "⏟": "underbrace", "⎵": "underbracket", "⏝": "underparen"}
_COMBINING = {"→": "\u20d7", "←": "\u20d6", "↔": "\u20e1", "‾": "\u0304"}
_STRIKES = {"updiagonalstrike": "", "downdiagonalstrike": ", inverted: #true"}


def as_typst(node: Element) -> str:
    """Return Typst maths, without its dollar signs."""
    parts = [as_typst(child) for child in node]
    row = _NO_SPACE.join(parts) or '""'
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _typst_token(node)
        case "mspace":
            return f"#h({float(node.get('width', '0').removesuffix('em')):.3f}em);"
        case "mfrac" if node.get("linethickness") == "0":
            return f"vec(delim: #none, {parts[0]}, {parts[1]})"
        case "mfrac":
            return f"frac({parts[0]}, {parts[1]})"
        case "msqrt":
            return f"sqrt({row})"
        case "mroot":
            return f"root({parts[1]}, {parts[0]})"
        case "mstyle" if "displaystyle" in node.attrib:
            return f"{'display' if node.get('displaystyle') == 'true' else 'inline'}({row})"
        case "mphantom":
            return f"#hide(${row}$);"
        case "menclose" if node.get("notation") == "box":
            return f"#box(stroke: 0.5pt, inset: 0.3em, $display({row})$);"
        case "menclose":
            return f"cancel({row}{_STRIKES.get(node.get('notation', ''), ', cross: #true')})"
        case "mtable":
            return f"mat(delim: #none, column-gap: #1em, row-gap: #0.4em, {'; '.join(parts)})"
        case "mtr":
            return "".join(_typst_cell(cell, part) for cell, part in zip(node, parts, strict=True)).removesuffix(", ")
        case tag if tag in _SCRIPTS:
            return _typst_scripts(node, parts)
    if len(node) == 2 and node[1].text == _APPLY:
        return f"op({string(as_text(node[0]))})"
    return f"lr({row})" if any(_is_fence(child) for child in node) else row


def _is_fence(node: Element) -> bool:
    return node.get("stretchy") == "true" and "minsize" not in node.attrib


def _typst_token(node: Element) -> str:
    text = node.text or ""
    if node.tag == "mn" and re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return text
    if node.tag == "mtext" or len(text) != 1:
        return f"class({string('relation' if node.tag == 'mo' and '=' in text else 'normal')}, {string(text)})"
    sign = text if text.isascii() and text.isalpha() else f"\\u{{{ord(text):x}}}"
    if size := re.fullmatch(r"\d+%", node.get("minsize", "")):
        return f"stretch({sign}, size: #{size[0]})"
    if node.get("form") == "infix" and _is_fence(node):
        return f"mid({sign})"
    if node.tag == "mi" and not text.isalpha():  # Such as the minus of a negative number.
        return f'class("normal", {sign})'
    return f"upright({sign})" if node.get("mathvariant") else sign


def _typst_cell(cell: Element, maths: str) -> str:
    """Return a cell with what divides it from the next. Typst aligns a column at each &."""
    if "class" in cell.attrib:
        return f"inline({maths}) &" if cell.get("class") == "joins-right" else f'inline(""{_NO_SPACE}{maths}), '
    return {"left": "& inline({}), ", "right": "inline({}) &, "}.get(
        cell.get("columnalign", ""), "inline({}), "
    ).format(maths)


def _typst_scripts(node: Element, parts: list[str]) -> str:
    base, mark = parts[0], node[1].text or ""
    if line := {"mover": _OVER, "munder": _UNDER}.get(node.tag, {}).get(mark):
        return f"{line}({base})"
    accent = _COMBINING.get(mark, mark)
    if node.tag == "mover" and node[1].get("accent") and len(accent) == 1 and unicodedata.combining(accent):
        return f"accent({base}, {string(accent)})"
    is_beside = node.tag.startswith("ms")
    if not is_beside and "ARROW" in unicodedata.name((node[0].text or " ")[0], ""):
        base = f"stretch({base}, size: #(100% + 1em))"
    scripts = ", ".join(f"{place}: {part}" for place, part in zip(_SCRIPTS[node.tag], parts[1:], strict=True))
    return f"attach({'scripts' if is_beside else 'limits'}({base}), {scripts})"


_EDGE = "\0"  # It becomes a space between two letters or digits, so that two and a half is not 21/2.
_SMALL = {
    "t": dict(zip("0123456789+\u2212=()nixy\u2032\u2033", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣʸ\u2032\u2033", strict=True)),
    "b": dict(zip("0123456789+\u2212=()aeoxhklmnpsti", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢ", strict=True)),
}


def as_text(node: Element) -> str:
    """Return a formula as one line of plain Unicode, such as v² = u² + 2as."""
    parts = [as_text(child) for child in node]
    match node.tag:
        case "mo" if node.text in (_APPLY, ","):
            return (node.text or "").strip(_APPLY) + " "
        case "mo" if "form" not in node.attrib and unicodedata.category((node.text or " ")[0]) == "Sm":
            return f" {node.text} "
        case "mi" | "mn" | "mo" | "mtext":
            return node.text or ""
        case "mspace" | "mphantom":
            return " "
        case "mfrac":
            sign = "," if node.get("linethickness") == "0" else "/"
            return _EDGE + sign.join(map(_bracketed, parts)) + _EDGE
        case "msqrt":
            return f"√{_bracketed(''.join(parts))}{_EDGE}"
        case "mroot":
            return f"{_EDGE}{_small(parts[1], 't')}√{_bracketed(parts[0])}{_EDGE}"
        case "mtable" | "mtr":
            return ("; " if node.tag == "mtable" else " ").join(parts)
        case "mover" | "munder" if node[1].get("accent"):
            accent = _COMBINING.get(mark := node[1].text or " ", mark)
            return parts[0] + (accent if unicodedata.combining(accent[0]) else "")
        case "mover" | "munder" | "munderover":
            return f" {parts[0].strip()} ({', '.join(reversed(parts[1:]))}) "
        case tag if tag in _SCRIPTS:
            base, scripts = parts[0].rstrip(), list(map(_small, parts[1:], _SCRIPTS[tag]))
            return base + "".join(scripts if base else reversed(scripts)) + parts[0][len(base) :]
        case "math":
            return " ".join(re.sub(rf"(?<=\w){_EDGE}+(?=[\w(√])", " ", "".join(parts)).replace(_EDGE, "").split())
    return "".join(parts)


def _bracketed(text: str) -> str:
    return text if re.fullmatch(rf"[\d.,]+|√?\S{_EDGE}?|Δ\w|\w[²³]", text := text.strip()) else f"({text})"


def _small(text: str, place: str) -> str:
    """Return text in raised or lowered letters if Unicode has them, and otherwise after a ^ or a _."""
    text = text.replace(" ", "")
    if all(letter in _SMALL[place] for letter in text):
        return "".join(_SMALL[place][letter] for letter in text)
    return ("^" if place == "t" else "_") + (text if text.isalnum() or re.fullmatch(r"\(\w+\)", text) else f"({text})") + _EDGE
