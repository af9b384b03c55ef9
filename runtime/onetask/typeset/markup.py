"""Renders Markdown as safe HTML: no tags, nothing that is fetched, and no links except to the web.

The text is written by models and people who are not thinking of Markdown. So where CommonMark would swallow a sign, as
the stars of 2*3*4 or the pipes of |x| in a table, the parser's rules are changed to leave it as it was written.
"""

import base64
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import Any

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, list_block, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markupsafe import Markup, escape

from onetask.typeset import delimiters, maths

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_RIGHT_TO_LEFT_LANGUAGES = {"ar", "ckb", "dv", "fa", "he", "prs", "ps", "sd", "syr", "ug", "ur", "yi"}
# Sums in Arabic-Indic digits are written from right to left, so they are left alone.
_SUM = regex.compile(
    r"""(?sx)
    (?: <(pre|code|math)\b.*?</\1> | <span[ ]class="math.*?</span> | <[^>]*> | &\#?\w+; ) (*SKIP)(*FAIL)
    | (?<![A-Za-z\d]) (?&term) (?: [ ]* (?&sign) [ ]* (?&term) )+
    | (?<!\w) [-\u2212] (?&number)
    (?(DEFINE)
      (?P<number> [0-9\u06f0-\u06f9]++ (?: [.,] [0-9\u06f0-\u06f9]++ )? %? )
      (?P<sign> [-+*/=^\u00d7\u00f7\u2212\u2260\u2264\u2265] | &lt; | &gt; )
      (?P<term> (?: (?<!\w) [-\u2212] )?
        (?: (?&number) [A-Za-z]? | [A-Za-z] | _{2,} | \? | \( (?&term) (?: [ ]* (?&sign) [ ]* (?&term) )* \) )
        (?![A-Za-z]) )
    )"""
)
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # No XML file can hold these.
_OPERAND = r"\w\u0370-\u03ff\u2070-\u209f\u2150-\u215e²³¹¼-¾°√"  # Scripts that have no spaces are left out.
# What is shown as it was written: a blank to fill in, __init__, 2*π*r, and 2[3+1](5-2), which is no link.
_AS_WRITTEN = re.compile(
    rf"_{{2,}}|(?<=[{_OPERAND})\]\uff09])\*(?=[{_OPERAND}(\uff08])"
    r"|\[(?=[^\[\]]*\]\((?!(?i:https?://|mailto:)|#|[^()]*\.[A-Za-z]\w+[#) ]))"
    r"|\\[][(){}]",  # LaTeX's brackets, around what is no formula.
    re.A,
)
# A blank after a colon, at the end of its line, is made long enough for handwriting.
_LAST_BLANK, _ROOM_TO_WRITE = re.compile(r"(?m)(?:(?<=: )|(?<=:\*\* ))_{3,}$"), 30
_POWER = re.compile(r"(?<=[\w)])\*\*(?=[\d(])|(?<=[\d)])\*\*(?=[a-z])|(?<=\b[a-z])\*\*(?=[a-z]\b)", re.A)
_BOLD_BEGUN = re.compile(r"(?<![\w)])\*\*[^\s*][^*]{0,40}$")
# <br> is the only way to break a line in a table's cell. Alone there, or as a word in a sentence, it is meant as text.
_BREAK = re.compile(r"(?!\A<[^>]*>\Z)(?!(?<= )<[^>]*>(?: [a-z]|[.,?]))(?i:<br ?/?>)")
# Scripts that put no space around a word, and their punctuation.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3001-\u30ff\uff01-\uffee]"
)
_OPENING, _CLOSING = "([「『【《〈“\uff08", ")]」』】》〉”、。\uff09\uff0c\uff1a\uff1b\uff01\uff1f"
# Where one star may begin italics: before a word or a quotation. So COUNT(*) and a product keep theirs in any script.
_ITALICS = regex.compile(
    r"""(?<![^\s_"'\p{Ps}\p{Pi}\p{Pd}\u3001\u3002\uff0c\uff1a\uff1b\uff01\uff1f])(?!(?<=")\*"|(?<=')\*')\*[^\p{Pe},;./]"""
    r"|\*[“「『《]|(?<!\S)\*\.\.\."
)
_WORDLESS = re.compile(r"(?!.*(?:[^\W\d_]{2}|:\s*$)).*\d.*")  # Such as 12, or 3x + 4.
_DELIMITER_ROW = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:?)?")
_PIPE = re.compile(r"(?<!\\)\|")
_INDENT = re.compile(r"(?m)^(?: {2,}| ?\t)[ \t]*(?=\S)")
# An indented line that is neither an item of a list nor prose.
_INDENTED_CODE = re.compile(r"(?: {2,}| ?\t)[ \t]*(?![-*•] |\w[.)] |[A-Z].*[.?!]$|.*\*\*\w+\*\*)\S")
_SENTENCE = re.compile(r"[^\sa-z#]\S*(?: \S+)+[.:?]|\S.*[?\uff1f\u3002\uff1a]|[A-Z][a-z]+(?::|(?: [a-z]+){2,})")
_WEB_ADDRESS = re.compile(r"(?i)https?://|mailto:")
_HEADING = re.compile(r"\s*# +(.+?)[ #]*(\n|$)")
_REMOTE = r"(?i:[a-z]{2,9}:|//)"
# Unlike CommonMark's, its path may hold spaces. It must have an ending, so that 5![3](2) stays a sum.
_PICTURE = re.compile(
    r"!\[(?P<alt>(?:[^][]|\[[^][]*\]){0,1000})\]\( *<?"
    rf"(?:(?P<remote>{_REMOTE}(?:[^\s()]|\([^\s()]*\))+)|(?P<path>(?:[^\n()]|\([^\n()]*\)){{1,300}}?\.[A-Za-z]\w+))"
    r""">?(?: +["'][^\n"]*["'])? *\)"""
)
_FIGURE_NAME = re.compile(r"(?i)\s*figure(?!\S)")
_INDENTED_FIGURE = re.compile(
    r"(?m)^(?P<before>(?P<margin> *+(?:[-*] +|\d+[.)] +)?)\S.*\n(?: *\n)*+)"
    r"(?P<block>(?P<indent> {4,}+)(?P<fence>```|~~~) *(?i:figure) *\n(?:(?! *(?P=fence)).*\n)*+.*)"
)
_BROKEN_FIGURE = "[This figure could not be drawn.]"


