"""Compares two versions of a file, in the words that a reader sees: as a list of changes, or with each in its place."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

import regex
from lxml import html as lxml_html
from lxml.html import HtmlElement
from markupsafe import Markup

from onetask.project.content import Content
from onetask.typeset import maths
from onetask.typeset.lint import figures_in
from onetask.views.html_words import Word, inner_html, name_places, number_of, parse, shown_words, wrap

# A passage that changed, as stretches of words that are "same", "del" or "ins". The first may be its "place".
Passage = list[tuple[str, str]]
Line = list[Word]  # The words, signs and spaces of a paragraph, a list's item, a table's cell or a line of code.

# Scripts that have no spaces go letter by letter.
_TOKEN = regex.compile(r"(?s)[\u2e80-\u9fff\u0e00-\u0eff]|\d+(?:[.,]\d+)*|[\p{L}\p{M}]+|[^\S\n]+|.")
_MAX_COMPARED_TOKENS = 8_000  # The time to compare word by word grows with the square of the length.
_MAX_LINES_AHEAD = 30  # How far the earlier form of a changed line is looked for.
_ALIKE = 0.5  # If fewer of two lines' words are the same, marking those only gets in the way.


def diff_html(old_html: str, new_html: str) -> list[Passage]:
    """List the lines that differ, each with the heading or the numbered item that it is under."""
    old_root, new_root, passages = parse(old_html), parse(new_html), []
    name_places(old_root)
    name_places(new_root)
    for old, new in _paired(_lines(old_root), _lines(new_root)):
        if _keys(old) != _keys(new):
            place = (new or old)[0].block.get("data-place")
            stretches = [(kind, "".join(map(_as_text, words))) for kind, words in _compared(old, new)]
            passages.append([("place", f"{place}\n"), *stretches] if place else stretches)
    return passages


def diff_figures(old: Content, new: Content) -> list[Passage]:
    """List the changes to the data of figures, which no words show."""
    before, after = list(figures_in(old)), list(figures_in(new))
    gone, come = [one for one in before if one not in after], [one for one in after if one not in before]
    pairs = (map(Markup("<pre>{}</pre>").format, pair) for pair in zip_longest(gone, come, fillvalue=""))
    return [passage for pair in pairs for passage in diff_html(*pair)]


def mark_changes(old_html: str, new_html: str) -> Markup | None:
    """Return the new HTML with `ins` and `del` where its words changed, or None if they are the same."""
    root = parse(new_html)
    pairs = list(_paired(_lines(parse(old_html)), _lines(root)))
    if all(_keys(old) == _keys(new) for old, new in pairs):
        return None
    openers = {element: new[0] for _, new in reversed(pairs) if new for element in new[0].around}
    following: list[HtmlElement] = []  # What opens with the next line that is still there, from the inside out.
    next_line: Line = []
    for is_kept, group in groupby(reversed(pairs), key=lambda pair: bool(pair[1])):  # so that words keep their places
        if not is_kept:
            _show_gone([old for old, _ in group][::-1], next_line, following, root)
            continue
        for old, next_line in group:
            following = [one for one in next_line[0].around[:-1] if openers[one] is next_line[0]]
            if _keys(old) != _keys(next_line):
                _mark_line(old, next_line)
    return inner_html(root)


def _lines(root: HtmlElement) -> list[Line]:
    """Split what is shown into lines, in which a formula or a picture is one word."""
    lines: list[Line] = []
    for block, words in groupby(shown_words(root, _TOKEN), key=lambda word: word.block):
        lines.append([])
        for word in words:
            line = lines[-1]
            if word.text == "\n" and block.tag == "pre":
                lines.append([])
            elif not (word.holder == "whole" and line and line[-1].element is word.element):
                line += [word] if line or _key(word) != " " or block.tag == "pre" else []
    for line in lines:
        while line and _key(line[-1]) == " ":
            line.pop()
    return [line for line in lines if line]


def _key(word: Word) -> str:
    if word.holder == "whole":
        return f"<{word.element.text or word.element.get('src')} {word.element.get('alt')}>"
    return " " if word.text.isspace() else word.text


def _keys(line: Line) -> tuple[str, ...]:
    return tuple(key for key in map(_key, line) if key != " ")


def _as_text(word: Word) -> str:
    if word.holder == "whole":
        return word.element.get("alt") or maths.as_text(f"${word.element.text}$")
    return " " if word.text == "\n" else word.text


def _paired(old: Sequence[Line], new: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    """Yield each line in order, with its earlier form. One that has come or gone is paired with an empty one."""
    matcher = SequenceMatcher(None, list(map(_keys, old)), list(map(_keys, new)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added, unpaired = list(old[old_start:old_end]), new[new_start:new_end], []
        for line in added:
            alike = (at for at, one in enumerate(removed[:_MAX_LINES_AHEAD]) if _is_alike(one, line))
            if (at := next(alike, None)) is None:
                unpaired.append(line)
                continue
            yield from _replaced(removed[:at], unpaired)
            yield removed[at], line
            removed, unpaired = removed[at + 1 :], []
        yield from _replaced(removed, unpaired)


def _replaced(old: Sequence[Line], new: Sequence[Line]) -> list[tuple[Line, Line]]:
    """Pair lines that are not alike. If they are as many, each has taken another's place."""
    if len(old) == len(new):
        return list(zip(old, new, strict=True))
    return [*((line, []) for line in old), *(([], line) for line in new)]


