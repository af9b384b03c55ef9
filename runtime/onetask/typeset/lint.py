"""Finds what would not print in a file: maths that will not render, figures that do not draw and missing pictures."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from markdown_it.token import Token

from onetask.errors import BadInput, Problem
from onetask.project.content import DATA_ENDINGS, Content
from onetask.typeset import markup, maths

MOST_FORMULAS = 2_000  # Different ones, in one file.
MOST_FIGURES = 100
_MOST_PROBLEMS = 20
_DOCUMENTS = ((), ("body",))  # Where a text is a whole document. Any other is a phrase.

_MAY_HOLD_MARKUP = re.compile(r"[$\\]|!\[|(?:```|~~~) *(?i:figure)")
# A command with an argument, or one of the commonest signs. A path such as C:\Users\times holds neither.
_LOOSE_COMMAND = re.compile(
    r"\\(?:[dt]?frac|sqrt|text|math(?:rm|bf|bb)|vec|overline|boxed|ce|pu|qty|SI|si)\{|\\begin\{(?:align|cases|.?matrix)"
    r"|(?<![A-Za-z:.\\])\\(?:frac|sqrt|times|div|cdot|pm|leq?|geq?|neq|approx|pi|theta|Delta|circ)(?![A-Za-z\\]|\.\w)"
)
_OPEN_DISPLAY = re.compile(
    r"(?<!\$)\$\$(?:(?![a-z]{4}|[a-z]{2} [A-Za-z])[^$]){0,200}?(?:\\[A-Za-z]{2}|\w\^|\w ?= ?[-\w])"
)
# Within double quotes, YAML and JSON read the \t of \times as a tab, and so on.
_LOST_BACKSLASH = re.compile(r"\$[^$]{0,200}?(\f(?:rac)|\t(?:imes|ext|heta)|\x08(?:egin|eta|oxed)|\r(?:ight))(?![a-z])")

Where = tuple[str | int, ...]


@dataclass(frozen=True)
class _Finding:
    where: Where
    typed: str  # What to look for in the file, to tell the line.
    message: str
    hint: str


def markup_problems(content: Content, read: Callable[[str], Content | None]) -> list[Problem]:
    """Return what would not print in any of a file's texts. `read` gives the file at a path, if there is one."""
    texts = [(where, text) for where, text in texts_of(content) if _MAY_HOLD_MARKUP.search(text)]
    parts = [(where, token) for where, text in texts for token in _tokens(text, where)]
    figure_findings, captions = _figure_findings(_of_type("figure", parts))
    parts += [(where, token) for where, caption in captions for token in _tokens(caption, where)]
    findings = (
        *(one for where, text in texts for one in _lost_backslash(where, text)),
        *figure_findings,
        *_bad_formulas(_of_type("formula", parts)),
        *(one for where, token in _of_type("inline", parts) for one in _bad_words(where, token)),
        *(one for where, token in _of_type("picture", parts) for one in _bad_picture(where, token, content, read)),
    )
    first = islice(dict.fromkeys(findings), _MOST_PROBLEMS)
    problems = [Problem(content.path, _line(content, one), one.message, one.hint) for one in first]
    return sorted(problems, key=lambda problem: problem.line or 0)


def texts_of(content: Content) -> Iterator[tuple[Where, str]]:
    """Yield each text of a file with the keys that lead to it. Data that cannot be parsed has none."""
    with suppress(BadInput):
        yield from _texts(content.data if content.path.endswith(DATA_ENDINGS) else content.text, ())


def figures_in(content: Content) -> Iterator[str]:
    """Yield the source of each figure in any of a file's texts."""
    return (block for _, text in texts_of(content) for block in markup.figure_blocks(text))


def pictures_in(content: Content, read: Callable[[str], Content | None]) -> Iterator[Content]:
    """Yield each of the workspace's pictures that a file's texts show."""
    from onetask.typeset.pictures import find_picture

    tokens = (token for where, text in texts_of(content) if "![" in text for token in _tokens(text, where))
    paths = (token.meta["path"] for token in tokens if token.type == "picture")
    return filter(None, (find_picture(path, content.path, read) for path in paths if path))


def _texts(value: object, where: Where) -> Iterator[tuple[Where, str]]:
    if isinstance(value, str):
        yield where, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(inner, (*where, key))


def _tokens(text: str, where: Where) -> Iterator[Token]:
    for token in markup.parse(markup.writable(text), is_phrase=where not in _DOCUMENTS):
        yield from (token, *(token.children or ()))


def _of_type(kind: str, parts: list[tuple[Where, Token]]) -> list[tuple[Where, Token]]:
    return [(where, token) for where, token in parts if token.type == kind]


