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
_OPERAND = r"\w\u0370-\u03ff\u2070-\u209f\u2150-\u215e²³¹¼-¾°√"  # not every script: some have no spaces
_AS_WRITTEN = re.compile(  # room to write, __init__, 2*π*r, and 2[3+1](5-2), which is no link to a page or a file
    rf"_{{2,}}|(?<=[{_OPERAND})\]])\*(?=[{_OPERAND}(])"
    r"|\[(?=[^\[\]]*\]\((?!(?i:https?://|mailto:)|#|[^()]*\.[A-Za-z]\w+[#) ]))",
    re.A,
)
_POWER = re.compile(r"(?<=[\w)])\*\*(?=[\d(])|(?<=[\d)])\*\*(?=[a-z])|(?<=\b[a-z])\*\*(?=[a-z]\b)", re.A)
_BOLD_BEGUN = re.compile(r"(?<![\w)])\*\*[^\s*][^*]{0,40}$")
_BREAK = re.compile(r"(?i)<br ?/?>")  # the only way to break a line in a table's cell
_WEB = re.compile(r"(?i)https?://|mailto:")
_HEADING = re.compile(r"\s*# +(.+?)[ #]*(\n|$)")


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
    return _rendered(tokens)


def phrase(text: object) -> Markup:
    """For a question or an option, in which a leading -, > or #, a backslash and an & are what they look like."""
    return _rendered(_parser(is_phrase=True).parse(writable("" if text is None else str(text))))


def _rendered(tokens: list[Token]) -> Markup:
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
    text, at = state.src, state.pos
    found = _POWER.match(text, at)
    if found and _BOLD_BEGUN.search(text, max(at - 50, 0), at):  # **12**cm
        return False
    if not (found := found or _AS_WRITTEN.match(text, at) or _BREAK.match(text, at)):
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
def _parser(is_phrase: bool = False) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "xhtmlOut": False}).enable("table")
    parser.disable("reference")  # `[name]: Ana` is a line of text, and would vanish
    parser.disable("lheading")  # dashes under a line are the rule of a sum, and make no heading
    parser.disable(["list", "blockquote", "heading", "hr", "code", "escape", "entity"] if is_phrase else [])
    parser.inline.ruler.before("emphasis", "literal", _literal)
    parser.add_render_rule("image", _picture)
    parser.add_render_rule("hr", _rule)
    return parser