def language_of(tag: object, sample: object = "") -> tuple[str, bool]:
    """Return a valid language tag, and whether it is written from right to left. With no tag, the sample decides."""
    plain = str(tag).strip().replace("_", "-")
    if not regex.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", plain):
        return ("und", True) if RIGHT_TO_LEFT.match(str(sample)) else ("en", False)
    first, *parts = plain.lower().split("-")
    return plain, bool({"arab", "hebr"} & {*parts}) or (first in _RIGHT_TO_LEFT_LANGUAGES and "latn" not in parts)


def sums_left_to_right(html: str) -> Markup:
    """Mark sums as left to right, so that 8 - 3 is not shown as 3 - 8. All text in the HTML must be escaped."""
    return Markup(_SUM.sub(r'<span dir="ltr">\g<0></span>', html))


def writable(text: str) -> str:
    """Replace the characters that XML forbids with spaces."""
    return _UNWRITABLE.sub(" ", text)


def heading(text: object) -> str:
    """Return the title that the text opens with, if it has one. Its formulas become plain text."""
    found = _HEADING.match(str(text))
    return maths.with_text(_parser().renderInline(found[1])).striptags() if found else ""


def markdown(text: object, top: int = 2, title: str = "", answers: bool = False) -> Markup:
    """Render a document, whose headings begin at level `top`. A first heading that repeats `title` is left out.

    With `answers`, each figure is the teacher's version.
    """
    words = _words(text)
    own = re.sub(r"^\w+ [\d.]+[a-z]?: ", "", heading(words)) if title else ""  # Its number may be out of date.
    if own and own in maths.as_text(maths.with_text(title).unescape()):
        words = _HEADING.sub("", words, count=1)
    tokens = parse(words)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(levels.index(token.tag) + top, 6)}"
    return _rendered(tokens, answers)


