"""Checks SVG that a model or a person wrote, and rebuilds it from the parts that can only draw."""

import base64
import io
import math
import re
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from onetask.typeset.figures.errors import BadFigure

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

NAMESPACE, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
MOST_CHARACTERS, MOST_ELEMENTS, DEEPEST = 5_000_000, 20_000, 60

_ALLOWED = {
    *("svg", "g", "defs", "symbol", "use", "style", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon"),
    *("text", "tspan", "textPath", "marker", "pattern", "clipPath", "mask", "linearGradient", "radialGradient", "stop"),
    *("image", "switch"),
}
_UNSEEN = {"title", "desc", "metadata"}
_ATTRIBUTES = re.compile(
    r"""id|class|style|d|points|[xy][12]?|[cdfr][xy]|f?r|width|height|viewBox|preserveAspectRatio|offset|rotate|orient
    |ref[XY]|marker(Width|Height)|(marker|pattern|patternContent|gradient|clipPath|mask|maskContent)Units|spreadMethod
    |(pattern|gradient)Transform|startOffset|(text|path)Length|lengthAdjust|systemLanguage|requiredExtensions
    |opacity|color|display|visibility|overflow|direction|(fill|stroke|font|marker|mask|transform)(-[a-z-]+)?
    |(text|stop|clip)-[a-z-]+|[a-z]+-(baseline|spacing)|baseline-shift|paint-order|vector-effect|writing-mode
    |unicode-bidi|\{http://www.w3.org/XML/1998/namespace\}(space|lang)""",
    re.X,
)
_PLAIN_DOCTYPE = re.compile(r"<!DOCTYPE\s+svg\b[^\[<>]{0,300}>")  # many programs write one, and it defines nothing
_PIXELS = re.compile(r"data:image/(png|jpeg);base64,([\w+/=\s]*)", re.A)
_REFERENCE = re.compile(r"""url\(\s*["']?#([\w.:-]+)["']?\s*\)""", re.I)
_FETCHES = re.compile(r"\\|@|(url|src|image|image-set|expression)\s*\(", re.I)


def sanitised(text: str) -> str:
    """Returns an SVG file without its editor's notes. Raises BadFigure if it holds anything that does not only draw."""
    return as_text(read(text))


def as_text(root: "Element") -> str:
    from lxml import etree

    return etree.tostring(root, encoding="unicode")


def read(text: str) -> "Element":
    """Returns the root of a checked copy of an SVG file, which has a `viewBox`."""
    from lxml import etree

    if len(text) > MOST_CHARACTERS:
        raise BadFigure(f"the SVG has more than {MOST_CHARACTERS:,} characters", "Simplify it, or save it as a PNG.")
    text = _PLAIN_DOCTYPE.sub("", text.lstrip("\ufeff").strip(), count=1)
    if re.search("<!(DOCTYPE|ENTITY)", text, re.I):
        raise BadFigure("the SVG defines entities", "Remove its DOCTYPE, and type the characters themselves.")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        source = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        hint = "Close every tag, quote every attribute, and write & as &amp; and < as &lt;."
        raise BadFigure(f"the SVG is not well formed: {error.msg}", hint) from error
    if _name(source) != "svg":
        raise BadFigure("the SVG does not begin with <svg>", 'Put it inside <svg viewBox="0 0 400 300">.')
    if sum(1 for _ in source.iter()) > MOST_ELEMENTS:
        raise BadFigure(f"the SVG has more than {MOST_ELEMENTS:,} elements", "Simplify it, or save it as a PNG.")
    root = etree.Element(f"{{{NAMESPACE}}}svg", nsmap={None: NAMESPACE, "xlink": XLINK})
    _copy(source, root)
    _check_references(root)
    if root.get("viewBox") is None:
        sides = (re.fullmatch(r"([\d.]+)(px|pt|mm|cm|in)?", root.get(side, "")) for side in ("width", "height"))
        pixels = {None: 1, "px": 1, "pt": 96 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
        root.set("viewBox", " ".join(["0 0", *(f"{_number(one[1]) * pixels[one[2]]:g}" for one in sides if one)]))
    view_box(root)
    return root


def view_box(root: "Element") -> list[float]:
    """Returns the left, top, width and height of what an SVG shows."""
    box = [_number(word) for word in root.get("viewBox", "").replace(",", " ").split()]
    if len(box) != 4 or not all(abs(one) < 1e7 for one in box) or min(box[2:]) < 1e-3:
        raise BadFigure("the SVG has no usable viewBox", 'Begin it with <svg viewBox="0 0 WIDTH HEIGHT">.')
    return box


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan


def _name(element: "Element") -> str:
    """Returns an element's name. That of an element which is not SVG's own begins with its namespace, in braces."""
    return str(element.tag).removeprefix(f"{{{NAMESPACE}}}")


def _copy(source: "Element", target: "Element") -> None:
    from lxml import etree

    name = _name(source)
    for key, value in ((str(key), str(value)) for key, value in source.items()):
        if key.lower().startswith("on"):
            raise BadFigure(f"the SVG's <{name}> has the handler '{key}'", "Remove it: a figure runs no code.")
        if key in ("href", f"{{{XLINK}}}href"):
            if not (_holds_pixels(value) if name == "image" else re.fullmatch(r"#[\w.:-]+", value)):
                hint = "Nothing is fetched. Embed a PNG or a JPEG of at most 25 megapixels, or draw it with shapes."
                raise BadFigure(f"the SVG's <{name}> refers to '{value[:60]}', which is not a part of it", hint)
            target.set(f"{{{XLINK}}}href", value)
        elif _ATTRIBUTES.fullmatch(key):
            _check_style(value, f"<{name} {key}>")
            target.set(key, value)
    target.text = source.text
    for child in source:
        inner = _name(child)
        if inner in _ALLOWED:
            copy = etree.SubElement(target, f"{{{NAMESPACE}}}{inner}")
            _copy(child, copy)
            copy.tail = child.tail
        elif inner not in _UNSEEN and (not inner.startswith("{") or inner.startswith("{http://www.w3.org/1999/xhtml")):
            hint = "Use only shapes, paths and text, or save the picture as a PNG."
            raise BadFigure(f"the SVG holds <{inner.split('}')[-1][:40]}>, which is not allowed", hint)
        elif len(target):
            target[-1].tail = (target[-1].tail or "") + (child.tail or "")
        else:
            target.text = (target.text or "") + (child.tail or "")
    if name == "style":
        sheet = "".join(map(str, target.itertext()))
        _check_style(sheet, "<style>")
        if len(target) or _REFERENCE.search(sheet):  # `_check_references` could not tell what a rule applies to
            raise BadFigure("the SVG's <style> holds a url() or an element", "Put that on the shape, as an attribute.")


def _holds_pixels(address: str) -> bool:
    from PIL import Image

    if found := _PIXELS.fullmatch(address):
        with suppress(OSError, ValueError, Image.DecompressionBombError):
            return math.prod(Image.open(io.BytesIO(base64.b64decode(found[2])), formats=["PNG", "JPEG"]).size) <= 25e6
    return False


def _check_style(style: str, place: str) -> None:
    if _FETCHES.search(_REFERENCE.sub("", style)):
        hint = "Nothing is fetched. Remove any @ rule, backslash, or url() that is not url(#id)."
        raise BadFigure(f"the SVG's {place} may refer to something outside itself", hint)


def _check_references(root: "Element") -> None:
    """Raises if the drawing is too large or too deep once each reference is replaced by what it refers to."""
    named: dict[str, list[Element]] = {}
    for element in root.iter():
        if name := element.get("id"):
            named.setdefault(name, []).append(element)
    left = MOST_ELEMENTS * 2

    def visit(element: "Element", depth: int, inherited: tuple[str, ...], at_corners: tuple[str, ...]) -> None:
        nonlocal left
        rules = [rule for key, value in element.items() for rule in f"{key!s}:{value!s}".split(";")]
        left -= 1 + len(inherited) + (sum(map(len, rules)) + len(element.text or "")) // 500
        if left < 0 or depth > DEEPEST:
            raise BadFigure("the SVG repeats or nests its parts too often", "Use fewer <use> elements and groups.")
        for rule in rules:
            inherited += (names := tuple(name for name in _REFERENCE.findall(rule) if name in named))
            at_corners += names if re.search(r"marker(-mid)?\s*:", rule, re.I) else ()
        inner = [*element, *named.get(element.get(f"{{{XLINK}}}href", "").removeprefix("#"), ())]
        for child in inner:
            visit(child, depth + 1, inherited, at_corners)
        if not inner:
            corners = len(element.get("d", "") + element.get("points", "")) // 4 if at_corners else 0
            for name in chain(inherited, *[at_corners] * corners):
                for one in named.get(name, ()):
                    visit(one, depth + 1, (), ())

    visit(root, 0, (), ())
