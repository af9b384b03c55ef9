"""Marks quoted passages in a file as its view shows it, and makes room for a note under each.

A quotation is of the file's source, so it is compared word by word, without the marks of markdown, TeX or YAML.
If its words are shown in several places, it belongs to the one whose neighbours are most like its own in the source.
"""

import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import regex
from lxml import html as lxml_html
from lxml.html import HtmlElement
from markupsafe import Markup

from onetask.project.quotations import find_quotation
from onetask.views.html_words import BLOCKS, Word, inner_html, name_places, parse, shown_words, wrap

# Within YAML's double quotes, a line break is written \n. Scripts that have no spaces go letter by letter.
_WORD = regex.compile(r"\\n(*SKIP)(*FAIL)|[\u2e80-\u9fff\u0e00-\u0eff]|\d+(?:[.,]\d+)*|[\p{L}\p{M}]+")
_NOT_SHOWN = regex.compile(
    r"(?m)(?<=^[ -]*|\{(?:[^}\n]{0,200},)? ?)[a-z_]+:(?=\s)"  # the name of a field
    r"|^ *\d+[.)](?= )|\]\([^)\n]{0,500}\)"  # the number of a list's item, or the address of a link
)
_FIGURE = regex.compile(r"(?s)(```|~~~) *figure(?:(?!\1).)*?\balt: (?P<alt>.*?)(?:\n|\\n).*?\1")
_NEIGHBOURS = 12  # How many words on each side of a passage are compared.
_DISTINCTIVE = 4  # A shorter run of words may be there by chance, so some of its neighbours must agree as well.


class Part(NamedTuple):
    """A stretch of HTML, which is whole only together with the other parts."""

    html: Markup
    names: list[str]  # The quotations whose notes come right after it.


class Selection(NamedTuple):
    """Words that a person picked in a file as it is shown, and the name of their place there."""

    words: str
    place: str


def highlight(html: str, source: str, quotations: Mapping[str, str | Selection]) -> list[Part]:
    """Mark each quotation that the HTML shows, and cut the HTML under its block. It begins at the id `at-NAME`.

    A quotation that is not found is named in no part. Blocks get a `data-place`, and formulas a `data-tex`.
    """
    root, source = parse(html), unicodedata.normalize("NFC", source)
    name_places(root)
    for formula in root.find_class("math"):
        wrap(Word("", formula, "whole", (0, 0)), 0, "span").set("data-tex", formula.text or "")
    words = list(shown_words(root, _WORD)) if quotations else []
    texts = [word.text.casefold() for word in words]

    def locate(quotation: str | Selection) -> range | None:
        if isinstance(quotation, str):
            return _locate(quotation, source, texts)
        wanted = [one.casefold() for one in _WORD.findall(unicodedata.normalize("NFC", quotation.words))]
        found = _places_of(wanted, texts) if wanted else []
        in_place = (run for run in found if words[run.start].block.get("data-place", "") == quotation.place)
        is_distinctive = len(wanted) >= _DISTINCTIVE or not quotation.place
        return next(in_place, None) or (found[0] if len(found) == 1 and is_distinctive else None)

    runs = {name: run for name, quotation in quotations.items() if (run := locate(quotation))}
    under: dict[HtmlElement, list[str]] = {}
    for name in sorted(runs, key=lambda name: runs[name].start):
        under.setdefault(_block_of(words[runs[name][-1]]), []).append(name)
    _mark(words, runs)
    cut = secrets.token_hex(16)  # No text can pass for it.
    for number, block in enumerate(under):
        _room_under(block).text = f"{cut}{number}{cut}"
    *pieces, last = str(inner_html(root)).split(cut)
    names = list(under.values())
    parts = [Part(Markup(piece), names[int(number)]) for piece, number in zip(pieces[::2], pieces[1::2], strict=True)]
    return [*parts, Part(Markup(last), [])]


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

    own, runs, rank = neighbours(written, piece), _places_of(wanted, shown), _places_of(wanted, written).index(piece)
    best = max(runs, key=likeness, default=None)
    is_distinctive = size >= _DISTINCTIVE or (len(runs) == 1 and size > 1)
    return best if best and (is_distinctive or 3 * likeness(best)[0] >= len(own)) else None


def _places_of(wanted: list[str], words: list[str]) -> list[range]:
    starts = (at for at, word in enumerate(words) if word == wanted[0])
    return [range(at, at + len(wanted)) for at in starts if words[at : at + len(wanted)] == wanted]


def _block_of(word: Word) -> HtmlElement:
    """Return the block that holds a word. In a table that is the row, unless the cell is long."""
    cell = next((one for one in word.around if one.tag in ("td", "th")), None)
    if cell is not None and len(list(cell.iterdescendants(*BLOCKS))) <= 1:
        return next(cell.iterancestors("tr"), cell)
    return word.block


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


def _mark(words: Sequence[Word], runs: Mapping[str, range]) -> None:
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
        mark = wrap(words[stretch[0]], words[stretch[-1]].span[1], "mark")
        for name in (name for at in stretch for name in starts.get(at, ())):
            mark.addprevious(lxml_html.Element("span", {"id": f"at-{name}", "class": "anchor"}))
