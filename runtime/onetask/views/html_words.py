"""Finds the words that some HTML shows, says where each stands, and puts elements around them."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import regex
from lxml import html as lxml_html
from lxml.html import HtmlElement
from markupsafe import Markup

from onetask.typeset import markup, maths
from onetask.words import one_line

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = (*HEADINGS, "p", "pre", "figure", "figcaption", "li", "dt", "dd", "td", "th", "div")
_LONGEST_NAME = 50  # Of a heading or a numbered item, in characters.


@dataclass(frozen=True)
class Word:
    """A word that is shown, and where it stands."""

    text: str
    element: HtmlElement
    holder: str  # `text` or `tail` of the element, or `whole` if that is a formula or a picture, which cannot be cut.
    span: tuple[int, int]

    @property
    def around(self) -> list[HtmlElement]:
        """The elements that hold it, from the inside out."""
        return [*([] if self.holder == "tail" else [self.element]), *self.element.iterancestors()]

    @property
    def block(self) -> HtmlElement:
        return next(one for one in self.around if one.tag in BLOCKS)


def parse(html: str) -> HtmlElement:
    """Return an element that holds this HTML."""
    html = unicodedata.normalize("NFC", markup.writable(html))
    return lxml_html.fragment_fromstring(f"<div>{html}</div>", parser=lxml_html.HTMLParser(huge_tree=True))


def inner_html(root: HtmlElement) -> Markup:
    return Markup(lxml_html.tostring(root, encoding="unicode").partition(">")[2].removesuffix("</div>"))


def shown_words(element: HtmlElement, pattern: regex.Pattern[str]) -> Iterator[Word]:
    """Yield what the pattern finds in an element, apart from any text that is shown as deleted."""

    def words(text: str | None, of: HtmlElement, holder: str) -> Iterator[Word]:
        return (Word(one[0], of, holder, one.span()) for one in pattern.finditer(text or ""))

    if element.tag == "del":
        return
    is_whole = element.tag == "img" or "math" in element.classes
    yield from words(element.get("alt") or element.text, element, "whole" if is_whole else "text")
    for child in element.iterchildren("*"):
        yield from shown_words(child, pattern)
        yield from words(child.tail, child, "tail")


def wrap(first: Word, end: int, tag: str) -> HtmlElement:
    """Put an element around the text from this word up to `end`, or around the whole of a formula or a picture."""
    element, start, wrapper = first.element, first.span[0], lxml_html.Element(tag)
    if first.holder == "whole":
        wrapper.tail, element.tail = element.tail, None
        element.addprevious(wrapper)
        wrapper.append(element)
        return wrapper
    text = getattr(element, first.holder)
    setattr(element, first.holder, text[:start])
    wrapper.text, wrapper.tail = text[start:end], text[end:]
    parent = element if first.holder == "text" else next(element.iterancestors())
    parent.insert(0 if parent is element else parent.index(element) + 1, wrapper)
    return wrapper


def name_places(root: HtmlElement) -> None:
    """Give each block a `data-place`, with the heading that it is under and the numbered item that it is in."""
    heading = ""
    for block in root.iterdescendants(*BLOCKS):
        items = [one for one in (block, *block.iterancestors("li")) if number_of(one)]
        if block.tag in HEADINGS and not items:
            heading = _opening_of(block)
        item = f"{number_of(items[-1])}. {_opening_of(items[-1])}" if items else ""
        if place := " / ".join(filter(None, (heading, item))):
            block.set("data-place", place)


def number_of(item: HtmlElement) -> int | None:
    """Return the number that a list shows beside this element, if it does."""
    parent = item.getparent()
    if item.tag != "li" or parent is None or parent.tag != "ol" or parent.get("type") or "gone" in item.classes:
        return None
    shown = [one for one in (item, *item.itersiblings("li", preceding=True)) if "gone" not in one.classes]
    given = [one.get("value", "") for one in shown]  # From this item back to the first.
    given[-1] = given[-1] or parent.get("start", "1")
    return next((int(value) + steps for steps, value in enumerate(given) if value.isdecimal()), len(given))


def _opening_of(element: HtmlElement) -> str:
    first = next(element.iterchildren("p"), element) if not (element.text or "").strip() else element
    depth = first.xpath("count(ancestor-or-self::li)")  # A list within it is left out.
    pieces = (
        maths.as_text(f"${text}$") if text.is_text and "math" in text.getparent().classes else text
        for text in first.xpath(".//text()[not(ancestor::del)][count(ancestor::li) = $depth]", depth=depth)
    )
    return one_line("".join(pieces), _LONGEST_NAME)
