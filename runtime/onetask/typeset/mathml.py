"""Mends pandoc's MathML, from which every format's formulas are written, and writes it as HTML or as plain text."""

import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring, tostring

_NAMESPACE = "http://www.w3.org/1998/Math/MathML"
APPLY = "\u2061"  # It stands unseen after a function's name.
_ROWS = ("math", "mrow", "mtd", "msqrt", "mstyle", "menclose", "mphantom", "mpadded")
SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
OVERLINE, UNDERLINE = "\u0305", "\u0332"
_COMBINING = {"→": "\u20d7", "←": "\u20d6", "↔": "\u20e1", "‾": "\u0304", "¯": OVERLINE, "_": UNDERLINE}
_BARS = {"\u2223": "|", "∥": "‖"}  # Fonts can stretch only the second of each pair.
_WIDEST_SPACE = 20  # In ems.


def read(pandocs: str) -> Element:
    """Return pandoc's `<math>` element as a tree that needs no inline style and little beyond MathML Core."""
    root = fromstring(re.sub(r' xmlns="[^"]*"|</?semantics>|<annotation\b.*</annotation>', "", pandocs))
    _mend(root)
    _enlarge_fractions(root)
    return root


def is_fence(node: Element) -> bool:
    """True for a bracket that grows with what it encloses."""
    return node.get("stretchy") == "true" and "form" in node.attrib and "minsize" not in node.attrib


def accent_of(node: Element) -> str:
    """Return the accent, line or brace that an element puts over or under its base, if it is one that does."""
    mark = (node[1].text or "") if node.tag in ("mover", "munder") and node[1].get("accent") else ""
    return _COMBINING.get(mark, mark)


def _mend(node: Element) -> None:
    if style := re.search("padding-(left|right)", node.attrib.pop("style", "")):
        node.set("class", f"joins-{style[1]}")
    if node.tag != "mi" or node.get("mathvariant") != "normal":  # The letters are already bold, or whatever it says.
        node.attrib.pop("mathvariant", None)
    text = node.text or ""
    if node.tag == "mi" and re.fullmatch("[\u0391-\u03a9]", text):
        node.set("mathvariant", "normal")
    elif node.tag == "mtext":
        node.text = text.strip(" ")  # Pandoc puts a space beside it for each of these.
    elif node.tag == "mspace":
        node.set("width", f"{max(min(float(node.get('width', '0').removesuffix('em')), _WIDEST_SPACE), -1):g}em")
    elif accent_of(node) in (OVERLINE, UNDERLINE):
        node.set("class", "line")
    elif is_fence(node):
        node.text = _BARS.get(text, text)
    elif node.tag == "mo" and text == ":":
        node.attrib |= {"lspace": "0.2em", "rspace": "0.2em"}
    elif node.tag == "msup" and node[1].text in ("\u2032", "\u2033", "\u2034"):  # A prime is raised already.
        node.tag, node[1].tag = "mrow", "mi"
    if node.tag in _ROWS:
        _join_numbers(node)
        _join_words(node)
    for child in node:
        _mend(child)


def _join_numbers(row: Element) -> None:
    """Make one number of 3,5 and of 1,000, so that no space follows the comma."""
    for at in range(len(row) - 2, 0, -1):
        before, comma, after = row[at - 1 : at + 2] if at + 1 < len(row) else (row, row, row)
        digits = after[0] if after.tag in SCRIPTS else after
        if (before.tag, comma.text, digits.tag) == ("mn", ",", "mn"):
            digits.text = f"{before.text},{digits.text}"
            del row[at - 1 : at + 1]


def _join_words(row: Element) -> None:
    """Make one word of the upright letters in kg or Na, and one line of the underscores in a blank."""
    for at in range(len(row) - 1, 0, -1):
        pair, text = row[at - 1 : at + 1], f"{row[at - 1].text}{row[at].text}"
        is_word = text.isalpha() and all(one.tag == "mi" and one.get("mathvariant") == "normal" for one in pair)
        if is_word or not text.strip("_"):
            row[at - 1].text = text
            del row[at]


