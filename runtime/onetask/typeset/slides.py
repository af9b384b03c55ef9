"""Reads a file of slides, and decides where everything on them goes.

The check that a slide fits and the PowerPoint file both follow `lay_out`, so they cannot disagree.
"""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from onetask.typeset import maths
from onetask.typeset.delimiters import formulas_in
from onetask.typeset.document import Block, Figure, Formula, Paragraph, Picture, Table, Text, read_html, walk
from onetask.typeset.figures import BadFigure, draw
from onetask.typeset.markup import RIGHT_TO_LEFT, figure_blocks, inline, markdown, sums_left_to_right, writable
from onetask.typeset.slide_text import GAP, LINE, Line, Passage, full_width, lines_of, measure, pieces
from onetask.typeset.slide_theme import Area, Placeholder, Theme, read_theme

# Lengths are in points.
SIZES = (28, 26, 24, 22, 20)
LEAST_TITLE, CAPTION = 24, 16
LEAST_LABEL, GOOD_LABEL, MOST_LABEL = 12, 18, 26  # The size of a figure's labels on the slide.
PADDING, CELL_PADDING = (16, 10), (10, 5)  # Across and down, inside a panel and inside a table's cell.
MOST_SLIDES, MOST_CHARACTERS = 200, 20_000
_APART, _BESIDE = 14, 28  # The space between shapes, down and across.
_TALLEST_DRAWING = 290  # In pixels. A slide enlarges one of this height until its labels are of a good size.
_KEYS = ("title", "body", "notes", "answer")
_LEAST_PHOTOGRAPH = 190  # The side of a square as large as a picture without labels must be.
_POINTS_IN_A_MILLIMETRE = 72 / 25.4


@dataclass(frozen=True)
class Slide:
    index: int  # Its place in the data, which an answer shares with its question.
    title: str  # As it was typed, and so are the notes.
    blocks: Sequence[Block]
    notes: str


@dataclass(frozen=True)
class Deck:
    title: str
    slides: Sequence[Slide]  # Without the title slide.

    @property
    def formulas(self) -> list[Formula]:
        """All that it holds. Those of many decks can be given to `maths.prepare` at once, which is much quicker."""
        texts = (self.title, *(text for slide in self.slides for text in (slide.title, slide.notes)))
        typed = [Formula(one.tex, one.is_display) for text in texts for one in formulas_in(text)]
        return typed + [one for slide in self.slides for one in walk(slide.blocks) if isinstance(one, Formula)]


@dataclass(frozen=True)
class Grid:
    """A table, with the size of each column and row."""

    table: Table
    widths: Sequence[float]
    heights: Sequence[float]


@dataclass(frozen=True)
class Caption:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Shape:
    content: Passage | Grid | Picture | Caption
    area: Area


@dataclass(frozen=True)
class Arrangement:
    size: float  # Of the text.
    shapes: Sequence[Shape]
    excess: float  # How much too tall it is.
    is_too_wide: bool
    legibility: float = math.inf  # The size of the smallest labels in its figures.

    @property
    def fits(self) -> bool:
        return self.excess < 0.01 and not self.is_too_wide


def read_deck(data: object, embed: Callable[[str], str], answers_label: str) -> Deck:
    """Return the slides of a parsed slides.yaml, with each answer on the slide after its question.

    `embed` puts a person's pictures into HTML. Data of the wrong shape raises ValueError.
    """
    if not isinstance(data, dict) or not isinstance(entries := data.get("slides"), list):
        raise ValueError("A file of slides needs a `title`, and a list of `slides`.")
    if len(entries) > MOST_SLIDES:
        raise ValueError(f"A file may hold at most {MOST_SLIDES} slides. Split it.")

    def read(text: str, answers: bool) -> list[Block]:
        page = str(markdown(_with_figures_for_a_screen(text), answers=answers))
        return read_html(embed(sums_left_to_right(page) if RIGHT_TO_LEFT.search(text) else page))

    slides = []
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict):
            raise ValueError(f"Slide {index + 1} needs a `title`, a `body` and `notes`.")
        title, body, notes, answer = (_text(entry, key, f"slide {index + 1}") for key in _KEYS)
        question = Slide(index, " ".join(title.split()), read(body, False), notes)
        slides.append(question)
        teachers = read(body, True) if "figure" in body.lower() else question.blocks
        if shown := _answer(question.blocks, teachers, read(answer, True) if answer else []):
            slides.append(replace(question, title=f"{answers_label}: {question.title}", blocks=shown))
    return Deck(" ".join(_text(data, "title", "the slides").split()), slides)