def _is_alike(old: Line, new: Line) -> bool:
    if _keys(old) == _keys(new):
        return True
    matcher = SequenceMatcher(None, _keys(old), _keys(new), autojunk=False)
    return len(old) + len(new) <= _MAX_COMPARED_TOKENS and matcher.quick_ratio() >= _ALIKE <= matcher.ratio()


def _compared(old: Line, new: Line) -> list[tuple[str, Line]]:
    """Split two forms of a line into stretches that are "same", "del" or "ins"."""
    changes = [[0, len(old), 0, len(new)]]
    if _is_alike(old, new):
        matcher, changes = SequenceMatcher(str.isspace, list(map(_key, old)), list(map(_key, new)), autojunk=False), []
        for _, *change in (one for one in matcher.get_opcodes() if one[0] != "equal"):
            if changes and not _keys(new[changes[-1][3] : change[2]]):  # Only a space parts it from the last.
                changes[-1][1::2] = change[1::2]
            else:
                changes.append(change)
    stretches, at = [], 0
    for old_start, old_end, new_start, new_end in changes:
        stretches += [("same", new[at:new_start]), ("del", old[old_start:old_end]), ("ins", new[new_start:new_end])]
        at = new_end
    return [(kind, words) for kind, words in (*stretches, ("same", new[at:])) if words]


def _mark_line(old: Line, new: Line) -> None:
    """Mark the changes within one line, from its end."""
    at, inserted = len(new), None
    for kind, words in reversed(_compared(old, new)):
        if kind == "del":
            deleted = _deleted(words)
            if inserted is not None:
                inserted.addprevious(deleted)
            else:
                _room_beside(new[min(at, len(new) - 1)], is_after=at == len(new)).append(deleted)
            continue
        at, inserted = at - len(words), None
        runs = [list(run) for _, run in groupby(words, key=lambda word: (word.element, word.holder))]
        for run in reversed(runs if kind == "ins" else []):
            inserted = wrap(run[0], run[-1].span[1], "ins")


def _room_beside(word: Word, is_after: bool = False) -> HtmlElement:
    """Add an empty element before or after a word, and return it."""
    if word.holder != "whole":
        at = word.span[is_after]
        return wrap(replace(word, span=(at, at)), at, "span")
    room = lxml_html.Element("span")
    if is_after:
        room.tail, word.element.tail = word.element.tail, None
        word.element.addnext(room)
    else:
        word.element.addprevious(room)
    return room


def _deleted(words: Line, opening: str = "") -> HtmlElement:
    """Return a `del` element with these words, formulas and pictures."""
    deleted = lxml_html.Element("del")
    deleted.text = opening
    for word in words:
        if word.holder == "whole":
            deleted.append(deepcopy(word.element))
            deleted[-1].tail = ""
        elif len(deleted):
            deleted[-1].tail = (deleted[-1].tail or "") + word.text
        else:
            deleted.text += word.text
    return deleted


def _show_gone(lines: Sequence[Line], next_line: Line, following: Sequence[HtmlElement], root: HtmlElement) -> None:
    """Show lines that are gone above the line that now follows them, or else at the end. They take no number."""
    above = following[-1] if following else None
    if above is not None and above.tag in ("td", "th"):
        room = lxml_html.Element("div")
        room.tail, above.text = above.text, None
        above.insert(0, room)
    elif above is not None:
        row = next(above.iter("tr")) if above.tag in ("tbody", "tfoot") else above
        room = lxml_html.Element(row.tag if row.tag in ("li", "tr", "dt", "dd") else "div")
        row.addprevious(room)
    elif next_line:
        room = _room_beside(next_line[0])
    else:
        root.append(room := lxml_html.Element("div"))
    room.classes.add("gone")
    if room.tag == "tr":
        room.append(cell := lxml_html.Element("td", colspan=str(len(row))))
        room = cell
    numbered: set[HtmlElement] = set()
    for line in lines:
        items = [one for one in line[0].around if number_of(one) and one not in numbered]
        numbered.update(items)
        room.append(_deleted(line, f"{number_of(items[0])}. " if items else ""))
