"""Markdown as HTML in which whatever was written stays text: no tag, no picture, and no link but to the web."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # no XML file can hold these
_NO_EMPHASIS = re.compile(r"_{3,}|(?<=[0-9a-z)])\*(?=[0-9(])|(?<=[0-9)])\*(?=[a-z])")  # room to write, and 3*4*5
_BREAK = re.compile(r"(?i)<br ?/?>")  # the only way to break a line in a table's cell
_WEB = re.compile(r"(?i)https?://|mailto:")
_HEADING = re.compile(r"\s*# +(.+?)[ #]*(\n|$)")
_RTL = {"ar", "ckb", "dv", "fa", "he", "prs", "ps", "sd", "syr", "ug", "ur", "yi"}


def writable(text: str) -> str:
    return _UNWRITABLE.sub(" ", text)


def heading(text: object) -> str:
    """The title that the text opens with, if it has one."""
    found = _HEADING.match(str(text))
    return Markup(_parser().renderInline(found[1])).striptags() if found else ""


def markdown(text: object, top: int = 2, title: str = "") -> Markup:
    """Its highest heading gets the level `top`. One that opens it and only repeats `title` is left out."""
    words = writable("" if text is None else str(text))
    if (own := heading(words)) and own in Markup(title).unescape():
        words = _HEADING.sub("", words, count=1)
    tokens = _parser().parse(words)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(levels.index(token.tag) + top, 6)}"
    for token in tokens:
        if str(token.attrs.pop("style", "")).endswith(("right", "center")):  # pages allow no inline style
            token.attrSet("class", "centered")
        _disarm(token.children or [])
    return Markup(_parser().renderer.render(tokens, _parser().options, {}))


def demoted(html: str, by: int) -> Markup:
    """For HTML in which all text is escaped."""
    return Markup(re.sub(r"<(/?)h([1-6])\b", lambda found: f"<{found[1]}h{min(int(found[2]) + by, 6)}", html))


def _disarm(tokens: list[Token]) -> None:
    is_dropped = False
    for token in tokens:
        if token.type == "link_open":
            is_dropped = not _WEB.match(str(token.attrs["href"]))
            token.attrSet("rel", "noreferrer")
        if token.type in ("link_open", "link_close"):
            token.hidden = is_dropped


def _literal(state: StateInline, silent: bool) -> bool:
    if not (found := _NO_EMPHASIS.match(state.src, state.pos) or _BREAK.match(state.src, state.pos)):
        return False
    if not silent and found.re is _BREAK:
        state.push("hardbreak", "br", 0)
    elif not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _picture(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return f"[{escape(tokens[index].content)}]"


def _rule(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Underscores make a line to write on, and stars a new side of the sheet."""
    return {"_": '<hr class="write">\n', "*": '<hr class="overleaf">\n'}.get(tokens[index].markup[0], "<hr>\n")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "xhtmlOut": False}).enable("table")
    parser.disable("reference")  # `[name]: Ana` is a line of text, and would vanish
    parser.inline.ruler.before("emphasis", "literal", _literal)
    parser.add_render_rule("image", _picture)
    parser.add_render_rule("hr", _rule)
    return parser


def language_of(tag: object) -> tuple[str, bool]:
    """A tag that is safe to state, and whether its script runs from right to left."""
    plain = str(tag).strip().replace("_", "-")
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", plain):
        return "en", False
    parts = set(plain.lower().split("-")[1:])
    return plain, bool(parts & {"arab", "hebr"}) or (plain.lower().split("-")[0] in _RTL and "latn" not in parts)