def _text(entry: dict[str, Any], key: str, owner: str) -> str:
    value = entry.get(key)
    if isinstance(value, list | dict):
        raise ValueError(f"The `{key}` of {owner} must be text. Begin it with `{key}: |`, and indent its lines.")
    if len(text := "" if value is None else str(value)) > MOST_CHARACTERS:
        raise ValueError(f"The `{key}` of {owner} is far too long for a slide. Shorten it.")
    return writable(text).strip("\n")


@lru_cache(maxsize=4096)
def plain_title(title: str) -> str:
    """Return a title without its Markdown, and with its formulas as plain Unicode."""
    return maths.with_text(inline(title)).striptags()


def _with_figures_for_a_screen(text: str) -> str:
    """Ask for each tall figure in a smaller size. Its labels keep their size, so they are larger on the slide."""
    for block in dict.fromkeys(figure_blocks(text)):
        best, unsized = block, re.sub(r"(?m)^size:.*\n?", "", block)
        for smaller in (f"size: {size}\n{unsized}" for size in ("medium", "small")):
            with suppress(BadFigure):  # Its labels may have no room at that size.
                if (height := draw(best, False).height) > _TALLEST_DRAWING and draw(smaller, False).height < height:
                    best = smaller
        text = text.replace(f"figure\n{block}", f"figure\n{best}")
    return text


def _answer(question: Sequence[Block], teachers: Sequence[Block], answer: Sequence[Block]) -> list[Block]:
    """Return what an answer slide shows. A figure with no answer of its own is repeated, unless the answer has one."""
    asked, figures = ([one for one in pieces(blocks) if isinstance(one, Figure)] for blocks in (question, teachers))
    if not answer or not all(isinstance(one, Passage) for one in pieces(answer)):
        figures = [one for one, before in zip_longest(figures, asked) if one and one != before]
    return [*figures, *answer] if question and isinstance(question[0], Figure) else [*answer, *figures]


def fit_problems(deck: Deck, theme: bytes | None) -> list[tuple[int, str]]:
    """Return the place in the data of each slide that does not fit, and what is wrong with it."""
    design, problems = read_theme(theme), dict[tuple[int, str], str]()
    maths.prepare(deck.formulas)
    for slide, before in zip(deck.slides, [None, *deck.slides], strict=False):
        is_answer = before is not None and before.index == slide.index
        if surplus := _surplus(plain_title(slide.title), design.content.title):  # An answer's title is the longer.
            problems[slide.index, "title"] = f"has a title that is about {_count(surplus, 'character')} too long"
        if not (laid := lay_out(slide, design)).fits:
            problems[slide.index, str(is_answer)] = ("has an answer that " if is_answer else "") + _fault(
                laid, design.body.area
            )
    return [(index, message) for (index, _), message in problems.items()]


def _fault(laid: Arrangement, room: Area) -> str:
    figure = [one.area for one in laid.shapes if isinstance(one.content, Picture | Caption)]
    if laid.legibility < LEAST_LABEL:
        return "is too wide for a slide: it has room for one figure, of `size: medium` or less"
    if laid.is_too_wide:
        return "is too wide for a slide: a table, a formula, a line of code or a long word does not fit across it"
    if figure and max(one.top + one.height for one in figure) - figure[0].top > room.height + 0.01:
        return "is too tall for a slide: its figure needs a smaller `size` or fewer parts, if it is to be read"
    lines = _count(math.ceil(laid.excess / (SIZES[-1] * (LINE + GAP))), "line")
    return f"is about {lines} too long for a slide" + (" with a figure" if figure else "")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def size_to_fit(text: str, place: Placeholder, least: float, most: float | None = None) -> float:
    """Return the largest size at which a title fits. It starts at the theme's own, or the body's if that is larger."""
    most = most or min(max(place.size, SIZES[0]), 96)
    sizes = (most - step for step in range(0, int(most - least) + 1, 2))
    return next((size for size in sizes if _holds(text, place, size)), least)