def phrase(text: object, answers: bool = False) -> Markup:
    """Render a question or an option, in which a leading -, > or #, a backslash and an & are plain text."""
    return _rendered(parse(_words(text), is_phrase=True), answers)


def inline(text: object) -> Markup:
    """Render a field such as an objective as one line of a phrase, with no paragraph around it."""
    return _rendered(_parser(is_phrase=True).parseInline(re.sub(r"\s*\n\s*", " ", _words(text).strip())))


def figure_blocks(text: object) -> list[str]:
    """Return the source of each figure in a document or a phrase."""
    words = _words(text)
    return [one.content for one in parse(words) if one.type == "figure"] if "figure" in words.lower() else []


def parse(text: str, is_phrase: bool = False) -> list[Token]:
    """Return markdown-it's tokens, with four more types: formula, picture, figure and figure_in_a_line."""
    text = _INDENTED_FIGURE.sub(_at_the_margin, delimiters.with_displays_joined(text))
    tokens = _parser(is_phrase).parse(_with_code_fenced(text) if is_phrase else text)
    for token in tokens:
        if token.type == "fence" and _FIGURE_NAME.match(token.info):
            token.type = "figure"
    return tokens


def _words(text: object) -> str:
    return writable("" if text is None else str(text))


def _at_the_margin(figure: re.Match[str]) -> str:
    """Move a figure back to the margin of the line before it. Further in, it would be shown as code."""
    surplus = len(figure["indent"]) - len(figure["margin"])
    return figure["before"] + re.sub(rf"(?m)^ {{0,{surplus}}}", "", figure["block"]) if surplus > 3 else figure[0]


def _with_code_fenced(text: str) -> str:
    """Put a fence around indented lines that have none, and around the lines with them, up to the nearest sentence."""
    rows = text.split("\n")
    indented = [index for index, row in enumerate(rows) if _INDENTED_CODE.match(row)]
    if not indented or len(rows) == 1 or re.search("```|~~~", text):
        return text
    sentences = [index for index, row in enumerate(rows) if _SENTENCE.fullmatch(row.rstrip())]
    start = max((index + 1 for index in sentences if index < indented[0]), default=0)
    end = min((index for index in sentences if index > indented[-1]), default=len(rows))
    code = "\n".join(rows[start:end]).strip("\n")
    return "\n".join([*rows[:start], "```", code, "```", *rows[end:]])


def _rendered(tokens: list[Token], answers: bool = False) -> Markup:
    for token in tokens:
        if str(token.attrs.pop("style", "")).endswith(("right", "center")):  # The page allows no inline style.
            token.attrSet("class", "centered")
        _hide_local_links(token.children or [])
    return Markup(_parser().renderer.render(tokens, _parser().options, {"answers": answers}))


def demoted(html: str, by: int) -> Markup:
    """Lower each heading by that many levels. All text in the HTML must be escaped."""
    return Markup(re.sub(r"<(/?)h([1-6])\b", lambda found: f"<{found[1]}h{min(int(found[2]) + by, 6)}", html))


def _hide_local_links(tokens: list[Token]) -> None:
    """Hide each link that does not lead to the web, and keep its words."""
    is_dropped = False
    for token in tokens:
        if token.type == "link_open":
            is_dropped = not _WEB_ADDRESS.match(str(token.attrs["href"]))
            token.attrSet("rel", "noreferrer")
        if token.type in ("link_open", "link_close"):
            token.hidden = is_dropped


