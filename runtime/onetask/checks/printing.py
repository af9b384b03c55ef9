"""The checks on what readers will be handed: that it renders and fits, can be marked, and keeps to its original."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import regex

from onetask.checks import FOR_WRITERS, heuristics
from onetask.checks.sums import check_sums
from onetask.checks.working import check_working, working_of
from onetask.errors import BadInput, Problem
from onetask.project.content import Content, Selection, flatten, select
from onetask.project.source import Source
from onetask.typeset import document, markup, pictures
from onetask.typeset.lint import figures_in, markup_problems, texts_of
from onetask.typeset.questions import BadQuestion, Numeric, read_question

Read = Callable[[str], Content | None]

_LEAST_KEPT = 0.9  # The share of an original's words that must stand. A writer may have to put a slip right.
_SHORTEST_SENTENCE = 12  # In letters. Anything shorter is a label, which another heading may replace.
_MOST_QUOTED = 8
_NUMBERED = re.compile(r"(?m)^(?:#+ +)?(?:\*\*)?(\d{1,3})[.)](?:\*\*)?\s")


def problems(kind: str, content: Content, settings: Any, read: Read) -> Iterator[Problem]:
    """Yields what the check of this kind finds."""
    if kind == "renders":
        yield from markup_problems(content, read)
    elif kind == "questions":
        yield from check_questions(content, settings)
    elif kind == "sums":
        yield from check_sums(content, settings)
    elif kind in FOR_WRITERS:
        yield from heuristics.problems(kind, content, settings, read)
    elif kind == "sides":
        yield from check_sides(content, settings, read)
    elif kind == "slides":
        yield from check_slides(content, settings, read)
    else:
        check = {"words": check_words, "numbering": check_numbering, "figures": check_figures}[settings["what"]]
        for original in filter(None, map(read, settings["of"])):
            yield from check(content, original)


def check_questions(content: Content, field: str) -> Iterator[Problem]:
    for number, one in enumerate(flatten(select(Selection(content.data), field, strict=False)), 1):
        try:
            if isinstance(question := read_question(one.value), Numeric) and (working := working_of(one.value)):
                check_working(working, question)
        except BadQuestion as fault:
            is_there = isinstance(one.value, dict) and fault.field in one.value
            line = content.line((*one.where, fault.field) if is_there else one.where)
            yield Problem(content.path, line, f"question {number}: {fault}", fault.hint)


def check_sides(content: Content, settings: dict[str, Any], read: Read) -> Iterator[Problem]:
    """Prints a document as an export would, under the `box` that its view adds, and counts the sides."""
    if not (most := settings["max"]):
        return
    from onetask.typeset import pdf

    text, box = content.body.text, settings.get("box")
    title = markup.heading(text)
    html = (f"<aside>{markup.markdown(box)}</aside>" if box else "") + str(markup.markdown(text, title=title))
    blocks = document.read_html(pictures.embedded(html, content.path, read))
    sheet = document.Sheet(title or content.path, blocks, *markup.language_of(settings.get("language", "en")))
    if (sides := pdf.count_sides(pdf.write_pdf(sheet))) > most:
        message = f"prints on {sides} sides ({pdf.fullness(sheet):.1f} full), and may have at most {most}"
        hint = "Cut words and spare lines, make figures smaller, or move a *** that leaves a side part empty."
        yield Problem(content.path, None, message, hint)


def check_slides(content: Content, settings: dict[str, Any], read: Read) -> Iterator[Problem]:
    from onetask.typeset import slide_theme, slides

    embed = partial(pictures.embedded, beside=content.path, read=read)
    try:
        deck = slides.read_deck(content.data, embed, settings.get("answers", "Answers"))
    except ValueError as fault:
        yield Problem(content.path, None, str(fault), "Mend it.")
        return
    theme, _ = slide_theme.first_usable_theme(filter(None, map(read, settings.get("theme", ()))))
    for index, message in slides.fit_problems(deck, theme):
        hint = "Shorten it, or split it in two."
        yield Problem(content.path, content.line(("slides", index)), f"slide {index + 1} {message}", hint)


def check_words(content: Content, original: Content) -> Iterator[Problem]:
    """Checks that an original's sentences stand word for word, whatever their order, marks and layout."""
    text = _letters(" ".join(words for _, words in texts_of(content)))
    unmarked = re.sub(r"\[[^\]\n]*\]", "\n", original.shown_text)  # Such as [page 2], or a drawing's description.
    pieces = (re.sub(r"^\W*\d+[.)]\s", "", one) for one in re.split(r"[\n|]|(?<=[.?!:\u3002])\s", unmarked))
    sentences = [one.strip() for one in pieces if len(_letters(one)) >= _SHORTEST_SENTENCE]
    lost = [one for one in sentences if _letters(one) not in text]
    if sum(map(len, lost)) > (1 - _LEAST_KEPT) * sum(map(len, sentences)):
        quoted = "; ".join(f"'{one[:100]}'" for one in lost[:_MOST_QUOTED])
        message = f"leaves out or rewords {len(lost)} of the {len(sentences)} sentences of {original.path}"
        yield Problem(content.path, None, message, f"Copy them word for word, such as: {quoted}")


def _letters(text: str) -> str:
    return regex.sub(r"\\[A-Za-z]+|<[^<>]*>|[^\p{L}\p{N}]", "", unicodedata.normalize("NFKC", text)).casefold()


def check_numbering(content: Content, original: Content) -> Iterator[Problem]:
    """Checks that the numbered items of an original are all there, in order. More may follow them."""
    wanted, found = (_NUMBERED.findall(one.body.text) for one in (original, content))
    if found[: len(wanted)] != wanted:
        message = f"numbers its items {', '.join(found) or 'not at all'}, where {original.path} has {', '.join(wanted)}"
        hint = "Keep each number. Use letters or bullets for added steps, and put added items at the end."
        yield Problem(content.path, None, message, hint)


def check_figures(content: Content, original: Content) -> Iterator[Problem]:
    """Checks that a figure with the id of one in the original shows the same."""
    theirs = _figures_of(original)
    for name, shows in _figures_of(content).items():
        if theirs.get(name, shows) != shows:
            message = f"has a figure '{name}' that differs from the one in {original.path}"
            yield Problem(content.path, None, message, "Copy its block exactly, or give another figure another id.")


def _figures_of(content: Content) -> dict[str, object]:
    """Returns what each figure that has an id shows a learner. A copy may have another size and other words."""
    found: dict[str, object] = {}
    for block in figures_in(content):
        with suppress(BadInput):  # The check `renders` reports it.
            if isinstance(data := Source(content.path, block).load(is_work=True), dict) and "id" in data:
                found[str(data["id"])] = {key: data[key] for key in data.keys() - {"size", "alt", "caption", "answer"}}
    return found