def _holds(text: str, place: Placeholder, size: float) -> bool:
    """True if the text fits. One line always does, since many themes give a title less height than that."""
    line = Line([Text(text.upper() if place.is_capitals else text, is_bold=place.is_bold)])
    height, widest = measure([line], place.area.width / size, place.font)
    return widest * size <= place.area.width and (height * size <= place.area.height or height < 2 * LINE)


def _surplus(title: str, place: Placeholder) -> int:
    """Return how many characters of a title do not fit at the least size."""
    lengths = range(min(len(title), 300), 0, -1)
    return len(title) - next((one for one in lengths if _holds(title[:one], place, LEAST_TITLE)), 0)


def lay_out(slide: Slide, theme: Theme) -> Arrangement:
    """Return the best arrangement of a slide's body that fits, or else the one that comes nearest to fitting."""
    parts, tried = pieces(slide.blocks), list[Arrangement]()
    for size in SIZES:
        tried += _arrangements(parts, theme.body, size)
        if any(one.fits and one.legibility >= GOOD_LABEL for one in tried):
            break
    if fitting := [one for one in tried if one.fits]:  # A point of the labels' size is worth a little more than text's.
        return max(fitting, key=lambda one: (one.size + 1.5 * min(one.legibility, GOOD_LABEL), one.legibility))
    return min(tried, key=lambda one: (-min(one.legibility, LEAST_LABEL), one.is_too_wide, one.size, one.excess))


def _arrangements(parts: Sequence[Passage | Table | Figure], body: Placeholder, size: float) -> Iterator[Arrangement]:
    """Yield the ways to set a slide at one size: all in a column, or with its figures beside the rest."""
    figures = [one for one in parts if isinstance(one, Figure)]
    area = body.area
    yield _column(parts, area, body.font, size)
    if figures and (rest := [one for one in parts if not isinstance(one, Figure)]):
        for share in (0.62, 0.56, 0.5, 0.44, 0.38):
            right = _column(figures, area._replace(width=area.width * share), body.font, size)
            taken = max(one.area.width for one in right.shapes) if len(figures) == 1 else area.width * share
            right = _column(figures, area._replace(left=area.left + area.width - taken, width=taken), body.font, size)
            left = _column(rest, area._replace(width=area.width - taken - _BESIDE), body.font, size)
            is_too_wide = left.is_too_wide or right.is_too_wide or area.width - taken < 200
            shapes = [*left.shapes, *right.shapes]
            yield Arrangement(size, shapes, max(left.excess, right.excess), is_too_wide, right.legibility)


def _column(parts: Sequence[Passage | Table | Figure], area: Area, font: str, size: float) -> Arrangement:
    """Set parts one under another. The figures stand in one row where the first was, and take the height left over."""
    figures = [one for one in parts if isinstance(one, Figure)]
    rows = {at: _text_row(one, area.width, font, size) for at, one in enumerate(parts) if not isinstance(one, Figure)}
    if figures:
        spare = area.height - sum(row.excess + _APART for row in rows.values())
        rows[parts.index(figures[0])] = _figure_row(figures, area.width, spare, font)
    shapes, top = list[Shape](), area.top
    for _, row in sorted(rows.items()):
        shapes += (
            replace(one, area=one.area._replace(left=area.left + one.area.left, top=top + one.area.top))
            for one in row.shapes
        )
        top += row.excess + _APART
    excess = top - _APART - area.top - area.height
    if shapes and isinstance(last := shapes[-1].content, Passage) and not last.is_panel:  # It has room to type in.
        shapes[-1] = Shape(
            last, area._replace(top=shapes[-1].area.top, height=area.height - (shapes[-1].area.top - area.top))
        )
    legibility = min((row.legibility for row in rows.values()), default=math.inf)
    return Arrangement(size, shapes, excess, any(row.is_too_wide for row in rows.values()), legibility)