def _lost_backslash(where: Where, text: str) -> Iterator[_Finding]:
    if found := _LOST_BACKSLASH.search(text):
        command = json.dumps(found[1]).strip('"')
        hint = "Within double quotes, type each backslash twice. In YAML, single quotes keep it."
        yield _Finding(where, command, f"the backslash of {command} was read as an escape", hint)


def _bad_formulas(formulas: list[tuple[Where, Token]]) -> Iterator[_Finding]:
    written = [(token.content, bool(token.meta["is_display"])) for _, token in formulas]
    if len(set(written)) > MOST_FORMULAS:
        yield _Finding((), "", f"has more than {MOST_FORMULAS:,} formulas", "Split it, or shorten it.")
        return
    faults = maths.faults(written)
    for (where, token), one in zip(formulas, written, strict=True):
        if fault := faults.get(one):
            yield _Finding(where, token.content, f"${_short(token.content)}$ will not render: {fault}", fault.hint)


def _bad_words(where: Where, line: Token) -> Iterator[_Finding]:
    """Yield what is wrong with the words of a paragraph, a heading or a cell, outside its formulas and code."""
    parts = line.children or []
    words = " ".join(one.content for one in parts if one.type == "text")
    is_lone_sign = words == "$$" and line.level == 1 and where in _DOCUMENTS  # In a list or a table, it is a price.
    if any(one.type == "figure_in_a_line" for one in parts):
        hint = "Give ```figure, each key and the closing ``` a line of its own. In YAML, begin the text with |, not >."
        yield _Finding(where, "```figure", "a figure stands within a line of text", hint)
    elif (found := _OPEN_DISPLAY.search(words)) or is_lone_sign:
        hint = "Close it with $$, and leave no empty line or other dollar sign between the two."
        yield _Finding(where, found[0] if found else words, "a formula opens with $$ and is never closed", hint)
    elif found := _LOOSE_COMMAND.search(words):
        hint = r"Put it between dollar signs, with no space just inside them and no digit just after: $\frac{1}{2}$."
        typed = words[found.start() :].split()[0]
        yield _Finding(where, typed, f"'{_short(typed)}' is TeX outside a formula, and would print as typed", hint)


def _figure_findings(blocks: list[tuple[Where, Token]]) -> tuple[list[_Finding], list[tuple[Where, str]]]:
    """Return what is wrong with these figures, and the captions of those that draw."""
    if len(blocks) > MOST_FIGURES:
        return [_Finding((), "", f"has more than {MOST_FIGURES} figures", "Split it, or shorten it.")], []
    findings, captions, drawn = [], [], dict[str, list[str]]()
    for where, token in blocks:
        from onetask.typeset import figures

        typed = f"figure {token.content}"
        try:
            versions = [figures.draw(token.content, answers) for answers in (False, True)]
        except figures.BadFigure as fault:
            findings.append(_Finding(where, typed, f"a figure does not draw: {fault}", fault.hint))
            continue
        name, pictures = versions[0].id, [one.svg for one in versions]
        if name and drawn.setdefault(name, pictures) != pictures:
            message = f"two different figures have the id '{name}'"
            findings.append(_Finding(where, typed, message, "Give each an id of its own."))
        captions.append((where, versions[0].caption))
    return findings, captions


def _bad_picture(
    where: Where, token: Token, file: Content, read: Callable[[str], Content | None]
) -> Iterator[_Finding]:
    from onetask.typeset.pictures import find_picture

    if not (path := token.meta["path"]):
        hint = "Nothing is fetched. Save it among the sources and give its path, or draw a figure."
        yield _Finding(
            where, token.markup, f"the picture '{_short(token.markup)}' is not a file of the workspace", hint
        )
    elif find_picture(path, file.path, read) is None:
        hint = "Give the path of a picture in the workspace, such as sources/map.png, or draw a figure."
        yield _Finding(where, token.markup, f"there is no picture at '{path}'", hint)
    elif not token.content:
        hint = f"Say what it shows between the square brackets: ![A map of the river]({path})."
        yield _Finding(where, token.markup, f"the picture '{path}' has no alt text", hint)


def _short(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"


def _line(content: Content, finding: _Finding) -> int | None:
    """Return the line where the finding was typed, or else where its text begins, if that can be told."""
    if not finding.typed:
        return None
    first = content.line(finding.where) if content.path.endswith(DATA_ENDINGS) else None
    rest = (content.text or "").split("\n", (first or 1) - 1)[-1]
    words = (
        re.escape(word).replace("\\\\", r"\\{1,2}") for word in finding.typed.split()[:200]
    )  # Quotes may double them.
    found = re.search(r"[\s>]+".join(words), rest)
    return (first or 1) + rest.count("\n", 0, found.start()) if found else first