def _enlarge_fractions(row: Element) -> None:
    """Give fractions their full size within a line of text or an array, since learners cannot read small ones."""
    for at, child in enumerate(row):
        if child.tag == "mfrac":
            row[at] = Element("mstyle", displaystyle="true")
            row[at].append(child)
        elif child.tag in (*_ROWS, "mtable", "mtr") or (at == 0 and row.tag in SCRIPTS):
            _enlarge_fractions(child)
        elif child.tag in SCRIPTS:
            _enlarge_fractions(child[0])


def as_html(root: Element) -> str:
    for row in [one for one in root.iter() if one.tag in _ROWS]:
        for at in range(len(row) - 1, 0, -1):  # A browser would leave no space in 2 sin x.
            pair = row[at - 1 : at + 1]
            if any(map(_is_function, pair)) and not any(one.tag in ("mo", "mspace") for one in pair):
                row.insert(at, Element("mspace", width="0.167em"))
    root.attrib |= {"xmlns": _NAMESPACE, "dir": "ltr"}
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _is_function(node: Element) -> bool:
    return _is_function(node[0]) if node.tag in SCRIPTS else len(node) == 2 and node[1].text == APPLY


_EDGE = "\0"  # It becomes a space between two letters or digits, so that two and a half is not 21/2.
_SMALL = {
    "t": dict(zip("0123456789+\u2212=()nixy\u2032\u2033", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣʸ\u2032\u2033", strict=True)),
    "b": dict(zip("0123456789+\u2212=()aeoxhklmnpsti", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢ", strict=True)),
}


def as_text(node: Element) -> str:
    """Return a formula as one line of plain Unicode, such as v² = u² + 2as."""
    parts = [as_text(child) for child in node]
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext" | "mspace" | "mphantom":
            return _token_text(node)
        case "mfrac":
            sign = "," if node.get("linethickness") == "0" else "/"
            return _EDGE + sign.join(map(_bracketed, parts)) + _EDGE
        case "msqrt":
            return f"√{_bracketed(''.join(parts))}{_EDGE}"
        case "mroot":
            return f"{_EDGE}{_small(parts[1], 't')}√{_bracketed(parts[0])}{_EDGE}"
        case "mtable" | "mtr":
            return ("; " if node.tag == "mtable" else " ").join(parts)
        case "mover" | "munder" if accent := accent_of(node):
            return parts[0] + (accent if unicodedata.combining(accent[0]) else "")
        case "mover" | "munder" | "munderover":
            return f" {parts[0].strip()} ({', '.join(reversed(parts[1:]))}) "
        case tag if tag in SCRIPTS:
            base, scripts = parts[0].rstrip(), list(map(_small, parts[1:], SCRIPTS[tag]))
            return base + "".join(scripts if base else reversed(scripts)) + parts[0][len(base) :]
        case "math":
            return " ".join(re.sub(rf"(?<=\w){_EDGE}+(?=[\w(√])", " ", "".join(parts)).replace(_EDGE, "").split())
    return "".join(parts)


def _token_text(node: Element) -> str:
    text = node.text or " " * (node.tag in ("mspace", "mphantom"))
    if node.tag != "mo" or "form" in node.attrib or not text:
        return text
    if text in (APPLY, ","):
        return text.strip(APPLY) + " "
    return f" {text} " if unicodedata.category(text[0]) in ("Sm", "So") else text


def _bracketed(text: str) -> str:
    return text if re.fullmatch(rf"[\d.,]+|√?\S{_EDGE}?|Δ\w|\w[²³]", text := text.strip()) else f"({text})"


def _small(text: str, place: str) -> str:
    """Return text in raised or lowered letters if Unicode has them, and otherwise after a ^ or a _."""
    text = text.replace(" ", "")
    if all(letter in _SMALL[place] for letter in text):
        return "".join(_SMALL[place][letter] for letter in text)
    return (
        ("^" if place == "t" else "_")
        + (text if text.isalnum() or re.fullmatch(r"\(\w+\)", text) else f"({text})")
        + _EDGE
    )