def _parse_formula(state: StateInline, silent: bool) -> bool:
    """Parse a formula, or the \\$ that stands for a dollar sign."""
    if state.src.startswith("\\$", state.pos):
        state.pending += "" if silent else "$"
        state.pos += 2
        return True
    if not (found := delimiters.formula_at(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("formula", "span", 0)
        token.content, token.meta = found.tex, {"is_display": found.is_display}
    state.pos = found.end
    return True


def _parse_picture(state: StateInline, silent: bool) -> bool:
    if not (found := _PICTURE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("picture", "span", 0)
        token.content, token.markup, token.meta = found["alt"].strip(), found[0], {"path": found["path"]}
    state.pos = found.end()
    return True


def _parse_literal(state: StateInline, silent: bool) -> bool:
    """Parse signs that only look like Markdown as text, and a <br> in a table's cell as a line break."""
    text, at = state.src, state.pos
    found = _POWER.match(text, at)
    if found and _BOLD_BEGUN.search(text, max(at - 50, 0), at):  # These stars end bold text, as in **12**cm.
        return False
    is_cell = state.env.get("is_cell")
    if not (found := found or _AS_WRITTEN.match(text, at) or (_BREAK.match(text, at) if is_cell else None)):
        return False
    if not silent and found.re is _BREAK:
        state.push("hardbreak", "br", 0)
    elif not silent:
        is_for_an_answer = not is_cell and _LAST_BLANK.match(text, at)
        state.pending += found[0].ljust(_ROOM_TO_WRITE, "_") if is_for_an_answer else found[0]
    state.pos = found.end()
    return True


def _parse_emphasis(state: StateInline, silent: bool) -> bool:
    """Parse emphasis, without CommonMark's demand for a space outside it where the script has no spaces."""
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if _UNSPACED.search(before + after):
        is_star = state.src[start] == "*"  # An underscore within a word stays an underscore.
        for delimiter in state.delimiters[start - state.pos :]:
            delimiter.open |= not after.isspace() and (is_star or not after.isalnum()) and after not in _CLOSING
            delimiter.close |= not before.isspace() and (is_star or not before.isalnum()) and before not in _OPENING
    if state.src[start : state.pos] == "*" and not _ITALICS.match(state.src, start):
        state.delimiters[-1].open = False
    return True


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _parse_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a list whose items keep their own numbers. A plus is no bullet, and nor is the sign of a column sum."""
    line, first = _line(state, start), len(state.tokens)
    goes_on = silent and state.parentType == "paragraph" and state.sCount[start] >= state.blkIndent
    is_sum = goes_on and line.startswith(("-", "*")) and all(map(_WORDLESS.match, (_line(state, start - 1), line)))
    if line.startswith("+") or is_sum or not list_block(state, start, end, silent):
        return False
    items = [one for one in state.tokens[first:] if one.type == "list_item_open" and one.level == state.level + 1]
    if len({item.info for item in items}) > 1:  # Items that are all numbered 1 are counted, as usual.
        for previous, item in pairwise(items):
            if int(item.info) != int(previous.info) + 1:
                item.attrSet("value", int(item.info))
    return True


def _parse_quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a block quotation, but leave `> 5` as the comparison that it is."""
    return not re.fullmatch(r">=? ?-?[\d.,]+", _line(state, start)) and blockquote(state, start, end, silent)


def _parse_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Skip a comment that has lines of its own. An editor's preview hides it, so it may be a note for the teacher."""
    rows = range(start, end if _line(state, start).startswith("<!--") else start)
    last = next((row for row in rows if "-->" in _line(state, row)), None)
    if last is None or _line(state, last).partition("-->")[2]:
        return False
    if not silent:
        state.line = last + 1
    return True


def _parse_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table in which a row's surplus pipes, as in |x|, are text. Markdown would drop the last cells."""
    if start + 2 > end or not _DELIMITER_ROW.fullmatch(dashes := _line(state, start + 1)):
        return table(state, start, end, silent)
    source, first, columns = state.src, len(state.tokens), len(re.findall("-+", dashes))
    characters = list(source)
    for row in takewhile(lambda row: not state.isEmpty(row), range(start, end)):
        for place in _surplus_pipes(_line(state, row), columns):
            characters[state.bMarks[row] + state.tShift[row] + place] = "\0"  # No text holds a NUL by now.
    state.src = "".join(characters)
    is_table = table(state, start, end, silent)
    state.src = source
    for token in state.tokens[first:]:
        token.content = token.content.replace("\0", "|")
    return is_table


def _surplus_pipes(row: str, columns: int) -> list[int]:
    """Return the places of the pipes that divide no cells. Those that do are the first with a space on each side."""
    pipes = [found.start() for found in _PIPE.finditer(row, 1, len(row) - 1)]
    in_maths = {at for one in delimiters.formulas_in(row) for at in range(one.start, one.end)}
    pipes.sort(key=lambda at: (at in in_maths or row.count("`", 0, at) % 2, row[at - 1 : at + 2] != " | "))
    return [at for at in pipes[columns - 1 :] if row[at:].strip(" |") or (row[at - 1] != " " and row.endswith(" |"))]


def _parse_inline(state: StateCore) -> None:
    """Parse the words of each block. Lines keep their indentation, and inline code keeps its spaces."""
    for index, token in enumerate(state.tokens):
        if token.type == "inline":
            words = _INDENT.sub(_unbreakable, token.content)
            env = {"is_cell": state.tokens[index - 1].tag in ("td", "th")}
            token.children = state.md.inline.parse(words, state.md, env, [])
            for code in (one for one in token.children if one.type == "code_inline"):
                code.content = re.sub(r"^[ \t]+|[ \t]{2,}", _unbreakable, code.content)
                if len(code.markup) > 2 and _FIGURE_NAME.match(code.content):  # YAML has folded its lines.
                    code.type = "figure_in_a_line"


def _unbreakable(spaces: re.Match[str]) -> str:
    """Turn spaces into no-break spaces. They need no style sheet, so they last in Word and in an LMS too."""
    return "\xa0" * len(spaces[0].expandtabs(4))


def _render_formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    kind = "math display" if tokens[index].meta["is_display"] else "math"
    return f'<span class="{kind}">{escape(tokens[index].content)}</span>'


def _render_picture(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Render a picture as its alt text, with the path from which it can be embedded unless that is a web address."""
    alt, path = f"[{escape(maths.as_text(tokens[index].content))}]", tokens[index].meta["path"]
    return f'<span class="picture" data-path="{escape(path)}">{alt}</span>' if path else alt


def _render_figure(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    """Render a figure. The source of a broken one is never shown, since it may hold an answer."""
    from onetask.typeset import figures

    try:
        drawing = figures.draw(tokens[index].content, env["answers"])
    except figures.BadFigure:
        return f'<p class="flag">{_BROKEN_FIGURE}</p>\n'
    address = f"data:image/svg+xml;base64,{base64.b64encode(drawing.svg.encode()).decode()}"
    size = f'width="{round(drawing.width)}" height="{round(drawing.height)}"'
    caption = f"<figcaption>{inline(drawing.caption)}</figcaption>" if drawing.caption else ""
    return f'<figure><img src="{address}" alt="{escape(maths.as_text(drawing.alt))}" {size}>{caption}</figure>\n'


def _render_rule(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Render a rule. One of underscores is a line to write on, and one of stars begins a new side of the sheet."""
    return {"_": '<hr class="write">\n', "*": '<hr class="overleaf">\n'}.get(tokens[index].markup[0], "<hr>\n")


@cache
def _parser(is_phrase: bool = False) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "xhtmlOut": False}).enable("table")
    parser.disable("reference")  # `[name]: Ana` is a line of text, and would vanish.
    parser.disable("lheading")  # Dashes under a line are the rule of a sum, and make no heading.
    parser.disable(["list", "blockquote", "heading", "hr", "code", "escape", "entity"] if is_phrase else [])
    parser.block.ruler.at("list", _parse_list, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.at("blockquote", _parse_quotation, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.at("table", _parse_table, {"alt": ["paragraph"]})
    if not is_phrase:
        parser.block.ruler.before("paragraph", "comment", _parse_comment, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "formula", _parse_formula)
    parser.inline.ruler.at("image", _parse_picture)
    parser.inline.ruler.before("escape", "literal", _parse_literal)
    parser.inline.ruler.at("emphasis", _parse_emphasis)
    parser.core.ruler.at("inline", _parse_inline)
    parser.add_render_rule("formula", _render_formula)
    parser.add_render_rule("picture", _render_picture)
    parser.add_render_rule("figure", _render_figure)
    parser.add_render_rule("figure_in_a_line", lambda *_: f'<span class="flag">{_BROKEN_FIGURE}</span>')
    parser.add_render_rule("hr", _render_rule)
    return parser
