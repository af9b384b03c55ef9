"""Marks quoted passages in a file as its view shows it, and makes room for a note under each.

A quotation is of the file's source, so it is compared word by word, without the marks of markdown, TeX or YAML.
If its words are shown in several places, it belongs to the one whose neighbours are most like its own in the source.
"""

import secrets
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import regex
from lxml import html as lxml_html
from lxml.html import HtmlElement
from markupsafe import Markup

from onetask.project.quotations import find_quotation
from onetask.typeset import markup

# Within YAML's double quotes, a line break is written \n. Scripts that have no spaces go letter by letter.
_WORD = regex.compile(r"\\n(*SKIP)(*FAIL)|[\u2e80-\u9fff\u0e00-\u0eff]|\d+(?:[.,]\d+)*|[\p{L}\p{M}]+")
_NOT_SHOWN = regex.compile(
    r"(?m)(?<=^[ -]*|\{(?:[^}\n]{0,200},)? ?)[a-z_]+:(?=\s)"  # the name of a field
    r"|^ *\d+[.)](?= )|\]\([^)\n]{0,500}\)"  # the number of a list's item, or the address of a link
)
_FIGURE = regex.compile(r"(?s)(```|~~~) *figure(?:(?!\1).)*?\balt: (?P<alt>.*?)(?:\n|\\n).*?\1")
_BLOCKS = ("p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "figure", "li", "dt", "dd", "td", "th", "div")
_NEIGHBOURS = 12  # How many words on each side of a passage are compared.
_DISTINCTIVE = 4  # A shorter run of words may be there by chance, so some of its neighbours must agree as well.


class Part(NamedTuple):
    """A stretch of HTML, which is whole only together with the other parts."""

    html: Markup
    names: list[str]  # The quotations whose notes come right after it.


@dataclass(frozen=True)
class _Word:
    """A word that is shown, and where it stands."""

    text: str
    element: HtmlElement
    holder: str  # `text` or `tail` of the element, or `whole` if that is a formula or a picture, which cannot be cut.
    span: tuple[int, int]


def highlight(html: str, source: str, quotations: Mapping[str, str]) -> list[Part]:
    """Mark each quotation that the HTML shows, and cut the HTML under its block. It begins at the id `at-NAME`.

    A quotation that is not found is named in no part.
    """
    html, source = (unicodedata.normalize("NFC", one) for one in (markup.writable(html), source))
    root = lxml_html.fragment_fromstring(f"<div>{html}</div>", parser=lxml_html.HTMLParser(huge_tree=True))
    words = list(_shown_words(root))
    texts = [word.text for word in words]
    runs = {name: run for name, quotation in quotations.items() if (run := _locate(quotation, source, texts))}
    under: dict[HtmlElement, list[str]] = {}
    for name in sorted(runs, key=lambda name: runs[name].start):
        under.setdefault(_block_of(words[runs[name][-1]]), []).append(name)
    _mark(words, runs)
    cut = secrets.token_hex(16)  # No text can pass for it.
    for number, block in enumerate(under):
        _room_under(block).text = f"{cut}{number}{cut}"
    *pieces, last = lxml_html.tostring(root, encoding="unicode")[len("<div>") : -len("</div>")].split(cut)
    names = list(under.values())
    parts = [Part(Markup(piece), names[int(number)]) for piece, number in zip(pieces[::2], pieces[1::2], strict=True)]
    return [*parts, Part(Markup(last), [])]


def _shown_words(element: HtmlElement) -> Iterator[_Word]:
    def words(text: str | None, of: HtmlElement, holder: str) -> Iterator[_Word]:
        return (_Word(one[0].casefold(), of, holder, one.span()) for one in _WORD.finditer(text or ""))

    is_whole = element.tag == "img" or "math" in element.classes
    yield from words(element.get("alt") or element.text, element, "whole" if is_whole else "text")
    for child in element.iterchildren("*"):
        yield from _shown_words(child)
        yield from words(child.tail, child, "tail")


def _locate(quotation: str, source: str, shown: list[str]) -> range | None:
    """Return which of the shown words are a quotation's: all of it, else its longest line, else its figure."""
    if not (place := find_quotation(quotation, source)):
        return None
    written = list(_WORD.finditer(_NOT_SHOWN.sub(lambda found: " " * len(found[0]), source)))
    texts = [one[0].casefold() for one in written]

    def within(start: int, end: int) -> list[int]:
        return [at for at, one in enumerate(written) if one.start() < end and start < one.end()]

    def line_of(at: int) -> int:
        return sum(source.count(one, place.start, written[at].start()) for one in ("\n", "\\n"))

    quoted = within(place.start, place.end)
    lines = [list(line) for _, line in groupby(quoted, line_of)]
    figures = (one for one in _FIGURE.finditer(source) if one.start() <= place.start < one.end())
    pieces = [quoted, *sorted(lines, key=len, reverse=True)]
    if figure := next(figures, None):  # Its data are drawn, so only its description can be found.
        pieces = [within(*figure.span("alt"))]
    runs = (_best_run(range(piece[0], piece[-1] + 1), texts, shown) for piece in pieces if piece)
    return next(filter(None, runs), None)


def _best_run(piece: range, written: list[str], shown: list[str]) -> range | None:
    """Return the place where some words of the source are shown, if there is one that can be believed."""
    wanted, size = written[piece.start : piece.stop], len(piece)

    def neighbours(words: list[str], run: range) -> set[tuple[int, str]]:
        before, after = words[max(run.start - _NEIGHBOURS, 0) : run.start], words[run.stop : run.stop + _NEIGHBOURS]
        return {(-1, word) for word in before} | {(1, word) for word in after}

    def likeness(run: range) -> tuple[int, int]:
        # Where the neighbours are alike, as in a sheet that repeats itself, the source's order decides.
        shared = len(own & neighbours(shown, run))
        return shared, -abs(runs.index(run) - rank)

    def places_in(words: list[str]) -> list[range]:
        starts = (at for at, word in enumerate(words) if word == wanted[0])
        return [range(at, at + size) for at in starts if words[at : at + size] == wanted]

    own, runs, rank = neighbours(written, piece), places_in(shown), places_in(written).index(piece)
    best = max(runs, key=likeness, default=None)
    is_distinctive = size >= _DISTINCTIVE or (len(runs) == 1 and size > 1)
    return best if best and (is_distinctive or 3 * likeness(best)[0] >= len(own)) else None


def _block_of(word: _Word) -> HtmlElement:
    """Return the block that holds a word. In a table that is the row, unless the cell is long."""
    around = [*([] if word.holder == "tail" else [word.element]), *word.element.iterancestors()]
    cell = next((one for one in around if one.tag in ("td", "th")), None)
    if cell is not None and len(list(cell.iterdescendants(*_BLOCKS))) <= 1:
        return next(cell.iterancestors("tr"), cell)
    return next(one for one in around if one.tag in _BLOCKS)


def _room_under(block: HtmlElement) -> HtmlElement:
    """Add an empty element under a block, where HTML allows one, and return it."""
    room = lxml_html.Element("div", {"class": "notes"})
    if block.tag == "tr":
        row, cell = lxml_html.Element("tr"), lxml_html.Element("td", colspan=str(len(block)))
        cell.append(room)
        row.append(cell)
        block.addnext(row)
    elif block.tag in ("li", "dt", "dd", "td", "th", "div"):
        block.append(room)
    else:
        block.addnext(room)
    return room


def _mark(words: Sequence[_Word], runs: Mapping[str, range]) -> None:
    """Put the runs of words in `mark` elements. It goes from the end, so that the earlier words keep their places."""
    starts: dict[int, list[str]] = {}
    for name, run in runs.items():
        starts.setdefault(run.start, []).append(name)
    stretches: list[list[int]] = []
    for at in sorted({at for run in runs.values() for at in run}):
        word, before = words[at], words[stretches[-1][-1]] if stretches else None
        is_same_text = before and (before.element, before.holder) == (word.element, word.holder)
        if is_same_text and (word.holder == "whole" or (stretches[-1][-1] == at - 1 and at not in starts)):
            stretches[-1].append(at)
        else:
            stretches.append([at])
    for stretch in reversed(stretches):
        mark = _wrap(words[stretch[0]], words[stretch[-1]].span[1])
        for name in (name for at in stretch for name in starts.get(at, ())):
            mark.addprevious(lxml_html.Element("span", {"id": f"at-{name}", "class": "anchor"}))


def _wrap(first: _Word, end: int) -> HtmlElement:
    """Put a `mark` around the text from this word up to `end`, or around the whole of a formula or a picture."""
    element, start, mark = first.element, first.span[0], lxml_html.Element("mark")
    if first.holder == "whole":
        mark.tail, element.tail = element.tail, None
        element.addprevious(mark)
        mark.append(element)
        return mark
    text = getattr(element, first.holder)
    setattr(element, first.holder, text[:start])
    mark.text, mark.tail = text[start:end], text[end:]
    parent = element if first.holder == "text" else next(element.iterancestors())
    parent.insert(0 if parent is element else parent.index(element) + 1, mark)
    return mark
