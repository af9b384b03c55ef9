"""Fits SVG that a writer drew to the page: in greys, with text that is legible and not cut off."""

import copy
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from onetask.typeset.figures import lettering, svg
from onetask.typeset.figures.canvas import HIGHLIGHT, TALLEST, WIDEST, WIDTHS, Box
from onetask.typeset.figures.errors import BadFigure
from onetask.typeset.figures.kind import Kind, Written
from onetask.typeset.figures.reading import Data

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_SMALLEST = 12  # 9 pt
_COLOURS = ("fill", "stroke", "color", "stop-color")
_COLOUR_RULE = re.compile(rf"((?<![\w-])(?:{'|'.join(_COLOURS)})\s*:\s*)([^;}}]+)")
_START = f'<svg xmlns="{svg.NAMESPACE}" xmlns:xlink="{svg.XLINK}" viewBox="0 0 1 1">'


def _write(figure: Data, answers: bool) -> Written:
    root = svg.read(figure["svg"])
    left, top, wide, tall = svg.view_box(root)
    natural = wide if 200 <= wide <= WIDEST else WIDTHS["medium"]
    scale = min(WIDTHS.get(figure.get("size", ""), natural) / wide, TALLEST * 0.7 / tall)
    root.set("font-size", root.get("font-size") or f"{lettering.SIZE / scale:.4g}")
    answer = _answer(root, figure.get("answer", {}).get("svg", ""), scale)
    texts = list(_texts(root))
    # The frame grows on opposite sides alike, so that it does not show where the answer is.
    across = max([0, *(max(left - box.left, box.right - left - wide) for _, box in texts)])
    down = max([0, *(max(top - box.top, box.bottom - top - tall) for _, box in texts)])
    left, top, wide, tall = left - across, top - down, wide + 2 * across, tall + 2 * down
    scale = min(scale, WIDEST / wide, TALLEST / tall)
    smallest = min((size for size, _ in texts), default=math.inf)
    scale = max(scale, _SMALLEST / smallest)
    if wide * scale > WIDEST + 0.5 or tall * scale > TALLEST:
        least = math.ceil(_SMALLEST / min(WIDEST / wide, TALLEST / tall))
        raise BadFigure("svg has text that would print under 9 pt", f"Make every font-size at least {least}.")
    if not answers:
        root.remove(answer)
    width, height = max(1, round(wide * scale)), max(1, round(tall * scale))
    frame = {"x": f"{left:g}", "y": f"{top:g}", "width": f"{wide:g}", "height": f"{tall:g}"}
    root.insert(0, root.makeelement(f"{{{svg.NAMESPACE}}}rect", {**frame, "style": "fill:#fff;stroke:none"}))
    root.attrib.update({"viewBox": " ".join(frame.values()), "width": str(width), "height": str(height)})
    root.set("font-family", lettering.FAMILY)
    for element in root.iter():
        _make_plain(element)
    return svg.sanitised(svg.as_text(root)), width, height


def _answer(root: "Element", text: str, scale: float) -> "Element":
    """Adds a group that holds the answer, in bold, over a copy of itself that makes a band of grey."""
    group = svg.read(text if re.match(r"<(svg|\?xml)", text) else f"{_START}{text}</svg>")
    group.tag = f"{{{svg.NAMESPACE}}}g"
    group.attrib.update({"font-weight": "bold", "font-style": "italic"})
    for key in ("viewBox", "width", "height"):
        group.attrib.pop(key, "")
    band = copy.deepcopy(group)
    for element in band.iter():
        element.attrib.pop("id", "")
        glow = f"fill:none;stroke:{HIGHLIGHT};stroke-width:{8 / scale:.3g};stroke-linejoin:round;stroke-dasharray:none"
        element.set("style", f"{element.get('style', '')};{glow};marker-start:none;marker-end:none".lstrip(";"))
    whole = root.makeelement(group.tag)
    whole.extend([band, group])
    root.append(whole)
    return whole


def _property(element: "Element", name: str) -> str:
    """Returns the value of a property, which an element may have from those around it."""
    for one in (element, *element.iterancestors()):
        if found := re.search(rf"(?<![\w-]){name}\s*:\s*([^;]+)", one.get("style", "")):
            return found[1].strip()
        if value := one.get(name):
            return value
    return ""


def _texts(root: "Element") -> Iterator[tuple[float, Box]]:
    """Yields the font size and the box of each text. One that is transformed is taken to be in the middle."""
    left, top, wide, tall = svg.view_box(root)
    for text in root.iter(f"{{{svg.NAMESPACE}}}text"):
        found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)(px|pt)?", _property(text, "font-size"))
        transform = " ".join(one.get("transform", "") for one in (text, *text.iterancestors()))
        if not found or re.search("scale|matrix", transform):
            continue
        size, x, y = (
            max(1e-6, float(found[1]) * (4 / 3 if found[2] == "pt" else 1)),
            text.get("x", "0"),
            text.get("y", "0"),
        )
        if transform.strip() or len(text) or not all(re.fullmatch(r"-?\d{1,7}(\.\d+)?", one) for one in (x, y)):
            yield size, Box.at(complex(left + wide / 2, top + tall / 2), 0)
            continue
        words, is_bold = " ".join((text.text or "").split()), _property(text, "font-weight") == "bold"
        length = lettering.width(words, is_bold) * size / lettering.SIZE
        start = float(x) - length * {"middle": 0.5, "end": 1}.get(_property(text, "text-anchor"), 0)
        yield size, Box(start, float(y) - size * 0.9, start + length, float(y) + size * 0.25)


def _make_plain(element: "Element") -> None:
    """Turns an element's colours to greys, and gives its text the figures' font."""
    for key in _COLOURS:
        if colour := element.get(key):
            element.set(key, _grey(colour))
    if element.get("font-family"):
        element.set("font-family", lettering.FAMILY)
    if style := element.get("style"):
        element.set("style", _plain_rules(style))
    if element.tag == f"{{{svg.NAMESPACE}}}style":
        element.text = _plain_rules(element.text or "")


def _plain_rules(rules: str) -> str:
    rules = re.sub(r"font-family\s*:[^;}]+", f"font-family:{lettering.FAMILY}", rules)
    return _COLOUR_RULE.sub(lambda found: found[1] + _grey(found[2]), rules)


def _grey(colour: str) -> str:
    from PIL import ImageColor

    with suppress(ValueError):
        red, green, blue = ImageColor.getrgb(colour.strip())[:3]
        return "#" + f"{min(255, round(0.299 * red + 0.587 * green + 0.114 * blue)):02x}" * 3
    return colour


FREEHAND = Kind(_write, elements={"svg": {"type": "string"}}, required=("svg",))