def _text_row(part: Passage | Table, width: float, font: str, size: float) -> Arrangement:
    """Set a passage or a table in a box with no height, so that its excess is its own height."""
    if isinstance(part, Table):
        return _table_row(part, width, font, size)
    across, down = PADDING if part.is_panel else (0, 0)
    tall, widest = measure(part.lines, (width - 2 * across) / size, font)
    height = tall * size + 2 * down
    return Arrangement(size, [Shape(part, Area(0, 0, width, height))], height, widest * size + 2 * across > width)


def _table_row(table: Table, width: float, font: str, size: float) -> Arrangement:
    """Give each column room for its longest word, and share the rest by how much more each could use."""
    across, down = (2 * one for one in CELL_PADDING)
    cells = [[lines_of(cell.blocks) for cell in row] for row in table.rows]
    columns = list(zip(*cells, strict=True))
    least = [across + size * max(1.5, *(measure(one, math.inf, font)[1] for one in column)) for column in columns]
    most = [across + size * max(full_width(one, font) or 3 for one in column) for column in columns]
    wants = [max(one - low, 0) + size / 4 for one, low in zip(most, least, strict=True)]
    spare = width - sum(least)
    if spare > sum(wants):  # No cell wraps. The table is widened evenly, but a small one is not stretched.
        extra = min((spare - sum(wants)) / len(wants), 3 * size)
        widths = [low + want + extra for low, want in zip(least, wants, strict=True)]
    elif spare >= 0:
        widths = [low + spare * want / sum(wants) for low, want in zip(least, wants, strict=True)]
    else:
        widths = [low * width / sum(least) for low in least]
    heights = [
        down
        + size * max(LINE, *(measure(one, (w - across) / size, font)[0] for one, w in zip(row, widths, strict=True)))
        for row in cells
    ]
    shape = Shape(Grid(table, widths, heights), Area(0, 0, sum(widths), sum(heights)))
    return Arrangement(size, [shape], sum(heights), spare < 0)


def _figure_row(figures: Sequence[Figure], width: float, height: float, font: str) -> Arrangement:
    """Set figures side by side with labels of one size, as large as there is room for but never too small to read."""
    sizes = [_size_by_label(one.picture) for one in figures]
    by_width = (width - _BESIDE * (len(figures) - 1)) / sum(across for across, _ in sizes)
    captions = [lines_of([Paragraph(one.caption, is_centered=True)]) for one in figures]
    narrowest = [min(by_width, LEAST_LABEL) * across / CAPTION for across, _ in sizes]
    below = CAPTION * max(measure(one, room, font)[0] for one, room in zip(captions, narrowest, strict=True))
    below += 6 if below else 0
    tallest = max(down for _, down in sizes)
    label = max(min(max((height - below) / tallest, LEAST_LABEL), by_width, MOST_LABEL), 1)
    shapes, left = [], (by_width - label) * sum(across for across, _ in sizes) / 2
    for figure, caption, (across, down) in zip(figures, captions, sizes, strict=True):
        shapes.append(Shape(figure.picture, Area(left, 0, across * label, down * label)))
        if caption:
            shapes.append(Shape(Caption(caption), Area(left, down * label + 6, across * label, below - 6)))
        left += across * label + _BESIDE
    return Arrangement(CAPTION, shapes, tallest * label + below, label < LEAST_LABEL, label)


@lru_cache(maxsize=256)
def _size_by_label(picture: Picture) -> tuple[float, float]:
    """Return a picture's width and height as multiples of the size of its labels."""
    width, height = (max(side, 1) * _POINTS_IN_A_MILLIMETRE for side in (picture.width, picture.height))
    drawing = picture.raw if picture.media_type == "image/svg+xml" else b""
    sizes = [float(one) for one in re.findall(rb'font-size(?:="|: ?)([1-9]\d*(?:\.\d+)?)(?:px)?[";]', drawing)]
    view = re.search(rb'viewBox="\S+?[ ,]+\S+?[ ,]+([1-9]\d*(?:\.\d+)?)', drawing)
    if sizes:
        label = statistics.median_high(sizes) * (width / float(view[1]) if view else 0.75)
    else:
        label = LEAST_LABEL * math.sqrt(width * height) / _LEAST_PHOTOGRAPH
    return width / label, height / label
